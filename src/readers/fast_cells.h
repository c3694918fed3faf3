// Fast paths for the cells that are read in every row. Each falls back on CsvRow for other spellings.

#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "model/profile.h"
#include "readers/csv.h"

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

/// Adds what follows the whole microseconds of a time as profilers write it: "", ".5", ".600" or ".600\t".
/// Falls back on the general parser for anything else.
[[gnu::always_inline]] inline std::int64_t finish_time_ns(std::uint64_t whole_us, std::string_view rest,
                                                          const CsvRow& row, int column) {
  static constexpr std::array<std::uint64_t, 4> kNsPerDigit = {0, 100, 10, 1};
  const auto ns = static_cast<std::int64_t>(whole_us * 1000);
  const std::size_t length = rest.size() - (rest.ends_with('\t') ? 1 : 0);
  if (length == 0) return ns;
  if (rest[0] != row.decimal_mark || length > 4) return row.nanoseconds(column);
  if (length == 4) {
    const auto digit = [&](std::size_t i) { return static_cast<unsigned>(rest[i] - '0'); };
    if (std::max({digit(1), digit(2), digit(3)}) <= 9) return ns + digit(1) * 100 + digit(2) * 10 + digit(3);
  }
  const Digits fraction = leading_digits(rest.data() + 1);
  return fraction.count + 1 == length
             ? ns + static_cast<std::int64_t>(fraction.value * kNsPerDigit[fraction.count])
             : row.nanoseconds(column);
}

/// A cell in microseconds as nanoseconds; -1 if it is no time.
[[gnu::always_inline]] inline std::int64_t time_ns(const CsvRow& row, int column) {
  std::string_view cell = row.raw(column);
  const Digits whole = leading_digits(cell.data());
  if (whole.count == 0) return row.nanoseconds(column);
  cell.remove_prefix(whole.count);
  return finish_time_ns(whole.value, cell, row, column);
}

/// The same for a time since 1970, whose first eight digits stay for 100 seconds.
class StartCell {
 public:
  [[gnu::always_inline]] std::int64_t read(const CsvRow& row, int column) {
    if (column == kNoColumn) return -1;
    std::string_view cell = row.raw(column);
    if (cell.size() < 16) return time_ns(row, column);
    if (std::memcmp(cell.data(), high_text_.data(), 8) != 0) {
      const Digits high = leading_digits(cell.data());
      if (high.count < 8 || high.value >= 40'000'000) return time_ns(row, column);
      std::memcpy(high_text_.data(), cell.data(), 8);
      high_us_ = high.value * 100'000'000;
    }
    const Digits low = leading_digits(cell.data() + 8);
    cell.remove_prefix(16);
    return low.count == 8 ? finish_time_ns(high_us_ + low.value, cell, row, column) : row.nanoseconds(column);
  }

 private:
  std::array<char, 8> high_text_ = {'0', '0', '0', '0', '0', '0', '0', '0'};
  std::uint64_t high_us_ = 0;
};

/// Rounded down, for cells that only serve as a check. -1 if the cell is no time.
[[gnu::always_inline]] inline std::int64_t whole_us(const CsvRow& row, int column) {
  if (column == kNoColumn) return -1;
  const std::string_view cell = row.raw(column);
  if (std::memcmp(cell.data(), "0.", 2) == 0) return 0;
  const Digits digits = leading_digits(cell.data());
  if (digits.count - 1 < 7 && (digits.count == cell.size() || cell[digits.count] == row.decimal_mark)) {
    return static_cast<std::int64_t>(digits.value);
  }
  const std::int64_t ns = cell == "N/A" ? -1 : row.nanoseconds(column);
  return ns < 0 ? -1 : ns / 1000;
}

/// A step or device number, which seldom changes from one row to the next.
class IdCell {
 public:
  [[gnu::always_inline]] int read(const CsvRow& row, int column) {
    if (column == kNoColumn) return kNoId;
    const std::string_view cell = row.raw(column);
    std::uint64_t word = 0;
    std::memcpy(&word, cell.data(), sizeof word);
    word <<= (64 - 8 * cell.size()) & 63;
    const bool is_short = cell.size() - 1 < 8;
    if (is_short && word == last_word_) return last_id_;
    last_word_ = is_short ? word : 0;
    return last_id_ = to_count(row.number(column), kNoId);
  }

 private:
  std::uint64_t last_word_ = 0;
  int last_id_ = kNoId;
};

}  // namespace opsmith
