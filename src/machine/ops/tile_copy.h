// Copies that rearrange the elements of tiles (see tile_kernels.h).
#pragma once

#include <array>
#include <cstdint>

#include "machine/instruction.h"

namespace opsmith::machine {

/// Halves become floats. Operands: destination, source; each a piece of whole lines, with one step.
extern const Operation kWidenLines;

/// Transposes squares. A square is the fewest tiles that make one: stacked if a line has over 16 elements,
/// side by side if it has fewer. Operands:
///   destination  a tile; the first step goes through a square's tiles, the second through the squares
///   source       a square; the first step goes through the squares
extern const Operation kTransposeSquares;

/// How many tiles make a square.
constexpr std::uint32_t square_tiles(Element element) {
  return bit_size(element) == 32 ? 2 : 16 / bit_size(element);
}

/// Image to column: writes part of the matrix that has a row for each place of a window on an image, and in
/// it the pixels under the window, plane by plane. The parameter is an Unfold. Operands:
///   destination  a tile; the first step goes down the rows, the second along the columns
///   source, rest what Unfold::near and Unfold::far say; either may be empty
extern const Operation kUnfold;

/// One of an image's two axes, in pixels.
struct WindowAxis {
  std::uint32_t size = 0;
  std::uint32_t pad_before = 0;
  std::uint32_t pad_after = 0;
  std::uint32_t taps = 1;
  std::uint32_t stride = 1;
  std::uint32_t dilation = 1;

  [[nodiscard]] std::uint32_t reach() const { return (taps - 1) * dilation + 1; }
  [[nodiscard]] std::uint32_t padded() const { return pad_before + size + pad_after; }
  [[nodiscard]] std::uint32_t places() const {
    return padded() < reach() ? 0 : (padded() - reach()) / stride + 1;
  }
  /// It is outside the image, possibly by wrapping round, where the window is over padding.
  [[nodiscard]] std::uint32_t pixel(std::uint32_t place, std::uint32_t tap) const {
    return place * stride + tap * dilation - pad_before;
  }
};

struct Unfold {
  WindowAxis down;
  WindowAxis across;
  /// A pixel has a line in each of the whole planes, and what is left, a power of two, in one more.
  std::uint32_t pixel_bytes = 0;

  std::uint32_t first_row = 0;
  std::uint32_t rows = 0;
  std::uint32_t first_column = 0;  ///< Columns are a line wide.
  std::uint32_t column_step = 1;

  /// Tiles are transposed if this is 2 or 4, and have as many lines as a line has such elements.
  std::uint32_t transposed_bytes = 0;
  std::uint32_t padding = 0;  ///< Four bytes of it. It also stands for all that lies outside the matrix.

  // Offsets from the image's start, of the bytes that the two source operands begin with.
  std::uint64_t near = 0;
  std::uint64_t far = UINT64_MAX;  ///< All from here on is read through the second.

  [[nodiscard]] std::uint64_t pixels() const { return std::uint64_t{down.size} * across.size; }
  [[nodiscard]] std::uint32_t taps() const { return down.taps * across.taps; }

  /// Row i is pixel i.
  [[nodiscard]] bool is_pointwise() const {
    return taps() == 1 && down.stride == 1 && across.stride == 1 && down.pad_before == 0 &&
           across.padded() == across.size;
  }
};

/// What the first `columns` columns read of the whole planes and of the last, from the image's start. Each
/// plane is read from its first pixel in use to its last.
std::array<Region, 2> unfolded_bytes(const Unfold& unfold, std::uint32_t columns);

}  // namespace opsmith::machine
