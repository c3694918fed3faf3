#include "machine/ops/transpose.h"

#include <cstring>

#include "machine/ops/loops.h"
#include "machine/ops/rows.h"

namespace opsmith::machine {
namespace {

template <typename T>
void transpose_as(std::byte* to, const std::byte* from, std::size_t rows, std::size_t columns) {
  for (std::size_t column = 0; column < columns; ++column) {
#pragma GCC unroll 8
    for (std::size_t row = 0; row < rows; ++row)
      store(to, column * rows + row, load<T>(from, row * columns + column));
  }
}

void transpose_matrix(Element element, std::byte* to, const std::byte* from, std::size_t rows,
                      std::size_t columns) {
  switch (bit_size(element)) {
    case 8: return transpose_as<std::uint8_t>(to, from, rows, columns);
    case 16: return transpose_as<std::uint16_t>(to, from, rows, columns);
    default: return transpose_as<std::uint32_t>(to, from, rows, columns);
  }
}

void transpose(const Instruction& instruction) {
  const auto& shape = instruction.as<Transpose>();
  const Operand& destination = instruction.operands[0];
  const std::size_t bytes = destination.region.bytes / shape.matrices;
  RowBuffer staged;
  for (std::size_t at = 0; at < destination.region.bytes; at += bytes) {
    const std::byte* from = instruction.operands[1].data() + at;
    if (bytes <= staged.size()) from = static_cast<std::byte*>(std::memcpy(staged.data(), from, bytes));
    transpose_matrix(destination.element, destination.data() + at, from, shape.rows, shape.columns);
  }
}

void transpose_pieces(const Instruction& instruction) {
  const std::span<const Operand> operands = instruction.operands;
  const std::size_t per_side = operands.size() == 2 ? 1 : kTransposedPieces;
  const Operand& first = operands[0];
  const std::size_t piece_bytes = first.region.bytes;
  RowBuffer matrix;
  RowBuffer transposed;
  for (std::uint32_t row = 0; row < row_count(first.region); ++row) {
    if (per_side == 1) {
      pack_row(operands[1].region, row, matrix);
    } else {
      for (std::size_t i = 0; i < per_side; ++i)
        std::memcpy(&matrix[i * piece_bytes], row_start(operands[per_side + i].region, row), piece_bytes);
    }
    transpose_matrix(first.element, transposed.data(), matrix.data(), kTransposedPieces,
                     piece_bytes / byte_size(first.element));
    for (std::size_t i = 0; i < per_side; ++i)
      write_row(operands[i].region, row, &transposed[i * piece_bytes]);
  }
}

void locate_pieces(std::span<Operand> operands, const Instruction& /*instruction*/) {
  for (std::size_t side = 0; side < 2; ++side) {
    const Operand& list = operands[2 * kTransposedPieces + side];
    if (!is_mapped(list.region)) continue;
    for (std::size_t i = 0; i < kTransposedPieces; ++i)
      operands[side * kTransposedPieces + i].region.address += load<std::uint64_t>(list.data(), i);
  }
}

}  // namespace

const Operation kTranspose = {Kind::gather, transpose};
const Operation kTransposePieces = {Kind::gather, transpose_pieces};
const Operation kTransposeListedPieces = {Kind::gather, transpose_pieces, locate_pieces};

}  // namespace opsmith::machine
