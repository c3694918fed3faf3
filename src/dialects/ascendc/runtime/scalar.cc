#include "opsmith/scalar.h"

#include <algorithm>
#include <cmath>

#include "base/small_float.h"
#include "machine/ops/loops.h"
#include "opsmith/saturation.h"
#include "runtime/call.h"

namespace opsmith::ascendc {
namespace {

bool& saturation_flag(const Call& call, AscendC::SaturationMode mode) {
  auto& saturation = call.state<machine::Saturation>();
  return mode == AscendC::SaturationMode::FLOAT ? saturation.floats : saturation.integers;
}

}  // namespace

OPSMITH_ENTRY void opsmith_set_saturation(AscendC::SaturationMode mode, bool saturates) {
  saturation_flag(enter("SetSaturationFlag"), mode) = saturates;
}

OPSMITH_ENTRY bool opsmith_saturation(AscendC::SaturationMode mode) {
  return saturation_flag(enter("GetSaturationFlag"), mode);
}

OPSMITH_ENTRY std::int32_t opsmith_round_to_int(float value, abi::ScalarRounding rounding) {
  using enum abi::ScalarRounding;
  if (std::isnan(value)) return 0;
  const double whole = rounding == nearest_even   ? std::nearbyint(value)
                       : rounding == nearest_away ? std::round(value)
                       : rounding == down         ? std::floor(value)
                                                  : std::ceil(value);
  return static_cast<std::int32_t>(std::clamp<double>(whole, INT32_MIN, INT32_MAX));
}

OPSMITH_ENTRY std::uint16_t opsmith_round_to_odd_half(float value) {
  const std::uint16_t nearest = float_to_fp16(value);
  const float rounded = fp16_to_float(nearest);
  if (std::isnan(value) || rounded == value) return nearest;
  const int truncated = std::abs(rounded) > std::abs(value) ? nearest - 1 : nearest;
  return static_cast<std::uint16_t>(truncated | 1);
}

}  // namespace opsmith::ascendc
