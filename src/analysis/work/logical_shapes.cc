#include "analysis/work/logical_shapes.h"

namespace opsmith {

LogicalShapes::LogicalShapes(const std::vector<Kernel>& kernels) {
  for (const Kernel& kernel : kernels) {
    if (kernel.type != "TransData" || kernel.inputs.empty() || kernel.outputs.empty()) continue;
    const Tensor* stored = kernel.inputs.data();
    const Tensor* logical = kernel.outputs.data();
    if (is_padded(*logical)) std::swap(stored, logical);
    if (!is_padded(*stored) || is_padded(*logical)) continue;
    const Tensor*& entry = logical_.try_emplace({stored->layout, stored->dims}, logical).first->second;
    if (entry && elements(*entry) != elements(*logical)) entry = nullptr;
  }
}

const Tensor* LogicalShapes::find(const Tensor& stored) const {
  if (!is_padded(stored)) return &stored;
  const auto entry = logical_.find({stored.layout, stored.dims});
  return entry == logical_.end() ? nullptr : entry->second;
}

}  // namespace opsmith
