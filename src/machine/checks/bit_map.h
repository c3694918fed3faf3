#pragma once

#include <cstdint>
#include <utility>

#include "machine/address_space.h"

namespace opsmith::machine {

/// The bytes that one word of a BitMap stands for.
inline constexpr std::uint64_t kGroupBytes = 64;

/// Calls `visit(group, mask)` for each group that the span touches. The mask has the span's bytes in it.
template <typename Visit>
void for_each_group(Span span, const Visit& visit) {
  if (span.empty()) return;
  std::uint64_t mask = UINT64_MAX << span.start % kGroupBytes;
  Address group = span.start - span.start % kGroupBytes;
  for (; group + kGroupBytes < span.end; group += kGroupBytes) visit(group, std::exchange(mask, UINT64_MAX));
  visit(group, mask & UINT64_MAX >> (group + kGroupBytes - span.end));
}

/// One bit for each byte of device memory, 0 at first. Threads may change the bits of different bytes at
/// once.
class BitMap {
 public:
  explicit constexpr BitMap(int map) : map_(map) {}

  [[nodiscard]] std::uint64_t word(Address group) const {
    return __atomic_load_n(place(group), __ATOMIC_RELAXED);
  }
  [[nodiscard]] bool at(Address address) const { return (word(address) >> address % kGroupBytes & 1) != 0; }

  /// Gives the bits in `mask` their values in `bits`.
  void assign(Address group, std::uint64_t mask, std::uint64_t bits) const {
    const std::uint64_t changed = (word(group) ^ bits) & mask;
    if (changed == 0) return;
    if (mask == UINT64_MAX || on_chip(group))
      return __atomic_store_n(place(group), word(group) ^ changed, __ATOMIC_RELAXED);
    __atomic_fetch_xor(place(group), changed, __ATOMIC_RELAXED);
  }

  void assign(Span span, bool value) const;

  /// The first byte whose bit has this value, or the end of the span.
  [[nodiscard]] Address find(Span span, bool value) const;

 private:
  [[nodiscard]] std::uint64_t* place(Address address) const {
    return pointer_to<std::uint64_t>(bit_map_start(map_)) + (address - device_start) / kGroupBytes;
  }

  int map_;
};

}  // namespace opsmith::machine
