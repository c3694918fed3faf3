#pragma once

#include <map>
#include <utility>
#include <vector>

#include "model/kernel.h"

namespace opsmith {

/// A padded tensor's true size shows only in the TransData launches that convert it.
class LogicalShapes {
 public:
  explicit LogicalShapes(const std::vector<Kernel>& kernels);

  /// The tensor itself if it is not padded. Null if nothing converts it, or from different sizes.
  [[nodiscard]] const Tensor* find(const Tensor& stored) const;

 private:
  std::map<std::pair<Layout, std::vector<std::int64_t>>, const Tensor*> logical_;
};

inline bool is_padded(const Tensor& tensor) {
  return tensor.layout != Layout::plain && tensor.layout != Layout::channels_last;
}

}  // namespace opsmith
