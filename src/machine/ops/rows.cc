#include "machine/ops/rows.h"

#include <cstring>

namespace opsmith::machine {
namespace {

/// The common sizes are moved without a call.
void move(std::byte* to, const std::byte* from, std::size_t bytes) {
  switch (bytes) {
    case 2: std::memcpy(to, from, 2); break;
    case 4: std::memcpy(to, from, 4); break;
    case 32: std::memcpy(to, from, 32); break;
    default: std::memcpy(to, from, bytes);
  }
}

/// Calls `visit(place, packed offset, bytes)` for each piece of the row, or each lane that is picked.
template <typename Visit>
void for_each_part(const Region& region, std::uint64_t row, const Visit& visit) {
  std::byte* piece = row_start(region, row);
  const std::uint32_t lane_bytes = region.lanes.lane_bytes;
  std::uint64_t lane = 0;
  for (std::uint32_t i = 0; i < region.steps[0].count; ++i, piece += region.steps[0].stride_bytes) {
    if (lane_bytes == 0) visit(piece, i * region.bytes, region.bytes);
    for (std::uint64_t at = 0; lane_bytes > 0 && at < region.bytes; at += lane_bytes) {
      if (region.lanes.has(lane++)) visit(piece + at, i * region.bytes + at, lane_bytes);
    }
  }
}

}  // namespace

void pack_row(const Region& region, std::uint64_t row, RowBuffer& packed) {
  if (region.lanes.lane_bytes > 0) std::memset(packed.data(), 0, region.bytes * region.steps[0].count);
  for_each_part(region, row, [&](const std::byte* place, std::size_t at, std::size_t bytes) {
    move(&packed[at], place, bytes);
  });
}

void write_row(const Region& region, std::uint64_t row, const void* packed) {
  for_each_part(region, row, [&](std::byte* place, std::size_t at, std::size_t bytes) {
    move(place, static_cast<const std::byte*>(packed) + at, bytes);
  });
}

}  // namespace opsmith::machine
