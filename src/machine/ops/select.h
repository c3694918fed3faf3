// Comparisons that make a bit for each lane, and choices by such bits. Operands are as rows.h has them.
#pragma once

#include <cstdint>

#include "machine/instruction.h"
#include "machine/ops/loops.h"

namespace opsmith::machine {

struct Compare {
  std::uint32_t lanes = 0;  ///< In each row.
  Relation relation = Relation::equal;
  std::uint64_t scalar = 0;  ///< The bits of the second argument, where no operand gives it.
};

/// Operands: the bits, and one or two sources of half, float or int32.
extern const Operation kCompare;

/// The same for one row. The first operand has 128 bits, and those of lanes that are not picked become 0.
extern const Operation kCompareRow;

struct Select {
  std::uint32_t lanes = 0;
  std::uint64_t scalar = 0;  ///< Where no operand gives the second source.
  bool second_is_scalar = false;
  Address memory_start = 0;  ///< For kSelectIndirect.
};

/// Operands: destination, bits, the source for set bits, and perhaps the source for clear ones.
extern const Operation kSelect;

/// A fifth operand holds the low 32 bits of an address in the memory, from which the bits' address counts.
extern const Operation kSelectIndirect;

}  // namespace opsmith::machine
