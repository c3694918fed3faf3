#pragma once

#include <cstdint>

#include "machine/address_space.h"

namespace opsmith::machine {

/// One bit for each byte of device memory, 0 at first. Threads may change the bits of different bytes at
/// once.
class BitMap {
 public:
  explicit BitMap(int map) : map_(map) {}

  /// The bits of the eight bytes from `address`, which is a multiple of 8.
  [[nodiscard]] std::uint8_t eight(Address address) const {
    return __atomic_load_n(place(address), __ATOMIC_RELAXED);
  }
  [[nodiscard]] bool at(Address address) const { return (eight(address) >> address % 8 & 1) != 0; }

  /// Gives those of the eight that are in `mask` the values in `bits`.
  void assign_eight(Address address, std::uint8_t mask, std::uint8_t bits) const;
  void assign(Span span, bool value) const;

  /// The first byte whose bit has this value, or the end of the span.
  [[nodiscard]] Address find(Span span, bool value) const;

 private:
  [[nodiscard]] std::uint8_t* place(Address address) const {
    return pointer_to<std::uint8_t>(bit_map_start(map_) + (address - device_start) / 8);
  }

  int map_;
};

/// Which of the eight bytes from `group` lie in the span.
inline std::uint8_t mask_within(Span span, Address group) {
  const unsigned from = span.start > group ? span.start - group : 0;
  const unsigned to = span.end < group + 8 ? span.end - group : 8;
  return (1U << to) - (1U << from);
}

}  // namespace opsmith::machine
