// Moves whose pattern is not a stride. Operands are as rows.h has them.
#pragma once

#include <cstdint>

#include "machine/instruction.h"

namespace opsmith::machine {

struct Gather {
  std::uint32_t lanes = 0;
  std::uint32_t lane_bytes = 0;  ///< 2, 4 or 32.
  std::uint32_t base_bytes = 0;  ///< Added to each offset. The sum wraps, and is taken as signed.
};

/// Operands: destination; offsets of 32 bits, in bytes; and three times the source's start, with no bytes.
/// The first of those stays. The second becomes all from the lowest offset to the highest, and the third the
/// first element that is misaligned, if there is one, for the checks to see.
extern const Operation kGather;

struct Compact {
  std::uint32_t lanes = 0;
  std::uint64_t pattern = 0;  ///< For each 64 lanes, where no operand gives the bits.
};

/// Keeps the lanes whose bits are set, side by side. Operands: the destination, whose size is found; the
/// source, whose rows may be of any length but have no mask; 64 bits for how many were kept; and perhaps the
/// bits.
extern const Operation kCompact;

struct Spread {
  static constexpr std::uint32_t kLaneBytes = 32;

  std::uint32_t lanes = 0;
};

/// Each element of the source, of 2 or 4 bytes, fills a lane of the destination. Operands: destination,
/// source.
extern const Operation kSpread;

}  // namespace opsmith::machine
