#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace opsmith {

/// A 128-bit hash that stands in for a key: among a billion keys, the chance that two collide is 1e-21.
struct Digest {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  bool operator==(const Digest&) const = default;

  void add(std::string_view bytes) {
    const XXH128_hash_t part = XXH3_128bits(bytes.data(), bytes.size());
    low = low * 0x9E3779B97F4A7C15 + part.low64;
    high = high * 0xC2B2AE3D27D4EB4F + part.high64;
  }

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

  [[nodiscard]] std::uint32_t find(const Digest& key) const { return slots_[place(key)].value; }

  void prefetch(const Digest& key) const { __builtin_prefetch(&slots_[key.high & (slots_.size() - 1)]); }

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
    std::size_t at = key.high & mask;
    while (slots_[at].value != kAbsent && slots_[at].key != key) at = (at + 1) & mask;
    return at;
  }

  void grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
      if (slot.value != kAbsent) slots_[place(slot.key)] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(256);
  std::size_t size_ = 0;
};

}  // namespace opsmith
