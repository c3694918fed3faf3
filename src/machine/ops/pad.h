#pragma once

#include <cstdint>

#include "machine/ops/copy.h"

namespace opsmith::machine {

/// Copies rows into longer ones and fills the rest. Operands: destination, source, each with one step.
/// The parameter is a Padding.
extern const Operation kCopyPadded;

struct Padding {
  enum class From : std::uint8_t {
    pattern,
    first_element,  ///< Of each row.
    third_operand,  ///< Its first eight bytes are the pattern.
  };

  From from = From::pattern;
  std::uint8_t element_bits = 8;
  std::uint32_t left_bytes = 0;
  Pattern pattern;
};

}  // namespace opsmith::machine
