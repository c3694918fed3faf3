#include "opsmith/fractal_copy.h"

#include "machine/ops/copy.h"
#include "runtime/fractals.h"

namespace opsmith::ascendc {
namespace {

using enum machine::Element;
using machine::Step;

bool is_valid(const Call& call, const AscendC::Nd2NzParams& params, bool has_strips) {
  // A stride that is never taken may be anything.
  return require_range(call, "ndNum", params.ndNum, 0, 4095) &&
         require_range(call, "nValue", params.nValue, 0, 16384) &&
         (!has_strips || require_range(call, "dstNzC0Stride", params.dstNzC0Stride, 1, 16384)) &&
         (params.nValue == 1 || (require_range(call, "srcDValue", params.srcDValue, 1, 65535) &&
                                 require_range(call, "dstNzNStride", params.dstNzNStride, 1, 16384)));
}

void copy_to_fractals(const Call& call, const Tensor& dst, const Tensor& src,
                      const AscendC::Nd2NzParams& params) {
  const std::uint64_t size = byte_size(dst.element);  // A pair of int4s counts as one element.
  const std::uint64_t row_bytes = params.dValue * size;
  // Floats reach UB in strips of 16, as they lie in L0C, if the rows are far enough apart for that.
  const bool is_wide = dst.memory == Memory::ub && dst.element == f32 && params.dstNzNStride > 1;
  const std::uint64_t strip_bytes = is_wide ? 2 * kBlockBytes : kBlockBytes;
  if (!is_valid(call, params, row_bytes > strip_bytes)) return;

  const std::uint64_t strip_stride = params.dstNzC0Stride * kBlockBytes;
  const auto in_dst = [&](Address at, std::uint64_t bytes, std::uint32_t strips) {
    return operand(dst, Use::write,
                   {at,
                    bytes,
                    {Step{strips, strip_stride},
                     {params.nValue, params.dstNzNStride * kBlockBytes},
                     {params.ndNum, params.dstNzMatrixStride * size}}});
  };
  const auto in_src = [&](Address at, std::uint64_t bytes, std::uint32_t strips) {
    return unaligned_in_gm(src, Use::read,
                           {at,
                            bytes,
                            {Step{strips, strip_bytes},
                             {params.nValue, params.srcDValue * size},
                             {params.ndNum, params.srcNdMatrixStride * size}}});
  };
  const std::uint32_t strips = row_bytes / strip_bytes;
  if (strips > 0) {
    std::array operands = {in_dst(0, strip_bytes, strips), in_src(0, strip_bytes, strips)};
    call.issue(PIPE_MTE2, machine::kCopy, operands);
  }
  if (const std::uint64_t rest = row_bytes % strip_bytes; rest > 0) {
    const Address at = strips * strip_stride;
    std::array operands = {in_dst(at, rest, 1), in_src(strips * strip_bytes, rest, 1),
                           in_dst(at + rest, -rest % kBlockBytes, 1)};
    operands[2].alignment = 1;
    call.issue(PIPE_MTE2, machine::kCopy, std::span(operands).first(rest % kBlockBytes > 0 ? 3 : 2),
               machine::Pattern());
  }
}

}  // namespace

OPSMITH_ENTRY void opsmith_copy_to_fractals(const Tensor& dst, const Tensor& src,
                                            const AscendC::Nd2NzParams& params) {
  const Call call = enter("DataCopy");
  if (src.memory == Memory::ub && dst.memory == Memory::l1) {
    if (call.on_vector()) call.unsupported("with Nd2NzParams from UB to L1");
    return;
  }
  const bool to_ub = dst.memory == Memory::ub;
  if (to_ub != call.on_vector() || params.ndNum == 0 || params.nValue == 0 || params.dValue == 0) return;
  if (!call.require_in(dst, to_ub ? Memory::ub : Memory::l1) || !call.require_in(src, Memory::gm)) return;
  const bool is_packed = dst.element == i4 && !to_ub;
  if (!is_packed && !call.require_type(dst.element, {i8, u8, i16, u16, i32, u32, f16, bf16, f32})) return;
  copy_to_fractals(call, dst, src, params);
}

OPSMITH_ENTRY void opsmith_copy_from_fractals(const Tensor& dst, const Tensor& src,
                                              const AscendC::Nz2NdParamsFull& params) {
  const Call call = enter("DataCopy");
  if (!call.on_vector() || params.ndNum == 0) return;
  if (!call.require_in(dst, Memory::gm) || !call.require_in(src, Memory::ub) ||
      !call.require_type(dst.element, {i16, u16, i32, u32, f16, bf16, f32}) ||
      !require_range(call, "ndNum", params.ndNum, 0, 4095) ||
      !require_range(call, "nValue", params.nValue, 1, 8192) ||
      !require_range(call, "dValue", params.dValue, 1, 8192) ||
      !require_range(call, "srcNStride", params.srcNStride, 0, 4096) ||
      (params.ndNum > 1 && !require_range(call, "srcNdMatrixStride", params.srcNdMatrixStride, 1, 512)) ||
      !call.require(params.dValue % 16 == 0, "is given dValue = {}, and takes a multiple of 16",
                    params.dValue)) {
    return;
  }
  const std::uint64_t size = byte_size(dst.element);
  const std::uint64_t piece = 16 * size;
  const std::uint32_t strips = params.dValue / 16;
  std::array operands = {operand(dst, Use::write,
                                 {0,
                                  piece,
                                  {Step{strips, piece},
                                   {params.nValue, params.dstDStride * size},
                                   {params.ndNum, params.dstNdMatrixStride * size}}}),
                         operand(src, Use::read,
                                 {0,
                                  piece,
                                  {Step{strips, params.srcNStride * piece},
                                   {params.nValue, piece},
                                   {params.ndNum, params.srcNdMatrixStride * piece * kFractalRows}}})};
  call.issue(PIPE_MTE3, machine::kCopy, operands);
}

}  // namespace opsmith::ascendc
