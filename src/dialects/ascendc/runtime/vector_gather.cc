#include "opsmith/vector_gather.h"

#include <algorithm>
#include <array>

#include "machine/ops/copy.h"
#include "machine/ops/gather.h"
#include "runtime/vector_arithmetic.h"

namespace opsmith::ascendc {
namespace {

constexpr std::uint32_t kRepeatBlocks = kRepeatBytes / kBlockBytes;

/// GatherMask's patterns 1 to 7: even lanes, odd lanes, each of four, and all.
constexpr std::array<std::uint64_t, 7> kPatterns = {
    0x5555555555555555, 0xAAAAAAAAAAAAAAAA, 0x1111111111111111, 0x2222222222222222,
    0x4444444444444444, 0x8888888888888888, UINT64_MAX};

/// A walk whose lanes are whole blocks.
Walk block_walk(std::uint32_t blocks) { return Walk::of_count(kRepeatBlocks, blocks); }

Stream block_stream_of(const Tensor& dst, abi::Strides strides) {
  return {.tensor = &dst,
          .use = Use::write,
          .item_bytes = kBlockBytes,
          .block_stride_bytes = std::uint64_t{kBlockBytes} * strides.block,
          .repeat_stride_bytes = std::uint64_t{kBlockBytes} * strides.repeat};
}

void gather(const Call& call, const Walk& walk, const Stream& dst, const Tensor& src, const Tensor& offsets,
            std::uint32_t base_bytes) {
  machine::Gather how = {.lane_bytes = dst.item_bytes, .base_bytes = base_bytes};
  std::array streams = {dst, stream_of(offsets, Use::read, walk)};
  std::array<Operand, 3> source;
  source.fill(operand(src, Use::read, {}));
  source[1].alignment = 1;
  source[2].alignment = how.lane_bytes;
  issue_walk(call, walk, {machine::kGather, how, how.lanes, streams, Sharing::any_lanes, source});
}

void broadcast(const Call& call, const Walk& walk, const Tensor& dst, const Tensor& src,
               abi::Strides strides) {
  machine::Spread how;
  std::array streams = {block_stream_of(dst, strides), stream_of(src, Use::read, walk)};
  issue_walk(call, walk, {machine::kSpread, how, how.lanes, streams, Sharing::any_lanes});
}

bool takes_pattern(const Call& call, const abi::Source& pattern, Element element) {
  if (pattern.form == abi::Source::Form::scalar) {
    return call.require(pattern.scalar >= 1 && pattern.scalar <= kPatterns.size(),
                        "has the patterns 1 to 7, and is given {}", pattern.scalar);
  }
  return call.require_in(pattern.tensor, Memory::ub) &&
         call.require_type(pattern.tensor.element, {bit_size(element) == 16 ? Element::u16 : Element::u32});
}

Tensor moved(Tensor tensor, std::uint64_t bytes) {
  tensor.address += bytes;
  return tensor;
}

}  // namespace

OPSMITH_ENTRY void opsmith_gather(Tensor dst, Tensor src, Tensor offsets, std::uint32_t base_bytes,
                                  Repeats repeats) {
  const Call call = enter("Gather");
  if (!takes_vectors(call, dst, src, offsets) || !call.require_type(dst.element, kMovableTypes)) return;
  const Walk walk = walk_of(call, repeats, lanes_in_repeat(dst.element));
  if (walk.empty()) return;
  gather(call, walk, stream_of(dst, Use::write, walk, repeats.dense, repeats.dst), src, offsets, base_bytes);
  // A count is worked off with masks, of which the last one stays.
  if (repeats.dense && walk.tail_lanes > 0) call.state<MaskRegister>().words = leading_mask(walk.tail_lanes);
}

OPSMITH_ENTRY void opsmith_gather_blocks(Tensor dst, Tensor src, Tensor offsets, std::uint8_t repeats,
                                         abi::Strides strides) {
  const Call call = enter("Gatherb");
  if (!takes_vectors(call, dst, src, offsets) ||
      !call.require_type(dst.element, {Element::u16, Element::u32}))
    return;
  call.state<MaskRegister>().words = MaskRegister().words;
  strides.block = std::max(strides.block, 1);
  if (repeats > 0)
    gather(call, block_walk(repeats * kRepeatBlocks), block_stream_of(dst, strides), src, offsets, 0);
}

OPSMITH_ENTRY void opsmith_gather_mask(Tensor dst, Tensor src, abi::Source pattern, bool counts,
                                       std::uint32_t mask, AscendC::GatherMaskParams params) {
  const Call call = enter("GatherMask");
  if (!takes_vectors(call, dst, src)) return;
  const bool is_valid =
      call.require_type(dst.element, kMovableTypes) && takes_pattern(call, pattern, dst.element);
  call.state<MaskRegister>() = {false, {mask, 0}};
  const std::uint32_t lanes = counts ? mask : lanes_in_repeat(src.element);
  const Operand kept = register_operand(call, kKeptCountRegister, Use::write);
  if (!is_valid || lanes == 0 || params.repeatTimes == 0) {
    std::array operands = {kept};
    return call.issue(PIPE_V, machine::kFill, operands, machine::Pattern());
  }
  Region rows = {.bytes = byte_size(src.element, lanes)};
  if (params.src0BlockStride != 1 && rows.bytes > kBlockBytes) {
    rows = {0,
            kBlockBytes,
            {{{static_cast<std::uint32_t>(divide_up(rows.bytes, kBlockBytes)),
               kBlockBytes * params.src0BlockStride}}}};
  }
  rows.steps[1] = {params.repeatTimes, kBlockBytes * params.src0RepeatStride};
  const Region bits = {
      0, (std::uint64_t{lanes} + 7) / 8, {{{}, {params.repeatTimes, kBlockBytes * params.src1RepeatStride}}}};
  std::array operands = {operand(dst, Use::write, {}), operand(src, Use::read, rows), kept,
                         operand(pattern.tensor, Use::read, bits)};
  const bool is_fixed = pattern.form == abi::Source::Form::scalar;
  call.issue(PIPE_V, machine::kCompact, std::span(operands).first(is_fixed ? 3 : 4),
             machine::Compact{lanes, is_fixed ? kPatterns[pattern.scalar - 1] : 0});
}

OPSMITH_ENTRY void opsmith_broadcast_blocks(Tensor dst, Tensor src, std::uint8_t repeats,
                                            abi::Strides strides) {
  const Call call = enter("Brcb");
  if (!takes_vectors(call, dst, src) || !call.require_type(dst.element, kMovableTypes)) return;
  if (repeats > 0) broadcast(call, block_walk(repeats * kRepeatBlocks), dst, src, strides);
}

/// The work tensor takes the gathered blocks, and after them a block for each weight.
OPSMITH_ENTRY void opsmith_interpolate(Tensor dst, Tensor src, Tensor offsets, Tensor weights, Tensor work,
                                       abi::Mask mask, abi::Interpolation shape) {
  const Call call = enter("BilinearInterpolation");
  if (!takes_vectors(call, dst, src, offsets, weights, work) ||
      !call.require_type(dst.element, {Element::f16}) ||
      !call.require(shape.columns > 0 && shape.rows > 0, "needs hRepeat and vRepeat of at least 1") ||
      !call.require(shape.dst_row_step >= 128, "needs a vROffset of at least 128"))
    return;
  work.element = dst.element;
  const std::uint32_t repeats = shape.columns * shape.rows;
  const std::uint32_t repeat_weights = shape.weight_per_block ? kRepeatBlocks : 1;
  const Tensor factors = moved(work, repeats * kRepeatBytes);
  gather(call, block_walk(repeats * kRepeatBlocks), block_stream_of(work, {1, kRepeatBlocks}), src, offsets,
         0);
  broadcast(call, block_walk(repeats * repeat_weights), factors, weights, {1, kRepeatBlocks});
  call.state<MaskRegister>().counts = false;
  const Repeats one =
      abi::repeated(mask, 1, {shape.dst_block_stride, 0}, {1, 0}, {shape.weight_per_block, 0});
  for (std::uint32_t i = 0; i < repeats; ++i) {
    const Tensor factor = moved(factors, i * repeat_weights * kBlockBytes);
    call.order(PIPE_V, PIPE_V);
    issue_elementwise(
        call,
        {.function = i % shape.columns == 0 ? machine::Function::multiply : machine::Function::add_product},
        moved(dst, byte_size(dst.element, i / shape.columns * shape.dst_row_step)),
        moved(work, i * kRepeatBytes), &factor, one);
  }
}

}  // namespace opsmith::ascendc
