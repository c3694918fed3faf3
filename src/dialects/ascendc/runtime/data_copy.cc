#include "opsmith/data_copy.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "machine/ops/copy.h"
#include "machine/ops/pad.h"
#include "runtime/call.h"
#include "runtime/cube_tables.h"

namespace opsmith::ascendc {
namespace {

using AscendC::DataCopyExtParams;
using AscendC::DataCopyPadParams;
using AscendC::SliceInfo;
using machine::Padding;

constexpr std::uint32_t kMaxRows = 4095;
constexpr std::uint32_t kMaxRowBytes = (1 << 21) - 1;

struct PadRegister {
  std::optional<std::uint64_t> bits;
};

struct Path {
  Memory to;
  Memory from;
  pipe_t pipe;
  bool on_cube;
};

constexpr std::array<Path, 5> kPaths = {{
    {Memory::ub, Memory::gm, PIPE_MTE2, false},
    {Memory::gm, Memory::ub, PIPE_MTE3, false},
    {Memory::ub, Memory::ub, PIPE_V, false},
    {Memory::l1, Memory::gm, PIPE_MTE2, true},
    {Memory::gm, Memory::l1, PIPE_MTE3, true},
}};

/// Null if the call is to do nothing: it is for the other kind of core, or it has been reported.
const Path* path_of(const Call& call, const Tensor& dst, const Tensor& src) {
  for (const Path& path : kPaths) {
    if (path.to != dst.memory || path.from != src.memory) continue;
    if (path.on_cube != call.on_cube()) return nullptr;
    return call.require_in(dst, path.to) && call.require_in(src, path.from) ? &path : nullptr;
  }
  if (dst.memory == Memory::l1 && src.memory == Memory::ub) {
    if (call.on_vector()) call.unsupported("from UB to L1, which this chip does through the Matmul class,");
    return nullptr;
  }
  call.report("invalid-argument", Severity::error,
              fmt::format("cannot copy from {} to {} with these parameters", name_of(src.memory),
                          name_of(dst.memory)));
  return nullptr;
}

/// For the forms that only connect GM and UB.
const Path* vector_path_of(const Call& call, const Tensor& dst, const Tensor& src) {
  const Path* path = path_of(call, dst, src);
  return path && call.require(!path->on_cube, "cannot reach L1 on this chip") ? path : nullptr;
}

bool is_table(Memory memory) { return memory == Memory::bias || memory == Memory::fixpipe; }

struct Rows {
  std::uint32_t count;
  std::uint64_t bytes;
  std::uint64_t dst_pitch_bytes;
  std::uint64_t src_pitch_bytes;
};

Operand side_of(const Tensor& tensor, Use use, Region region, std::uint16_t gm_alignment) {
  Operand side = operand(tensor, use, region);
  if (tensor.memory == Memory::gm) side.alignment = gm_alignment;
  return side;
}

void copy_rows(const Call& call, const Path& path, const Tensor& dst, const Tensor& src, Rows rows,
               std::uint16_t gm_alignment) {
  if (rows.count == 0 || rows.bytes == 0) return;
  const bool dense =
      rows.count == 1 || (rows.dst_pitch_bytes == rows.bytes && rows.src_pitch_bytes == rows.bytes);
  const auto region = [&](std::uint64_t pitch_bytes) {
    return dense ? Region{.bytes = rows.count * rows.bytes}
                 : Region{.bytes = rows.bytes, .steps = {{{rows.count, pitch_bytes}}}};
  };
  std::array operands = {side_of(dst, Use::write, region(rows.dst_pitch_bytes), gm_alignment),
                         side_of(src, Use::read, region(rows.src_pitch_bytes), gm_alignment)};
  call.issue(path.pipe, machine::kCopy, operands);
}

/// Between GM and UB, DataCopy needs GM at a whole element.
std::uint16_t block_copy_alignment(const Path& path, Element element) {
  return path.on_cube ? 1 : machine::byte_size(element);
}

void check_row_count(const Call& call, std::uint32_t rows) {
  (void)call.require(rows <= kMaxRows, "takes a blockCount of at most {}, and is given {}", kMaxRows, rows);
}

/// What fills a row in UB up to whole blocks.
Padding padding_of(const Call& call, const DataCopyPadParams& given, std::uint32_t element_bytes) {
  Padding padding = {.element_bits = static_cast<std::uint8_t>(element_bytes * 8),
                     .left_bytes = given.leftPadding * element_bytes};
  const std::uint32_t widest_bytes = std::max(given.leftPadding, given.rightPadding) * element_bytes;
  (void)call.require(widest_bytes <= kBlockBytes, "pads each side by at most 32 bytes, and is asked for {}",
                     widest_bytes);
  const std::optional<std::uint64_t> bits = call.state<PadRegister>().bits;
  if (widest_bytes == 0) {
    padding.from = Padding::From::first_element;
  } else if (!bits) {
    padding.from = Padding::From::third_operand;
  } else {
    // 64-bit elements are moved as pairs of 32-bit ones.
    padding.pattern = machine::repeated(*bits, std::min(element_bytes * 8, 32U));
    (void)call.require(element_bytes < 8 || padding.pattern.bits == *bits,
                       "can pad 64-bit elements only with 0");
  }
  return padding;
}

void load_padded(const Call& call, const Path& path, const Tensor& dst, const Tensor& src,
                 const DataCopyExtParams& rows, const DataCopyPadParams& given, std::uint32_t element_bytes) {
  const std::uint64_t padded_bytes =
      whole_blocks(rows.blockLen + (given.leftPadding + given.rightPadding) * element_bytes);
  const std::uint64_t dst_pitch_bytes = padded_bytes + std::uint64_t{rows.dstStride} * kBlockBytes;
  const std::uint64_t src_pitch_bytes = std::uint64_t{rows.blockLen} + rows.srcStride;
  if (padded_bytes == rows.blockLen) {
    return copy_rows(call, path, dst, src, {rows.blockCount, rows.blockLen, dst_pitch_bytes, src_pitch_bytes},
                     1);
  }
  const Padding padding = padding_of(call, given, element_bytes);
  std::array operands = {
      side_of(dst, Use::write, {.bytes = padded_bytes, .steps = {{{rows.blockCount, dst_pitch_bytes}}}}, 1),
      side_of(src, Use::read, {.bytes = rows.blockLen, .steps = {{{rows.blockCount, src_pitch_bytes}}}}, 1),
      elements(call.register_tensor(kUnspecifiedRegister, Element::u8), Use::read, 8)};
  const std::size_t used = padding.from == Padding::From::third_operand ? 3 : 2;
  call.issue(path.pipe, machine::kCopyPadded, std::span(operands).first(used), padding);
}

/// One side of a slice copy: bursts along the innermost dimension, in rows that the others pick.
struct SliceWalk {
  std::span<const SliceInfo> dimensions;
  AscendC::ShapeInfo shape;

  [[nodiscard]] std::uint64_t size_of(std::size_t i) const {
    return dimensions[0].shapeValue != 0 ? dimensions[i].shapeValue : shape.shape[i];
  }
  [[nodiscard]] std::uint64_t picked_in(std::size_t i) const {
    return (dimensions[i].endIndex - dimensions[i].startIndex) / (dimensions[i].stride + std::uint64_t{1}) +
           1;
  }
  [[nodiscard]] std::uint64_t rows() const {
    std::uint64_t count = 1;
    for (std::size_t i = 1; i < dimensions.size(); ++i)
      count = std::min<std::uint64_t>(count * picked_in(i), UINT32_MAX);
    return count;
  }
  [[nodiscard]] std::uint64_t first_element_of(std::uint64_t row) const {
    std::uint64_t element = dimensions[0].startIndex;
    std::uint64_t pitch = 1;
    for (std::size_t i = 1; i < dimensions.size(); row /= picked_in(i), ++i) {
      pitch *= size_of(i - 1);
      element +=
          (dimensions[i].startIndex + row % picked_in(i) * (dimensions[i].stride + std::uint64_t{1})) * pitch;
    }
    return element;
  }
};

std::optional<SliceWalk> walk_of(const Call& call, const abi::Slices& side, std::uint32_t dimensions) {
  if (!call.require(side.dimensions != nullptr, "is given no SliceInfo")) return std::nullopt;
  SliceWalk walk = {{side.dimensions, dimensions}};
  opsmith_find_shape(side.shape, &walk.shape);
  for (std::size_t i = 0; i < dimensions; ++i) {
    const SliceInfo& slice = walk.dimensions[i];
    const bool sized = dimensions > 1 || walk.size_of(i) > 0;
    if (!call.require(slice.startIndex <= slice.endIndex && (!sized || slice.endIndex <= walk.size_of(i)),
                      "is given a slice from {} to {} of a dimension of size {}", slice.startIndex,
                      slice.endIndex, walk.size_of(i)) ||
        !call.require(i == 0 ? slice.burstLen > 0 : slice.burstLen == 1,
                      "needs a burstLen above 0 in the first dimension, and of 1 in the others")) {
      return std::nullopt;
    }
  }
  return walk;
}

}  // namespace

OPSMITH_ENTRY void opsmith_copy_count(const Tensor& dst, const Tensor& src, std::uint32_t count,
                                      std::uint32_t element_bits) {
  const Call call = enter("DataCopy");
  const bool to_table = is_table(dst.memory);
  const Path* path = to_table ? nullptr : path_of(call, dst, src);
  if (to_table ? !call.on_cube() : !path) return;
  const std::uint64_t unit_bytes = !to_table ? kBlockBytes : dst.memory == Memory::bias ? 64 : 128;
  // On this chip a count of int4b_t is one of bytes.
  const std::uint64_t asked_bytes = std::uint64_t{count} * ((element_bits + 7) / 8);
  const std::uint64_t bytes = asked_bytes & -unit_bytes;
  if (bytes != asked_bytes) {
    call.report("rounded-copy", Severity::warning,
                fmt::format("is asked for {} elements, {} bytes, and copies only {} bytes", count,
                            asked_bytes, bytes),
                fmt::format("make the length a multiple of {} bytes{}", unit_bytes,
                            path && !path->on_cube && path->pipe != PIPE_V ? ", or use DataCopyPad" : ""));
  }
  if (to_table) return copy_to_table(call, dst, src, 1, bytes / unit_bytes, 0, 0);
  copy_rows(call, *path, dst, src, {1, bytes, bytes, bytes}, block_copy_alignment(*path, dst.element));
}

OPSMITH_ENTRY void opsmith_copy_blocks(const Tensor& dst, const Tensor& src,
                                       const AscendC::DataCopyParams& rows) {
  const Call call = enter("DataCopy");
  if (is_table(dst.memory)) {
    return copy_to_table(call, dst, src, rows.blockCount, rows.blockLen, rows.srcStride, rows.dstStride);
  }
  const Path* path = path_of(call, dst, src);
  if (!path || !call.require(dst.element == src.element, "converts types only on the way to the bias table"))
    return;
  check_row_count(call, rows.blockCount);
  const std::uint64_t bytes = rows.blockLen * kBlockBytes;
  copy_rows(
      call, *path, dst, src,
      {rows.blockCount, bytes, bytes + rows.dstStride * kBlockBytes, bytes + rows.srcStride * kBlockBytes},
      block_copy_alignment(*path, dst.element));
}

OPSMITH_ENTRY void opsmith_copy_pad(const Tensor& dst, const Tensor& src, const DataCopyExtParams& rows,
                                    const DataCopyPadParams& padding, std::uint32_t element_bits) {
  const Call call = enter("DataCopyPad");
  const Path* path = vector_path_of(call, dst, src);
  if (!path) return;
  if (padding.isPad) call.state<PadRegister>().bits = padding.paddingValue;
  if (rows.blockCount == 0 || rows.blockLen == 0) return;
  const std::uint32_t element_bytes = (element_bits + 7) / 8;
  check_row_count(call, rows.blockCount);
  if (!call.require(element_bytes <= 8 && std::has_single_bit(element_bytes),
                    "takes elements of 1, 2, 4 or 8 bytes") ||
      !call.require(rows.blockLen <= kMaxRowBytes, "takes a blockLen of at most {} bytes, and is given {}",
                    kMaxRowBytes, rows.blockLen)) {
    return;
  }
  (void)call.require((rows.blockLen & (element_bytes - 1)) == 0,
                     "is given a blockLen of {} bytes, which is no whole number of {}-byte elements",
                     rows.blockLen, element_bytes);
  if (dst.memory == Memory::ub) return load_padded(call, *path, dst, src, rows, padding, element_bytes);
  copy_rows(call, *path, dst, src,
            {rows.blockCount, rows.blockLen, std::uint64_t{rows.blockLen} + rows.dstStride,
             whole_blocks(rows.blockLen) + std::uint64_t{rows.srcStride} * kBlockBytes},
            1);
}

// The device fills a piece of free UB on V and copies that out, so earlier work of V comes first.
OPSMITH_ENTRY void opsmith_fill_global(const Tensor& dst, std::uint64_t count, std::uint64_t bits,
                                       bool then_barrier) {
  const Call call = enter(then_barrier ? "InitGlobalMemory" : "InitOutput");
  if (!call.on_vector() || count == 0 || !call.require_in(dst, Memory::gm) ||
      !call.require(dst.element != Element::other, "takes only numbers")) {
    return;
  }
  constexpr std::uint64_t kBeyondAnyMemory = std::uint64_t{1} << 48;
  std::array operands = {elements(dst, Use::write, std::min(count, kBeyondAnyMemory))};
  operands[0].alignment = machine::byte_size(dst.element);
  call.order(PIPE_V, PIPE_MTE3);
  call.issue(PIPE_MTE3, machine::kFill, operands, machine::repeated(bits, machine::bit_size(dst.element)));
  if (then_barrier) call.order(PIPE_MTE3, PIPE_MTE3);
}

OPSMITH_ENTRY void opsmith_set_pad_value(std::uint64_t bits) {
  enter("SetPadValue").state<PadRegister>().bits = bits;
}

OPSMITH_ENTRY void opsmith_copy_slices(const abi::Slices& dst, const abi::Slices& src,
                                       std::uint32_t dimensions, std::uint32_t element_bits) {
  const Call call = enter("DataCopy");
  const Path* path = vector_path_of(call, dst.tensor, src.tensor);
  if (!path ||
      !call.require(dimensions >= 1 && dimensions <= AscendC::K_MAX_DIM, "takes slices of 1 to 8 dimensions"))
    return;
  if (element_bits < 8 || element_bits > 32) {
    (void)call.require_type(dst.tensor.element,
                            {Element::i8, Element::u8, Element::i16, Element::u16, Element::f16,
                             Element::bf16, Element::i32, Element::u32, Element::f32});
    return;
  }
  const std::optional<SliceWalk> to = walk_of(call, dst, dimensions);
  const std::optional<SliceWalk> from = walk_of(call, src, dimensions);
  if (!to || !from) return;
  const std::uint64_t element_bytes = element_bits / 8;
  const SliceInfo& along = from->dimensions[0];
  const std::uint64_t burst_bytes = std::uint64_t{along.burstLen} * kBlockBytes;
  const std::uint64_t src_pitch_bytes = burst_bytes + along.stride * element_bytes;
  const std::uint64_t dst_pitch_bytes = burst_bytes + to->dimensions[0].stride * element_bytes;
  const std::uint64_t bursts =
      (std::uint64_t{along.endIndex - along.startIndex} + 1 + along.stride) * element_bytes / src_pitch_bytes;
  const std::uint64_t ub_bytes = call.core.memory(static_cast<std::size_t>(Memory::ub)).bytes();
  if (!call.require(to->dimensions[0].burstLen == along.burstLen, "needs the same burstLen on both sides") ||
      !call.require(from->rows() <= to->rows(), "is given {} rows to read and {} to write", from->rows(),
                    to->rows()) ||
      !call.require(from->rows() <= ub_bytes / kBlockBytes, "is given more rows than UB can hold") ||
      !call.require(
          bursts <= 1 || (path->to == Memory::ub ? dst_pitch_bytes : src_pitch_bytes) % kBlockBytes == 0,
          "needs gaps of whole 32-byte blocks in UB")) {
    return;
  }
  for (std::uint64_t row = 0; row < from->rows(); ++row) {
    Tensor dst_row = dst.tensor;
    Tensor src_row = src.tensor;
    dst_row.address += to->first_element_of(row) * element_bytes;
    src_row.address += from->first_element_of(row) * element_bytes;
    copy_rows(call, *path, dst_row, src_row,
              {static_cast<std::uint32_t>(bursts), burst_bytes, dst_pitch_bytes, src_pitch_bytes}, 1);
  }
}

}  // namespace opsmith::ascendc
