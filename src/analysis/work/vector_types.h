#pragma once

#include <cstdint>
#include <string>

namespace opsmith {

/// Which bytes of its tensors an operator touches.
enum class Access : std::uint8_t {
  whole,
  fills,      ///< Writes its outputs; inputs only give the shape or a value.
  gathers,    ///< Reads as much of its first input as it writes.
  scatters,   ///< Writes as much of its output as it is given.
  optimizer,  ///< Rewrites all of its large inputs but the gradient.
  unknown,    ///< Depends on tensor values.
};

struct VectorType {
  Access access;
  double ops_per_element;  ///< That the definition needs, at least.
  bool exact;
};

/// By folded type; null for one that we do not know.
const VectorType* find_vector_type(const std::string& type);

}  // namespace opsmith
