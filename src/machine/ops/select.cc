#include "machine/ops/select.h"

#include <algorithm>

#include "base/small_float.h"
#include "machine/ops/rows.h"

namespace opsmith::machine {
namespace {

void compare_row(const Instruction& instruction, std::uint32_t row, std::byte* bits) {
  const auto& how = instruction.as<Compare>();
  const std::span<const Operand> operands = instruction.operands;
  RowBuffer first;
  RowBuffer second;
  const std::byte* const a = read_row(operands[1].region, row, first);
  const std::byte* const b = operands.size() > 2 ? read_row(operands[2].region, row, second) : nullptr;
  if (operands[1].element != Element::f16)
    return compare_lanes(how.relation, operands[1].element, bits, a, {b, how.scalar}, how.lanes);
  constexpr std::uint32_t kChunk = 512;
  std::array<std::array<float, kChunk>, 2> floats;
  const Second wide = {b ? floats[1].data() : nullptr, bits_of(fp16_to_float(how.scalar))};
  for (std::uint32_t at = 0; at < how.lanes; at += kChunk) {
    const std::uint32_t lanes = std::min(kChunk, how.lanes - at);
    to_floats(floats[0].data(), Element::f16, a + 2 * at, lanes);
    if (b) to_floats(floats[1].data(), Element::f16, b + 2 * at, lanes);
    compare_lanes(how.relation, Element::f32, bits + at / 8, floats[0].data(), wide, lanes);
  }
}

void compare(const Instruction& instruction) {
  make_rows(instruction.operands[0].region,
            [&](std::byte* bits, std::uint32_t row) { compare_row(instruction, row, bits); });
}

void compare_one_row(const Instruction& instruction) {
  std::array<std::byte, 16> bits = {};
  compare_row(instruction, 0, bits.data());
  const Lanes& lanes = instruction.operands[1].region.lanes;
  for (std::size_t i = 0; i < lanes.mask.size(); ++i) {
    const std::uint64_t picked = lanes.lane_bytes > 0 ? lanes.mask[i] : UINT64_MAX;
    store(instruction.operands[0].data(), i, load<std::uint64_t>(bits.data(), i) & picked);
  }
}

void select(const Instruction& instruction) {
  const auto& how = instruction.as<Select>();
  const std::span<const Operand> operands = instruction.operands;
  const unsigned lane_bytes = byte_size(operands[0].element);
  Second b = {nullptr, how.scalar};
  if (how.second_is_scalar) std::memcpy(&b.bits, operands[3].data(), lane_bytes);
  std::array<RowBuffer, 3> buffers;
  make_rows(operands[0].region, [&](std::byte* to, std::uint32_t row) {
    if (operands.size() > 3 && !how.second_is_scalar)
      b.elements = read_row(operands[3].region, row, buffers[2]);
    select_lanes(lane_bytes, to, read_row(operands[1].region, row, buffers[0]),
                 read_row(operands[2].region, row, buffers[1]), b, how.lanes);
  });
}

void locate_bits(std::span<Operand> operands, const Instruction& instruction) {
  if (!is_mapped(operands[4].region)) return;
  const Address start = instruction.as<Select>().memory_start;
  operands[1].region.address +=
      start + static_cast<std::uint32_t>(load<std::uint32_t>(operands[4].data()) - start);
}

}  // namespace

const Operation kCompare = {Kind::elementwise, compare};
const Operation kCompareRow = {Kind::elementwise, compare_one_row};
const Operation kSelect = {Kind::elementwise, select};
const Operation kSelectIndirect = {Kind::elementwise, select, locate_bits};

}  // namespace opsmith::machine
