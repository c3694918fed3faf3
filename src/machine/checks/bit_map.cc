#include "machine/checks/bit_map.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace opsmith::machine {

void BitMap::assign_eight(Address address, std::uint8_t mask, std::uint8_t bits) const {
  if (mask == 0xFF) return __atomic_store_n(place(address), bits, __ATOMIC_RELAXED);
  const std::uint8_t changed = (eight(address) ^ bits) & mask;
  if (changed != 0) __atomic_fetch_xor(place(address), changed, __ATOMIC_RELAXED);
}

void BitMap::assign(Span span, bool value) const {
  if (span.empty()) return;
  const std::uint8_t bits = value ? 0xFF : 0;
  const Span whole = {(span.start + 7) / 8 * 8, span.end / 8 * 8};
  if (span.start < whole.start) assign_eight(whole.start - 8, mask_within(span, whole.start - 8), bits);
  if (whole.end < span.end) assign_eight(whole.end, mask_within(span, whole.end), bits);
  if (!whole.empty()) std::memset(place(whole.start), bits, whole.bytes() / 8);
}

Address BitMap::find(Span span, bool value) const {
  const std::uint8_t flip = value ? 0 : 0xFF;
  for (Address group = span.start / 8 * 8; group < span.end; group += 8) {
    const std::uint8_t found = (eight(group) ^ flip) & mask_within(span, group);
    if (found != 0) return group + std::countr_zero(found);
    if (eight(group) != flip) continue;
    // A stretch that equals itself shifted by one is all the same.
    for (std::uint64_t more = 4096; more >= 4; more /= 32) {
      for (;;) {
        const std::uint64_t count = std::min(more, (span.end - 1 - group) / 8);
        if (count == 0 || std::memcmp(place(group), place(group) + 1, count) != 0) break;
        group += count * 8;
      }
    }
  }
  return span.end;
}

}  // namespace opsmith::machine
