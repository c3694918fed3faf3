#pragma once

#include <array>
#include <cstdint>

#include "machine/instruction.h"
#include "machine/ops/loops.h"

namespace opsmith::machine {

/// The function is worked out in the sources' type, or in the destination's if that is a wider float. Then
/// come the scale, the clamp at 0 and the conversion to the destination's type.
struct Elementwise {
  std::uint32_t lanes = 0;  ///< In each row.
  Function function = Function::copy;
  bool relu = false;
  Rounding rounding = Rounding::nearest_even;  ///< Of the conversion, or of Function::round.
  Saturation saturation;
  float scale = 1;           ///< Only on the way from an integer to a float.
  std::uint64_t scalar = 0;  ///< The bits of the second argument, where no operand gives it.
};

// Operands: the destination and one or two sources of one type, as rows.h has them. The three differ in Kind.
extern const Operation kElementwise;
extern const Operation kTranscendental;
extern const Operation kConvert;

/// Lane i of row r is `first + r * row_step + i`.
struct Ramp {
  std::uint32_t lanes = 0;
  std::uint32_t row_step = 0;
  std::uint64_t first = 0;  ///< Bits of the destination's type.
};

/// Operand: the destination, of a 16- or 32-bit type.
extern const Operation kRamp;

/// From int16 to 8 bits: scales, rounds to 9 bits, adds an offset and saturates. A rule is a word that holds
/// the scale as a float in bits 0-31, of which the low 13 do not count, the offset in bits 37-45, and in bit
/// 46 whether the result is signed.
struct Rescale {
  static constexpr std::size_t kRules = 16;

  std::uint32_t lanes = 0;
  std::uint64_t rule = 0;

  static std::uint64_t make_rule(float scale, std::int16_t offset, bool is_signed);
};

/// Operands: destination, source and perhaps kRules rules, which the lanes take in turn in place of the one.
extern const Operation kRescale;

}  // namespace opsmith::machine
