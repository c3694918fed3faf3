// LoadData with LoadData3DParamsV2 or V2Pro: image to column, and the registers that govern it.
#include <algorithm>
#include <bit>

#include "machine/ops/copy.h"
#include "machine/ops/tile_copy.h"
#include "opsmith/load_data.h"
#include "runtime/fractals.h"

namespace opsmith::ascendc {
namespace {

using enum machine::Element;
using machine::Step;
using machine::Unfold;

struct Image {
  std::uint16_t height = 0;
  std::uint16_t width = 0;
  std::array<std::uint8_t, 4> pads = {};  ///< Left, right, top, bottom.
};

struct ImageRegisters {
  std::array<Image, 2> images;  ///< For the left matrix, and the right.
  std::uint32_t padding = 0;
  std::uint32_t boundary_bytes = 0;
  AscendC::LoadDataRepeatParam repeat;
};

void set_image(const Call& call, bool is_right, std::uint16_t height, std::uint16_t width,
               const std::uint8_t* pads) {
  call.state<ImageRegisters>().images[is_right] = {height, width, {pads[0], pads[1], pads[2], pads[3]}};
}

/// Where the destination has the tile for each few rows and each column (a block wide) of the loaded matrix.
struct Layout {
  std::uint64_t tile_bytes = kFractalBytes;
  std::uint64_t row_stride = 0;
  std::uint64_t column_stride = 0;
  std::uint64_t pair_stride = 0;  ///< Two columns on, if that is not twice one.

  [[nodiscard]] std::uint64_t offset(std::uint64_t row_tile, std::uint64_t column) const {
    return row_tile * row_stride +
           (pair_stride > 0 ? column / 2 * pair_stride + column % 2 * column_stride : column * column_stride);
  }
};

Layout layout_of(const Tensor& dst, std::uint32_t transposed_bytes, std::uint32_t rows,
                 std::uint32_t columns) {
  const std::uint64_t row_fractals = pieces_of(rows, kFractalRows);
  if (transposed_bytes == 4) {
    // Eight rows by a column make half a fractal. Either extent is padded to 16 where it is the inner one.
    constexpr std::uint64_t kHalf = kFractalBytes / 2;
    if (dst.memory == Memory::l0b) return {kHalf, pieces_of(columns, 2) * kFractalBytes, kHalf};
    return {kHalf, kFractalBytes, kHalf, 2 * row_fractals * kFractalBytes};
  }
  if (transposed_bytes == 2 && dst.memory == Memory::l0a) {
    return {kFractalBytes, kFractalBytes, row_fractals * kFractalBytes};
  }
  return {kFractalBytes, columns * kFractalBytes, kFractalBytes};
}

void issue_unfold(const Call& call, const Operand& to, const Tensor& src, Unfold unfold) {
  const auto [planes, rest] = unfolded_bytes(unfold, to.region.steps[1].count);
  std::array operands = {to, operand(src, Use::read, planes), operand(src, Use::read, rest)};
  unfold.near = planes.address;
  if (rest.bytes > 0) unfold.far = rest.address;

  // What lies beyond the boundary is taken from the start of L1.
  const Address l1 = call.start_of(Memory::l1);
  const std::uint32_t boundary = call.state<ImageRegisters>().boundary_bytes;
  const std::uint64_t start = planes.bytes > 0 ? planes.address : rest.address;
  const std::uint64_t end = hull_of(rest.bytes > 0 ? rest : planes).end;
  if (const std::uint64_t turn = l1 + boundary - src.address; boundary > 0 && end > turn) {
    unfold.near = std::min(start, turn);
    unfold.far = std::max(start, turn);
    operands[1] = operand(src, Use::read, {unfold.near, turn - unfold.near});
    operands[2] =
        operand({l1, 0, 0, src.element, Memory::l1}, Use::read, {unfold.far - turn, end - unfold.far});
  }
  // Pixels of the last plane are smaller than a block, and the image's own alignment has been checked.
  operands[1].alignment = operands[2].alignment = 1;
  if (src.address % kBlockBytes != 0) operands[1].alignment = operands[2].alignment = 0;
  call.issue(PIPE_MTE1, machine::kUnfold, operands, unfold);
}

/// All repeats together make one matrix.
void load_repeats(const Call& call, const Tensor& dst, const Tensor& src, const Unfold& first,
                  std::uint32_t columns) {
  const AscendC::LoadDataRepeatParam repeat = call.state<ImageRegisters>().repeat;
  const bool goes_down = repeat.repeatMode == 0;
  const std::uint32_t tile_rows = first.transposed_bytes == 4 ? 8 : kFractalRows;
  const std::uint32_t row_tiles = pieces_of(first.rows, tile_rows);
  const Layout layout =
      layout_of(dst, first.transposed_bytes, row_tiles * tile_rows * (goes_down ? repeat.repeatTime : 1),
                columns * (goes_down ? 1 : repeat.repeatTime));
  // Where columns lie in pairs, the even ones and the odd ones each have a regular stride.
  const std::uint32_t step = layout.pair_stride > 0 ? 2 : 1;
  for (std::uint32_t i = 0; i < repeat.repeatTime; ++i) {
    for (std::uint32_t column = 0; column < std::min(step, columns); ++column) {
      Unfold unfold = first;
      unfold.first_row += goes_down ? i * repeat.repeatStride * kFractalRows : 0;
      unfold.first_column += column + (goes_down ? 0 : i * repeat.repeatStride);
      unfold.column_step = step;
      Operand to =
          operand(dst, Use::write,
                  {goes_down ? layout.offset(i * row_tiles, column) : layout.offset(0, i * columns + column),
                   layout.tile_bytes,
                   {Step{row_tiles, layout.row_stride},
                    {pieces_of(columns - column, step), layout.offset(0, step)}}});
      if (to.region.address != dst.address) to.alignment = 1;
      issue_unfold(call, to, src, unfold);
    }
  }
}

bool is_valid(const Call& call, const Tensor& dst, const Tensor& src, const abi::ImageLoad& params) {
  if (!call.require_in(src, Memory::l1) || !call.require_in(dst, input_buffer_of(dst))) return false;
  const bool is_typed =
      dst.memory == Memory::l0b || params.enTranspose
          ? call.require_type(dst.element, {i32, u32, f16, bf16, f32}, " into L0B or transposed")
          : call.require_type(dst.element, {i4, i8, u8, i32, u32, f16, bf16, f32});
  if (!is_typed) return false;
  const std::uint32_t block = kBlockBytes * 8 / bit_size(dst.element);
  const std::uint32_t rest = params.channelSize % block;
  const std::uint32_t least = dst.element == i4 ? 8 : 4;
  const std::uint32_t boundary = call.state<ImageRegisters>().boundary_bytes;
  return call.require(
             rest == 0 || (rest >= least && std::has_single_bit(rest)),
             "is given channelSize = {}, and takes a multiple of {} plus 0 or a power of two from {} on",
             params.channelSize, block, least) &&
         call.require(params.kStartPt % block == 0, "is given kStartPt = {}, and takes a multiple of {}",
                      params.kStartPt, block) &&
         require_range(call, "mStartPt", params.mStartPt, 0, 32767) &&
         require_range(call, "strideW", params.strideW, 0, 63) &&
         require_range(call, "strideH", params.strideH, 0, 63) &&
         call.require(boundary == 0 || src.address - call.start_of(Memory::l1) < boundary,
                      "reads an image that starts beyond the boundary of {} bytes", boundary);
}

void load_image(const Call& call, const Tensor& dst, const Tensor& src, const abi::ImageLoad& params) {
  const auto& registers = call.state<ImageRegisters>();
  const auto [height, width, pads] = registers.images[params.fMatrixCtrl];
  const auto positive = [](std::uint32_t value) { return std::max(value, 1U); };
  Unfold unfold = {.down = {height, pads[2], pads[3], params.filterH + (params.filterSizeH ? 256U : 0U),
                            positive(params.strideH), positive(params.dilationFilterH)},
                   .across = {width, pads[0], pads[1], params.filterW + (params.filterSizeW ? 256U : 0U),
                              positive(params.strideW), positive(params.dilationFilterW)},
                   .pixel_bytes = static_cast<std::uint32_t>(byte_size(dst.element, params.channelSize)),
                   .first_row = params.mStartPt,
                   .rows = params.mExtension};
  if (unfold.pixels() == 0 || unfold.taps() == 0 || unfold.pixel_bytes == 0 || unfold.rows == 0 ||
      params.kExtension == 0) {
    return;
  }
  if (!is_valid(call, dst, src, params) || !require_range(call, "l1H", height, 0, 32767) ||
      !require_range(call, "l1W", width, 0, 32767) ||
      !call.require(unfold.down.places() > 0 && unfold.across.places() > 0,
                    "has a filter that reaches over {} x {} pixels, and a padded image of {} x {}",
                    unfold.down.reach(), unfold.across.reach(), unfold.down.padded(),
                    unfold.across.padded())) {
    return;
  }
  const unsigned bits = bit_size(dst.element);
  unfold.first_column = byte_size(dst.element, params.kStartPt) / kBlockBytes;
  unfold.transposed_bytes = dst.memory == Memory::l0b || params.enTranspose ? bits / 8 : 0;
  unfold.padding = static_cast<std::uint32_t>(machine::repeated(registers.padding, std::max(bits, 16U)).bits);
  load_repeats(call, dst, src, unfold, pieces_of(byte_size(dst.element, params.kExtension), kBlockBytes));
}

}  // namespace

void reset_image_registers(const Call& call) {
  auto& registers = call.state<ImageRegisters>();
  registers.padding = registers.boundary_bytes = 0;
}

OPSMITH_ENTRY void opsmith_load_image(const Tensor& dst, const Tensor& src, const abi::ImageLoad& params,
                                      bool sets_image) {
  const Call call = enter("LoadData");
  if (!call.on_cube()) return;
  if (sets_image) set_image(call, false, params.l1H, params.l1W, params.padList);
  load_image(call, dst, src, params);
}

OPSMITH_ENTRY void opsmith_load_image_packed(const Tensor& dst, const Tensor& src,
                                             const AscendC::LoadData3DParamsV2Pro& params) {
  const Call call = enter("LoadData");
  if (!call.on_cube()) return;
  const auto extents = std::bit_cast<std::array<std::uint16_t, 4>>(params.extConfig);
  const auto filter = std::bit_cast<std::array<std::uint8_t, 8>>(params.filterConfig);
  load_image(call, dst, src,
             {.channelSize = params.channelSize,
              .kExtension = extents[0],
              .mExtension = extents[1],
              .kStartPt = extents[2],
              .mStartPt = extents[3],
              .strideW = filter[0],
              .strideH = filter[1],
              .filterW = filter[2],
              .filterH = filter[3],
              .dilationFilterW = filter[4],
              .dilationFilterH = filter[5],
              .enTranspose = params.enTranspose,
              .filterSizeW = params.filterSizeW,
              .filterSizeH = params.filterSizeH,
              .fMatrixCtrl = params.fMatrixCtrl});
}

OPSMITH_ENTRY void opsmith_set_image(std::uint16_t height, std::uint16_t width, const std::uint8_t* pads,
                                     bool is_right) {
  set_image(enter("SetFmatrix"), is_right, height, width, pads);
}

OPSMITH_ENTRY void opsmith_set_image_padding(std::uint64_t bits, std::uint32_t bytes) {
  const Call call = enter("SetLoadDataPaddingValue");
  // One-byte elements are padded two at a time.
  call.state<ImageRegisters>().padding = static_cast<std::uint32_t>(bytes == 1 ? bits << 8 | bits : bits);
}

OPSMITH_ENTRY void opsmith_set_image_boundary(std::uint32_t bytes) {
  const Call call = enter("SetLoadDataBoundary");
  if (call.on_cube() &&
      call.require(bytes == 0 || bytes >= 1024, "is given {} bytes, and takes 0 or 1024 and more", bytes)) {
    call.state<ImageRegisters>().boundary_bytes = bytes / kBlockBytes * kBlockBytes;
  }
}

OPSMITH_ENTRY void opsmith_set_image_repeat(const AscendC::LoadDataRepeatParam& params) {
  const Call call = enter("SetLoadDataRepeat");
  if (call.on_cube() && require_range(call, "repeatMode", params.repeatMode, 0, 1)) {
    call.state<ImageRegisters>().repeat = params;
  }
}

}  // namespace opsmith::ascendc
