// The device's number types.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <type_traits>

#include "base/small_float.h"
#include "opsmith/abi.h"

namespace opsmith::abi {

/// A 16-bit number that computes as a float.
template <std::uint16_t (*narrow)(float), float (*widen)(std::uint16_t)>
struct SmallFloat {
  std::uint16_t bits;

  SmallFloat() = default;
  OPSMITH_API constexpr SmallFloat(float value) : bits(narrow(value)) {}
  OPSMITH_API constexpr operator float() const { return widen(bits); }

  OPSMITH_API constexpr SmallFloat operator-() const { return -widen(bits); }
  OPSMITH_API constexpr SmallFloat& operator+=(float other) { return *this = widen(bits) + other; }
  OPSMITH_API constexpr SmallFloat& operator-=(float other) { return *this = widen(bits) - other; }
  OPSMITH_API constexpr SmallFloat& operator*=(float other) { return *this = widen(bits) * other; }
  OPSMITH_API constexpr SmallFloat& operator/=(float other) { return *this = widen(bits) / other; }
};

}  // namespace opsmith::abi

#if defined(__FLT16_MAX__) && (defined(__clang__) || defined(__x86_64__) || __GNUC__ >= 13)
using half = _Float16;
#elif defined(__ARM_FP16_FORMAT_IEEE)
using half = __fp16;
#else
#define OPSMITH_HALF_IS_CLASS
using half = opsmith::abi::SmallFloat<opsmith::float_to_fp16, opsmith::fp16_to_float>;

// Two halves give a half, as with the built-in type, so that the result can be a scalar argument.
#define OPSMITH_HALF_OPERATOR(op)                                             \
  template <typename H, typename = std::enable_if_t<std::is_same_v<H, half>>> \
  OPSMITH_API constexpr half operator op(H a, H b) {                          \
    return float(a) op float(b);                                              \
  }
namespace opsmith::abi {
OPSMITH_HALF_OPERATOR(+)
OPSMITH_HALF_OPERATOR(-)
OPSMITH_HALF_OPERATOR(*)
OPSMITH_HALF_OPERATOR(/)
}  // namespace opsmith::abi
#endif

using float16_t = half;
using float32_t = float;
using bfloat16_t = opsmith::abi::SmallFloat<opsmith::float_to_bf16, opsmith::bf16_to_float>;

// dav-2201 cannot compute with these, but code for several chips names them.
// clang-format off
struct hifloat8_t { std::uint8_t bits; };
struct fp8_e4m3fn_t { std::uint8_t bits; };
struct fp8_e5m2_t { std::uint8_t bits; };
struct fp8_e8m0_t { std::uint8_t bits; };
struct fp4x2_e2m1_t { std::uint8_t bits; };
struct fp4x2_e1m2_t { std::uint8_t bits; };
// clang-format on
using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;
using float8_e8m0_t = fp8_e8m0_t;
using float4_e2m1x2_t = fp4x2_e2m1_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;

namespace AscendC {

/// In a tensor two share a byte, the first in the low half.
struct int4b_t {
  std::uint8_t storage;

  int4b_t() = default;
  constexpr int4b_t(std::int32_t value) : storage(value & 15) {}
  constexpr operator std::int8_t() const { return static_cast<std::int8_t>(((storage & 15) ^ 8) - 8); }
};

}  // namespace AscendC

namespace opsmith::abi {

template <typename T>
constexpr Element element_of() {
  if constexpr (std::is_same_v<T, bool>) return Element::boolean;
  if constexpr (std::is_same_v<T, half>) return Element::f16;
  if constexpr (std::is_same_v<T, bfloat16_t>) return Element::bf16;
  if constexpr (std::is_same_v<T, float>) return Element::f32;
  if constexpr (std::is_same_v<T, double>) return Element::f64;
  if constexpr (std::is_same_v<T, AscendC::int4b_t>) return Element::i4;
  if constexpr (std::is_integral_v<T>) {
    const int size_rank = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
    return static_cast<Element>(static_cast<int>(Element::i8) + 2 * size_rank + std::is_unsigned_v<T>);
  }
  return Element::other;
}

template <typename T>
inline constexpr Element kElementOf = element_of<std::remove_cv_t<T>>();

template <typename T>
inline constexpr bool kIsNumber = kElementOf<T> != Element::other || std::is_enum_v<T>;

}  // namespace opsmith::abi

// A built-in half converts to float, double and the integers equally well, so these calls would be ambiguous.
#define OPSMITH_IF_HALF typename Half, typename = std::enable_if_t<std::is_same_v<Half, half>>
#define OPSMITH_HALF_AS_FLOAT(name, built_in)               \
  template <OPSMITH_IF_HALF>                                \
  OPSMITH_API auto name(Half value) {                       \
    return __builtin_##built_in(static_cast<float>(value)); \
  }

// NOLINTBEGIN(bugprone-std-namespace-modification)
namespace std {

OPSMITH_HALF_AS_FLOAT(abs, fabsf)
OPSMITH_HALF_AS_FLOAT(fabs, fabsf)
OPSMITH_HALF_AS_FLOAT(sqrt, sqrtf)
OPSMITH_HALF_AS_FLOAT(exp, expf)
OPSMITH_HALF_AS_FLOAT(log, logf)
OPSMITH_HALF_AS_FLOAT(sin, sinf)
OPSMITH_HALF_AS_FLOAT(cos, cosf)
OPSMITH_HALF_AS_FLOAT(tanh, tanhf)
OPSMITH_HALF_AS_FLOAT(erf, erff)
OPSMITH_HALF_AS_FLOAT(floor, floorf)
OPSMITH_HALF_AS_FLOAT(ceil, ceilf)
OPSMITH_HALF_AS_FLOAT(round, roundf)
OPSMITH_HALF_AS_FLOAT(isnan, isnan)
OPSMITH_HALF_AS_FLOAT(isinf, isinf)
OPSMITH_HALF_AS_FLOAT(isfinite, isfinite)

template <typename Traits, OPSMITH_IF_HALF>
OPSMITH_API basic_ostream<char, Traits>& operator<<(basic_ostream<char, Traits>& out, Half value) {
  return out << static_cast<float>(value);
}

}  // namespace std
// NOLINTEND(bugprone-std-namespace-modification)

#ifndef __NPU_ARCH__
namespace opsmith::abi {

template <typename T>
inline constexpr bool kIsSmallFloat = std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>;

}  // namespace opsmith::abi

/// `...` would pass these types on as they are, and not as the double that `%f` expects.
template <typename... Args, typename = std::enable_if_t<(opsmith::abi::kIsSmallFloat<Args> || ...)>>
OPSMITH_API int printf(const char* format, Args... args) {
  return __builtin_printf(
      format, static_cast<std::conditional_t<opsmith::abi::kIsSmallFloat<Args>, float, Args>>(args)...);
}
#endif
