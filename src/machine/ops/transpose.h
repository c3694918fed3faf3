// Transposes of elements of 1, 2 or 4 bytes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "machine/instruction.h"

namespace opsmith::machine {

/// The shape of the source.
struct Transpose {
  std::uint32_t matrices = 1;
  std::uint32_t rows = 0;
  std::uint32_t columns = 0;
};

/// Operands: destination and source, each of one piece. A matrix of up to 512 bytes may stay in place.
extern const Operation kTranspose;

inline constexpr std::size_t kTransposedPieces = 16;

/// Takes sixteen pieces of up to 32 bytes as the rows of a matrix, and deals its transpose out to sixteen
/// others; and so on along the regions' second step. Operands: the destination and the source, with the
/// pieces along their first step; or else each piece apart, sixteen and then sixteen.
extern const Operation kTransposePieces;

/// Each piece apart. Two more operands hold sixteen addresses of 64 bits, from which those of the pieces
/// count.
extern const Operation kTransposeListedPieces;

}  // namespace opsmith::machine
