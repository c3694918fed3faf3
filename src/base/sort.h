#pragma once

#include <cstdint>
#include <span>

namespace opsmith {

/// Orders by `major`, then by `minor`.
struct alignas(16) SortKey {
  std::uint64_t minor;
  std::uint64_t major;
};

/// With SIMD: several times the speed of std::sort.
void sort_keys(std::span<SortKey> keys);
void sort_keys(std::span<std::uint64_t> keys);

}  // namespace opsmith
