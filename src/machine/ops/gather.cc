#include "machine/ops/gather.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "machine/ops/loops.h"
#include "machine/ops/rows.h"

namespace opsmith::machine {
namespace {

std::int32_t offset_at(const Gather& how, const std::byte* offsets, std::size_t lane) {
  return static_cast<std::int32_t>(load<std::uint32_t>(offsets, lane) + how.base_bytes);
}

void locate_gathered(std::span<Operand> operands, const Instruction& instruction) {
  const Gather how = instruction.as<Gather>();
  if (!is_mapped(operands[1].region)) return;
  std::int32_t lowest = INT32_MAX;
  std::int32_t highest = INT32_MIN;
  const Address start = operands[2].region.address;
  for_each_span(operands[1].region, [&](Span span) {
    const std::byte* const offsets = pointer_to(span.start);
    const std::size_t count = span.bytes() / 4;
    std::int32_t low = lowest;
    std::int32_t high = highest;
    std::int32_t bits = 0;
#pragma omp simd reduction(min : low) reduction(max : high) reduction(| : bits)
    for (std::size_t i = 0; i < count; ++i) {
      const std::int32_t offset = offset_at(how, offsets, i);
      low = offset < low ? offset : low;
      high = offset > high ? offset : high;
      bits |= offset;
    }
    lowest = low;
    highest = high;
    const auto is_misaligned = [&](std::int32_t offset) { return (offset & (how.lane_bytes - 1)) != 0; };
    for (std::size_t i = 0; is_misaligned(bits) && operands[4].region.bytes == 0; ++i) {
      const std::int32_t offset = offset_at(how, offsets, i);
      if (is_misaligned(offset)) operands[4].region = {start + offset, how.lane_bytes};
    }
  });
  operands[3].region = {start + lowest,
                        static_cast<std::uint64_t>(std::int64_t{highest} - lowest) + how.lane_bytes};
}

template <std::size_t kBytes>
void gather_lanes(const Instruction& instruction) {
  const Gather how = instruction.as<Gather>();
  const std::span<const Operand> operands = instruction.operands;
  const Region source = operands[3].region;
  if (source.bytes == 0) return;
  const Address origin = operands[2].region.address - source.address;
  RowBuffer buffer;
  RowBuffer staged;
  make_rows(operands[0].region, [&](std::byte* to, std::uint32_t row) {
    const std::byte* const offsets = read_row(operands[1].region, row, buffer);
    // Staged, as the destination may be part of the source.
    for (std::size_t at = 0; at < how.lanes; at += kMaxRowBytes / kBytes) {
      const std::size_t lanes = std::min(kMaxRowBytes / kBytes, how.lanes - at);
      for (std::size_t i = 0; i < lanes; ++i) {
        const Address inside =
            std::min<Address>(origin + offset_at(how, offsets, at + i), source.bytes - kBytes);
        std::memcpy(&staged[i * kBytes], pointer_to(source.address + inside), kBytes);
      }
      std::memcpy(to + at * kBytes, staged.data(), lanes * kBytes);
    }
  });
}

void gather(const Instruction& instruction) {
  switch (instruction.as<Gather>().lane_bytes) {
    case 2: return gather_lanes<2>(instruction);
    case 4: return gather_lanes<4>(instruction);
    default: return gather_lanes<32>(instruction);
  }
}

/// Calls `visit(row, first lane, bits)` for each 64 lanes.
template <typename Visit>
void for_each_word(std::span<const Operand> operands, Compact how, const Visit& visit) {
  for (std::uint32_t row = 0; row < row_count(operands[1].region); ++row) {
    for (std::uint64_t at = 0; at < how.lanes; at += 64) {
      const std::uint64_t lanes = std::min<std::uint64_t>(64, how.lanes - at);
      std::uint64_t bits = how.pattern;
      if (operands.size() > 3)
        std::memcpy(&bits, row_start(operands[3].region, row) + at / 8, (lanes + 7) / 8);
      visit(row, at, bits & UINT64_MAX >> (64 - lanes));
    }
  }
}

void locate_kept(std::span<Operand> operands, const Instruction& instruction) {
  if (!is_mapped(operands[1].region) || (operands.size() > 3 && !is_mapped(operands[3].region))) return;
  std::uint64_t kept = 0;
  for_each_word(operands, instruction.as<Compact>(),
                [&](std::uint32_t, std::uint64_t, std::uint64_t bits) { kept += std::popcount(bits); });
  operands[0].region.bytes = byte_size(operands[0].element, kept);
}

template <typename T>
void compact_lanes(const Instruction& instruction) {
  const std::span<const Operand> operands = instruction.operands;
  const Region source = operands[1].region;
  std::byte* const to = operands[0].data();
  const std::uint64_t room = operands[0].region.bytes / sizeof(T);
  const bool is_plain = has_plain_rows(source);
  std::uint64_t kept = 0;
  for_each_word(operands, instruction.as<Compact>(),
                [&](std::uint32_t row, std::uint64_t first, std::uint64_t bits) {
                  const std::byte* const from = row_start(source, row);
                  for (; bits != 0; bits &= bits - 1, ++kept) {
                    std::uint64_t at = (first + std::countr_zero(bits)) * sizeof(T);
                    if (!is_plain) at = at / source.bytes * source.steps[0].stride_bytes + at % source.bytes;
                    if (kept < room) store(to, kept, load<T>(from + at));
                  }
                });
  store(operands[2].data(), 0, kept);
}

void compact(const Instruction& instruction) {
  if (bit_size(instruction.operands[0].element) == 16) return compact_lanes<std::uint16_t>(instruction);
  compact_lanes<std::uint32_t>(instruction);
}

void spread(const Instruction& instruction) {
  const Operand& source = instruction.operands[1];
  const bool is_narrow = bit_size(source.element) == 16;
  make_rows(instruction.operands[0].region, [&](std::byte* to, std::uint32_t row) {
    const std::byte* const from = row_start(source.region, row);
    // Backwards, as the source may be the start of the destination.
    for (std::size_t i = instruction.as<Spread>().lanes; i-- > 0;) {
      std::array<std::uint32_t, Spread::kLaneBytes / 4> lane;
      lane.fill(is_narrow ? load<std::uint16_t>(from, i) * 0x10001U : load<std::uint32_t>(from, i));
      store(to, i, lane);
    }
  });
}

}  // namespace

const Operation kGather = {Kind::gather, gather, locate_gathered};
const Operation kCompact = {Kind::gather, compact, locate_kept};
const Operation kSpread = {Kind::fill, spread};

}  // namespace opsmith::machine
