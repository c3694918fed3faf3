// What the scalar unit computes beyond C++'s own operators.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "opsmith/tensor.h"

namespace opsmith::abi {

enum class ScalarRounding : std::uint8_t { nearest_even, nearest_away, down, up };

/// The bits of a floating type's special values, from the widths of its fields.
template <typename T>
struct FloatBits {
  using Bits = std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint32_t>;

  static constexpr Bits kSign = Bits{1} << (sizeof(T) * 8 - 1);
  static constexpr Bits kLeastNormal = Bits{1} << (kElementOf<T> == Element::f16    ? 10
                                                   : kElementOf<T> == Element::bf16 ? 7
                                                                                    : 23);
  static constexpr Bits kInfinity = kSign - kLeastNormal;

  OPSMITH_API static constexpr T value_of(Bits bits) { return __builtin_bit_cast(T, bits); }
};

}  // namespace opsmith::abi

/// Saturates; NaN gives 0.
OPSMITH_ENTRY std::int32_t opsmith_round_to_int(float value, opsmith::abi::ScalarRounding rounding);
OPSMITH_ENTRY std::uint16_t opsmith_round_to_odd_half(float value);

namespace AscendC {

template <int countValue>
OPSMITH_API std::int64_t GetBitCount(std::uint64_t valueIn) {
  static_assert(countValue == 0 || countValue == 1, "a bit is 0 or 1");
  return __builtin_popcountll(countValue == 1 ? valueIn : ~valueIn);
}

/// The lowest bit that has the value, or -1.
template <int countValue>
OPSMITH_API std::int64_t GetSFFValue(std::uint64_t valueIn) {
  static_assert(countValue == 0 || countValue == 1, "a bit is 0 or 1");
  return __builtin_ffsll(countValue == 1 ? valueIn : ~valueIn) - 1;
}

OPSMITH_API std::int64_t CountLeadingZero(std::uint64_t valueIn) {
  return valueIn == 0 ? 64 : __builtin_clzll(valueIn);
}

OPSMITH_API std::int64_t CountBitsCntSameAsSignBit(std::int64_t valueIn) {
  return valueIn == 0 || valueIn == -1 ? -1 : __builtin_clrsbll(valueIn);
}

template <typename T, typename U, auto roundMode>
OPSMITH_API U ScalarCast(T valueIn) {
  using Mode = decltype(roundMode);
  using opsmith::abi::ScalarRounding;
  static_assert(
      std::is_same_v<T, float> &&
          (std::is_same_v<U, half> ? roundMode == Mode::CAST_ODD
                                   : std::is_same_v<U, std::int32_t> &&
                                         (roundMode == Mode::CAST_RINT || roundMode == Mode::CAST_ROUND ||
                                          roundMode == Mode::CAST_FLOOR || roundMode == Mode::CAST_CEIL)),
      "a scalar Cast takes float to half by CAST_ODD, or to int32_t by CAST_RINT, ROUND, FLOOR or CEIL");
  if constexpr (std::is_same_v<U, half>) {
    return opsmith::abi::from_scalar_bits<half>(opsmith_round_to_odd_half(valueIn));
  } else {
    return opsmith_round_to_int(valueIn, roundMode == Mode::CAST_RINT    ? ScalarRounding::nearest_even
                                         : roundMode == Mode::CAST_ROUND ? ScalarRounding::nearest_away
                                         : roundMode == Mode::CAST_FLOOR ? ScalarRounding::down
                                                                         : ScalarRounding::up);
  }
}

template <typename T, typename U, auto roundMode>
OPSMITH_API U Cast(T valueIn) {
  return ScalarCast<T, U, roundMode>(valueIn);
}

OPSMITH_API bfloat16_t Cast(const float& fVal) { return fVal; }
OPSMITH_API float Cast(const bfloat16_t& bVal) { return bVal; }

// The older names.
OPSMITH_API bfloat16_t ToBfloat16(const float& fVal) { return fVal; }
OPSMITH_API float ToFloat(const bfloat16_t& bVal) { return bVal; }
OPSMITH_API std::int64_t ScalarCountLeadingZero(std::uint64_t valueIn) { return CountLeadingZero(valueIn); }

template <int countValue>
OPSMITH_API std::int64_t ScalarGetCountOfValue(std::uint64_t valueIn) {
  return GetBitCount<countValue>(valueIn);
}

template <int countValue>
OPSMITH_API std::int64_t ScalarGetSFFValue(std::uint64_t valueIn) {
  return GetSFFValue<countValue>(valueIn);
}

template <typename T>
OPSMITH_API std::uint64_t GetScalarBitcodeValue(T value) {
  return opsmith::abi::scalar_bits(value);
}

template <typename T, typename U>
OPSMITH_API U GetScalarBitcodeValue(T value) {
  return opsmith::abi::from_scalar_bits<U>(opsmith::abi::scalar_bits(value));
}

template <typename T, bool = std::is_integral_v<T>>
struct NumericLimits {
  OPSMITH_API static constexpr T Max() { return std::numeric_limits<T>::max(); }
  OPSMITH_API static constexpr T Min() { return std::numeric_limits<T>::min(); }
  OPSMITH_API static constexpr T Lowest() { return Min(); }
};

template <typename T>
struct NumericLimits<T, false> {
  using Bits = opsmith::abi::FloatBits<T>;

  OPSMITH_API static constexpr T Max() { return Bits::value_of(Bits::kInfinity - 1); }
  OPSMITH_API static constexpr T Min() { return Bits::value_of(Bits::kLeastNormal); }
  OPSMITH_API static constexpr T Lowest() { return Bits::value_of(Bits::kSign + Bits::kInfinity - 1); }
  OPSMITH_API static constexpr T DeNormMin() { return Bits::value_of(1); }
  OPSMITH_API static constexpr T Infinity() { return Bits::value_of(Bits::kInfinity); }
  OPSMITH_API static constexpr T NegativeInfinity() { return Bits::value_of(Bits::kSign + Bits::kInfinity); }
  OPSMITH_API static constexpr T QuietNaN() {
    return Bits::value_of(Bits::kInfinity + Bits::kLeastNormal / 2);
  }
  OPSMITH_API static constexpr T SignalingNaN() {
    return Bits::value_of(Bits::kInfinity + Bits::kLeastNormal / 4);
  }
};

}  // namespace AscendC
