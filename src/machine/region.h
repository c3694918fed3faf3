#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>

namespace opsmith::machine {

/// Device memory is mapped into the process, so an address is also a pointer.
using Address = std::uintptr_t;

template <typename T = std::byte>
T* pointer_to(Address address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

inline Address address_of(const volatile void* pointer) { return reinterpret_cast<Address>(pointer); }

struct Step {
  std::uint32_t count = 1;
  std::uint64_t stride_bytes = 0;

  auto operator<=>(const Step&) const = default;
};

/// Picks elements, which are numbered along a region's piece and then along its first step. The outer
/// steps repeat the choice.
struct Lanes {
  std::uint32_t lane_bytes = 0;  ///< 0 picks all.
  std::array<std::uint64_t, 2> mask = {};

  [[nodiscard]] bool has(std::uint64_t lane) const {
    return lane < 128 && (mask[lane / 64] >> lane % 64 & 1) != 0;
  }
};

/// A piece of `bytes`, repeated along up to three strides, innermost first.
struct Region {
  Address address = 0;
  std::uint64_t bytes = 0;
  std::array<Step, 3> steps = {};
  Lanes lanes = {};

  [[nodiscard]] bool is_one_piece() const {
    return steps[0].count == 1 && steps[1].count == 1 && steps[2].count == 1 && lanes.lane_bytes == 0;
  }
  /// Before lanes are picked.
  [[nodiscard]] std::uint64_t total_bytes() const {
    return bytes * steps[0].count * steps[1].count * steps[2].count;
  }
};

struct Span {
  Address start = 0;
  Address end = 0;

  [[nodiscard]] std::uint64_t bytes() const { return end - start; }
  [[nodiscard]] bool empty() const { return end <= start; }
  [[nodiscard]] bool contains(Address address) const { return address - start < end - start; }
  [[nodiscard]] bool covers(Span other) const { return start <= other.start && other.end <= end; }
  [[nodiscard]] bool overlaps(Span other) const { return start < other.end && other.start < end; }
};

/// The same bytes with as few steps as possible.
Region simplified(Region region);

Span strided_hull(const Region& region);

/// From the first byte touched to the last.
inline Span hull_of(const Region& region) {
  return region.is_one_piece() ? Span{region.address, region.address + region.bytes} : strided_hull(region);
}

/// Calls `visit(Span)` for the bytes that a region touches. Spans are not empty, and may overlap.
template <typename Visit>
void for_each_span(const Region& given, const Visit& visit) {
  if (given.total_bytes() == 0) return;
  if (given.is_one_piece()) return visit(Span{given.address, given.address + given.bytes});
  const Region region = simplified(given);
  const std::uint64_t lane_bytes = region.lanes.lane_bytes;
  Span open;
  const auto add = [&](Address start, std::uint64_t bytes) {
    if (start != open.end) {
      if (!open.empty()) visit(open);
      open.start = start;
    }
    open.end = start + bytes;
  };
  const auto& [inner, middle, outer] = region.steps;
  for (std::uint64_t k = 0; k < outer.count; ++k) {
    for (std::uint64_t j = 0; j < middle.count; ++j) {
      std::uint64_t lane = 0;
      for (std::uint64_t i = 0; i < inner.count; ++i) {
        const Address piece =
            region.address + k * outer.stride_bytes + j * middle.stride_bytes + i * inner.stride_bytes;
        if (lane_bytes == 0) add(piece, region.bytes);
        for (std::uint64_t at = 0; lane_bytes > 0 && at < region.bytes; at += lane_bytes) {
          if (region.lanes.has(lane++)) add(piece + at, lane_bytes);
        }
      }
    }
  }
  if (!open.empty()) visit(open);
}

}  // namespace opsmith::machine
