// The rules for a destination that shares memory with a source of the same vector instruction.
#pragma once

#include <span>

#include "runtime/vector_call.h"

namespace opsmith::ascendc {

void check_shared_memory(const Call& call, const Walk& walk, const VectorWork& work, std::size_t source);

/// `operands` begins with those of the work's streams.
inline void check_overlap(const Call& call, const Walk& walk, const VectorWork& work,
                          std::span<const Operand> operands) {
  const Region& to = operands[0].region;
  const machine::Span written = hull_of(to);
  for (std::size_t i = 1; i < work.streams.size(); ++i) {
    const Region& from = operands[i].region;
    if (!written.overlaps(hull_of(from))) continue;
    const bool in_place =
        to.is_one_piece() && from.is_one_piece() && to.address == from.address && to.bytes <= from.bytes;
    if (!in_place) check_shared_memory(call, walk, work, i);
  }
}

}  // namespace opsmith::ascendc
