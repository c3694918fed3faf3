#pragma once

#include <cstdint>

#include "machine/instruction.h"

namespace opsmith::machine {

/// Operands: destination, source. Both have the same piece and counts, and no lanes; strides may differ.
/// Further operands are filled with the pattern, if one is given as the parameter: they are padding.
extern const Operation kCopy;

/// Fills each operand. The parameter is a Pattern.
extern const Operation kFill;

/// Repeats every eight bytes, in step with the address.
struct Pattern {
  std::uint64_t bits = 0;
};

void fill_span(Span span, Pattern pattern);

/// The low `element_bits` of `value`, over and over.
Pattern repeated(std::uint64_t value, unsigned element_bits);

}  // namespace opsmith::machine
