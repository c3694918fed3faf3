#pragma once

#include <cstddef>
#include <cstdlib>
#include <type_traits>
#include <vector>

namespace opsmith {

/// Asks for huge pages from 2 MiB up; free() releases the result.
void* allocate_big(std::size_t bytes);

template <typename T>
struct BigAllocator {
  using value_type = T;

  BigAllocator() = default;
  template <typename U>
  explicit BigAllocator(const BigAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_big(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t /*count*/) { std::free(memory); }
  bool operator==(const BigAllocator&) const = default;

  /// Leaves plain numbers unset, so that a page costs nothing until it is filled.
  template <typename U>
    requires std::is_trivially_default_constructible_v<U>
  void construct(U* /*element*/) {}
};

/// For arrays with an entry per row, where faulting in small pages would cost more than filling them.
template <typename T>
using BigVector = std::vector<T, BigAllocator<T>>;

}  // namespace opsmith
