// The device's number types.
#pragma once

#include <cstdint>
#include <type_traits>

#include "base/small_float.h"
#include "opsmith/abi.h"

using half = _Float16;

struct bfloat16_t {
  std::uint16_t bits;

  bfloat16_t() = default;
  bfloat16_t(float value) : bits(opsmith::float_to_bf16(value)) {}
  operator float() const { return opsmith::bf16_to_float(bits); }
};

namespace AscendC {

/// In a tensor two share a byte, the first in the low half.
struct int4b_t {
  std::uint8_t storage;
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

}  // namespace opsmith::abi
