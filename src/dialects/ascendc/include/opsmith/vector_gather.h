// Gathers by offsets or by bits, and the broadcast of elements to blocks.
#pragma once

#include <cstdint>

#include "opsmith/vector_select.h"

namespace AscendC {

struct BrcbRepeatParams {
  constexpr BrcbRepeatParams() = default;
  OPSMITH_API constexpr BrcbRepeatParams(std::uint16_t dst_block, std::uint16_t dst_repeat)
      : dstRepStride(dst_repeat), dstBlkStride(dst_block) {}

  std::uint32_t blockNumber = 8;
  std::uint16_t dstRepStride = 8, dstBlkStride = 1;
  std::uint8_t src0BlkStride = 1, src1BlkStride = 1, src0RepStride = 8, src1RepStride = 8;
  bool repeatStrideMode = false, strideSizeMode = false;
};

struct GatherRepeatParams : BrcbRepeatParams {
  using BrcbRepeatParams::BrcbRepeatParams;
};

struct GatherMaskParams {
  constexpr GatherMaskParams() = default;
  OPSMITH_API constexpr GatherMaskParams(std::uint8_t src0_block, std::uint16_t repeats,
                                         std::uint16_t src0_repeat, std::uint8_t src1_repeat)
      : src0BlockStride(src0_block),
        repeatTimes(repeats),
        src0RepeatStride(src0_repeat),
        src1RepeatStride(src1_repeat) {}

  std::uint8_t src0BlockStride = 1;
  std::uint16_t repeatTimes = 0, src0RepeatStride = 8;
  std::uint8_t src1RepeatStride = 8;
};

enum class GatherMaskMode : std::uint8_t { VERSION_V1, VERSION_V2 };
inline constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;

}  // namespace AscendC

namespace opsmith::abi {

struct Interpolation {
  std::uint8_t columns;
  bool weight_per_block;
  std::uint16_t dst_block_stride;
  std::uint16_t dst_row_step;  ///< In elements.
  std::uint8_t rows;
};

}  // namespace opsmith::abi

OPSMITH_ENTRY void opsmith_gather(opsmith::abi::Tensor dst, opsmith::abi::Tensor src,
                                  opsmith::abi::Tensor offsets, std::uint32_t base_bytes,
                                  opsmith::abi::Repeats repeats);
OPSMITH_ENTRY void opsmith_gather_blocks(opsmith::abi::Tensor dst, opsmith::abi::Tensor src,
                                         opsmith::abi::Tensor offsets, std::uint8_t repeats,
                                         opsmith::abi::Strides strides);
OPSMITH_ENTRY void opsmith_gather_mask(opsmith::abi::Tensor dst, opsmith::abi::Tensor src,
                                       opsmith::abi::Source pattern, bool counts, std::uint32_t mask,
                                       AscendC::GatherMaskParams params);
OPSMITH_ENTRY void opsmith_broadcast_blocks(opsmith::abi::Tensor dst, opsmith::abi::Tensor src,
                                            std::uint8_t repeats, opsmith::abi::Strides strides);
OPSMITH_ENTRY void opsmith_interpolate(opsmith::abi::Tensor dst, opsmith::abi::Tensor src,
                                       opsmith::abi::Tensor offsets, opsmith::abi::Tensor weights,
                                       opsmith::abi::Tensor work, opsmith::abi::Mask mask,
                                       opsmith::abi::Interpolation shape);

namespace AscendC {

template <typename T>
OPSMITH_API void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                        const LocalTensor<std::uint32_t>& srcOffset, std::uint32_t srcBaseAddr,
                        std::uint32_t count) {
  opsmith_gather(dst.arg(), src.arg(), srcOffset.arg(), srcBaseAddr, opsmith::abi::counted(count));
}

template <typename T>
OPSMITH_API void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                        const LocalTensor<std::uint32_t>& srcOffset, std::uint32_t srcBaseAddr,
                        opsmith::abi::Mask mask, std::uint8_t repeatTime, std::uint16_t dstRepStride) {
  opsmith_gather(dst.arg(), src.arg(), srcOffset.arg(), srcBaseAddr,
                 opsmith::abi::repeated(mask, repeatTime, {1, dstRepStride}));
}

template <typename T>
OPSMITH_API void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                         const LocalTensor<std::uint32_t>& offset, std::uint8_t repeatTime,
                         const GatherRepeatParams& repeatParams) {
  opsmith_gather_blocks(dst.arg(), src.arg(), offset.arg(), repeatTime,
                        {repeatParams.dstBlkStride, repeatParams.dstRepStride});
}

template <typename T, typename U, GatherMaskMode mode = defaultGatherMaskMode>
OPSMITH_API void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                            const LocalTensor<U>& src1Pattern, bool reduceMode, std::uint32_t mask,
                            const GatherMaskParams& gatherMaskParams, std::uint64_t& rsvdCnt) {
  opsmith_gather_mask(dst.arg(), src0.arg(), opsmith::abi::source(src1Pattern), reduceMode, mask,
                      gatherMaskParams);
  rsvdCnt = opsmith_vector_result("GatherMask", opsmith::abi::Result::kept_count);
}

template <typename T, GatherMaskMode mode = defaultGatherMaskMode>
OPSMITH_API void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, std::uint8_t src1Pattern,
                            bool reduceMode, std::uint32_t mask, const GatherMaskParams& gatherMaskParams,
                            std::uint64_t& rsvdCnt) {
  opsmith_gather_mask(dst.arg(), src0.arg(), opsmith::abi::source(src1Pattern), reduceMode, mask,
                      gatherMaskParams);
  rsvdCnt = opsmith_vector_result("GatherMask", opsmith::abi::Result::kept_count);
}

OPSMITH_API std::int64_t GetGatherMaskRemainCount() {
  return opsmith_vector_result("GetGatherMaskRemainCount", opsmith::abi::Result::kept_count);
}

template <typename T>
OPSMITH_API void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, std::uint8_t repeatTime,
                      const BrcbRepeatParams& repeatParams) {
  opsmith_broadcast_blocks(dst.arg(), src.arg(), repeatTime,
                           {repeatParams.dstBlkStride, repeatParams.dstRepStride});
}

template <typename T>
OPSMITH_API void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                                       const LocalTensor<std::uint32_t>& src0Offset,
                                       const LocalTensor<T>& src1, opsmith::abi::Mask mask,
                                       std::uint8_t hRepeat, bool repeatMode, std::uint16_t dstBlkStride,
                                       std::uint16_t vROffset, std::uint8_t vRepeat,
                                       const LocalTensor<std::uint8_t>& sharedTmpBuffer) {
  opsmith_interpolate(dst.arg(), src0.arg(), src0Offset.arg(), src1.arg(), sharedTmpBuffer.arg(), mask,
                      {hRepeat, repeatMode, dstBlkStride, vROffset, vRepeat});
}

}  // namespace AscendC
