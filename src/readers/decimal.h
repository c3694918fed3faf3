#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace opsmith {

static_assert(std::endian::native == std::endian::little);

struct Digits {
  std::uint64_t value;
  unsigned count;
};

/// The digits among the first eight bytes at `text`, all converted at once within a register.
inline Digits leading_digits(const char* text) {
  std::uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  word ^= 0x3030303030303030;
  const std::uint64_t others = ((word + 0x7676767676767676) | word) & 0x8080808080808080;
  const unsigned count = std::countr_zero(others) / 8;
  if (count == 0) return {0, 0};
  word <<= 64 - 8 * count;
  word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
  return {(word * 10000 + (word >> 32)) & 0xFFFFFFFF, count};
}

/// The fast path for a time as profilers write it, "1764246877074017.600\t" or "12.5": microseconds to
/// nanoseconds. Negative for every other spelling. The byte after `cell` is no digit, and eight can be read.
inline std::int64_t plain_nanoseconds(std::string_view cell, char decimal_mark) {
  static constexpr std::array<std::uint64_t, 9> kPowers = {1,      10,      100,      1000,     10000,
                                                           100000, 1000000, 10000000, 100000000};
  Digits whole = leading_digits(cell.data());
  if (whole.count == 0) return -1;
  if (whole.count == 8) {
    const Digits more = leading_digits(cell.data() + 8);
    whole = {whole.value * kPowers[more.count] + more.value, 8 + more.count};
    if (whole.value >= 4'000'000'000'000'000) return -1;
  }
  std::uint64_t ns = whole.value * 1000;
  std::size_t used = whole.count;
  if (used < cell.size() && cell[used] == decimal_mark) {
    const Digits fraction = leading_digits(cell.data() + used + 1);
    ns += (fraction.value * kPowers[8 - fraction.count] + 50000) / 100000;
    used += 1 + fraction.count;
  }
  const bool finished = used == cell.size() || (used + 1 == cell.size() && cell[used] == '\t');
  return finished ? static_cast<std::int64_t>(ns) : -1;
}

}  // namespace opsmith
