// Sorts and merges records of eight bytes: a score of half or float, and in the last four an index. The
// highest score comes first, and equal scores keep their order. A NaN lies beyond the infinity of its sign.
#pragma once

#include <cstddef>
#include <cstdint>

#include "machine/instruction.h"

namespace opsmith::machine {

inline constexpr std::uint32_t kRecordBytes = 8;

struct SortGroups {
  std::uint32_t group_records = 0;
};

/// Operands: records, scores and indices, each of one piece.
extern const Operation kSortGroups;

struct Merge {
  static constexpr std::size_t kMaxLists = 4;

  bool stops_early = false;  ///< As soon as a list is used up. The destination's size is then found.
};

/// Operands: the destination; a count of 16 bits for each of kMaxLists, of the records that were taken from
/// it; and the lists. Each row of the destination is made from that row of each list.
extern const Operation kMerge;

}  // namespace opsmith::machine
