#include "runtime/vector_call.h"

#include <algorithm>
#include <bit>
#include <new>
#include <vector>

#include "base/text.h"
#include "opsmith/vector_absent.h"
#include "runtime/vector_overlap.h"

namespace opsmith::ascendc {
namespace {

using Form = abi::Mask::Form;

constexpr std::size_t kMaxOperands = 6;

/// More than any memory holds, and few enough that no size overflows.
constexpr std::uint64_t kMaxCount = 1 << 24;

/// A mask that covers a whole repeat sets both words, but 64 sets one whatever the type.
bool set_leading_mask(const Call& call, std::int64_t lanes, std::uint32_t repeat_lanes) {
  if (!call.require(lanes >= 0, "is given a mask of {}", lanes)) return false;
  call.state<MaskRegister>().words = leading_mask(lanes == repeat_lanes && lanes != 64 ? 128 : lanes);
  return true;
}

/// An item is picked if one of its lanes is.
MaskWords item_mask(const Walk& walk, unsigned item_shift) {
  if (item_shift == 0) return walk.words;
  const machine::Lanes lanes = {1, walk.words};
  MaskWords items = {};
  for (std::uint32_t lane = 0; lane < walk.lanes; ++lane)
    items[0] |= std::uint64_t{lanes.has(lane)} << (lane >> item_shift);
  return items;
}

std::uint64_t bytes_of(const Stream& stream, std::uint64_t lanes) {
  return ((lanes + (1 << stream.item_shift) - 1) >> stream.item_shift) * stream.item_bytes;
}

bool is_dense(const Stream& stream, const Walk& walk) {
  return stream.block_stride_bytes == stream.block_bytes &&
         stream.repeat_stride_bytes == bytes_of(stream, walk.repeat_lanes);
}

/// Member by member: zeroing a whole operand first would cost more than all the rest of a small call.
void set_operand(Operand& operand, const Stream& stream, std::uint64_t bytes) {
  const Tensor& tensor = *stream.tensor;
  new (&operand) Operand;
  operand.region.address = tensor.address;
  operand.region.bytes = bytes;
  operand.use = stream.use;
  operand.element = tensor.element;
  operand.alignment = stream.alignment;
  operand.tensor = {tensor.start, tensor.end};
}

void mend_block_stride(const Call& call, Stream& destination, const Walk& walk) {
  if (destination.block_stride_bytes > 0) return;
  destination.block_stride_bytes = kBlockBytes;
  if (bytes_of(destination, walk.repeats > 0 ? walk.lanes : walk.tail_lanes) <= destination.block_bytes)
    return;
  call.report("invalid-argument", Severity::warning,
              "is given 0 as the destination's block stride, which is undefined; it is taken as 1",
              "pass 1 for blocks that lie side by side");
}

}  // namespace

MaskWords leading_mask(std::uint64_t lanes) {
  const auto word = [](std::uint64_t bits) {
    return bits >= 64 ? UINT64_MAX : (std::uint64_t{1} << bits) - 1;
  };
  return {word(lanes), lanes > 64 ? word(lanes - 64) : 0};
}

machine::Saturation saturation_of(const Call& call) { return call.state<machine::Saturation>(); }

Walk Walk::of_count(std::uint32_t repeat_lanes, std::uint32_t count) {
  const std::uint32_t repeats = count >> std::countr_zero(repeat_lanes);
  return {repeat_lanes, repeats, repeat_lanes, false, {}, count - repeats * repeat_lanes};
}

Walk Walk::of_words(std::uint32_t repeat_lanes, std::uint32_t repeats, MaskWords words) {
  const MaskWords usable = leading_mask(repeat_lanes);
  words = {words[0] & usable[0], words[1] & usable[1]};
  const std::uint32_t lanes = words[1] != 0 ? 64 + std::bit_width(words[1]) : std::bit_width(words[0]);
  return {repeat_lanes, repeats, lanes, words != leading_mask(lanes), words};
}

Walk walk_of(const Call& call, const Repeats& repeats, std::uint32_t repeat_lanes) {
  auto& mask = call.state<MaskRegister>();
  const std::int64_t value = repeats.mask.value;
  if (repeats.mask.form == Form::count) {
    mask = {};
    if (!call.require(static_cast<std::uint64_t>(value) <= kMaxCount, "is given a count of {}", value))
      return {};
    return Walk::of_count(repeat_lanes, value);
  }
  if (repeats.mask.form == Form::leading && !set_leading_mask(call, value, repeat_lanes)) return {};
  if (repeats.mask.form == Form::bits) {
    const auto* words = machine::pointer_to<const std::uint64_t>(value);
    // For wide types the array may have only one word.
    mask.words = {words[0], repeat_lanes > 64 ? words[1] : 0};
  }
  if (mask.counts) {
    if (mask.words[0] > kMaxCount) {
      call.report(
          "invalid-argument", Severity::error,
          fmt::format("runs in counter mode, where its mask {:#x} is a number of elements", mask.words[0]),
          "call SetMaskNorm first, or set the count with SetVectorMask<T, MaskMode::COUNTER>");
      return {};
    }
    return Walk::of_count(repeat_lanes, mask.words[0]);
  }
  return Walk::of_words(repeat_lanes, repeats.times, mask.words);
}

Operand rows_of(const Stream& stream, const Walk& walk) {
  Operand operand;
  const std::uint64_t row_bytes = bytes_of(stream, walk.lanes);
  set_operand(operand, stream, row_bytes);
  Region& region = operand.region;
  region.steps[1] = {walk.repeats, stream.repeat_stride_bytes};
  if (walk.has_holes) region.lanes = {stream.item_bytes, item_mask(walk, stream.item_shift)};
  if (row_bytes <= stream.block_bytes || stream.block_stride_bytes == stream.block_bytes) return operand;
  region.bytes = stream.block_bytes;
  region.steps[0] = {static_cast<std::uint32_t>(divide_up(row_bytes, region.bytes)),
                     stream.block_stride_bytes};
  if (!walk.has_holes && row_bytes % region.bytes != 0)
    region.lanes = {stream.item_bytes, leading_mask(row_bytes / stream.item_bytes)};
  return operand;
}

void issue_walk(const Call& call, const Walk& walk, const VectorWork& work) {
  mend_block_stride(call, work.streams[0], walk);
  // Left unset, since most calls use a few.
  union Room {
    Room() {}
    std::array<Operand, kMaxOperands> operands;
  } room;
  const std::size_t streams = work.streams.size();
  const std::span<Operand> operands(room.operands.data(), streams + work.others.size());
  const auto issue = [&](std::uint32_t lanes, bool after_previous) {
    std::ranges::copy(work.others, operands.begin() + streams);
    work.lanes = lanes;
    call.issue({.operation = &work.operation,
                .pipe = PIPE_V,
                .operands = operands,
                .parameters = work.parameters,
                .after_previous = after_previous});
  };
  const auto dense = [&](const Stream& stream) { return is_dense(stream, walk); };
  if (walk.is_full() && std::ranges::all_of(work.streams, dense)) {
    const std::uint32_t lanes = walk.repeats * walk.lanes + walk.tail_lanes;
    for (std::size_t i = 0; i < streams; ++i)
      set_operand(operands[i], work.streams[i], bytes_of(work.streams[i], lanes));
    check_overlap(call, walk, work, operands);
    return issue(lanes, false);
  }
  if (walk.repeats > 0) {
    for (std::size_t i = 0; i < streams; ++i) operands[i] = rows_of(work.streams[i], walk);
    check_overlap(call, walk, work, operands);
    issue(walk.lanes, false);
  }
  if (walk.tail_lanes == 0) return;
  const Walk tail = {walk.repeat_lanes, 1, walk.tail_lanes};
  for (std::size_t i = 0; i < streams; ++i) {
    operands[i] = rows_of(work.streams[i], tail);
    operands[i].region.address += walk.repeats * work.streams[i].repeat_stride_bytes;
    if (walk.repeats > 0) operands[i].alignment = 1;
  }
  issue(walk.tail_lanes, walk.repeats > 0);
}

bool require_pair(const Call& call, TypePair pair, std::span<const TypePair> supported) {
  if (std::ranges::find(supported, pair) != supported.end()) return true;
  std::vector<Element> sources;
  std::vector<std::string> source_names;
  std::vector<std::string> results;
  for (const TypePair each : supported) {
    if (each.from == pair.from) results.emplace_back(name_of(each.to));
    if (std::ranges::find(sources, each.from) != sources.end()) continue;
    sources.push_back(each.from);
    source_names.emplace_back(name_of(each.from));
  }
  call.report(
      "unsupported-dtype", Severity::error,
      pair.from == pair.to && results.empty()
          ? fmt::format("does not take {} on this chip", name_of(pair.from))
          : fmt::format("does not go from {} to {} on this chip", name_of(pair.from), name_of(pair.to)),
      results.empty() ? "convert to a type that it takes: " + join(source_names, ", ")
                      : fmt::format("from {} it goes to {}", name_of(pair.from), join(results, ", ")));
  return false;
}

bool require_range(const Call& call, const char* argument, std::int64_t value, std::int64_t highest) {
  return call.require(value >= 0 && value <= highest, "takes {} from 0 to {}, and is given {}", argument,
                      highest, value);
}

OPSMITH_ENTRY std::uint64_t opsmith_vector_result(const char* name, abi::Result result) {
  static constexpr std::array kOffsets = {kAccumulatorRegister, kExtremumRegister, kKeptCountRegister,
                                          kMergedCountsRegister};
  const Call call = enter(name);
  if (!call.on_vector()) return 0;
  // GatherMask hands over its count with no event.
  if (result == abi::Result::kept_count) {
    call.core.await(PIPE_V, call.site);
  } else {
    call.order(PIPE_V, PIPE_S);
  }
  const Operand word = register_operand(call, kOffsets[static_cast<std::size_t>(result)], Use::read);
  if (!call.core.scalar_access(hull_of(word.region), false, call.site)) return 0;
  return machine::load<std::uint64_t>(word.data());
}

OPSMITH_ENTRY void opsmith_absent(const char* name, const char* instead) {
  const Call call = enter(name);
  if (call.on_vector())
    call.report("invalid-argument", Severity::error, "exists only on other chips",
                fmt::format("use {}", instead));
}

OPSMITH_ENTRY void opsmith_set_mask_mode(bool counts) {
  enter(counts ? "SetMaskCount" : "SetMaskNorm").state<MaskRegister>().counts = counts;
}

OPSMITH_ENTRY void opsmith_set_mask_words(std::uint64_t high, std::uint64_t low) {
  enter("SetVectorMask").state<MaskRegister>().words = {low, high};
}

OPSMITH_ENTRY void opsmith_set_leading_mask(std::int32_t lanes, std::uint32_t lane_bits) {
  const Call call = enter("SetVectorMask");
  if (call.on_vector()) set_leading_mask(call, lanes, kRepeatBytes * 8 / lane_bits);
}

}  // namespace opsmith::ascendc
