#include "machine/ops/copy.h"

#include <bit>
#include <cstring>

namespace opsmith::machine {
namespace {

void fill_operands(std::span<const Operand> operands, Pattern pattern) {
  for (const Operand& operand : operands) {
    for_each_span(operand.region, [&](Span span) { fill_span(span, pattern); });
  }
}

void fill(const Instruction& instruction) { fill_operands(instruction.operands, instruction.as<Pattern>()); }

/// One block is the commonest piece, so it is moved without a call. Rows that lie far apart defeat the CPU's
/// own prefetching, so `ahead_bytes` says what is needed soon.
void copy_blocks(Address to, Step to_step, Address from, std::uint64_t from_stride,
                 std::uint64_t ahead_bytes) {
  for (std::uint32_t i = 0; i < to_step.count; ++i, to += to_step.stride_bytes, from += from_stride) {
    __builtin_prefetch(pointer_to(from + ahead_bytes));
    std::array<std::byte, 32> block;
    std::memcpy(block.data(), pointer_to(from), sizeof block);
    std::memcpy(pointer_to(to), block.data(), sizeof block);
  }
}

void copy(const Instruction& instruction) {
  const Region& to = instruction.operands[0].region;
  const Region& from = instruction.operands[1].region;
  const auto place = [](const Region& region, std::uint64_t i, std::uint64_t j, std::uint64_t k) {
    return region.address + i * region.steps[0].stride_bytes + j * region.steps[1].stride_bytes +
           k * region.steps[2].stride_bytes;
  };
  for (std::uint64_t k = 0; k < to.steps[2].count; ++k) {
    for (std::uint64_t j = 0; j < to.steps[1].count; ++j) {
      if (to.bytes == 32) {
        copy_blocks(place(to, 0, j, k), to.steps[0], place(from, 0, j, k), from.steps[0].stride_bytes,
                    4 * from.steps[1].stride_bytes);
        continue;
      }
      for (std::uint64_t i = 0; i < to.steps[0].count; ++i) {
        std::memmove(pointer_to(place(to, i, j, k)), pointer_to(place(from, i, j, k)), to.bytes);
      }
    }
  }
  if (instruction.operands.size() > 2)
    fill_operands(instruction.operands.subspan(2), instruction.as<Pattern>());
}

}  // namespace

const Operation kCopy = {Kind::copy, copy};
const Operation kFill = {Kind::fill, fill};

void fill_span(Span span, Pattern pattern) {
  const std::uint64_t bits = std::rotr(pattern.bits, static_cast<int>(span.start % 8 * 8));
  Address at = span.start;
  const std::array<std::uint64_t, 8> line = {bits, bits, bits, bits, bits, bits, bits, bits};
  for (; at + sizeof line <= span.end; at += sizeof line) std::memcpy(pointer_to(at), &line, sizeof line);
  for (; at + 8 <= span.end; at += 8) std::memcpy(pointer_to(at), &bits, 8);
  std::memcpy(pointer_to(at), &bits, span.end - at);
}

Pattern repeated(std::uint64_t value, unsigned element_bits) {
  if (element_bits < 64) value &= (std::uint64_t{1} << element_bits) - 1;
  for (unsigned bits = element_bits; bits < 64; bits *= 2) value |= value << bits;
  return {value};
}

}  // namespace opsmith::machine
