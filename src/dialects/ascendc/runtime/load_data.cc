// Fill, and the loads that move whole fractals.
#include "opsmith/load_data.h"

#include "machine/ops/copy.h"
#include "machine/ops/tile_copy.h"
#include "runtime/fractals.h"

namespace opsmith::ascendc {
namespace {

using enum machine::Element;
using machine::Step;

/// L1, unless the tensor is in L0A or L0B.
Memory cube_buffer_of(const Tensor& tensor) {
  return tensor.memory == Memory::l0a || tensor.memory == Memory::l0b ? tensor.memory : Memory::l1;
}

void transpose(const Call& call, const Tensor& dst, const Tensor& src,
               const AscendC::LoadData2dTransposeParams& params) {
  const std::uint32_t fractals = machine::square_tiles(dst.element);
  const std::uint64_t square_bytes = fractals * kFractalBytes;
  std::array operands = {operand(dst, Use::write,
                                 {0,
                                  kFractalBytes,
                                  {Step{fractals, (params.dstFracGap + 1) * kFractalBytes},
                                   {params.repeatTimes, (params.dstGap + 1) * kFractalBytes}}}),
                         operand(src, Use::read,
                                 {params.startIndex * square_bytes,
                                  square_bytes,
                                  {Step{params.repeatTimes, params.srcStride * square_bytes}}})};
  call.issue(PIPE_MTE1, machine::kTransposeSquares, operands);
}

void copy(const Call& call, const Tensor& dst, const Tensor& src, const AscendC::LoadData2DParams& params) {
  const std::uint64_t src_stride = params.srcStride * kFractalBytes;
  const std::uint64_t dst_stride = (params.dstGap + 1) * kFractalBytes;
  // Strides are never negative, so each fractal of a walk downwards is a copy of its own.
  const bool descends = params.addrMode != 0 && dst.memory == Memory::l1;
  const std::uint32_t together = descends ? 1 : params.repeatTimes;
  for (std::uint32_t i = 0; i < params.repeatTimes; i += together) {
    std::array operands = {
        operand(dst, Use::write, {i * dst_stride, kFractalBytes, {Step{together, dst_stride}}}),
        unaligned_in_gm(src, Use::read,
                        {params.startIndex * kFractalBytes - i * src_stride,
                         kFractalBytes,
                         {Step{together, src_stride}}})};
    call.issue(src.memory == Memory::gm ? PIPE_MTE2 : PIPE_MTE1, machine::kCopy, operands);
  }
}

}  // namespace

OPSMITH_ENTRY void opsmith_fill_blocks(const char* name, const Tensor& dst, std::uint32_t repeats,
                                       std::uint32_t blocks, std::uint32_t gap, std::uint64_t bits) {
  const Call call = enter(name);
  if (!call.on_cube() || repeats == 0 || blocks == 0) return;
  if (!call.require_in(dst, cube_buffer_of(dst)) ||
      !call.require_type(dst.element, {i16, u16, i32, u32, f16, bf16, f32}) ||
      !require_range(call, "repeatTimes", repeats, 0, 32767) ||
      !require_range(call, "blockNum", blocks, 0, 32767) || !require_range(call, "dstGap", gap, 0, 32767)) {
    return;
  }
  const bool in_l1 = dst.memory == Memory::l1;
  const std::uint64_t unit = in_l1 ? kBlockBytes : kFractalBytes;
  std::array operands = {
      operand(dst, Use::write, {0, blocks * unit, {Step{repeats, (blocks + gap) * unit}}})};
  call.issue(in_l1 ? PIPE_MTE2 : PIPE_MTE1, machine::kFill, operands,
             machine::repeated(bits, bit_size(dst.element)));
}

OPSMITH_ENTRY void opsmith_load_fractals(const Tensor& dst, const Tensor& src,
                                         const AscendC::LoadData2DParams& params) {
  const Call call = enter("LoadData");
  if (!call.on_cube() || params.repeatTimes == 0) return;
  const bool from_gm = src.memory == Memory::gm;
  if (!call.require_in(src, from_gm ? Memory::gm : Memory::l1) ||
      !call.require_in(dst, from_gm ? cube_buffer_of(dst) : input_buffer_of(dst))) {
    return;
  }
  if (params.ifTranspose && !from_gm) {
    if (!call.require_type(dst.element, {i16, u16, f16, bf16}, " with ifTranspose")) return;
    transpose(call, dst, src, {params.startIndex, params.repeatTimes, params.srcStride, params.dstGap, 0});
  } else if ((dst.element == i4 && !from_gm) ||
             call.require_type(dst.element, {i8, u8, i16, u16, i32, u32, f16, bf16, f32})) {
    copy(call, dst, src, params);
  }
}

OPSMITH_ENTRY void opsmith_load_transposed(const Tensor& dst, const Tensor& src,
                                           const AscendC::LoadData2dTransposeParams& params) {
  const Call call = enter("LoadDataWithTranspose");
  if (!call.on_cube() || params.repeatTimes == 0) return;
  if (!call.require_in(src, Memory::l1) || !call.require_in(dst, input_buffer_of(dst))) return;
  if ((dst.element == i4 && dst.memory == Memory::l0b) ||
      call.require_type(dst.element, {i8, u8, i32, u32, f16, bf16, f32})) {
    transpose(call, dst, src, params);
  }
}

OPSMITH_ENTRY void opsmith_load_sparse(const Tensor& dst, const Tensor& src, const Tensor& index,
                                       const AscendC::LoadData2DParams& params) {
  const Call call = enter("LoadDataWithSparse");
  if (!call.on_cube() || params.repeatTimes == 0) return;
  if (!call.require_in(dst, Memory::l0b) || !call.require_in(src, Memory::l1) ||
      !call.require_in(index, Memory::l1) || !call.require_type(dst.element, {i8}) ||
      !call.require_type(index.element, {u8})) {
    return;
  }
  copy(call, dst, src, {params.startIndex, params.repeatTimes, 1, 0, 0, false, 0});
  std::array operands = {
      sparse_indices(call, dst, Use::write, params.repeatTimes),
      operand(index, Use::read,
              {params.startIndex * kFractalBytes / 4, params.repeatTimes * kFractalBytes / 4})};
  call.issue(PIPE_MTE1, machine::kCopy, operands);
}

}  // namespace opsmith::ascendc
