// What the vector unit does with a result that its type cannot hold.
#pragma once

#include <cstdint>

#include "opsmith/abi.h"

namespace AscendC {

/// FLOAT is for half and bfloat16_t results, CAST for conversions to integers.
enum class SaturationMode : std::uint8_t { FLOAT = 0, CAST = 3 };

}  // namespace AscendC

OPSMITH_ENTRY void opsmith_set_saturation(AscendC::SaturationMode mode, bool saturates);
OPSMITH_ENTRY bool opsmith_saturation(AscendC::SaturationMode mode);

namespace AscendC {

template <SaturationMode mode>
OPSMITH_API void SetSaturationFlag(bool enableSat) {
  opsmith_set_saturation(mode, enableSat);
}

template <SaturationMode mode>
OPSMITH_API bool GetSaturationFlag() {
  return opsmith_saturation(mode);
}

template <std::int8_t startBit, std::int8_t endBit>
OPSMITH_API void SetCtrlSpr(std::int64_t value) {
  static_assert(startBit == 48 && endBit == 48, "dav-2201 offers only bit 48 of CTRL");
  SetSaturationFlag<SaturationMode::FLOAT>((value & 1) == 0);
}

template <std::int8_t startBit, std::int8_t endBit>
OPSMITH_API std::int64_t GetCtrlSpr() {
  static_assert(startBit == 48 && endBit == 48, "dav-2201 offers only bit 48 of CTRL");
  return GetSaturationFlag<SaturationMode::FLOAT>() ? 0 : 1;
}

}  // namespace AscendC
