#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/big_vector.h"

namespace opsmith {

/// A 64-bit hash that stands in for a key. Among a million distinct kernels, the chance that any two
/// collide is 3e-8.
struct Digest {
  std::uint64_t value = 0;

  bool operator==(const Digest&) const = default;

  void add(std::string_view bytes) {
    value = value * 0x9E3779B97F4A7C15 + XXH3_64bits(bytes.data(), bytes.size());
  }

  void add(std::uint32_t number) { add(&number, 1); }

  template <typename T>
    requires std::is_arithmetic_v<T>
  void add(const T* values, std::size_t count) {
    add({reinterpret_cast<const char*>(values), count * sizeof(T)});
  }
};

/// Digest to number, by open addressing: one cache line a look-up, on the path that every row takes.
class DigestMap {
 public:
  static constexpr std::uint32_t kAbsent = UINT32_MAX;

  DigestMap() : DigestMap(0) {}
  explicit DigestMap(std::size_t expected) : slots_(std::bit_ceil(2 * expected + 1024)) {}

  [[nodiscard]] std::uint32_t find(const Digest& key) const { return slots_[place(key)].value; }

  void prefetch(const Digest& key) const { __builtin_prefetch(&slots_[key.value & (slots_.size() - 1)]); }

  /// Keeps the old value of a key that is present. Returns the value held.
  std::uint32_t insert(const Digest& key, std::uint32_t value) {
    Slot& slot = slots_[place(key)];
    if (slot.value != kAbsent) return slot.value;
    slot = {key, value};
    if (++size_ * 2 > slots_.size()) grow();
    return value;
  }

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(size_); }

 private:
  struct Slot {
    Digest key;
    std::uint32_t value = kAbsent;
  };

  [[nodiscard]] std::size_t place(const Digest& key) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = key.value & mask;
    while (slots_[at].value != kAbsent && slots_[at].key != key) at = (at + 1) & mask;
    return at;
  }

  void grow() {
    for (const Slot& slot : std::exchange(slots_, BigVector<Slot>(slots_.size() * 2))) {
      if (slot.value != kAbsent) slots_[place(slot.key)] = slot;
    }
  }

  BigVector<Slot> slots_;
  std::size_t size_ = 0;
};

}  // namespace opsmith
