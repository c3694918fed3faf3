#pragma once

#include <cstdint>

namespace opsmith {

// The counts behind both `diagnose` and `mfu`.

inline double matmul_flops(double batch, double m, double n, double k) { return 2 * batch * m * n * k; }

/// The same for the forward pass and for each gradient.
inline double conv_flops(double output_positions, double filter_elements) {
  return 2 * output_positions * filter_elements;
}

/// The causal masks are the vendor's sparse_mode 2 and 3.
enum class Mask : std::uint8_t { none, causal_top_left, causal_bottom_right };

struct AttentionShape {
  double batch;
  double heads;  ///< Of the query: sharing keys among heads saves memory, not arithmetic.
  double query_length;
  double key_length;
  double qk_dim;
  double v_dim;
  bool backward = false;
};

/// Query and key pairs of one head. A square causal mask counts as half, as is the custom.
inline double attention_pairs(const AttentionShape& shape, Mask mask) {
  const double queries = shape.query_length;
  const double keys = shape.key_length;
  if (mask == Mask::none) return queries * keys;
  if (queries == keys) return queries * keys / 2;
  const double side = queries < keys ? queries : keys;
  const double beyond = mask == Mask::causal_top_left ? (queries - side) * keys : (keys - side) * queries;
  return side * (side + 1) / 2 + beyond;
}

/// The backward pass has five matmuls, one of which recomputes the scores.
inline double attention_flops(const AttentionShape& shape, Mask mask) {
  const double depth = shape.backward ? 3 * shape.qk_dim + 2 * shape.v_dim : shape.qk_dim + shape.v_dim;
  return 2 * shape.batch * shape.heads * attention_pairs(shape, mask) * depth;
}

}  // namespace opsmith
