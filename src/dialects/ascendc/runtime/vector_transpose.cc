#include "opsmith/vector_transpose.h"

#include <algorithm>
#include <array>

#include "machine/ops/copy.h"
#include "machine/ops/transpose.h"
#include "runtime/vector_call.h"

namespace opsmith::ascendc {
namespace {

using AscendC::TransDataTo5HDParams;
using AscendC::TransposeType;
using machine::kTransposedPieces;
using enum Element;

constexpr std::initializer_list<Element> kTransposedTypes = {i8, u8, i16, u16, f16, i32, u32, f32};

/// The destination's places, then the source's.
using Places = std::array<Tensor, 2 * kTransposedPieces>;

void transpose(const Call& call, const Tensor& dst, const Tensor& src, machine::Transpose shape) {
  const std::uint64_t count = std::uint64_t{shape.matrices} * shape.rows * shape.columns;
  std::array operands = {elements(dst, Use::write, count), elements(src, Use::read, count)};
  call.issue(PIPE_V, machine::kTranspose, operands, shape);
}

void transpose_channels(const Call& call, const Tensor& dst, const Tensor& src, const Tensor& work,
                        const AscendC::TransposeParamsExt& params) {
  const std::uint32_t channels = params.cSize;
  const std::uint32_t pixels = std::uint32_t{params.hSize} * params.wSize;
  const std::uint64_t bytes = byte_size(dst.element, std::uint64_t{params.nSize} * channels * pixels);
  if (!call.require_type(dst.element, kTransposedTypes) || bytes == 0 || !call.require_in(work, Memory::ub))
    return;
  const bool to_channels_last = params.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC;
  const std::uint64_t tile_bytes = (bit_size(dst.element) == 8 ? 32 : 16) * kBlockBytes;
  const std::uint64_t work_bytes = (to_channels_last ? channels + 2 : 2 * channels + 1) * tile_bytes;
  if (!require_range(call, "cSize", channels, 4095) || !require_range(call, "hSize * wSize", pixels, 4095) ||
      !call.require(byte_size(dst.element, pixels) % kBlockBytes == 0,
                    "needs hSize * wSize to fill whole blocks of 32 bytes, and is given {}", pixels) ||
      !call.require(
          !machine::Span{dst.address, dst.address + bytes}.overlaps({src.address, src.address + bytes}),
          "cannot change the layout in place") ||
      !call.require(work.end == 0 || work.address + work_bytes <= work.end,
                    "needs a temporary buffer of {} bytes for {} channels", work_bytes, channels))
    return;
  // The data passes through a tile for each channel.
  if (channels > 1) {
    std::array tiles = {operand(work, Use::write, {.bytes = channels * tile_bytes})};
    call.issue(PIPE_V, machine::kFill, tiles, machine::Pattern());
    call.order(PIPE_V, PIPE_V);
  }
  transpose(call, dst, src,
            {params.nSize, to_channels_last ? channels : pixels, to_channels_last ? pixels : channels});
  if (channels > 1) call.order(PIPE_V, PIPE_V);
}

/// Of bytes it moves half a block. A single repeat starts one stride further on.
Operand piece_of(const Tensor& place, bool is_source, const TransDataTo5HDParams& params) {
  const bool is_half = bit_size(place.element) == 8;
  const std::uint16_t bytes = is_half ? kBlockBytes / 2 : kBlockBytes;
  const std::uint64_t stride_bytes = kBlockBytes * (is_source ? params.srcRepStride : params.dstRepStride);
  Address offset = params.repeatTimes == 1 ? stride_bytes : 0;
  if (is_half && (is_source ? params.srcHighHalf : params.dstHighHalf)) offset += bytes;
  Operand piece = operand(place, is_source ? Use::read : Use::write,
                          {offset, bytes, {{{}, {params.repeatTimes, stride_bytes}}}});
  piece.alignment = bytes;
  return piece;
}

bool are_evenly_spaced(std::span<const Tensor> places) {
  const Address step = places[1].address - places[0].address;
  const auto breaks = [&](const Tensor& a, const Tensor& b) {
    return b.address - a.address != step || a.start != b.start;
  };
  return step % kBlockBytes == 0 && step <= INT32_MAX &&
         std::ranges::adjacent_find(places, breaks) == places.end();
}

void transpose_places(const Call& call, const Places& places, const TransDataTo5HDParams& params) {
  if (!call.on_vector() || !call.require_type(places[0].element, kTransposedTypes) || params.repeatTimes == 0)
    return;
  if (!std::ranges::all_of(places, [&](const Tensor& place) { return call.require_in(place, Memory::ub); }))
    return;
  const std::span<const Tensor> to = std::span(places).first(kTransposedPieces);
  const std::span<const Tensor> from = std::span(places).last(kTransposedPieces);
  if (are_evenly_spaced(to) && are_evenly_spaced(from)) {
    std::array operands = {piece_of(to[0], false, params), piece_of(from[0], true, params)};
    operands[0].region.steps[0] = {kTransposedPieces, to[1].address - to[0].address};
    operands[1].region.steps[0] = {kTransposedPieces, from[1].address - from[0].address};
    return call.issue(PIPE_V, machine::kTransposePieces, operands);
  }
  std::array<Operand, 2 * kTransposedPieces> operands;
  for (std::size_t i = 0; i < places.size(); ++i)
    operands[i] = piece_of(places[i], i >= kTransposedPieces, params);
  call.issue(PIPE_V, machine::kTransposePieces, operands);
}

}  // namespace

OPSMITH_ENTRY void opsmith_transpose(Tensor dst, Tensor src, Tensor work,
                                     AscendC::TransposeParamsExt params) {
  const Call call = enter("Transpose");
  const TransposeType type = params.transposeType;
  if (type == TransposeType::TRANSPOSE_TYPE_NONE || !takes_vectors(call, dst, src)) return;
  if (type == TransposeType::TRANSPOSE_NCHW2NHWC || type == TransposeType::TRANSPOSE_NHWC2NCHW)
    return transpose_channels(call, dst, src, work, params);
  if (call.require(type == TransposeType::TRANSPOSE_ND2ND_B16,
                   "takes only TRANSPOSE_ND2ND_B16, TRANSPOSE_NCHW2NHWC and TRANSPOSE_NHWC2NCHW") &&
      call.require_type(dst.element, {i16, u16, f16}))
    transpose(call, dst, src, {1, 16, 16});
}

OPSMITH_ENTRY void opsmith_transpose_addresses(Element element, const std::uint64_t* dst,
                                               const std::uint64_t* src, TransDataTo5HDParams params) {
  const Call call = enter("TransDataTo5HD");
  Places places;
  for (std::size_t i = 0; i < kTransposedPieces; ++i) {
    places[i] = {dst[i], 0, 0, element, Memory::ub};
    places[kTransposedPieces + i] = {src[i], 0, 0, element, Memory::ub};
  }
  transpose_places(call, places, params);
}

OPSMITH_ENTRY void opsmith_transpose_tensors(const Tensor* dst, const Tensor* src,
                                             TransDataTo5HDParams params) {
  const Call call = enter("TransDataTo5HD");
  Places places;
  std::copy_n(src, kTransposedPieces, std::copy_n(dst, kTransposedPieces, places.begin()));
  transpose_places(call, places, params);
}

OPSMITH_ENTRY void opsmith_transpose_listed(Element element, Tensor dst, Tensor src,
                                            TransDataTo5HDParams params) {
  const Call call = enter("TransDataTo5HD");
  if (!takes_vectors(call, dst, src) || !call.require_type(element, kTransposedTypes) ||
      params.repeatTimes == 0)
    return;
  std::array<Operand, 2 * kTransposedPieces + 2> operands;
  for (std::size_t i = 0; i < 2 * kTransposedPieces; ++i)
    operands[i] = piece_of({0, 0, 0, element, Memory::ub}, i >= kTransposedPieces, params);
  operands[2 * kTransposedPieces] = elements(dst, Use::read, kTransposedPieces);
  operands[2 * kTransposedPieces + 1] = elements(src, Use::read, kTransposedPieces);
  call.issue(PIPE_V, machine::kTransposeListedPieces, operands);
}

}  // namespace opsmith::ascendc
