#include "base/big_vector.h"

#include <sys/mman.h>

#include <new>

#include "base/round.h"

namespace opsmith {

void* allocate_big(std::size_t bytes) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  const std::size_t whole_pages = round_up(bytes, kHugePage);
  void* memory = bytes < kHugePage ? std::malloc(bytes) : std::aligned_alloc(kHugePage, whole_pages);
  if (!memory) throw std::bad_alloc();
  if (bytes >= kHugePage) madvise(memory, whole_pages, MADV_HUGEPAGE);
  return memory;
}

}  // namespace opsmith
