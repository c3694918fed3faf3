#include "machine/ops/requantize.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/small_float.h"
#include "machine/ops/tile_kernels.h"

namespace opsmith::machine {
namespace {

using Scalings = std::array<Scaling, kPanelColumns>;

/// The rows of a panel that are converted together. Loops of a fixed length become vector code.
constexpr std::size_t kRows = 16;
constexpr std::size_t kSums = kRows * kPanelColumns;

struct Block {
  alignas(64) std::array<std::int32_t, kSums> integers = {};
  alignas(64) std::array<float, kSums> floats = {};
  alignas(64) std::array<std::uint16_t, kSums> shorts = {};
  alignas(64) std::array<std::uint8_t, kSums> bytes = {};
};

void scale_integers(Block& block, const Scalings& scalings) {
  for (std::size_t i = 0; i < kSums; ++i) {
    const Scaling& scaling = scalings[i % kPanelColumns];
    const std::int32_t sum = block.integers[i];
    const std::int32_t cut =
        scaling.shift == 0 ? sum : std::clamp(sum >> scaling.shift, INT16_MIN, INT16_MAX);
    block.floats[i] = static_cast<float>(cut) * scaling.factor;
  }
}

void quantize(Block& block, const Scalings& scalings) {
  // Beside this number the last bit of a float is worth 1, so the sum does the rounding.
  constexpr float kRounder = 0x1.8p23F;
  for (std::size_t i = 0; i < kSums; ++i) {
    const Scaling& scaling = scalings[i % kPanelColumns];
    const float value = std::isnan(block.floats[i]) ? 0 : std::clamp(block.floats[i], -256.0F, 255.0F);
    const int whole = static_cast<int>(value + kRounder - kRounder) + scaling.offset;
    block.bytes[i] = static_cast<std::uint8_t>(scaling.is_signed ? std::clamp(whole, INT8_MIN, INT8_MAX)
                                                                 : std::clamp(whole, 0, UINT8_MAX));
  }
}

/// CPUs differ in which NaN their arithmetic gives, and no result may.
void settle_special_values(Block& block, Element to, bool saturates) {
  if (saturates && bit_size(to) == 16) {
    const float most = to == Element::f16 ? 65504.0F : 0x1.FEp127F;
    for (float& value : block.floats) value = std::isnan(value) ? 0 : std::clamp(value, -most, most);
  } else {
    for (float& value : block.floats)
      value = std::isnan(value) ? std::numeric_limits<float>::quiet_NaN() : value;
  }
}

/// Returns the part of the block that holds the results.
const void* convert(Block& block, const Requantize& how, Element from, Element to, const Scalings& scalings) {
  if (from == Element::i32) {
    if (how.relu) {
      for (std::int32_t& sum : block.integers) sum = std::max(sum, 0);
    }
    if (to == Element::i32) return block.integers.data();
    scale_integers(block, scalings);
  } else {
    if (how.relu) {
      for (float& sum : block.floats) sum = sum <= 0 ? 0 : sum;
    }
    for (std::size_t i = 0; how.decode && i < kSums; ++i)
      block.floats[i] *= scalings[i % kPanelColumns].factor;
  }
  if (bit_size(to) == 8) {
    quantize(block, scalings);
    return block.bytes.data();
  }
  settle_special_values(block, to, how.saturates);
  if (to == Element::f32) return block.floats.data();
  if (to == Element::f16) {
    tile_kernels().narrow(block.floats.data(), kRows, reinterpret_cast<std::byte*>(block.shorts.data()));
  } else {
    std::ranges::transform(block.floats, block.shorts.begin(), float_to_bf16);
  }
  return block.shorts.data();
}

Scalings scalings_of(const Instruction& instruction, std::size_t first_column, std::size_t columns) {
  const auto& how = instruction.as<Requantize>();
  Scalings scalings;
  for (std::size_t i = 0; how.decode && i < columns; ++i) {
    std::uint64_t word = how.word;
    if (instruction.operands.size() > 2) {
      std::memcpy(&word, instruction.operands[2].data() + (first_column + i) * sizeof word, sizeof word);
    }
    scalings[i] = how.decode(word);
  }
  return scalings;
}

void store_rows(const std::byte* from, std::size_t from_stride, std::byte* to, std::size_t to_stride,
                std::size_t rows, std::size_t bytes) {
  for (std::size_t i = 0; i < rows; ++i) {
    // The usual sizes are moved without a call.
    if (bytes == 32) {
      std::memcpy(to + i * to_stride, from + i * from_stride, 32);
    } else if (bytes == 64) {
      std::memcpy(to + i * to_stride, from + i * from_stride, 64);
    } else {
      std::memcpy(to + i * to_stride, from + i * from_stride, bytes);
    }
  }
}

void requantize(const Instruction& instruction) {
  const auto& how = instruction.as<Requantize>();
  const Operand& to = instruction.operands[0];
  const Operand& from = instruction.operands[1];
  const std::size_t size = byte_size(to.element);
  Block block;
  void* const sums =
      from.element == Element::i32 ? static_cast<void*>(block.integers.data()) : block.floats.data();
  for (std::size_t first = 0; first < how.columns; first += kPanelColumns) {
    const std::size_t columns = std::min(kPanelColumns, how.columns - first);
    const Scalings scalings = scalings_of(instruction, first, columns);
    for (std::size_t matrix = 0; matrix < from.region.steps[1].count; ++matrix) {
      const std::byte* panel = from.data() + first / kPanelColumns * from.region.steps[0].stride_bytes +
                               matrix * from.region.steps[1].stride_bytes;
      for (std::size_t row = 0; row < how.rows; row += kRows) {
        const std::size_t rows = std::min(kRows, how.rows - row);
        std::memcpy(sums, panel + row * kPanelRowBytes, rows * kPanelRowBytes);
        const auto* results =
            static_cast<const std::byte*>(convert(block, how, from.element, to.element, scalings));
        for (std::size_t i = 0; i < columns; i += how.strip_columns) {
          const std::size_t at = matrix * to.region.steps[1].stride_bytes + row * how.row_stride_bytes +
                                 (first + i) / how.strip_columns * how.strip_stride_bytes +
                                 (first + i) % how.strip_columns * size;
          store_rows(results + i * size, kPanelColumns * size, to.data() + at, how.row_stride_bytes, rows,
                     std::min<std::size_t>(how.strip_columns, columns - i) * size);
        }
      }
    }
  }
}

}  // namespace

const Operation kRequantize = {Kind::copy, requantize};

}  // namespace opsmith::machine
