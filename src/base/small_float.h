// Kernels include this file, so it is plain C++17 and stands alone.
#pragma once

#include <cstdint>

namespace opsmith {

constexpr std::uint32_t bits_of(float value) { return __builtin_bit_cast(std::uint32_t, value); }
constexpr float float_from_bits(std::uint32_t bits) { return __builtin_bit_cast(float, bits); }

constexpr float bf16_to_float(std::uint16_t bits) { return float_from_bits(std::uint32_t{bits} << 16); }

/// To nearest, ties to even.
constexpr std::uint16_t float_to_bf16(float value) {
  const std::uint32_t bits = bits_of(value);
  if ((bits & 0x7FFFFFFF) > 0x7F800000) return static_cast<std::uint16_t>(bits >> 16 | 0x40);
  return static_cast<std::uint16_t>((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

constexpr float fp16_to_float(std::uint16_t bits) {
  const std::uint32_t sign = (bits & 0x8000U) << 16;
  const std::uint32_t shifted = (bits & 0x7FFFU) << 13;
  if ((bits & 0x7C00) == 0x7C00) return float_from_bits(sign | 0x7F800000 | shifted);
  // The product moves the exponent's bias, and normalises a subnormal.
  return float_from_bits(sign | bits_of(float_from_bits(shifted) * 0x1p112F));
}

/// To nearest, ties to even; overflow gives infinity.
constexpr std::uint16_t float_to_fp16(float value) {
  const std::uint32_t sign = bits_of(value) >> 16 & 0x8000;
  const std::uint32_t size = bits_of(value) & 0x7FFFFFFF;
  std::uint32_t result = 0x7C00;
  if (size > 0x7F800000) {
    result = 0x7E00 | (size >> 13 & 0x3FF);
  } else if (size < 0x38800000) {
    // Beside 0.5, the last bit of a float is worth one subnormal step, so the sum does the rounding.
    result = bits_of(float_from_bits(size) + 0.5F) - bits_of(0.5F);
  } else if (size < 0x47800000) {
    result = (size - 0x38000000 + 0xFFF + (size >> 13 & 1)) >> 13;
  }
  return static_cast<std::uint16_t>(sign | result);
}

}  // namespace opsmith
