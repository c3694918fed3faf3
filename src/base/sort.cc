#include "base/sort.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>

namespace opsmith {

namespace {

const hwy::Sorter& sorter() {
  thread_local const hwy::Sorter instance;
  return instance;
}

}  // namespace

void sort_keys(std::span<std::uint64_t> keys) {
  // The library draws a random seed from the kernel on each call.
  if (keys.size() < 128) {
    std::ranges::sort(keys);
  } else {
    sorter()(keys.data(), keys.size(), hwy::SortAscending());
  }
}

void sort_keys(std::span<SortKey> keys) {
  static_assert(sizeof(SortKey) == sizeof(hwy::uint128_t) && alignof(SortKey) == alignof(hwy::uint128_t));
  sorter()(reinterpret_cast<hwy::uint128_t*>(keys.data()), keys.size(), hwy::SortAscending());
}

}  // namespace opsmith
