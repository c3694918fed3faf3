#include "opsmith/vector_reduce.h"

#include <algorithm>
#include <array>
#include <bit>

#include "machine/ops/copy.h"
#include "machine/ops/reduce.h"
#include "runtime/vector_call.h"

namespace opsmith::ascendc {
namespace {

using abi::Group;
using AscendC::ReduceType;
using machine::Function;
using machine::Reduce;

constexpr std::array kFunctions = {Function::add, Function::max, Function::min};

Function function_of(ReduceType type) {
  return kFunctions[static_cast<std::size_t>(type) % kFunctions.size()];
}

bool takes_strides(const Call& call, const Repeats& repeats) {
  return require_range(call, "dstRepStride", repeats.dst.repeat, UINT16_MAX) &&
         require_range(call, "srcBlkStride", repeats.src0.block, UINT16_MAX) &&
         require_range(call, "srcRepStride", repeats.src0.repeat, UINT16_MAX);
}

/// To find an index, the chip keeps each level's results, from a block of their own.
void fill_later_levels(const Call& call, const Tensor& work, std::uint64_t level_bytes) {
  const std::uint64_t result_bytes = byte_size(work.element, 2);
  for (Address start = 0; level_bytes > result_bytes;) {
    start += whole_blocks(level_bytes);
    level_bytes = divide_up(level_bytes, kRepeatBytes) * result_bytes;
    std::array operands = {operand(work, Use::write, {start, level_bytes})};
    call.order(PIPE_V, PIPE_V);
    call.issue(PIPE_V, machine::kFill, operands, machine::Pattern());
  }
}

void copy_total(const Call& call, pipe_t pipe, const Tensor& dst, std::uint32_t offset, bool with_index) {
  const std::uint64_t bytes = byte_size(dst.element);
  const std::uint32_t count = with_index ? 2 : 1;
  std::array operands = {operand(dst, Use::write, {0, bytes, {{{count, bytes}}}}),
                         register_operand(call, offset, Use::read, bytes)};
  operands[0].alignment = pipe == PIPE_V ? count * bytes : bytes;
  operands[1].region.steps[0] = {count, machine::kTotalIndexOffset};
  call.issue(pipe, machine::kCopy, operands);
}

/// The chip makes a result for each repeat in the work tensor, reduces those in turn, and mostly has the
/// scalar unit store the last. Only a sum of a count adds up in a register.
void reduce_all(const Call& call, Reduce how, const Walk& walk, const Tensor& dst, const Tensor& src,
                const Tensor& work, const Repeats& repeats, bool with_index) {
  const bool is_sum = how.function == Function::add;
  const std::uint32_t total = is_sum ? kAccumulatorRegister : kExtremumRegister;
  const bool is_one_repeat = walk.repeats + (walk.tail_lanes > 0 ? 1 : 0) == 1;
  const bool uses_work = !how.sums_in_order && !(with_index && is_one_repeat);
  if (uses_work && !call.require_in(work, Memory::ub)) return;
  const std::uint64_t work_bytes = std::uint64_t{how.result_bytes(src.element)} * std::max(walk.repeats, 1U);
  Operand source = rows_of(stream_of(src, Use::read, walk, repeats.dense, repeats.src0), walk);
  how.lanes = walk.lanes;
  if (walk.is_full() && source.region.steps[1].stride_bytes == kRepeatBytes) {
    how.lanes = walk.repeats * walk.lanes + walk.tail_lanes;
    source = elements(src, Use::read, how.lanes);
  }
  std::array operands = {register_operand(call, total, Use::write), source,
                         operand(work, Use::write, {.bytes = work_bytes})};
  call.issue(PIPE_V, machine::kReduceAll, std::span(operands).first(uses_work ? 3 : 2), how);
  if (with_index && uses_work) fill_later_levels(call, work, work_bytes);
  if (with_index && is_one_repeat) return copy_total(call, PIPE_V, dst, total, true);
  if (is_sum && uses_work && walk.repeats > walk.repeat_lanes) {
    call.order(PIPE_V, PIPE_V);
    return copy_total(call, PIPE_V, dst, total, false);
  }
  call.order(PIPE_V, PIPE_S);
  copy_total(call, PIPE_S, dst, total, with_index);
  call.order(PIPE_S, PIPE_V);
  call.order(PIPE_S, PIPE_MTE3);
}

}  // namespace

OPSMITH_ENTRY void opsmith_reduce_groups(const char* name, abi::Reduction reduction, Tensor dst, Tensor src,
                                         Repeats repeats) {
  const Call call = enter(name);
  const Element element = src.element;
  if (!takes_vectors(call, dst, src) || !call.require_type(element, kFloatTypes) ||
      !call.require_type(dst.element, {element}) || !takes_strides(call, repeats) ||
      !require_range(call, "repeatTime", call.state<MaskRegister>().counts ? 1 : repeats.times,
                     kMaxRepeats) ||
      !call.require(reduction.group != Group::pair || reduction.type == ReduceType::SUM, "can only sum"))
    return;
  const std::uint32_t lanes = lanes_in_repeat(element);
  const Walk walk = walk_of(call, repeats, lanes);
  if (walk.empty()) return;
  const bool finds_extremum = reduction.group == Group::repeat && reduction.type != ReduceType::SUM;
  Reduce how = {
      .group_lanes = reduction.group == Group::pair    ? 2
                     : reduction.group == Group::block ? lanes / 8
                                                       : lanes,
      .function = function_of(reduction.type),
      .result = finds_extremum ? static_cast<Reduce::Result>(reduction.order) : Reduce::Result::value,
      .saturation = saturation_of(call),
      .index_step = lanes};
  const std::uint32_t repeat_bytes = lanes / how.group_lanes * how.result_bytes(element);
  std::array streams = {Stream{.tensor = &dst,
                               .use = Use::write,
                               .item_shift = static_cast<std::uint8_t>(std::countr_zero(how.group_lanes)),
                               .item_bytes = static_cast<std::uint8_t>(how.result_bytes(element)),
                               .alignment = static_cast<std::uint16_t>(std::min(repeat_bytes, kBlockBytes)),
                               .repeat_stride_bytes = std::uint64_t{repeat_bytes} * repeats.dst.repeat},
                        stream_of(src, Use::read, walk, false, repeats.src0)};
  const Operand extremum = register_operand(call, kExtremumRegister, Use::write);
  issue_walk(
      call, walk,
      {machine::kReduceGroups, how, how.lanes, streams, Sharing::any_lanes, {&extremum, finds_extremum}});
}

OPSMITH_ENTRY void opsmith_reduce_all(ReduceType type, bool with_index, Tensor dst, Tensor src, Tensor work,
                                      Repeats repeats) {
  const bool is_sum = type == ReduceType::SUM;
  const Call call = enter(is_sum ? "ReduceSum" : type == ReduceType::MAX ? "ReduceMax" : "ReduceMin");
  if (!takes_vectors(call, dst, src) || !call.require_type(src.element, kFloatTypes) ||
      !takes_strides(call, repeats) || !require_range(call, "repeatTime", repeats.times, UINT16_MAX))
    return;
  auto& mask = call.state<MaskRegister>();
  if (!repeats.dense) mask.counts = false;
  const std::uint32_t lanes = lanes_in_repeat(src.element);
  const Walk walk = walk_of(call, repeats, lanes);
  if (walk.empty()) return;
  const Reduce how = {.group_lanes = lanes,
                      .function = function_of(type),
                      .result = is_sum ? Reduce::Result::value : Reduce::Result::value_index,
                      .saturation = saturation_of(call),
                      .sums_in_order = is_sum && repeats.dense,
                      .index_step = repeats.dense ? lanes : lanes / 8 * repeats.src0.repeat};
  reduce_all(call, how, walk, dst, src, work, repeats, with_index);
}

}  // namespace opsmith::ascendc
