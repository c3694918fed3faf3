#pragma once

#include <string>

#include "analysis/work/logical_shapes.h"
#include "model/operator.h"

namespace opsmith {

/// What a FLOP count can draw on.
struct WorkClues {
  const Kernel& kernel;
  const std::string& type;  ///< From effective_type().
  const LogicalShapes& logical;
  double counter_flops_at_fp16 = kUnknown;  ///< Busy cube cycles times the fp16 rate.
};

/// The folded type; for a SuperKernel that wraps a single operator, that operator's.
std::string effective_type(const Kernel& kernel);

/// Whether the kernel exchanges data with other devices, alone or fused with arithmetic.
bool communicates(const Kernel& kernel, const std::string& type);

Work count_work(const WorkClues& clues);
Traffic count_traffic(const Kernel& kernel, const std::string& type, const Work& work);

// One file each.
Work count_matmul(const WorkClues& clues);
Work count_conv(const WorkClues& clues);
Work count_attention(const WorkClues& clues);
Work count_vector(const WorkClues& clues);

/// The type that the cube multiplies.
inline DType cube_dtype(const Kernel& kernel, const Tensor& operand) {
  return operand.dtype == DType::fp32 && kernel.hf32 == true ? DType::hf32 : operand.dtype;
}

/// Null if the kernel has no such tensor, or it has no dimensions.
inline const Tensor* tensor_at(const std::vector<Tensor>& tensors, std::size_t slot) {
  return slot < tensors.size() && !tensors[slot].dims.empty() ? &tensors[slot] : nullptr;
}

/// The MAC counter includes padding and overhead and was never seen below a true count. The slack is
/// for its rounding.
inline bool counter_rules_out(double flops, double counter_flops) { return flops > 1.05 * counter_flops; }

}  // namespace opsmith
