// The inner loops of the matrix operations, in the widest vectors that this CPU has. Every target gives the
// same bits, except that a NaN may have another sign or payload.
#pragma once

#include <cstddef>
#include <cstdint>

#include "machine/element.h"

namespace opsmith::machine {

/// A tile is 16 lines of 32 bytes, one after another.
inline constexpr std::size_t kTileLines = 16;
inline constexpr std::size_t kTileLineBytes = 32;
inline constexpr std::size_t kTileBytes = kTileLines * kTileLineBytes;

/// Accumulators lie in panels: columns of rows, each row of 16 four-byte sums.
inline constexpr std::size_t kPanelColumns = 16;
inline constexpr std::size_t kPanelRowBytes = kPanelColumns * 4;

/// The most products that `multiply` adds to each sum, and the distance between the rows of its `a`.
inline constexpr std::size_t kPanelDepth = 64;

struct TileKernels {
  /// Of a tile of two-byte elements. The two must not overlap.
  void (*transpose)(const std::byte* from, std::byte* to);

  /// `lines` of 16 halves or bfloat16s become lines of floats, `to_stride` floats apart.
  void (*widen)(Element element, const std::byte* from, std::size_t lines, float* to, std::size_t to_stride);

  /// `lines` of 16 floats become halves, to nearest even.
  void (*narrow)(const float* from, std::size_t lines, std::byte* to);

  /// panel[i][j] = start[j] + a[i][0] b[0][j] + a[i][1] b[1][j] + ..., one fused multiply-add after another.
  /// Without `start` the sums go on from what the panel holds.
  void (*multiply)(const float* a, const float* b, const float* start, std::byte* panel, std::size_t rows,
                   std::size_t depth);
};

const TileKernels& tile_kernels();

}  // namespace opsmith::machine
