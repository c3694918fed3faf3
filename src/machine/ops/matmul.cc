// All types are multiplied as floats: a panel of sums at a time, kPanelDepth products deep.
#include "machine/ops/matmul.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "base/round.h"
#include "base/small_float.h"
#include "machine/ops/tile_kernels.h"

namespace opsmith::machine {
namespace {

/// So many products of two int8s sum exactly in a float.
constexpr std::size_t kExactDepth = 1024;

using PanelRow = std::array<float, kPanelColumns>;

struct Job {
  const Matmul& shape;
  std::span<const Operand> operands;
  const TileKernels& kernels = tile_kernels();
  Element element = operands[1].element;
  std::size_t line_elements = kTileLineBytes * 8 / bit_size(element);
  std::size_t padded_rows = round_up(shape.rows, kTileLines);
  std::size_t rows = shape.is_vector ? 1 : padded_rows;
  std::size_t panels = divide_up(shape.columns, kPanelColumns);
  std::size_t panel_bytes = padded_rows * kPanelRowBytes;
};

/// Aligned to a cache line, so that no vector straddles two.
float* scratch(std::vector<float>& store, std::size_t count) {
  if (store.size() < count + 16) store.resize(count + 16);
  return pointer_to<float>(round_up(address_of(store.data()), 64));
}

float shortened(float value, const Matmul& shape) {
  const std::uint32_t bits = bits_of(value);
  const unsigned dropped = shape.dropped_bits;
  if ((bits & 0x7F800000) == 0x7F800000) return value;
  const std::uint32_t odd = shape.ties == Matmul::Ties::to_even ? bits >> dropped & 1 : 0;
  return float_from_bits((bits + (1U << (dropped - 1)) - 1 + odd) >> dropped << dropped);
}

/// Element j of line i goes to `to[i * kLineStride + j * kStride]`. For all but the two-byte types.
template <std::size_t kLineStride, std::size_t kStride>
void unpack(const Job& job, const std::byte* from, std::size_t lines, float* to) {
  for (std::size_t i = 0; i < lines; ++i, from += kTileLineBytes, to += kLineStride) {
    std::array<std::int8_t, kTileLineBytes> line;
    std::memcpy(line.data(), from, sizeof line);
    if (job.element == Element::f32) {
      auto floats = std::bit_cast<std::array<float, 8>>(line);
      for (std::size_t j = 0; job.shape.dropped_bits > 0 && j < 8; ++j)
        floats[j] = shortened(floats[j], job.shape);
#pragma GCC unroll 8
      for (std::size_t j = 0; j < 8; ++j) to[j * kStride] = floats[j];
    } else if (job.element == Element::i8) {
      std::array<float, kTileLineBytes> floats;
      std::ranges::copy(line, floats.begin());
#pragma GCC unroll 32
      for (std::size_t j = 0; j < 32; ++j) to[j * kStride] = floats[j];
    } else {
      for (std::size_t j = 0; j < 32; ++j) {
        to[2 * j * kStride] = static_cast<std::int8_t>(line[j] << 4) >> 4;
        to[(2 * j + 1) * kStride] = line[j] >> 4;
      }
    }
  }
}

void unpack_rows(const Job& job, const std::byte* from, std::size_t lines, float* to) {
  if (bit_size(job.element) == 16) return job.kernels.widen(job.element, from, lines, to, kPanelDepth);
  unpack<kPanelDepth, 1>(job, from, lines, to);
}

void pack_a(const Job& job, std::size_t first, std::size_t depth, float* to) {
  const Operand& a = job.operands[1];
  for (std::size_t k = 0; k < depth; k += job.line_elements) {
    const std::size_t line = (first + k) / job.line_elements;
    if (job.shape.is_vector) {
      std::array<std::byte, kTileLineBytes> whole = {};
      std::memcpy(whole.data(), a.data() + line * kTileLineBytes,
                  byte_size(job.element, std::min(job.line_elements, depth - k)));
      unpack_rows(job, whole.data(), 1, to + k);
      continue;
    }
    for (std::size_t row = 0; row < job.rows; row += kTileLines) {
      const std::byte* tile =
          a.data() + row / kTileLines * a.region.steps[0].stride_bytes + line * kTileBytes;
      unpack_rows(job, tile, kTileLines, to + row * kPanelDepth + k);
    }
  }
}

/// One tile holds what is left of kPanelDepth int8s.
void pack_sparse_b(const Job& job, std::size_t first, std::size_t panel, float* to) {
  const std::size_t tile = first / kPanelDepth * job.panels + panel;
  const std::byte* values = job.operands[2].data() + tile * kTileBytes;
  const std::byte* indices = job.operands.back().data() + tile * kTileBytes / 4;
  std::fill_n(to, kPanelDepth * kPanelColumns, 0.0F);
  for (std::size_t i = 0; i < kTileBytes; ++i) {
    const std::size_t index = std::to_integer<std::size_t>(indices[i / 4] >> i % 4 * 2);
    const std::size_t k = i % kTileLineBytes / 2 * 4 + (index + i % 2) % 4;
    to[k * kPanelColumns + i / kTileLineBytes] += static_cast<std::int8_t>(values[i]);
  }
}

void pack_b(const Job& job, std::size_t first, std::size_t depth, std::size_t panel, float* to) {
  if (job.shape.is_sparse) return pack_sparse_b(job, first, panel, to);
  for (std::size_t k = 0; k < depth; k += job.line_elements) {
    const std::size_t index = (first + k) / job.line_elements * job.panels + panel;
    const std::byte* tile = job.operands[2].data() + index * kTileBytes;
    if (bit_size(job.element) == 16) {
      alignas(64) std::byte turned[kTileBytes];
      job.kernels.transpose(tile, turned);
      job.kernels.widen(job.element, turned, kTileLines, to + k * kPanelColumns, kPanelColumns);
    } else {
      unpack<1, kPanelColumns>(job, tile, kTileLines, to + k * kPanelColumns);
    }
  }
}

/// What each row of a panel starts from, as the bits of the sums' type.
PanelRow first_row(const Job& job, Matmul::Start start, std::size_t panel) {
  PanelRow row = {};
  if (start == Matmul::Start::bias) {
    const std::size_t columns = std::min(kPanelColumns, job.shape.columns - panel * kPanelColumns);
    std::memcpy(row.data(), job.operands[3].data() + panel * kPanelRowBytes, columns * sizeof(float));
  }
  return row;
}

/// Adds the products from `begin` to `end` of the depth to float sums.
void accumulate(const Job& job, std::byte* sums, Matmul::Start start, std::size_t begin, std::size_t end) {
  thread_local std::vector<float> a_store;
  float* const a = scratch(a_store, job.rows * kPanelDepth);
  alignas(64) float b[kPanelDepth * kPanelColumns];
  for (std::size_t first = begin; first < end; first += kPanelDepth) {
    const std::size_t depth = std::min(kPanelDepth, end - first);
    const bool goes_on = first > begin || start == Matmul::Start::accumulator;
    pack_a(job, first, depth, a);
    for (std::size_t panel = 0; panel < job.panels; ++panel) {
      pack_b(job, first, depth, panel, b);
      const PanelRow row = first_row(job, start, panel);
      job.kernels.multiply(a, b, goes_on ? nullptr : row.data(), sums + panel * job.panel_bytes, job.rows,
                           depth);
    }
  }
}

/// Integer sums saturate.
void add_parts(const Job& job, const float* parts, Matmul::Start start) {
  for (std::size_t panel = 0; panel < job.panels; ++panel) {
    const PanelRow fresh = first_row(job, start, panel);
    for (std::size_t row = 0; row < job.rows; ++row) {
      const std::size_t at = panel * job.panel_bytes + row * kPanelRowBytes;
      std::byte* const place = job.operands[0].data() + at;
      std::int32_t sums[kPanelColumns];
      std::memcpy(sums, start == Matmul::Start::accumulator ? static_cast<const void*>(place) : fresh.data(),
                  sizeof sums);
      for (std::size_t j = 0; j < kPanelColumns; ++j) {
        const auto part = static_cast<std::int32_t>(parts[at / sizeof(float) + j]);
        sums[j] =
            std::max(std::min(sums[j], INT32_MAX - std::max(part, 0)), INT32_MIN - std::min(part, 0)) + part;
      }
      std::memcpy(place, sums, sizeof sums);
    }
  }
}

void matmul(const Instruction& instruction) {
  const Job job = {instruction.as<Matmul>(), instruction.operands};
  const std::size_t depth = job.shape.depth;
  if (job.operands[0].element == Element::f32) {
    return accumulate(job, job.operands[0].data(), job.shape.start, 0, depth);
  }
  thread_local std::vector<float> store;
  float* const parts = scratch(store, job.panels * job.panel_bytes / sizeof(float));
  for (std::size_t first = 0; first < depth; first += kExactDepth) {
    accumulate(job, reinterpret_cast<std::byte*>(parts), Matmul::Start::zero, first,
               std::min(depth, first + kExactDepth));
    add_parts(job, parts, first == 0 ? job.shape.start : Matmul::Start::accumulator);
  }
}

}  // namespace

const Operation kMatmul = {Kind::matmul, matmul};

}  // namespace opsmith::machine
