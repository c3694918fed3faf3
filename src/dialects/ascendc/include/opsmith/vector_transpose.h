// Transposes within UB.
#pragma once

#include <cstdint>

#include "opsmith/constants.h"
#include "opsmith/tensor.h"

namespace AscendC {

enum class TransposeType : std::uint8_t {
  TRANSPOSE_TYPE_NONE,
  TRANSPOSE_NZ2ND_0213,
  TRANSPOSE_NZ2NZ_0213,
  TRANSPOSE_NZ2NZ_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITHOUT_N,
  TRANSPOSE_NZ2NZ_012_WITHOUT_N,
  TRANSPOSE_ND2ND_ONLY,
  TRANSPOSE_ND_UB_GM,
  TRANSPOSE_GRAD_ND_UB_GM,
  TRANSPOSE_ND2ND_B16,
  TRANSPOSE_NCHW2NHWC,
  TRANSPOSE_NHWC2NCHW,
};

struct TransposeParamsExt {
  constexpr TransposeParamsExt() = default;
  OPSMITH_API constexpr TransposeParamsExt(std::uint16_t n, std::uint16_t c, std::uint16_t h, std::uint16_t w,
                                           TransposeType type)
      : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

  std::uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
  TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

struct TransDataTo5HDParams {
  constexpr TransDataTo5HDParams() = default;
  OPSMITH_API constexpr TransDataTo5HDParams(bool dst_high, bool src_high, std::uint8_t repeats,
                                             std::uint16_t dst_repeat, std::uint16_t src_repeat)
      : dstHighHalf(dst_high),
        srcHighHalf(src_high),
        repeatTimes(repeats),
        dstRepStride(dst_repeat),
        srcRepStride(src_repeat) {}

  bool dstHighHalf = false, srcHighHalf = false;
  std::uint8_t repeatTimes = 1;
  std::uint16_t dstRepStride = 0, srcRepStride = 0;
};

}  // namespace AscendC

OPSMITH_ENTRY void opsmith_transpose(opsmith::abi::Tensor dst, opsmith::abi::Tensor src,
                                     opsmith::abi::Tensor work, AscendC::TransposeParamsExt params);

// Sixteen places for each side: as addresses, as tensors of any element type, or as addresses kept in UB.
OPSMITH_ENTRY void opsmith_transpose_addresses(opsmith::abi::Element element, const std::uint64_t* dst,
                                               const std::uint64_t* src,
                                               AscendC::TransDataTo5HDParams params);
OPSMITH_ENTRY void opsmith_transpose_tensors(const opsmith::abi::Tensor* dst, const opsmith::abi::Tensor* src,
                                             AscendC::TransDataTo5HDParams params);
OPSMITH_ENTRY void opsmith_transpose_listed(opsmith::abi::Element element, opsmith::abi::Tensor dst,
                                            opsmith::abi::Tensor src, AscendC::TransDataTo5HDParams params);

namespace AscendC {

template <typename T>
OPSMITH_API void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
  opsmith_transpose(dst.arg(), src.arg(), {}, {});
}

template <typename T>
OPSMITH_API void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LocalTensor<std::uint8_t>& sharedTmpBuffer,
                           const TransposeParamsExt& transposeParams) {
  opsmith_transpose(dst.arg(), src.arg(), sharedTmpBuffer.arg(), transposeParams);
}

template <typename T>
OPSMITH_API void TransDataTo5HD(const std::uint64_t* dstList, const std::uint64_t* srcList,
                                const TransDataTo5HDParams& nchwconvParams) {
  opsmith_transpose_addresses(opsmith::abi::kElementOf<PrimT<T>>, dstList, srcList, nchwconvParams);
}

template <typename T>
OPSMITH_API void TransDataTo5HD(const LocalTensor<T> (&dstList)[NCHW_CONV_ADDR_LIST_SIZE],
                                const LocalTensor<T> (&srcList)[NCHW_CONV_ADDR_LIST_SIZE],
                                const TransDataTo5HDParams& nchwconvParams) {
  opsmith::abi::Tensor dst[NCHW_CONV_ADDR_LIST_SIZE], src[NCHW_CONV_ADDR_LIST_SIZE];
  for (std::size_t i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
    dst[i] = dstList[i].arg();
    src[i] = srcList[i].arg();
  }
  opsmith_transpose_tensors(dst, src, nchwconvParams);
}

template <typename T>
OPSMITH_API void TransDataTo5HD(const LocalTensor<std::uint64_t>& dst, const LocalTensor<std::uint64_t>& src,
                                const TransDataTo5HDParams& nchwconvParams) {
  opsmith_transpose_listed(opsmith::abi::kElementOf<PrimT<T>>, dst.arg(), src.arg(), nchwconvParams);
}

}  // namespace AscendC
