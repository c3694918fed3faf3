#include "readers/csv_index.h"

#include <array>
#include <bit>

// Highway compiles this file once for each instruction set and picks at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "readers/csv_index.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace opsmith::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kBlock = 64;

/// For each byte value, the positions of its set bits.
alignas(64) constexpr auto kSetBits = [] {
  std::array<std::array<std::uint32_t, 8>, 256> table = {};
  for (unsigned byte = 0; byte < 256; ++byte) {
    for (unsigned rest = byte, count = 0; rest != 0; rest &= rest - 1) {
      table[byte][count++] = std::countr_zero(rest);
    }
  }
  return table;
}();

/// Bit i is set where block[i] is `wanted`.
HWY_INLINE std::uint64_t match(const std::uint8_t* block, char wanted) {
  const hn::CappedTag<std::uint8_t, kBlock> d;
  const auto needle = hn::Set(d, static_cast<std::uint8_t>(wanted));
  std::uint64_t bits = 0;
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < kBlock; i += hn::Lanes(d)) {
    std::uint64_t part = 0;
    hn::StoreMaskBits(d, hn::Eq(hn::LoadU(d, block + i), needle), reinterpret_cast<std::uint8_t*>(&part));
    bits |= part << i;
  }
  return bits;
}

/// Bit i is set where an odd number of bits up to i are.
HWY_INLINE std::uint64_t prefix_parity(std::uint64_t bits) {
  HWY_UNROLL(6)
  for (unsigned shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

/// Appends the offsets of the set bits without a branch, and may write 8 entries more.
HWY_INLINE std::uint32_t* append_offsets(std::uint64_t bits, std::uint32_t base, std::uint32_t* out) {
  const hn::CappedTag<std::uint32_t, 8> d;
  auto offset = hn::Set(d, base);
  HWY_UNROLL(8)
  for (unsigned shift = 0; shift < 64; shift += 8) {
    const std::uint64_t byte = (bits >> shift) & 0xFF;
    for (std::size_t i = 0; i < 8; i += hn::Lanes(d)) {
      hn::StoreU(hn::Add(hn::Load(d, kSetBits[byte].data() + i), offset), d, out + i);
    }
    out += hwy::PopCount(byte);
    offset = hn::Add(offset, hn::Set(d, 8));
  }
  return out;
}

std::size_t index_lines(std::string_view text, char separator, char newline, std::uint32_t* cell_ends,
                        std::uint32_t* line_ends) {
  std::uint32_t* next_cell = cell_ends + 1;
  std::uint32_t* next_line = line_ends + 1;
  std::uint64_t open_quote = 0;  // All ones while a quote from an earlier block is open.
  for (std::size_t at = 0; at < text.size(); at += kBlock) {
    const auto* block = reinterpret_cast<const std::uint8_t*>(text.data()) + at;
    const std::uint64_t valid = ~std::uint64_t{0} >> (kBlock - HWY_MIN(text.size() - at, kBlock));
    const std::uint64_t newlines = match(block, newline) & valid;
    const std::uint64_t separators = match(block, separator) & valid;
    std::uint64_t quoted = prefix_parity(match(block, '"')) ^ open_quote;
    while (HWY_UNLIKELY(quoted & newlines)) {
      quoted ^= ~std::uint64_t{0} << hwy::Num0BitsBelowLS1Bit_Nonzero64(quoted & newlines);
    }
    open_quote = 0 - (quoted >> 63);

    const std::uint64_t ends = (separators & ~quoted) | newlines;
    for (std::uint64_t rest = newlines; rest != 0; rest &= rest - 1) {
      const std::uint64_t earlier = (rest - 1) & ~rest;
      *next_line++ = static_cast<std::uint32_t>(next_cell - cell_ends + hwy::PopCount(ends & earlier));
    }
    next_cell = append_offsets(ends, static_cast<std::uint32_t>(at), next_cell);
  }
  return next_line - line_ends - 1;
}

}  // namespace
}  // namespace opsmith::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opsmith {

HWY_EXPORT(index_lines);

void index_csv(std::string_view text, char separator, char newline, CsvIndex& index) {
  if (index.cell_ends.size() < text.size() + kCsvPadding) {
    index.cell_ends.resize(text.size() + text.size() / 8 + kCsvPadding);
    index.line_ends.resize(index.cell_ends.size());
  }
  index.cell_ends[0] = UINT32_MAX;
  index.line_ends[0] = 0;
  index.lines = HWY_DYNAMIC_DISPATCH(index_lines)(text, separator, newline, index.cell_ends.data(),
                                                  index.line_ends.data());
}

}  // namespace opsmith
#endif
