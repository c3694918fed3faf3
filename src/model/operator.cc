#include "model/operator.h"

#include <array>

namespace opsmith {

std::string_view name_of(FlopsKind kind) {
  static constexpr std::array kNames = {"unknown",     "none",     "inconsistent", "exact",
                                        "padded",      "causal",   "dense",        "upper_bound",
                                        "lower_bound", "recorded", "user_shape",   "user_flops"};
  return kNames[static_cast<std::size_t>(kind)];
}

std::string_view name_of(Bound bound) {
  static constexpr std::array kNames = {"", "compute", "memory", "scalar", "latency", "communication", "cpu"};
  return kNames[static_cast<std::size_t>(bound)];
}

}  // namespace opsmith
