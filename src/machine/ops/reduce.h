// Sums and extremes of half or float lanes. Operands are as rows.h has them. Each group of lanes is folded as
// a tree of neighbours, and a sum of halves is rounded at each step.
#pragma once

#include <cstdint>

#include "machine/instruction.h"
#include "machine/ops/loops.h"

namespace opsmith::machine {

struct Reduce {
  /// An index is that of the first lane with the value. It is as wide as a value beside one, and else 32
  /// bits.
  enum class Result : std::uint8_t { value_index, index_value, value, index };

  std::uint32_t lanes = 0;        ///< In each row.
  std::uint32_t group_lanes = 0;  ///< A power of two, at most 128.
  Function function = Function::add;
  Result result = Result::value;
  Saturation saturation;
  bool sums_in_order = false;    ///< For the total: group after group, and not as a tree.
  std::uint32_t index_step = 0;  ///< For the total: from one group to the next.

  [[nodiscard]] std::uint32_t result_bytes(Element element) const {
    return result == Result::index ? 4 : byte_size(element, result == Result::value ? 1 : 2);
  }
};

/// A total has eight bytes: the value, and at this offset an index of 32 bits.
inline constexpr std::uint32_t kTotalIndexOffset = 4;

/// Operands: a result for each group, the source, and perhaps the total.
extern const Operation kReduceGroups;

/// Operands: the total, the source, and perhaps scratch. That takes the values of as many groups as it has
/// room for, with 0 for any index.
extern const Operation kReduceAll;

}  // namespace opsmith::machine
