#include "machine/ops/tile_copy.h"

#include <algorithm>
#include <cstring>

#include "machine/ops/tile_kernels.h"

namespace opsmith::machine {
namespace {

std::byte* tile_at(const Region& region, std::uint64_t inner, std::uint64_t outer) {
  return pointer_to(region.address + inner * region.steps[0].stride_bytes +
                    outer * region.steps[1].stride_bytes);
}

void widen_lines(const Instruction& instruction) {
  const Region& to = instruction.operands[0].region;
  const Region& from = instruction.operands[1].region;
  for (std::uint64_t i = 0; i < from.steps[0].count; ++i) {
    for (std::uint64_t at = 0; at < from.bytes; at += kTileLineBytes) {
      float line[kPanelColumns];
      tile_kernels().widen(Element::f16, tile_at(from, i, 0) + at, 1, line, 0);
      std::memcpy(tile_at(to, i, 0) + 2 * at, line, sizeof line);
    }
  }
}

/// Of a square that is one line wide.
template <std::size_t kBytes>
void transpose_lines(const std::byte* from, std::byte* to) {
  constexpr std::size_t kSide = kTileLineBytes / kBytes;
  for (std::size_t i = 0; i < kSide; ++i) {
    for (std::size_t j = 0; j < kSide; ++j) {
      std::memcpy(to + j * kTileLineBytes + i * kBytes, from + i * kTileLineBytes + j * kBytes, kBytes);
    }
  }
}

void transpose_nibbles(const std::byte* from, std::byte* to) {
  for (std::size_t i = 0; i < kTileLineBytes; ++i) {
    for (std::size_t j = 0; j < kTileLineBytes; ++j) {
      const std::byte upper = from[2 * i * kTileLineBytes + j];
      const std::byte lower = from[(2 * i + 1) * kTileLineBytes + j];
      to[2 * j * kTileLineBytes + i] = (upper & std::byte{0x0F}) | lower << 4;
      to[(2 * j + 1) * kTileLineBytes + i] = upper >> 4 | (lower & std::byte{0xF0});
    }
  }
}

void transpose_square(unsigned bits, const std::byte* from, std::byte* to) {
  if (bits == 4) return transpose_nibbles(from, to);
  if (bits == 8) return transpose_lines<1>(from, to);
  // The quarters lie upper left, lower left, upper right, lower right.
  constexpr std::size_t kQuarter = kTileBytes / 2;
  for (std::size_t i = 0; i < 4; ++i)
    transpose_lines<4>(from + i * kQuarter, to + (i % 2 * 2 + i / 2) * kQuarter);
}

void transpose_squares(const Instruction& instruction) {
  const Region& to = instruction.operands[0].region;
  const Region& from = instruction.operands[1].region;
  const unsigned bits = bit_size(instruction.operands[0].element);
  const TileKernels& kernels = tile_kernels();
  for (std::uint64_t i = 0; i < to.steps[1].count; ++i) {
    if (bits == 16) {
      kernels.transpose(tile_at(from, i, 0), tile_at(to, 0, i));
      continue;
    }
    std::byte square[4 * kTileBytes];
    transpose_square(bits, tile_at(from, i, 0), square);
    for (std::uint64_t j = 0; j < to.steps[0].count; ++j) {
      std::memcpy(tile_at(to, j, i), square + j * kTileBytes, kTileBytes);
    }
  }
}

/// Where the rows that are inside the matrix end.
std::uint64_t end_row(const Unfold& unfold) {
  return std::min<std::uint64_t>(unfold.first_row + unfold.rows,
                                 std::uint64_t{unfold.down.places()} * unfold.across.places());
}

const std::byte* image_at(const Instruction& instruction, std::uint64_t offset) {
  const auto& unfold = instruction.as<Unfold>();
  return offset < unfold.far ? instruction.operands[1].data() + (offset - unfold.near)
                             : instruction.operands[2].data() + (offset - unfold.far);
}

void gather_tile(const Instruction& instruction, std::uint32_t row, std::uint32_t column, std::size_t lines,
                 std::byte* tile) {
  const auto& unfold = instruction.as<Unfold>();
  for (std::size_t at = 0; at < lines * kTileLineBytes; at += 4) std::memcpy(tile + at, &unfold.padding, 4);
  const std::uint64_t plane =
      std::min<std::uint64_t>(column / unfold.taps(), unfold.pixel_bytes / kTileLineBytes);
  const std::size_t piece =
      std::min<std::size_t>(kTileLineBytes, unfold.pixel_bytes - plane * kTileLineBytes);
  if (piece == 0) return;
  const std::uint32_t width = unfold.across.places();
  const std::uint64_t end = std::min<std::uint64_t>(row + lines, end_row(unfold));
  std::uint64_t tap = (column - plane * unfold.taps()) * (kTileLineBytes / piece);
  for (std::size_t at = 0; at < kTileLineBytes && tap < unfold.taps(); at += piece, ++tap) {
    for (std::uint32_t i = row; i < end; ++i) {
      const std::uint64_t y = unfold.down.pixel(i / width, tap / unfold.across.taps);
      const std::uint64_t x = unfold.across.pixel(i % width, tap % unfold.across.taps);
      if (y >= unfold.down.size || x >= unfold.across.size) continue;
      const std::uint64_t offset =
          plane * unfold.pixels() * kTileLineBytes + (y * unfold.across.size + x) * piece;
      std::memcpy(tile + (i - row) * kTileLineBytes + at, image_at(instruction, offset), piece);
    }
  }
}

void unfold_image(const Instruction& instruction) {
  const auto& unfold = instruction.as<Unfold>();
  const Region& to = instruction.operands[0].region;
  const std::size_t lines = to.bytes / kTileLineBytes;
  const TileKernels& kernels = tile_kernels();
  // The usual case is a matrix that only changes its layout, whose tiles are in the image as they are.
  const std::uint64_t plain_rows = unfold.is_pointwise() ? std::min(end_row(unfold), unfold.pixels()) : 0;
  for (std::uint32_t j = 0; j < to.steps[1].count; ++j) {
    const std::uint32_t column = unfold.first_column + j * unfold.column_step;
    for (std::uint32_t i = 0; i < to.steps[0].count; ++i) {
      const std::uint32_t row = unfold.first_row + i * lines;
      const std::uint64_t offset = (column * unfold.pixels() + row) * kTileLineBytes;
      alignas(64) std::byte gathered[kTileBytes];
      const std::byte* tile = gathered;
      if (row + lines <= plain_rows && column < unfold.pixel_bytes / kTileLineBytes &&
          offset + to.bytes <= unfold.far) {
        tile = image_at(instruction, offset);
      } else {
        gather_tile(instruction, row, column, lines, gathered);
      }
      if (unfold.transposed_bytes == 2) {
        kernels.transpose(tile, tile_at(to, i, j));
      } else if (unfold.transposed_bytes == 4) {
        transpose_lines<4>(tile, tile_at(to, i, j));
      } else {
        std::memcpy(tile_at(to, i, j), tile, kTileBytes);
      }
    }
  }
}

/// The pixels of one axis that the places from `first` to `last` reach.
Span pixels_reached(const WindowAxis& axis, std::uint64_t first, std::uint64_t last) {
  const auto inside = [&](std::uint64_t padded) {
    return std::clamp<std::uint64_t>(padded, axis.pad_before, axis.pad_before + axis.size) - axis.pad_before;
  };
  return {inside(first * axis.stride), inside(last * axis.stride + axis.reach())};
}

Span pixels_read(const Unfold& unfold) {
  const std::uint64_t end = end_row(unfold);
  if (end <= unfold.first_row) return {};
  if (unfold.is_pointwise()) return {unfold.first_row, std::min(end, unfold.pixels())};
  const std::uint64_t width = unfold.across.places();
  const bool is_one_line = unfold.first_row / width == (end - 1) / width;
  const Span down = pixels_reached(unfold.down, unfold.first_row / width, (end - 1) / width);
  const Span across = is_one_line ? pixels_reached(unfold.across, unfold.first_row % width, (end - 1) % width)
                                  : pixels_reached(unfold.across, 0, width - 1);
  if (down.empty() || across.empty()) return {};
  return {down.start * unfold.across.size + across.start, (down.end - 1) * unfold.across.size + across.end};
}

}  // namespace

const Operation kWidenLines = {Kind::copy, widen_lines};
const Operation kTransposeSquares = {Kind::copy, transpose_squares};
const Operation kUnfold = {Kind::copy, unfold_image};

std::array<Region, 2> unfolded_bytes(const Unfold& unfold, std::uint32_t columns) {
  std::array<Region, 2> regions;
  const Span pixels = pixels_read(unfold);
  if (pixels.empty() || columns == 0) return regions;
  const std::uint64_t plane_bytes = unfold.pixels() * kTileLineBytes;
  const std::uint32_t planes = unfold.pixel_bytes / kTileLineBytes;
  const std::uint32_t first = unfold.first_column / unfold.taps();
  const std::uint32_t last = (unfold.first_column + (columns - 1) * unfold.column_step) / unfold.taps();
  if (first < planes) {
    const std::uint32_t step = unfold.taps() == 1 ? unfold.column_step : 1;
    regions[0] = {first * plane_bytes + pixels.start * kTileLineBytes,
                  pixels.bytes() * kTileLineBytes,
                  {Step{(std::min(last, planes - 1) - first) / step + 1, step * plane_bytes}}};
  }
  if (const std::uint64_t rest = unfold.pixel_bytes % kTileLineBytes; rest > 0 && last >= planes) {
    regions[1] = {planes * plane_bytes + pixels.start * rest, pixels.bytes() * rest};
  }
  return regions;
}

}  // namespace opsmith::machine
