// DataCopy between rows (ND) and fractals (NZ), and its forms with DataCopyEnhancedParams.
#pragma once

#include <cstdint>

#include "opsmith/data_copy.h"
#include "opsmith/tensor.h"

enum pad_t : std::uint8_t { PAD_NONE, PAD_MODE1, PAD_MODE2, PAD_MODE3, PAD_MODE4, PAD_MODE5 };

namespace AscendC {

struct Nd2NzParams {
  OPSMITH_API constexpr Nd2NzParams() {}
  OPSMITH_API constexpr Nd2NzParams(std::uint16_t matrices, std::uint16_t rows, std::uint16_t columns,
                                    std::uint16_t src_matrix_stride, std::uint16_t src_row_stride,
                                    std::uint16_t dst_strip_stride, std::uint16_t dst_row_stride,
                                    std::uint16_t dst_matrix_stride)
      : ndNum(matrices),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(src_matrix_stride),
        srcDValue(src_row_stride),
        dstNzC0Stride(dst_strip_stride),
        dstNzNStride(dst_row_stride),
        dstNzMatrixStride(dst_matrix_stride) {}

  std::uint16_t ndNum = 0;
  std::uint16_t nValue = 0;
  std::uint16_t dValue = 0;
  std::uint16_t srcNdMatrixStride = 0;
  std::uint16_t srcDValue = 0;
  std::uint16_t dstNzC0Stride = 0;
  std::uint16_t dstNzNStride = 0;
  std::uint16_t dstNzMatrixStride = 0;
};

struct Nz2NdParamsFull {
  OPSMITH_API constexpr Nz2NdParamsFull() {}
  OPSMITH_API constexpr Nz2NdParamsFull(std::uint16_t matrices, std::uint16_t rows, std::uint16_t columns,
                                        std::uint16_t src_matrix_stride, std::uint16_t src_strip_stride,
                                        std::uint16_t dst_row_stride, std::uint16_t dst_matrix_stride)
      : ndNum(matrices),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(src_matrix_stride),
        srcNStride(src_strip_stride),
        dstDStride(dst_row_stride),
        dstNdMatrixStride(dst_matrix_stride) {}

  std::uint16_t ndNum = 1;
  std::uint16_t nValue = 0;
  std::uint16_t dValue = 0;
  std::uint16_t srcNdMatrixStride = 1;
  std::uint16_t srcNStride = 0;
  std::uint16_t dstDStride = 0;
  std::uint16_t dstNdMatrixStride = 1;
};

enum class BlockMode : std::uint8_t {
  BLOCK_MODE_NORMAL,
  BLOCK_MODE_MATRIX,
  BLOCK_MODE_VECTOR,
  BLOCK_MODE_SMALL_CHANNEL,
  BLOCK_MODE_DEPTHWISE
};
enum class DeqScale : std::uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

/// It governs copies between L0C and UB, a path that this chip lacks. The other paths ignore it.
struct DataCopyEnhancedParams {
  OPSMITH_API constexpr DataCopyEnhancedParams() {}
  OPSMITH_API constexpr DataCopyEnhancedParams(BlockMode block_mode, DeqScale scaling, std::uint64_t scale,
                                               std::uint8_t store_mode, bool relu, pad_t pad_mode,
                                               std::uint64_t padding)
      : blockMode(block_mode),
        deqScale(scaling),
        deqValue(scale),
        sidStoreMode(store_mode),
        isRelu(relu),
        padMode(pad_mode),
        padValue(padding) {}

  BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
  DeqScale deqScale = DeqScale::DEQ_NONE;
  std::uint64_t deqValue = 0;
  std::uint8_t sidStoreMode = 0;
  bool isRelu = false;
  pad_t padMode = PAD_NONE;
  std::uint64_t padValue = 0;
  std::uint64_t deqTensorAddr = 0;
};

}  // namespace AscendC

OPSMITH_ENTRY void opsmith_copy_to_fractals(const opsmith::abi::Tensor& dst, const opsmith::abi::Tensor& src,
                                            const AscendC::Nd2NzParams& params);
OPSMITH_ENTRY void opsmith_copy_from_fractals(const opsmith::abi::Tensor& dst,
                                              const opsmith::abi::Tensor& src,
                                              const AscendC::Nz2NdParamsFull& params);

namespace AscendC {

template <typename T>
OPSMITH_API void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params) {
  opsmith_copy_to_fractals(dst.arg(), src.arg(), params);
}

template <typename T>
OPSMITH_API void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& params) {
  opsmith_copy_to_fractals(dst.arg(), src.arg(), params);
}

template <typename T>
OPSMITH_API void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                          const Nz2NdParamsFull& params) {
  opsmith_copy_from_fractals(dst.arg(), src.arg(), params);
}

template <typename T>
OPSMITH_API void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
                          const DataCopyEnhancedParams&) {
  DataCopy(dst, src, params);
}

template <typename T>
OPSMITH_API void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
                          const DataCopyEnhancedParams&) {
  DataCopy(dst, src, params);
}

template <typename T, typename U>
OPSMITH_API void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params,
                          const DataCopyEnhancedParams&) {
  if (dst.arg().memory == opsmith::abi::Memory::l0c && src.arg().memory == opsmith::abi::Memory::l1) {
    opsmith_unsupported("DataCopy from L1 to L0C");
  }
  DataCopy(dst, src, params);
}

}  // namespace AscendC
