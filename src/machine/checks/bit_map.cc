#include "machine/checks/bit_map.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/round.h"

namespace opsmith::machine {

void BitMap::assign(Span span, bool value) const {
  const auto assign_groups = [&](Span part) {
    for_each_group(part,
                   [&](Address group, std::uint64_t mask) { assign(group, mask, value ? UINT64_MAX : 0); });
  };
  const Span whole = {round_up(span.start, kGroupBytes), span.end / kGroupBytes * kGroupBytes};
  if (whole.empty()) return assign_groups(span);
  assign_groups({span.start, whole.start});
  std::memset(place(whole.start), value ? 0xFF : 0, whole.bytes() / 8);
  assign_groups({whole.end, span.end});
}

Address BitMap::find(Span span, bool value) const {
  constexpr std::uint64_t kLeapWords = 512;
  const std::uint64_t other = value ? 0 : UINT64_MAX;
  std::uint64_t mask = UINT64_MAX << span.start % kGroupBytes;
  Address leap_from = 0;
  for (Address group = span.start - span.start % kGroupBytes; group < span.end; group += kGroupBytes) {
    const std::uint64_t found = (word(group) ^ other) & std::exchange(mask, UINT64_MAX);
    if (found != 0) return std::min(span.end, group + std::countr_zero(found));
    const std::uint64_t words = std::min(kLeapWords, (span.end - 1 - group) / kGroupBytes);
    if (words < 8 || group < leap_from || word(group) != other) continue;
    // A stretch that equals itself shifted by one is all the same.
    leap_from = group + words * kGroupBytes;
    if (std::memcmp(place(group), place(group) + 1, words * 8) == 0) group = leap_from - kGroupBytes;
  }
  return span.end;
}

}  // namespace opsmith::machine
