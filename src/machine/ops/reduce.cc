#include "machine/ops/reduce.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "base/small_float.h"
#include "machine/ops/rows.h"

namespace opsmith::machine {
namespace {

constexpr std::uint32_t kBatchLanes = 1024;

float identity_of(Function function) {
  const float infinity = std::numeric_limits<float>::infinity();
  return function == Function::add ? 0 : function == Function::max ? -infinity : infinity;
}

/// The bits of a value that is exact in the type, or that overflows it.
std::uint32_t bits_as(Element element, float value, Saturation saturation) {
  if (element == Element::f32) return bits_of(value);
  if (saturation.floats) value = std::isnan(value) ? 0 : std::clamp(value, -65504.0F, 65504.0F);
  return float_to_fp16(value);
}

/// Some groups of one row, folded.
struct Batch {
  const Lanes& picked;
  std::uint32_t row;
  std::uint32_t first_lane;
  std::uint32_t width;  ///< Of each group.
  const float* lanes;
  std::span<const float> values;

  [[nodiscard]] std::uint32_t index_in(std::size_t group) const {
    const float value = values[group];
    for (std::uint32_t i = 0; i < width; ++i) {
      const float lane = lanes[group * width + i];
      const bool same = lane == value || std::isnan(lane);
      if (same && (picked.lane_bytes == 0 || picked.has(first_lane + group * width + i))) return i;
    }
    return 0;
  }
};

/// Takes `lanes` of a row, from the lane `first`, and pads them with what changes no result.
void load_lanes(const Reduce& how, const Operand& source, std::uint32_t row, std::uint32_t first,
                std::uint32_t lanes, std::span<float> to) {
  RowBuffer packed;
  const float identity = identity_of(how.function);
  const Lanes& picked = source.region.lanes;
  to_floats(to.data(), source.element,
            read_row(source.region, row, packed) + byte_size(source.element, first), lanes);
  std::ranges::fill(to.subspan(lanes), identity);
  for (std::uint32_t i = 0; picked.lane_bytes > 0 && i < lanes; ++i) to[i] = picked.has(i) ? to[i] : identity;
}

/// A batch is part of one long row, or several short ones, which are then visited one by one.
template <typename Visit>
void fold_rows(const Reduce& how, const Operand& source, const Visit& visit) {
  const bool rounds = how.function == Function::add && source.element == Element::f16;
  // Each level of the trees follows the one below it.
  alignas(32) std::array<float, 2 * kBatchLanes> levels;
  for (std::uint32_t row = 0, at = 0; row < row_count(source.region);) {
    const std::uint32_t lanes = std::min(kBatchLanes, how.lanes - at);
    const std::uint32_t width = std::min(how.group_lanes, std::bit_ceil(lanes));
    const std::uint32_t padded = (lanes + width - 1) & ~(width - 1);
    const std::uint32_t rows = at > 0 ? 1 : std::min(kBatchLanes / padded, row_count(source.region) - row);
    for (std::uint32_t i = 0; i < rows; ++i)
      load_lanes(how, source, row + i, at, lanes, {&levels[i * padded], padded});
    float* level = levels.data();
    std::uint32_t groups = padded;
    for (std::uint32_t left = width; left > 1; left /= 2, groups /= 2) {
      fold_pairs(how.function, level + rows * groups, level, rows * groups / 2);
      level += rows * groups;
      if (rounds) round_to_halves(level, rows * groups / 2, how.saturation);
    }
    for (std::uint32_t i = 0; i < rows; ++i)
      visit(
          Batch{source.region.lanes, row + i, at, width, &levels[i * padded], {level + i * groups, groups}});
    at = at + lanes < how.lanes ? at + lanes : 0;
    if (at == 0) row += rows;
  }
}

/// Of all groups so far.
class Total {
 public:
  Total(const Reduce& how, Element element) : how_(how), element_(element) {}

  void add(const Batch& batch) {
    for (std::size_t i = 0; i < batch.values.size(); ++i, ++groups_) {
      const float value = batch.values[i];
      if (how_.function == Function::add) {
        add_to_sum(value);
      } else if (groups_ == 0 || beats(value, values_[0])) {
        values_[0] = value;
        index_ = groups_ * how_.index_step + batch.index_in(i);
      }
    }
  }

  void store_in(const Operand& total) const {
    float value = values_[0];
    if (how_.function == Function::add && !how_.sums_in_order) {
      std::uint32_t levels = groups_;
      value = values_[std::countr_zero(levels)];
      while ((levels &= levels - 1) != 0) value = sum(values_[std::countr_zero(levels)], value);
    }
    store(total.data(), 0, bits_as(element_, value, how_.saturation));
    store(total.data() + kTotalIndexOffset, 0, index_);
  }

 private:
  [[nodiscard]] bool beats(float value, float best) const {
    return !std::isnan(best) && !(how_.function == Function::max ? value <= best : value >= best);
  }

  [[nodiscard]] float sum(float a, float b) const {
    return element_ == Element::f32 ? a + b : fp16_to_float(bits_as(element_, a + b, how_.saturation));
  }

  void add_to_sum(float value) {
    const int complete = how_.sums_in_order ? std::min(groups_, 1U) : std::countr_one(groups_);
    for (int level = 0; level < complete; ++level) value = sum(values_[level], value);
    values_[how_.sums_in_order ? 0 : complete] = value;
  }

  const Reduce& how_;
  Element element_;
  std::uint32_t groups_ = 0;
  std::uint32_t index_ = 0;
  /// A tree keeps one sum for each bit that is set in `groups_`. All else keep the first.
  std::array<float, 33> values_ = {};
};

void store_result(const Reduce& how, Element element, std::byte* to, std::size_t place, float value,
                  std::uint32_t index) {
  const std::uint64_t bits = bits_as(element, value, how.saturation);
  std::uint64_t result = how.result == Reduce::Result::index ? index : bits;
  if (how.result == Reduce::Result::value_index) result = bits | std::uint64_t{index} << bit_size(element);
  if (how.result == Reduce::Result::index_value) result = index | bits << bit_size(element);
  switch (how.result_bytes(element)) {
    case 2: return store<std::uint16_t>(to, place, result);
    case 4: return store<std::uint32_t>(to, place, result);
    default: return store(to, place, result);
  }
}

void reduce_groups(const Instruction& instruction) {
  const auto& how = instruction.as<Reduce>();
  const Operand& source = instruction.operands[1];
  const bool has_total = instruction.operands.size() > 2;
  Total total(how, source.element);
  const Region& destination = instruction.operands[0].region;
  const bool is_direct = has_plain_rows(destination);
  RowBuffer packed;
  fold_rows(how, source, [&](const Batch& batch) {
    if (has_total) total.add(batch);
    std::byte* const to = is_direct ? row_start(destination, batch.row) : packed.data();
    const std::size_t first = batch.first_lane >> std::countr_zero(how.group_lanes);
    const std::span<const float> values = batch.values;
    if (how.result != Reduce::Result::value) {
      for (std::size_t i = 0; i < values.size(); ++i)
        store_result(how, source.element, to, first + i, values[i], batch.index_in(i));
    } else if (source.element == Element::f32) {
      std::memcpy(to + first * sizeof(float), values.data(), values.size_bytes());
    } else {
      from_floats(source.element, to + first * 2, values.data(), values.size(), Rounding::nearest_even,
                  how.saturation);
    }
    if (!is_direct) write_row(destination, batch.row, to);
  });
  if (has_total) total.store_in(instruction.operands[2]);
}

void reduce_all(const Instruction& instruction) {
  const auto& how = instruction.as<Reduce>();
  const std::span<const Operand> operands = instruction.operands;
  const Element element = operands[1].element;
  const std::size_t room = operands.size() > 2 ? operands[2].region.bytes / how.result_bytes(element) : 0;
  std::size_t stored = 0;
  Total total(how, element);
  fold_rows(how, operands[1], [&](const Batch& batch) {
    total.add(batch);
    for (std::size_t i = 0; i < batch.values.size() && stored < room; ++i)
      store_result(how, element, operands[2].data(), stored++, batch.values[i], 0);
  });
  total.store_in(operands[0]);
}

}  // namespace

const Operation kReduceGroups = {Kind::reduce, reduce_groups};
const Operation kReduceAll = {Kind::reduce, reduce_all};

}  // namespace opsmith::machine
