#include "opsmith/vector_select.h"

#include <array>
#include <bit>

#include "machine/ops/copy.h"
#include "machine/ops/select.h"
#include "opsmith/constants.h"
#include "runtime/vector_call.h"

namespace opsmith::ascendc {
namespace {

using abi::Source;
using AscendC::CMPMODE;
using AscendC::SELMODE;
using Form = Source::Form;

constexpr std::uint16_t kCompareMaskBytes = 16;

bool takes_source(const Call& call, const Source& source) {
  return source.form != Form::tensor || call.require_in(source.tensor, Memory::ub);
}

bool takes_comparison(const Call& call, Element element, CMPMODE mode) {
  if (element != Element::i32) return call.require_type(element, kFloatTypes);
  if (mode != CMPMODE::EQ) {
    call.report("unsupported-dtype", Severity::error, "takes int32 only with CMPMODE::EQ on this chip",
                "cast to float first, which is exact up to 2^24");
  }
  return mode == CMPMODE::EQ;
}

/// Whole repeats only: the mask register is neither used nor changed.
Walk compared_walk(const Call& call, Element element, const Repeats& repeats) {
  const std::uint32_t lanes = lanes_in_repeat(element);
  if (!repeats.dense) return Walk::of_count(lanes, lanes * repeats.times);
  Walk walk = Walk::of_count(lanes, repeats.mask.value);
  if (walk.tail_lanes > 0) {
    call.report(
        "invalid-argument", Severity::error,
        fmt::format("is given a count of {}, which is not a multiple of 256 bytes, so the last {} elements "
                    "are not compared",
                    repeats.mask.value, walk.tail_lanes),
        fmt::format("round the count up to a multiple of {}, and make the tensors as long", lanes));
  }
  walk.tail_lanes = 0;
  return walk;
}

/// Lanes that the mask leaves out are compared too, but their bits are of no use, and reading UB does no
/// harm. So the last repeat stops where a source ends, if the mask has stopped by then.
void spare_unmasked_lanes(Walk& walk, const Repeats& repeats, const Tensor& src0, const Source& src1) {
  const abi::Mask& mask = repeats.mask;
  if (mask.form != abi::Mask::Form::leading && mask.form != abi::Mask::Form::bits) return;
  std::int64_t wanted = mask.value;
  if (mask.form == abi::Mask::Form::bits) {
    const auto* words = machine::pointer_to<const std::uint64_t>(mask.value);
    if (words == nullptr) return;
    wanted =
        walk.repeat_lanes > 64 && words[1] != 0 ? 64 + std::bit_width(words[1]) : std::bit_width(words[0]);
  }
  const std::uint32_t block_lanes = walk.repeat_lanes * kBlockBytes / kRepeatBytes;
  const auto fits = [&](const Tensor& source, abi::Strides strides, std::uint64_t blocks) {
    const std::uint64_t last =
        std::uint64_t{walk.repeats - 1} * strides.repeat + (blocks - 1) * strides.block;
    return source.end == 0 || source.address + (last + 1) * kBlockBytes <= source.end;
  };
  for (std::uint32_t lanes = walk.repeat_lanes; lanes > 0 && lanes >= wanted; lanes -= block_lanes) {
    if (!fits(src0, repeats.src0, lanes / block_lanes) ||
        (src1.form == Form::tensor && !fits(src1.tensor, repeats.src1, lanes / block_lanes)))
      continue;
    if (lanes == walk.repeat_lanes) return;
    --walk.repeats;
    walk.tail_lanes = lanes;
    return;
  }
}

void move_compare_mask(const Call& call, const Tensor& tensor, bool to_register) {
  Operand memory = operand(tensor, to_register ? Use::read : Use::write, {.bytes = kCompareMaskBytes});
  memory.alignment = kCompareMaskBytes;
  const Operand kept =
      register_operand(call, kCompareMaskRegister, to_register ? Use::write : Use::read, kCompareMaskBytes);
  std::array operands = {to_register ? kept : memory, to_register ? memory : kept};
  call.issue(PIPE_V, machine::kCopy, operands);
}

/// What Select does first, unless its caller has used SetCmpMask. A scalar or an address gets to the register
/// by way of the last 8 KiB of UB, whatever the kernel keeps there.
void load_register(const Call& call, const Tensor& bits, const Source& src1, SELMODE mode, Element element) {
  if (mode != SELMODE::VSEL_CMPMASK_SPR) {
    const bool is_scalar = src1.form == Form::scalar;
    const Tensor reserved = {call.start_of(Memory::ub) + AscendC::TMP_UB_OFFSET, 0, 0,
                             is_scalar ? element : Element::u32, Memory::ub};
    std::array operands = {elements(reserved, Use::write, 32)};
    const std::uint64_t value = is_scalar ? src1.scalar : bits.address - call.start_of(Memory::ub);
    call.issue(PIPE_V, machine::kFill, operands, machine::repeated(value, bit_size(reserved.element)));
  }
  call.order(PIPE_V, PIPE_V);
  if (mode == SELMODE::VSEL_CMPMASK_SPR) move_compare_mask(call, bits, true);
}

void select(const Call& call, const Walk& walk, const Tensor& dst, const Source& bits, const Tensor& src0,
            const Source& src1, SELMODE mode, const Repeats& repeats) {
  // The register holds the bits themselves, their address, or the scalar.
  const bool is_indirect = bits.form == Form::kept && mode == SELMODE::VSEL_TENSOR_TENSOR_MODE;
  const bool same_bits = mode == SELMODE::VSEL_CMPMASK_SPR;
  const Tensor bit_tensor = same_bits ? call.register_tensor(kCompareMaskRegister, Element::u8) : bits.tensor;
  std::array streams = {stream_of(dst, Use::write, walk, repeats.dense, repeats.dst),
                        bit_stream_of(bit_tensor, Use::read, walk),
                        stream_of(src0, Use::read, walk, repeats.dense, repeats.src0),
                        stream_of(src1.tensor, Use::read, walk, repeats.dense, repeats.src1)};
  if (same_bits) streams[1].repeat_stride_bytes = 0;
  machine::Select how = {.scalar = src1.scalar,
                         .second_is_scalar = src1.form == Form::kept,
                         .memory_start = call.start_of(Memory::ub)};
  const Operand kept =
      register_operand(call, kCompareMaskRegister, Use::read, is_indirect ? 4 : byte_size(dst.element));
  issue_walk(call, walk,
             {is_indirect ? machine::kSelectIndirect : machine::kSelect,
              how,
              how.lanes,
              std::span(streams).first(src1.form == Form::tensor ? 4 : 3),
              Sharing::same_lanes,
              {&kept, is_indirect || how.second_is_scalar}});
}

}  // namespace

OPSMITH_ENTRY void opsmith_compare(const char* name, Tensor dst, Tensor src0, Source src1, CMPMODE mode,
                                   Repeats repeats) {
  const Call call = enter(name);
  if (!takes_vectors(call, dst, src0) || !takes_source(call, src1) ||
      !takes_comparison(call, src0.element, mode))
    return;
  Walk walk = compared_walk(call, src0.element, repeats);
  if (walk.empty()) return;
  if (!repeats.dense) spare_unmasked_lanes(walk, repeats, src0, src1);
  std::array streams = {bit_stream_of(dst, Use::write, walk),
                        stream_of(src0, Use::read, walk, repeats.dense, repeats.src0),
                        stream_of(src1.tensor, Use::read, walk, repeats.dense, repeats.src1)};
  machine::Compare how = {.relation = static_cast<machine::Relation>(mode), .scalar = src1.scalar};
  issue_walk(
      call, walk,
      {machine::kCompare, how, how.lanes, std::span(streams).first(src1.form == Form::tensor ? 3 : 2)});
}

OPSMITH_ENTRY void opsmith_compare_to_register(Tensor src0, Tensor src1, CMPMODE mode, Repeats repeats) {
  const Call call = enter("Compare");
  if (!takes_vectors(call, src0, src1) || !call.require_type(src0.element, kFloatTypes)) return;
  Walk walk = walk_of(call, repeats, lanes_in_repeat(src0.element));
  if (walk.empty()) return;
  // The register has room for one repeat, whatever the counter says.
  if (walk.repeats == 0) walk.lanes = walk.tail_lanes;
  walk.repeats = 1;
  std::array operands = {register_operand(call, kCompareMaskRegister, Use::write, kCompareMaskBytes),
                         rows_of(stream_of(src0, Use::read, walk, false, repeats.src0), walk),
                         rows_of(stream_of(src1, Use::read, walk, false, repeats.src1), walk)};
  call.issue(PIPE_V, machine::kCompareRow, operands,
             machine::Compare{walk.lanes, static_cast<machine::Relation>(mode)});
}

OPSMITH_ENTRY void opsmith_move_compare_mask(Tensor tensor, bool to_register) {
  const Call call = enter(to_register ? "SetCmpMask" : "GetCmpMask");
  if (takes_vectors(call, tensor)) move_compare_mask(call, tensor, to_register);
}

OPSMITH_ENTRY void opsmith_select(Tensor dst, Source bits, Tensor src0, Source src1, SELMODE mode,
                                  Repeats repeats) {
  const Call call = enter("Select");
  if (!takes_vectors(call, dst, src0) || !takes_source(call, bits) || !takes_source(call, src1) ||
      !call.require_type(dst.element, kFloatTypes))
    return;
  const bool has_tensors = src1.form == Form::tensor;
  const bool wants_tensors = mode == SELMODE::VSEL_CMPMASK_SPR || mode == SELMODE::VSEL_TENSOR_TENSOR_MODE;
  if (!call.require(has_tensors == wants_tensors, "is given {} as its second source, which needs {}",
                    has_tensors ? "a tensor" : "a scalar",
                    has_tensors ? "VSEL_TENSOR_TENSOR_MODE or VSEL_CMPMASK_SPR" : "VSEL_TENSOR_SCALAR_MODE"))
    return;
  const Walk walk = walk_of(call, repeats, lanes_in_repeat(dst.element));
  if (walk.empty()) return;
  if (bits.form != Form::kept && src1.form != Form::kept)
    load_register(call, bits.tensor, src1, mode, dst.element);
  select(call, walk, dst, bits, src0, src1, mode, repeats);
  if (repeats.dense && has_tensors) call.order(PIPE_V, PIPE_V);
}

}  // namespace opsmith::ascendc
