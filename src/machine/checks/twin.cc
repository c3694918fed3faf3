#include "machine/checks/twin.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace opsmith::machine {
namespace {

/// Memory itself starts as zeros. These are NaN, very large and very negative in every floating type, and
/// large of either sign in the integers, so that a comparison with anything comes out otherwise for some.
constexpr std::array<std::uint32_t, kGroupBytes / 4> kGarbage = [] {
  constexpr std::array<std::uint32_t, 4> kKinds = {0x7FFF7FFF, 0x7B7B7B7B, 0xFBFBFBFB, 0xFFFFFFFF};
  std::array<std::uint32_t, kGroupBytes / 4> garbage = {};
  for (std::size_t i = 0; i < garbage.size(); ++i) garbage[i] = kKinds[i % kKinds.size()];
  return garbage;
}();

/// Bytes outside the mask may be another core's.
void copy_masked(std::byte* to, const void* from, std::uint64_t mask) {
  if (mask == UINT64_MAX) return (void)std::memcpy(to, from, kGroupBytes);
  while (mask != 0) {
    const int start = std::countr_zero(mask);
    std::memcpy(to + start, static_cast<const std::byte*>(from) + start, std::countr_one(mask >> start));
    mask &= mask + (std::uint64_t{1} << start);
  }
}

std::uint64_t differing_bytes(const std::byte* a, const std::byte* b) {
  constexpr std::uint64_t kHighBits = 0x8080808080808080;
  std::array<std::uint64_t, kGroupBytes / 8> words = {};
  std::array<std::uint64_t, kGroupBytes / 8> others = {};
  std::memcpy(words.data(), a, kGroupBytes);
  std::memcpy(others.data(), b, kGroupBytes);
  std::uint64_t any = 0;
  std::uint64_t all = kHighBits;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::uint64_t difference = words[i] ^ others[i];
    words[i] = (((difference & ~kHighBits) + ~kHighBits) | difference) & kHighBits;
    any |= words[i];
    all &= words[i];
  }
  if (any == 0 || all == kHighBits) return any == 0 ? 0 : UINT64_MAX;
  std::uint64_t bits = 0;
  // The product gathers the high bits of eight bytes in the top one.
  for (std::size_t i = 0; i < words.size(); ++i) bits |= (words[i] * 0x0002040810204081 >> 56) << (8 * i);
  return bits;
}

}  // namespace

void prepare_twin(Span span) {
  for_each_group(span, [](Address group, std::uint64_t mask) {
    const std::uint64_t good = kInitialised.word(group);
    copy_masked(pointer_to(twin_of(group)), pointer_to(group), mask & good);
    copy_masked(pointer_to(twin_of(group)), kGarbage.data(), mask & ~good & ~kTainted.word(group));
  });
}

Span compare_with_twin(Span span) {
  Span bad = {span.end, span.start};
  for_each_group(span, [&](Address group, std::uint64_t mask) {
    const std::uint64_t differs = mask & differing_bytes(pointer_to(group), pointer_to(twin_of(group)));
    kInitialised.assign(group, mask, ~differs);
    if (differs == 0) return;
    kTainted.assign(group, differs, UINT64_MAX);
    bad = {std::min(bad.start, group + std::countr_zero(differs)),
           group + kGroupBytes - std::countl_zero(differs)};
  });
  return bad;
}

}  // namespace opsmith::machine
