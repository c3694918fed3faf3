#include "machine/ops/pad.h"

#include <algorithm>
#include <cstring>

namespace opsmith::machine {
namespace {

void copy_padded(const Instruction& instruction) {
  const Region& to = instruction.operands[0].region;
  const Region& from = instruction.operands[1].region;
  const auto& padding = instruction.as<Padding>();
  Pattern pattern = padding.pattern;
  if (padding.from == Padding::From::third_operand)
    std::memcpy(&pattern.bits, instruction.operands[2].data(), 8);
  for (std::uint64_t row = 0; row < to.steps[0].count; ++row) {
    const Address start = to.address + row * to.steps[0].stride_bytes;
    const Address data = start + padding.left_bytes;
    const std::byte* source = pointer_to(from.address + row * from.steps[0].stride_bytes);
    if (padding.from == Padding::From::first_element) {
      std::uint64_t first = 0;
      std::memcpy(&first, source, std::min<std::uint64_t>(padding.element_bits / 8, from.bytes));
      pattern = repeated(first, padding.element_bits);
    }
    fill_span({start, data}, pattern);
    std::memmove(pointer_to(data), source, from.bytes);
    fill_span({data + from.bytes, start + to.bytes}, pattern);
  }
}

}  // namespace

const Operation kCopyPadded = {Kind::copy, copy_padded};

}  // namespace opsmith::machine
