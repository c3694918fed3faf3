// How vector operations see an operand: its piece and first step make a row, and its second step counts the
// rows. All operands of one instruction have as many rows, and number their lanes alike.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "machine/region.h"

namespace opsmith::machine {

/// The most that a row holds, unless it is the whole of a region of one piece.
inline constexpr std::size_t kMaxRowBytes = 512;

struct alignas(32) RowBuffer : std::array<std::byte, kMaxRowBytes> {};

inline std::uint32_t row_count(const Region& region) { return region.steps[1].count; }

inline bool has_plain_rows(const Region& region) {
  return region.steps[0].count == 1 && region.lanes.lane_bytes == 0;
}

inline std::byte* row_start(const Region& region, std::uint64_t row) {
  return pointer_to(region.address + row * region.steps[1].stride_bytes);
}

inline Region row_of(const Region& region, std::uint64_t row) {
  return {address_of(row_start(region, row)), region.bytes, {region.steps[0]}, region.lanes};
}

/// Lanes that are not picked become 0.
void pack_row(const Region& region, std::uint64_t row, RowBuffer& packed);

/// The row's lanes side by side: where they lie if they do so, else in `buffer`.
inline const std::byte* read_row(const Region& region, std::uint64_t row, RowBuffer& buffer) {
  if (has_plain_rows(region)) return row_start(region, row);
  pack_row(region, row, buffer);
  return buffer.data();
}

void write_row(const Region& region, std::uint64_t row, const void* packed);

/// Calls `compute(to, row)` to make each row of a destination, side by side. A row is stored only when it is
/// complete, so it may overlap its sources. One piece is made in place.
template <typename Compute>
void make_rows(const Region& destination, const Compute& compute) {
  if (destination.is_one_piece()) return compute(pointer_to(destination.address), 0);
  RowBuffer result;
  for (std::uint32_t row = 0; row < row_count(destination); ++row) {
    compute(result.data(), row);
    write_row(destination, row, result.data());
  }
}

}  // namespace opsmith::machine
