// Cube parameters of later chips. Sources that serve several chips name them in code that is never called
// on this one, so they are declared; a call ends the program.
#pragma once

#include <cstdint>

#include "opsmith/load_data.h"

namespace AscendC {

struct LoadData2DParamsV2 {
  std::uint32_t mStartPosition = 0;
  std::uint32_t kStartPosition = 0;
  std::uint16_t mStep = 0;
  std::uint16_t kStep = 0;
  std::int32_t srcStride = 0;
  std::uint16_t dstStride = 0;
  bool ifTranspose = false;
  std::uint8_t sid = 0;
};

struct LoadData2dTransposeParamsV2 : LoadData2dTransposeParams {
  std::uint16_t srcFracGap = 0;
};

struct Dn2NzParams {
  std::uint16_t dnNum = 0;
  std::uint16_t nValue = 0;
  std::uint32_t dValue = 0;
  std::uint64_t srcDnMatrixStride = 0;
  std::uint64_t srcDValue = 0;
  std::uint16_t dstNzC0Stride = 0;
  std::uint16_t dstNzNStride = 0;
  std::uint32_t dstNzMatrixStride = 0;
};

// `Params` is deduced so that a list in braces never selects one of these.
#define OPSMITH_LATER_CHIPS(Api, Type)                                     \
  template <typename T, typename Src, typename Params,                     \
            std::enable_if_t<std::is_same_v<Params, Type>, int> = 0>       \
  OPSMITH_API void Api(const LocalTensor<T>&, const Src&, const Params&) { \
    opsmith_unsupported(#Api " with " #Type ", which dav-2201 lacks,");    \
  }

OPSMITH_LATER_CHIPS(LoadData, LoadData2DParamsV2)
OPSMITH_LATER_CHIPS(LoadDataWithTranspose, LoadData2dTransposeParamsV2)
OPSMITH_LATER_CHIPS(DataCopy, Dn2NzParams)
#undef OPSMITH_LATER_CHIPS

}  // namespace AscendC
