// What all vector APIs share: masks, repeats and strides.
#pragma once

#include <cstdint>
#include <type_traits>

#include "opsmith/abi.h"
#include "opsmith/tensor.h"

namespace opsmith::abi {

/// Which lanes a call works on.
struct Mask {
  enum class Form : std::uint8_t {
    count,    ///< So many in all.
    leading,  ///< So many of each repeat.
    bits,     ///< `value` points to one or two words.
    kept,     ///< What the mask register says.
  };

  std::int64_t value;
  Form form;

  OPSMITH_API Mask(Form given_form, std::int64_t given_value) : value(given_value), form(given_form) {}
  OPSMITH_API Mask(const std::uint64_t* words) : Mask(Form::bits, reinterpret_cast<std::intptr_t>(words)) {}
  template <typename Number, std::enable_if_t<std::is_convertible_v<Number, std::uint64_t>, bool> = true>
  OPSMITH_API Mask(Number lanes) : Mask(Form::leading, static_cast<std::int32_t>(lanes)) {}
};

/// In blocks of 32 bytes.
struct Strides {
  std::int32_t block;
  std::int32_t repeat;
};

/// How a call goes over its operands. Entry points take it, and tensors, by value: stores to a temporary
/// whose address is taken would each call a hook.
struct Repeats {
  Mask mask;
  std::int32_t times;
  bool dense;  ///< All operands lie side by side, whatever their strides say.
  Strides dst, src0, src1;
};

template <bool isSetMask>
OPSMITH_API Mask mask_if(Mask mask) {
  return isSetMask ? mask : Mask(Mask::Form::kept, 0);
}

template <bool isSetMask = true>
OPSMITH_API Repeats counted(std::int64_t count) {
  return {mask_if<isSetMask>({Mask::Form::count, count}), 1, true, {}, {}, {}};
}

template <bool isSetMask = true>
OPSMITH_API Repeats repeated(Mask mask, std::int32_t times, Strides dst, Strides src0 = {},
                             Strides src1 = {}) {
  return {mask_if<isSetMask>(mask), times, false, dst, src0, src1};
}

/// What the vector unit leaves for the scalar unit to read.
enum class Result : std::uint8_t { sum, extremum, kept_count, merged_counts };

}  // namespace opsmith::abi

/// Waits for the vector pipe. 0 on a cube core.
OPSMITH_ENTRY std::uint64_t opsmith_vector_result(const char* name, opsmith::abi::Result result);
OPSMITH_ENTRY void opsmith_set_mask_mode(bool counts);
OPSMITH_ENTRY void opsmith_set_mask_words(std::uint64_t high, std::uint64_t low);
OPSMITH_ENTRY void opsmith_set_leading_mask(std::int32_t lanes, std::uint32_t lane_bits);

namespace AscendC {

enum class MaskMode : std::uint8_t { NORMAL, COUNTER };

inline constexpr std::uint64_t MASK_PLACEHOLDER = 0;
inline constexpr std::uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};

struct UnaryRepeatParams {
  constexpr UnaryRepeatParams() = default;
  OPSMITH_API constexpr UnaryRepeatParams(std::uint16_t dst_block, std::uint16_t src_block,
                                          std::uint8_t dst_repeat, std::uint8_t src_repeat,
                                          bool half_block = false)
      : dstBlkStride(dst_block),
        srcBlkStride(src_block),
        dstRepStride(dst_repeat),
        srcRepStride(src_repeat),
        halfBlock(half_block) {}

  template <bool isSetMask>
  OPSMITH_API opsmith::abi::Repeats arg(opsmith::abi::Mask mask, std::int32_t times) const {
    return opsmith::abi::repeated<isSetMask>(mask, times, {dstBlkStride, dstRepStride},
                                             {srcBlkStride, srcRepStride});
  }

  std::uint32_t blockNumber = 8;
  std::uint16_t dstBlkStride = 1, srcBlkStride = 1;
  std::uint8_t dstRepStride = 8, srcRepStride = 8;
  bool repeatStrideMode = false, strideSizeMode = false, halfBlock = false;
};

struct BinaryRepeatParams {
  constexpr BinaryRepeatParams() = default;
  OPSMITH_API constexpr BinaryRepeatParams(std::uint8_t dst_block, std::uint8_t src0_block,
                                           std::uint8_t src1_block, std::uint8_t dst_repeat,
                                           std::uint8_t src0_repeat, std::uint8_t src1_repeat)
      : dstBlkStride(dst_block),
        src0BlkStride(src0_block),
        src1BlkStride(src1_block),
        dstRepStride(dst_repeat),
        src0RepStride(src0_repeat),
        src1RepStride(src1_repeat) {}

  template <bool isSetMask>
  OPSMITH_API opsmith::abi::Repeats arg(opsmith::abi::Mask mask, std::int32_t times) const {
    return opsmith::abi::repeated<isSetMask>(mask, times, {dstBlkStride, dstRepStride},
                                             {src0BlkStride, src0RepStride}, {src1BlkStride, src1RepStride});
  }

  std::uint32_t blockNumber = 8;
  std::uint8_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1;
  std::uint8_t dstRepStride = 8, src0RepStride = 8, src1RepStride = 8;
  bool repeatStrideMode = false, strideSizeMode = false;
};

OPSMITH_API void SetMaskCount() { opsmith_set_mask_mode(true); }
OPSMITH_API void SetMaskNorm() { opsmith_set_mask_mode(false); }
OPSMITH_API void ResetMask() { opsmith_set_mask_words(UINT64_MAX, UINT64_MAX); }

template <typename T, MaskMode mode = MaskMode::NORMAL>
OPSMITH_API void SetVectorMask(std::uint64_t maskHigh, std::uint64_t maskLow) {
  opsmith_set_mask_words(maskHigh, maskLow);
}

template <typename T, MaskMode mode = MaskMode::NORMAL>
OPSMITH_API void SetVectorMask(std::int32_t len) {
  if constexpr (mode == MaskMode::COUNTER) {
    opsmith_set_mask_words(0, len);
  } else {
    opsmith_set_leading_mask(len, opsmith::abi::kBits<PrimT<T>>);
  }
}

/// Part of AscendCUtils, which is not documented but which operator libraries call.
struct MaskUtils {
  template <typename T, bool isSetMask = true>
  OPSMITH_API static void SetMask(std::uint64_t maskHigh, std::uint64_t maskLow) {
    if constexpr (isSetMask) SetVectorMask<T>(maskHigh, maskLow);
  }
  template <typename T, bool isSetMask = true>
  OPSMITH_API static void SetMask(std::int32_t len) {
    if constexpr (isSetMask) SetVectorMask<T>(len);
  }
  template <typename T>
  OPSMITH_API static void SetMaskCount() {
    AscendC::SetMaskCount();
  }
  template <typename T>
  OPSMITH_API static void SetMaskNorm() {
    AscendC::SetMaskNorm();
  }
  OPSMITH_API static void ResetMask() { AscendC::ResetMask(); }
};

}  // namespace AscendC

// The compiler's own names.
OPSMITH_API void set_mask_count() { opsmith_set_mask_mode(true); }
OPSMITH_API void set_mask_norm() { opsmith_set_mask_mode(false); }
OPSMITH_API void set_vector_mask(std::uint64_t high, std::uint64_t low) { opsmith_set_mask_words(high, low); }
