#pragma once

#include <cstdint>

#include "machine/instruction.h"

namespace opsmith::machine {

/// C = start + A x B over tiles (see tile_kernels.h). The parameter is a Matmul. Operands:
///   C     panels of float or int32 sums, each of `rows` rounded up to whole tiles
///   A     rows of tiles, the first step's stride apart; a line holds part of a row
///   B     tiles with the columns moving fastest; a line holds part of a column
///   bias  `columns` sums, only if they are the start
///   index only if B is sparse: two bits for each element of B, in the same order
/// Whole tiles of C are computed, so padding in A and B gives padding in C. Padding along the depth is
/// ignored.
extern const Operation kMatmul;

struct Matmul {
  enum class Start : std::uint8_t { zero, bias, accumulator };
  enum class Ties : std::uint8_t { to_even, to_zero };

  std::uint32_t rows = 0;
  std::uint32_t columns = 0;
  std::uint32_t depth = 0;
  Start start = Start::zero;
  bool is_vector = false;  ///< A is one plain row, and only the first row of C is written.

  /// B keeps two of each four elements along the depth. The first's index counts from the group's start, the
  /// second's from one further on.
  bool is_sparse = false;

  std::uint8_t dropped_bits = 0;  ///< Float inputs are first rounded to a mantissa shorter by so many.
  Ties ties = Ties::to_even;
};

}  // namespace opsmith::machine
