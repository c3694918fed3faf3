#include "readers/csv_index.h"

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
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
  // A carry-less product with all ones, where the hardware has it.
  const hn::Full128<std::uint64_t> d;
  return hn::GetLane(hn::CLMulLower(hn::Set(d, bits), hn::Set(d, ~std::uint64_t{0})));
#else
  for (unsigned shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
#endif
}

/// Of the set bits of `bits`, keeps the i-th if bit i of `choice` is set.
HWY_INLINE std::uint64_t pick(std::uint64_t bits, std::uint64_t choice) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
  return _pdep_u64(choice, bits);
#else
  std::uint64_t picked = 0;
  for (; bits != 0 && choice != 0; bits &= bits - 1, choice >>= 1)
    picked |= bits & (0 - bits) & (0 - (choice & 1));
  return picked;
#endif
}

/// Appends the offsets of the set bits. It writes four at a time to spare branches, so up to four too many.
HWY_INLINE std::uint32_t* append_offsets(std::uint64_t bits, std::uint32_t base, std::uint32_t* out) {
  std::uint32_t* const end = out + hwy::PopCount(bits);
  do {
    HWY_UNROLL(4)
    for (int i = 0; i < 4; ++i, bits &= bits - 1) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
      *out++ = base + _tzcnt_u64(bits);
#else
      *out++ = base + std::countr_zero(bits);
#endif
    }
  } while (bits != 0);
  return end;
}

void index_lines(std::string_view text, char separator, char newline, const CsvProjection& projection,
                 CsvIndex& index) {
  static constexpr std::uint64_t kAll = ~std::uint64_t{0};
  const std::uint64_t* const windows = projection.windows.empty() ? &kAll : projection.windows.data();
  const std::size_t last_window = projection.windows.empty() ? 0 : projection.windows.size() - 1;
  std::uint32_t* const cell_ends = index.cell_ends.data();
  std::uint32_t* next_cell = cell_ends + 1;
  CsvIndex::Line* next_line = index.lines.data() + 1;
  for (std::size_t at = 0; at < text.size(); ++at) {
    std::size_t separators_seen = 0;
    std::uint64_t open_quote = 0;  // All ones while a quote from an earlier block is open.
    std::uint64_t newlines = 0;
    for (;; at += kBlock) {
      const auto* block = reinterpret_cast<const std::uint8_t*>(text.data()) + at;
      newlines = match(block, newline);
      const std::uint64_t quoted = prefix_parity(match(block, '"')) ^ open_quote;
      const std::uint64_t separators = match(block, separator) & ~quoted & (newlines ^ (newlines - 1));
      next_cell =
          append_offsets(pick(separators, windows[HWY_MIN(separators_seen, last_window)]), at, next_cell);
      separators_seen += hwy::PopCount(separators);
      open_quote = 0 - (quoted >> 63);
      if (newlines != 0) break;
    }
    at += hwy::Num0BitsBelowLS1Bit_Nonzero64(newlines);
    *next_line++ = {static_cast<std::uint32_t>(next_cell - cell_ends),
                    static_cast<std::uint32_t>(separators_seen + 1)};
    *next_cell++ = at;
  }
  index.line_count = next_line - index.lines.data() - 1;
}

}  // namespace
}  // namespace opsmith::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opsmith {

HWY_EXPORT(index_lines);

CsvProjection::CsvProjection(const std::vector<bool>& recorded) : windows(recorded.size() + 1) {
  for (std::size_t i = recorded.size(); i-- > 0;) windows[i] = windows[i + 1] << 1 | (recorded[i] ? 1 : 0);
}

void index_csv(std::string_view text, char separator, char newline, const CsvProjection& projection,
               CsvIndex& index) {
  if (index.cell_ends.size() < text.size() + kCsvPadding) {
    index.cell_ends.resize(text.size() + text.size() / 8 + kCsvPadding);
    index.lines.resize(index.cell_ends.size());
  }
  index.cell_ends[0] = UINT32_MAX;
  index.lines[0] = {0, 0};
  HWY_DYNAMIC_DISPATCH(index_lines)(text, separator, newline, projection, index);
}

}  // namespace opsmith
#endif
