#include "base/sort.h"

#include <hwy/contrib/sort/vqsort.h>

namespace opsmith {

void sort_keys(std::span<SortKey> keys) {
  static_assert(sizeof(SortKey) == sizeof(hwy::uint128_t) && alignof(SortKey) == alignof(hwy::uint128_t));
  thread_local const hwy::Sorter sorter;
  sorter(reinterpret_cast<hwy::uint128_t*>(keys.data()), keys.size(), hwy::SortAscending());
}

}  // namespace opsmith
