#include "machine/ops/elementwise.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/small_float.h"
#include "machine/ops/rows.h"

namespace opsmith::machine {
namespace {

/// Small enough to stay in the first cache through all passes.
constexpr std::size_t kChunkLanes = 512;

struct alignas(32) Chunk : std::array<float, kChunkLanes> {};

/// At most kChunkLanes lanes. `old` holds what the destination did, for the functions that read it.
struct Run {
  void* to;
  const void* old;
  const void* a;
  const void* b;
  std::size_t lanes;
};

struct Types {
  Element to;
  Element from;
};

bool reads_destination(Function function) { return function >= Function::add_product; }

const void* as_floats(Element element, const void* elements, std::size_t count, Chunk& buffer) {
  if (element == Element::f32) return elements;
  to_floats(buffer.data(), element, elements, count);
  return buffer.data();
}

/// Leaves floats in `result`.
void compute_floats(const Elementwise& how, Types types, const Run& run, void* result) {
  Chunk first;
  Chunk second;
  const void* const a = as_floats(types.from, run.a, run.lanes, first);
  Second b = {nullptr, types.from == Element::f16 ? bits_of(fp16_to_float(how.scalar)) : how.scalar};
  if (run.b) b.elements = as_floats(types.from, run.b, run.lanes, second);
  if (!reads_destination(how.function)) return map_lanes(how.function, Element::f32, result, a, b, run.lanes);
  Chunk third;
  const Second old = {as_floats(types.to, run.old, run.lanes, third)};
  const bool adds_to_old = how.function == Function::add_product;
  map_lanes(Function::multiply, Element::f32, first.data(), a, adds_to_old ? b : old, run.lanes);
  if (types.to == Element::f16) round_to_halves(first.data(), run.lanes, how.saturation);
  map_lanes(Function::add, Element::f32, result, first.data(), adds_to_old ? old : b, run.lanes);
}

void convert(const Elementwise& how, Types types, void* to, const void* from, std::size_t lanes) {
  if (types.to == types.from && how.function != Function::round) {
    std::memmove(to, from, byte_size(types.to, lanes));
  } else if (types.from == Element::f32) {
    from_floats(types.to, to, from, lanes, how.rounding, how.saturation);
  } else if (!is_float(types.to) && !is_float(types.from)) {
    resize_integers(types.to, to, types.from, from, lanes, how.saturation);
  } else if (types.to == Element::f32) {
    to_floats(to, types.from, from, lanes, how.rounding);
  } else {
    Chunk floats;
    from_floats(types.to, to, as_floats(types.from, from, lanes, floats), lanes, how.rounding,
                how.saturation);
  }
}

void compute(const Elementwise& how, Types types, const Run& run) {
  Chunk buffer;
  const void* values = run.a;
  Element element = types.from;
  if (how.function != Function::copy && how.function != Function::round) {
    if (is_float(element)) element = Element::f32;
    void* const result = element == types.to ? run.to : buffer.data();
    if (is_float(element)) {
      compute_floats(how, types, run, result);
      if (types.from == Element::f16 && !is_float(types.to))
        round_to_halves(result, run.lanes, how.saturation);
    } else {
      map_lanes(how.function, element, result, run.a, {run.b, how.scalar}, run.lanes);
    }
    values = result;
  }
  if (how.scale != 1) {
    to_floats(buffer.data(), element, values, run.lanes);
    values = buffer.data();
    element = Element::f32;
    map_lanes(Function::multiply, element, buffer.data(), values, {nullptr, bits_of(how.scale)}, run.lanes);
  }
  if (how.relu) {
    void* const result = values == run.to ? run.to : buffer.data();
    map_lanes(Function::max, element, result, values, {}, run.lanes);
    values = result;
  }
  if (values != run.to || element != types.to || how.function == Function::round)
    convert(how, {types.to, element}, run.to, values, run.lanes);
}

/// Whether a loop that goes forward would store over lanes that it has yet to load.
bool overtakes(const Operand& destination, const Operand& source) {
  const Region& to = destination.region;
  const Region& from = source.region;
  return Span{to.address, to.address + to.bytes}.overlaps({from.address, from.address + from.bytes}) &&
         (to.address > from.address || to.bytes > from.bytes);
}

void compute_pieces(const Elementwise& how, Types types, std::span<const Operand> operands) {
  std::byte* const to = operands[0].data();
  const std::byte* const a = operands[1].data();
  const std::byte* const b = operands.size() > 2 ? operands[2].data() : nullptr;
  const bool staged = overtakes(operands[0], operands[1]) || (b && overtakes(operands[0], operands[2]));
  const bool is_one_loop = types.to == types.from && types.to != Element::f16 && !how.relu && !staged &&
                           how.function != Function::copy && how.function != Function::round &&
                           !reads_destination(how.function);
  if (is_one_loop) return map_lanes(how.function, types.to, to, a, {b, how.scalar}, how.lanes);
  std::array<std::uint64_t, kChunkLanes> stage;
  for (std::size_t at = 0; at < how.lanes; at += kChunkLanes) {
    const std::size_t lanes = std::min(kChunkLanes, how.lanes - at);
    std::byte* const place = to + byte_size(types.to, at);
    const std::size_t offset = byte_size(types.from, at);
    compute(how, types,
            {staged ? static_cast<void*>(stage.data()) : place, place, a + offset, b ? b + offset : nullptr,
             lanes});
    if (staged) std::memcpy(place, stage.data(), byte_size(types.to, lanes));
  }
}

void elementwise(const Instruction& instruction) {
  const auto& how = instruction.as<Elementwise>();
  const std::span<const Operand> operands = instruction.operands;
  const Types types = {operands[0].element, operands[1].element};
  if (std::ranges::all_of(operands, &Region::is_one_piece, &Operand::region))
    return compute_pieces(how, types, operands);
  RowBuffer result;
  RowBuffer old;
  RowBuffer a;
  RowBuffer b;
  const Region& destination = operands[0].region;
  for (std::uint32_t row = 0; row < row_count(destination); ++row) {
    compute(how, types,
            {result.data(), reads_destination(how.function) ? read_row(destination, row, old) : nullptr,
             read_row(operands[1].region, row, a),
             operands.size() > 2 ? read_row(operands[2].region, row, b) : nullptr, how.lanes});
    write_row(destination, row, result.data());
  }
}

void ramp(const Instruction& instruction) {
  const Ramp how = instruction.as<Ramp>();
  const Element element = instruction.operands[0].element;
  const float first = element == Element::f16 ? fp16_to_float(how.first) : float_from_bits(how.first);
  make_rows(instruction.operands[0].region, [&](std::byte* to, std::uint32_t row) {
    const auto start = static_cast<std::int32_t>(row * how.row_step);
    const auto lanes = static_cast<std::int32_t>(how.lanes);
    const auto fill = [&](auto value_at) {
#pragma omp simd
      for (std::int32_t i = 0; i < lanes; ++i) store(to, i, value_at(start + i));
    };
    switch (element) {
      case Element::f16: return fill([=](float step) { return float_to_fp16(first + step); });
      case Element::f32: return fill([=](float step) { return first + step; });
      case Element::i16:
      case Element::u16: return fill([=](std::uint32_t step) -> std::uint16_t { return how.first + step; });
      default: return fill([=](std::uint32_t step) -> std::uint32_t { return how.first + step; });
    }
  });
}

std::uint8_t rescaled(std::int16_t value, std::uint64_t rule) {
  const double product = double{float_from_bits(rule & 0xFFFFE000)} * value;
  const auto scaled =
      static_cast<int>(std::isnan(product) ? 0 : std::rint(std::clamp(product, -256.0, 255.0)));
  const int offset = static_cast<int>((rule >> 37 & 0x1FF) ^ 0x100) - 0x100;
  const int lowest = (rule >> 46 & 1) != 0 ? -128 : 0;
  return std::clamp(scaled + offset, lowest, lowest + 255);
}

void rescale(const Instruction& instruction) {
  const auto& how = instruction.as<Rescale>();
  const std::span<const Operand> operands = instruction.operands;
  RowBuffer buffer;
  make_rows(operands[0].region, [&](std::byte* to, std::uint32_t row) {
    const std::byte* const from = read_row(operands[1].region, row, buffer);
    for (std::uint32_t i = 0; i < how.lanes; ++i) {
      const auto rule =
          operands.size() > 2 ? load<std::uint64_t>(operands[2].data(), i % Rescale::kRules) : how.rule;
      store(to, i, rescaled(load<std::int16_t>(from, i), rule));
    }
  });
}

}  // namespace

const Operation kElementwise = {Kind::elementwise, elementwise};
const Operation kTranscendental = {Kind::transcendental, elementwise};
const Operation kConvert = {Kind::convert, elementwise};
const Operation kRamp = {Kind::fill, ramp};
const Operation kRescale = {Kind::convert, rescale};

std::uint64_t Rescale::make_rule(float scale, std::int16_t offset, bool is_signed) {
  return bits_of(scale) | (offset & std::uint64_t{0x1FF}) << 37 | std::uint64_t{is_signed} << 46;
}

}  // namespace opsmith::machine
