// Fill, and the LoadData family that brings fractals to L0A and L0B.
#pragma once

#include <cstdint>

#include "opsmith/tensor.h"

namespace AscendC {

constexpr std::uint8_t PAD_SIZE = 4;

template <typename T>
struct InitConstValueParams {
  OPSMITH_API constexpr InitConstValueParams() {}
  OPSMITH_API constexpr InitConstValueParams(std::uint16_t repeats, T value)
      : repeatTimes(repeats), initValue(value) {}
  OPSMITH_API constexpr InitConstValueParams(std::uint16_t repeats, std::uint16_t blocks, std::uint16_t gap,
                                             T value)
      : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}

  std::uint16_t repeatTimes = 0;
  std::uint16_t blockNum = 0;
  std::uint16_t dstGap = 0;
  T initValue = {};
};

struct LoadData2DParams {
  OPSMITH_API constexpr LoadData2DParams() {}
  OPSMITH_API constexpr LoadData2DParams(std::uint16_t start, std::uint8_t repeats, std::uint16_t stride,
                                         std::uint8_t stream, std::uint16_t gap, bool transposes,
                                         std::uint8_t descends)
      : startIndex(start),
        dstGap(gap),
        srcStride(stride),
        ifTranspose(transposes),
        repeatTimes(repeats),
        sid(stream),
        addrMode(descends) {}

  std::uint16_t startIndex = 0;
  std::uint16_t dstGap = 0;
  std::uint16_t srcStride = 0;
  bool ifTranspose = false;
  std::uint8_t repeatTimes = 0;
  std::uint8_t sid = 0;
  std::uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2dTransposeParams {
  OPSMITH_API constexpr LoadData2dTransposeParams() {}
  OPSMITH_API constexpr LoadData2dTransposeParams(std::uint16_t start, std::uint8_t repeats,
                                                  std::uint16_t stride, std::uint16_t gap,
                                                  std::uint16_t fractal_gap, std::uint8_t descends = 0)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(stride),
        dstGap(gap),
        dstFracGap(fractal_gap),
        addrMode(descends) {}

  std::uint16_t startIndex = 0;
  std::uint8_t repeatTimes = 0;
  std::uint16_t srcStride = 0;
  std::uint16_t dstGap = 0;
  std::uint16_t dstFracGap = 0;
  std::uint8_t addrMode = 0;
};

}  // namespace AscendC

namespace opsmith::abi {

/// All of LoadData3DParamsV2 that does not depend on the element type.
struct ImageLoad {
  std::uint8_t padList[AscendC::PAD_SIZE] = {};  ///< Left, right, top, bottom.
  std::uint16_t l1H = 0;
  std::uint16_t l1W = 0;
  std::uint16_t channelSize = 0;
  std::uint16_t kExtension = 0;
  std::uint16_t mExtension = 0;
  std::uint16_t kStartPt = 0;
  std::uint16_t mStartPt = 0;
  std::uint8_t strideW = 1;
  std::uint8_t strideH = 1;
  std::uint8_t filterW = 1;
  std::uint8_t filterH = 1;
  std::uint8_t dilationFilterW = 1;
  std::uint8_t dilationFilterH = 1;
  bool enTranspose = false;
  bool enSmallK = false;
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
};

}  // namespace opsmith::abi

namespace AscendC {

template <typename T>
struct LoadData3DParamsV2 : opsmith::abi::ImageLoad {
  OPSMITH_API constexpr LoadData3DParamsV2() {}
  OPSMITH_API constexpr LoadData3DParamsV2(const std::uint8_t pads[PAD_SIZE], std::uint16_t height,
                                           std::uint16_t width, std::uint16_t channels, std::uint16_t columns,
                                           std::uint16_t rows, std::uint16_t first_column,
                                           std::uint16_t first_row, std::uint8_t stride_w,
                                           std::uint8_t stride_h, std::uint8_t filter_w,
                                           std::uint8_t filter_h, std::uint8_t dilation_w,
                                           std::uint8_t dilation_h, bool transposes, bool small_k, T padding,
                                           bool is_wide = false, bool is_tall = false, bool is_right = false)
      : ImageLoad{{pads[0], pads[1], pads[2], pads[3]},
                  height,
                  width,
                  channels,
                  columns,
                  rows,
                  first_column,
                  first_row,
                  stride_w,
                  stride_h,
                  filter_w,
                  filter_h,
                  dilation_w,
                  dilation_h,
                  transposes,
                  small_k,
                  is_wide,
                  is_tall,
                  is_right},
        padValue(padding) {}

  T padValue = {};
};

struct LoadData3DParamsV2Pro {
  OPSMITH_API constexpr LoadData3DParamsV2Pro() {}
  OPSMITH_API constexpr LoadData3DParamsV2Pro(std::uint16_t channels, bool transposes, bool small_k,
                                              bool is_wide, bool is_tall, bool is_right,
                                              std::uint64_t extents, std::uint64_t filter)
      : channelSize(channels),
        enTranspose(transposes),
        enSmallK(small_k),
        filterSizeW(is_wide),
        filterSizeH(is_tall),
        fMatrixCtrl(is_right),
        extConfig(extents),
        filterConfig(filter) {}

  std::uint16_t channelSize = 0;
  bool enTranspose = false;
  bool enSmallK = false;
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
  std::uint64_t extConfig = 0;
  std::uint64_t filterConfig = 0x010101010101;
};

struct LoadDataRepeatParam {
  OPSMITH_API constexpr LoadDataRepeatParam() {}
  OPSMITH_API constexpr LoadDataRepeatParam(std::uint16_t stride, std::uint8_t repeats, std::uint8_t mode)
      : repeatStride(stride), repeatTime(repeats), repeatMode(mode) {}

  std::uint16_t repeatStride = 0;
  std::uint8_t repeatTime = 1;
  std::uint8_t repeatMode = 0;
  std::uint8_t reserved = 0;
};

enum class FmatrixMode : std::uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct IsResetLoad3dConfig {
  bool isSetFMatrix = true;
  bool isSetPadding = true;

  constexpr IsResetLoad3dConfig(bool sets_image, bool sets_padding)
      : isSetFMatrix(sets_image), isSetPadding(sets_padding) {}
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG = {true, true};

}  // namespace AscendC

OPSMITH_ENTRY void opsmith_fill_blocks(const char* name, const opsmith::abi::Tensor& dst,
                                       std::uint32_t repeats, std::uint32_t blocks, std::uint32_t gap,
                                       std::uint64_t bits);
OPSMITH_ENTRY void opsmith_load_fractals(const opsmith::abi::Tensor& dst, const opsmith::abi::Tensor& src,
                                         const AscendC::LoadData2DParams& params);
OPSMITH_ENTRY void opsmith_load_transposed(const opsmith::abi::Tensor& dst, const opsmith::abi::Tensor& src,
                                           const AscendC::LoadData2dTransposeParams& params);
OPSMITH_ENTRY void opsmith_load_sparse(const opsmith::abi::Tensor& dst, const opsmith::abi::Tensor& src,
                                       const opsmith::abi::Tensor& index,
                                       const AscendC::LoadData2DParams& params);
OPSMITH_ENTRY void opsmith_load_image(const opsmith::abi::Tensor& dst, const opsmith::abi::Tensor& src,
                                      const opsmith::abi::ImageLoad& params, bool sets_image);
OPSMITH_ENTRY void opsmith_load_image_packed(const opsmith::abi::Tensor& dst, const opsmith::abi::Tensor& src,
                                             const AscendC::LoadData3DParamsV2Pro& params);
OPSMITH_ENTRY void opsmith_set_image(std::uint16_t height, std::uint16_t width, const std::uint8_t* pads,
                                     bool is_right);
OPSMITH_ENTRY void opsmith_set_image_padding(std::uint64_t bits, std::uint32_t bytes);
OPSMITH_ENTRY void opsmith_set_image_boundary(std::uint32_t bytes);
OPSMITH_ENTRY void opsmith_set_image_repeat(const AscendC::LoadDataRepeatParam& params);

namespace AscendC {

template <typename T, typename U = PrimT<T>>
OPSMITH_API void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& params) {
  opsmith_fill_blocks("Fill", dst.arg(), params.repeatTimes, params.blockNum, params.dstGap,
                      opsmith::abi::scalar_bits<PrimT<T>>(params.initValue));
}

template <typename T, typename U = PrimT<T>>
OPSMITH_API void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<U>& params) {
  opsmith_fill_blocks("InitConstValue", dst.arg(), params.repeatTimes, params.blockNum, params.dstGap,
                      opsmith::abi::scalar_bits<PrimT<T>>(params.initValue));
}

template <typename T>
OPSMITH_API void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const LoadData2DParams& params) {
  opsmith_load_fractals(dst.arg(), src.arg(), params);
}

template <typename T>
OPSMITH_API void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                          const LoadData2DParams& params) {
  opsmith_load_fractals(dst.arg(), src.arg(), params);
}

template <typename T>
OPSMITH_API void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                       const LoadData2dTransposeParams& params) {
  opsmith_load_transposed(dst.arg(), src.arg(), params);
}

template <typename T = std::int8_t, typename U = std::uint8_t>
OPSMITH_API void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                    const LocalTensor<U>& index, const LoadData2DParams& params) {
  opsmith_load_sparse(dst.arg(), src.arg(), index.arg(), params);
}

OPSMITH_API void SetFmatrix(std::uint16_t l1H, std::uint16_t l1W, const std::uint8_t padList[PAD_SIZE],
                            const FmatrixMode& mode) {
  opsmith_set_image(l1H, l1W, padList, mode == FmatrixMode::FMATRIX_RIGHT);
}

template <typename T>
OPSMITH_API void SetLoadDataPaddingValue(const T padValue) {
  opsmith_set_image_padding(opsmith::abi::scalar_bits(padValue), sizeof(T));
}

OPSMITH_API void SetLoadDataBoundary(std::uint32_t boundaryValue) {
  opsmith_set_image_boundary(boundaryValue);
}
OPSMITH_API void SetLoadDataRepeat(const LoadDataRepeatParam& params) { opsmith_set_image_repeat(params); }

template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG,
          typename U = PrimT<T>>
OPSMITH_API void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const LoadData3DParamsV2<U>& params) {
  if (config.isSetPadding) SetLoadDataPaddingValue(params.padValue);
  opsmith_load_image(dst.arg(), src.arg(), params, config.isSetFMatrix);
}

template <typename T>
OPSMITH_API void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const LoadData3DParamsV2Pro& params) {
  opsmith_load_image_packed(dst.arg(), src.arg(), params);
}

}  // namespace AscendC
