#pragma once

#include <cstdint>

#include "machine/instruction.h"

namespace opsmith::machine {

/// Takes a matmul's sums out of their panels (see tile_kernels.h), and converts them to the destination's
/// type on the way. The parameter is a Requantize. Operands:
///   destination  the second step goes through the matrices
///   sums         the first step goes through the panels, the second through the matrices
///   scalings     only if they differ by column: a word for each
extern const Operation kRequantize;

/// An integer sum is shifted right and cut to 16 bits, if there is a shift. Then any sum is multiplied as a
/// float. For a one-byte result it is rounded to even, cut to 9 bits, offset and cut again. All cuts
/// saturate.
struct Scaling {
  float factor = 1;
  std::uint8_t shift = 0;
  bool is_signed = true;
  std::int16_t offset = 0;
};

struct Requantize {
  std::uint32_t rows = 0;
  std::uint32_t columns = 0;

  // The destination is cut into strips of columns.
  std::uint32_t strip_columns = 16;  ///< 8, or a multiple of 16.
  std::uint64_t strip_stride_bytes = 0;
  std::uint64_t row_stride_bytes = 0;

  bool relu = false;       ///< Comes first.
  bool saturates = false;  ///< Two-byte floats: NaN gives 0, and too much the largest number.

  /// Reads a word of the device's own format. Null if sums are not scaled.
  Scaling (*decode)(std::uint64_t word) = nullptr;
  std::uint64_t word = 0;  ///< For all columns, unless there is an operand.
};

}  // namespace opsmith::machine
