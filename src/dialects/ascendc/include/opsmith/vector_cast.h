// Conversions between the element types of tensors, plain and scaled.
#pragma once

#include <cstdint>

#include "opsmith/vector_mask.h"

namespace AscendC {

enum class RoundMode : std::uint8_t {
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD,
  CAST_HYBRID
};

inline constexpr std::int32_t VDEQ_TENSOR_SIZE = 16;

struct VdeqInfo {
  VdeqInfo() = default;
  OPSMITH_API VdeqInfo(const float* scales, const std::int16_t* offsets, const bool* sign_modes) {
    __builtin_memcpy(vdeqScale, scales, sizeof vdeqScale);
    __builtin_memcpy(vdeqOffset, offsets, sizeof vdeqOffset);
    __builtin_memcpy(vdeqSignMode, sign_modes, sizeof vdeqSignMode);
  }

  float vdeqScale[VDEQ_TENSOR_SIZE] = {};
  std::int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
  bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

}  // namespace AscendC

OPSMITH_ENTRY void opsmith_cast(opsmith::abi::Tensor dst, opsmith::abi::Tensor src, AscendC::RoundMode mode,
                                opsmith::abi::Repeats repeats);
OPSMITH_ENTRY void opsmith_cast_dequant(const char* name, opsmith::abi::Tensor dst, opsmith::abi::Tensor src,
                                        bool by_lane, bool second_half, opsmith::abi::Repeats repeats);
OPSMITH_ENTRY void opsmith_set_half_scale(std::uint16_t bits);
OPSMITH_ENTRY void opsmith_set_deq_rule(float scale, std::int16_t offset, bool is_signed);
OPSMITH_ENTRY void opsmith_set_deq_rules(opsmith::abi::Tensor table, const AscendC::VdeqInfo& rules);

#define OPSMITH_DEQUANT(Name)                                                                             \
  template <typename T, typename U, bool isVecDeq = true, bool halfBlock = true>                          \
  OPSMITH_API void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, std::uint32_t count) {      \
    opsmith_cast_dequant(#Name, dst.arg(), src.arg(), isVecDeq, halfBlock, opsmith::abi::counted(count)); \
  }                                                                                                       \
  template <typename T, typename U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>   \
  OPSMITH_API void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, opsmith::abi::Mask mask,    \
                        std::uint8_t repeatTime, const UnaryRepeatParams& repeatParams) {                 \
    opsmith_cast_dequant(#Name, dst.arg(), src.arg(), isVecDeq, halfBlock,                                \
                         repeatParams.arg<isSetMask>(mask, repeatTime));                                  \
  }

namespace AscendC {

template <typename T, typename U>
OPSMITH_API void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode roundMode,
                      std::uint32_t count) {
  opsmith_cast(dst.arg(), src.arg(), roundMode, opsmith::abi::counted(count));
}

template <typename T, typename U, bool isSetMask = true>
OPSMITH_API void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode roundMode,
                      opsmith::abi::Mask mask, std::uint8_t repeatTime,
                      const UnaryRepeatParams& repeatParams) {
  opsmith_cast(dst.arg(), src.arg(), roundMode, repeatParams.arg<isSetMask>(mask, repeatTime));
}

OPSMITH_DEQUANT(CastDequant)
OPSMITH_DEQUANT(CastDeq)

OPSMITH_API void SetDeqScale(half scale) { opsmith_set_half_scale(opsmith::abi::scalar_bits(scale)); }

OPSMITH_API void SetDeqScale(float scale, std::int16_t offset, bool signMode) {
  opsmith_set_deq_rule(scale, offset, signMode);
}

template <typename T>
OPSMITH_API void SetDeqScale(const LocalTensor<T>& vdeq, const VdeqInfo& vdeqInfo) {
  opsmith_set_deq_rules(vdeq.arg(), vdeqInfo);
}

}  // namespace AscendC

#undef OPSMITH_DEQUANT
