// Copies that keep the layout, DataCopy and DataCopyPad, and fills of GM.
#pragma once

#include <cstdint>

#include "opsmith/tensor.h"

namespace AscendC {

/// Lengths and gaps count 32-byte blocks; DataCopyPad reads them as it does DataCopyExtParams.
struct DataCopyParams {
  std::uint16_t blockCount = 1;
  std::uint16_t blockLen = 0;
  union {
    std::uint16_t srcStride = 0;
    std::uint16_t srcGap;
  };
  union {
    std::uint16_t dstStride = 0;
    std::uint16_t dstGap;
  };

  DataCopyParams() = default;
  OPSMITH_API constexpr DataCopyParams(std::uint16_t count, std::uint16_t length, std::uint16_t src_gap,
                                       std::uint16_t dst_gap)
      : blockCount(count), blockLen(length), srcStride(src_gap), dstStride(dst_gap) {}
};

/// The length and a gap in GM count bytes; a gap in UB counts 32-byte blocks.
struct DataCopyExtParams {
  std::uint16_t blockCount = 1;
  std::uint32_t blockLen = 0;
  std::uint32_t srcStride = 0;
  std::uint32_t dstStride = 0;
  std::uint32_t rsv = 0;

  DataCopyExtParams() = default;
  OPSMITH_API constexpr DataCopyExtParams(std::uint16_t count, std::uint32_t length, std::uint32_t src_gap,
                                          std::uint32_t dst_gap, std::uint32_t reserved)
      : blockCount(count), blockLen(length), srcStride(src_gap), dstStride(dst_gap), rsv(reserved) {}
};

/// The paddings count elements.
template <typename T>
struct DataCopyPadExtParams {
  bool isPad = false;
  std::uint8_t leftPadding = 0;
  std::uint8_t rightPadding = 0;
  T paddingValue = {};

  DataCopyPadExtParams() = default;
  OPSMITH_API constexpr DataCopyPadExtParams(bool pad, std::uint8_t left, std::uint8_t right, T value)
      : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value) {}
};

/// Here the value is an element's bits.
struct DataCopyPadParams : DataCopyPadExtParams<std::uint64_t> {
  using DataCopyPadExtParams::DataCopyPadExtParams;
};

/// One dimension of a slice, innermost first. `endIndex` is included, and `stride` is a gap.
struct SliceInfo {
  std::uint32_t startIndex = 0;
  std::uint32_t endIndex = 31;
  std::uint32_t stride = 0;
  std::uint32_t burstLen = 32;
  std::uint32_t shapeValue = 0;

  SliceInfo() = default;
  OPSMITH_API constexpr SliceInfo(std::uint32_t start, std::uint32_t end, std::uint32_t gap,
                                  std::uint32_t burst_blocks, std::uint32_t size = 0)
      : startIndex(start), endIndex(end), stride(gap), burstLen(burst_blocks), shapeValue(size) {}
};

}  // namespace AscendC

namespace opsmith::abi {

struct Slices {
  Tensor tensor;
  const AscendC::SliceInfo* dimensions;
  std::uint32_t shape;  ///< Gives the sizes if the dimensions do not.
};

template <typename T>
inline constexpr std::uint32_t kElementBits = kBits<std::remove_cv_t<AscendC::PrimT<T>>>;

OPSMITH_API AscendC::DataCopyExtParams widened(const AscendC::DataCopyParams& rows) {
  return {rows.blockCount, rows.blockLen, rows.srcStride, rows.dstStride, 0};
}

}  // namespace opsmith::abi

// A tensor of a class type does not tell its element's size, so these are told.
OPSMITH_ENTRY void opsmith_copy_count(const opsmith::abi::Tensor& dst, const opsmith::abi::Tensor& src,
                                      std::uint32_t count, std::uint32_t element_bits);
OPSMITH_ENTRY void opsmith_copy_blocks(const opsmith::abi::Tensor& dst, const opsmith::abi::Tensor& src,
                                       const AscendC::DataCopyParams& rows);
OPSMITH_ENTRY void opsmith_copy_slices(const opsmith::abi::Slices& dst, const opsmith::abi::Slices& src,
                                       std::uint32_t dimensions, std::uint32_t element_bits);
OPSMITH_ENTRY void opsmith_copy_pad(const opsmith::abi::Tensor& dst, const opsmith::abi::Tensor& src,
                                    const AscendC::DataCopyExtParams& rows,
                                    const AscendC::DataCopyPadParams& padding, std::uint32_t element_bits);
/// `then_barrier`: later copies to GM follow it.
OPSMITH_ENTRY void opsmith_fill_global(const opsmith::abi::Tensor& dst, std::uint64_t count,
                                       std::uint64_t bits, bool then_barrier);
OPSMITH_ENTRY void opsmith_set_pad_value(std::uint64_t bits);

namespace AscendC {

#define OPSMITH_DATA_COPY(To, From)                                                                     \
  template <typename T>                                                                                 \
  OPSMITH_API void DataCopy(const To<T>& dst, const From<T>& src, std::uint32_t count) {                \
    opsmith_copy_count(dst.arg(), src.arg(), count, opsmith::abi::kElementBits<T>);                     \
  }                                                                                                     \
  template <typename T>                                                                                 \
  OPSMITH_API void DataCopy(const To<T>& dst, const From<T>& src, const DataCopyParams& repeatParams) { \
    opsmith_copy_blocks(dst.arg(), src.arg(), repeatParams);                                            \
  }

OPSMITH_DATA_COPY(LocalTensor, GlobalTensor)
OPSMITH_DATA_COPY(GlobalTensor, LocalTensor)
OPSMITH_DATA_COPY(LocalTensor, LocalTensor)
#undef OPSMITH_DATA_COPY

/// From L1 to the bias table, which can widen half to float.
template <typename T, typename U>
OPSMITH_API void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src,
                          const DataCopyParams& repeatParams) {
  opsmith_copy_blocks(dst.arg(), src.arg(), repeatParams);
}

template <typename T>
OPSMITH_API void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                          const SliceInfo dstSliceInfo[], const SliceInfo srcSliceInfo[],
                          std::uint32_t dimValue = 1) {
  opsmith_copy_slices({dst.arg(), dstSliceInfo, dst.shape_}, {src.arg(), srcSliceInfo, src.shape_}, dimValue,
                      opsmith::abi::kElementBits<T>);
}

template <typename T>
OPSMITH_API void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                          const SliceInfo dstSliceInfo[], const SliceInfo srcSliceInfo[],
                          std::uint32_t dimValue = 1) {
  opsmith_copy_slices({dst.arg(), dstSliceInfo, dst.shape_}, {src.arg(), srcSliceInfo, src.shape_}, dimValue,
                      opsmith::abi::kElementBits<T>);
}

template <typename T>
OPSMITH_API void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                             const DataCopyExtParams& dataCopyParams,
                             const DataCopyPadExtParams<PrimT<T>>& padParams) {
  opsmith_copy_pad(dst.arg(), src.arg(), dataCopyParams,
                   {padParams.isPad, padParams.leftPadding, padParams.rightPadding,
                    opsmith::abi::scalar_bits(padParams.paddingValue)},
                   opsmith::abi::kElementBits<T>);
}

template <typename T>
OPSMITH_API void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                             const DataCopyParams& dataCopyParams, const DataCopyPadParams& padParams) {
  opsmith_copy_pad(dst.arg(), src.arg(), opsmith::abi::widened(dataCopyParams), padParams,
                   opsmith::abi::kElementBits<T>);
}

template <typename T>
OPSMITH_API void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                             const DataCopyExtParams& dataCopyParams) {
  opsmith_copy_pad(dst.arg(), src.arg(), dataCopyParams, {}, opsmith::abi::kElementBits<T>);
}

template <typename T>
OPSMITH_API void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                             const DataCopyParams& dataCopyParams) {
  opsmith_copy_pad(dst.arg(), src.arg(), opsmith::abi::widened(dataCopyParams), {},
                   opsmith::abi::kElementBits<T>);
}

template <typename T, TPosition pos = TPosition::MAX>
OPSMITH_API void SetPadValue(T paddingValue) {
  opsmith_set_pad_value(opsmith::abi::scalar_bits(paddingValue));
}

template <typename T>
OPSMITH_API void InitOutput(const GlobalTensor<T>& gmWorkspaceAddr, std::uint32_t size, PrimT<T> value = {}) {
  opsmith_fill_global(gmWorkspaceAddr.arg(), size, opsmith::abi::scalar_bits(value), false);
}

template <typename T>
OPSMITH_API void Fill(const GlobalTensor<T>& gmWorkspaceAddr, std::uint64_t size, PrimT<T> value) {
  opsmith_fill_global(gmWorkspaceAddr.arg(), size, opsmith::abi::scalar_bits(value), true);
}

template <typename T>
OPSMITH_API void InitGlobalMemory(const GlobalTensor<T>& gmWorkspaceAddr, std::uint64_t size,
                                  PrimT<T> value) {
  Fill(gmWorkspaceAddr, size, value);
}

}  // namespace AscendC
