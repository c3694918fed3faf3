#include "machine/region.h"

#include <algorithm>
#include <bit>

namespace opsmith::machine {
namespace {

/// Lanes that are a leading part of the piece, or whole pieces, need no mask.
void drop_plain_lanes(Region& region) {
  const auto [low, high] = region.lanes.mask;
  const std::uint64_t leading = low == UINT64_MAX ? 64 + std::countr_one(high) : std::countr_one(low);
  const std::uint64_t picked_bytes = leading * region.lanes.lane_bytes;
  Step& inner = region.steps[0];
  if (picked_bytes >= region.bytes * inner.count) {
    region.lanes = {};
  } else if (leading == static_cast<std::uint64_t>(std::popcount(low)) + std::popcount(high)) {
    if (picked_bytes <= region.bytes || inner.stride_bytes == region.bytes) {
      region = {region.address, picked_bytes, {Step(), region.steps[1], region.steps[2]}};
    } else if (picked_bytes % region.bytes == 0) {
      inner.count = picked_bytes / region.bytes;
      region.lanes = {};
    }
  }
}

}  // namespace

Region simplified(Region region) {
  if (region.total_bytes() == 0) return {region.address};
  if (region.lanes.lane_bytes > 0) drop_plain_lanes(region);
  if (region.lanes.lane_bytes > 0) return region;
  std::ranges::sort(region.steps, {}, &Step::stride_bytes);
  Region plain = {region.address, region.bytes};
  std::size_t kept = 0;
  for (const Step& step : region.steps) {
    if (step.count == 1 || region.bytes == 0) continue;
    if (step.stride_bytes <= plain.bytes) {
      plain.bytes += (step.count - 1) * step.stride_bytes;
    } else {
      plain.steps[kept++] = step;
    }
  }
  return plain;
}

Span strided_hull(const Region& region) {
  if (region.total_bytes() == 0) return {region.address, region.address};
  Span hull = {region.address, region.address + region.bytes};
  const bool has_lanes = region.lanes.lane_bytes > 0;
  if (has_lanes) {
    Span picked = {UINTPTR_MAX, 0};
    for_each_span({region.address, region.bytes, {region.steps[0]}, region.lanes}, [&](Span span) {
      picked = {std::min(picked.start, span.start), std::max(picked.end, span.end)};
    });
    if (picked.empty()) return {region.address, region.address};
    hull = picked;
  }
  // A stride that wraps round, as a negative one does, reaches the end of the address space.
  for (std::size_t i = has_lanes ? 1 : 0; i < region.steps.size(); ++i) {
    std::uint64_t reach = 0;
    if (__builtin_mul_overflow(region.steps[i].count - 1, region.steps[i].stride_bytes, &reach) ||
        __builtin_add_overflow(hull.end, reach, &hull.end)) {
      return {hull.start, UINTPTR_MAX};
    }
  }
  return hull;
}

}  // namespace opsmith::machine
