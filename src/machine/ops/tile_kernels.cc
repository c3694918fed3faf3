#include "machine/ops/tile_kernels.h"

#include <cmath>
#include <cstring>

#include "base/small_float.h"

// A target without fused multiply-add gains nothing over plain loops, and tiles have a fixed width.
#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "machine/ops/tile_kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace opsmith::machine::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3 || (HWY_TARGET == HWY_NEON && HWY_ARCH_ARM_A64)

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kPanelColumns>;
constexpr std::size_t kLanes = hn::MaxLanes(Floats());
constexpr std::size_t kVectors = kPanelColumns / kLanes;

/// Rows whose sums stay in registers: 12 of AVX2's 16, 24 of NEON's 32, 16 of AVX-512's 32.
constexpr std::size_t kBlockRows = kVectors == 1 ? 16 : 6;

using Shorts = hn::CappedTag<std::uint16_t, kTileLines>;

/// Eight elements of a line; in a wide vector, those of the line eight further on follow.
template <typename D>
HWY_INLINE hn::Vec<D> load_line(D d, const std::uint16_t* from) {
  if constexpr (hn::MaxLanes(D()) == 8) {
    return hn::LoadU(d, from);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, hn::LoadU(half, from + 8 * kTileLines), hn::LoadU(half, from));
  }
}

void transpose(const std::byte* from, std::byte* to) {
  const Shorts d;
  for (std::size_t line = 0; line < kTileLines; line += hn::MaxLanes(d)) {
    for (std::size_t column = 0; column < kTileLines; column += 8) {
      const auto* source = reinterpret_cast<const std::uint16_t*>(from) + line * kTileLines + column;
      hn::Vec<Shorts> lines[8];
#pragma GCC unroll 8
      for (std::size_t i = 0; i < 8; ++i) lines[i] = load_line(d, source + i * kTileLines);
      // Three perfect shuffles transpose 8 x 8 elements.
#pragma GCC unroll 3
      for (int round = 0; round < 3; ++round) {
        hn::Vec<Shorts> mixed[8];
#pragma GCC unroll 4
        for (std::size_t i = 0; i < 4; ++i) {
          mixed[2 * i] = hn::InterleaveLower(d, lines[i], lines[i + 4]);
          mixed[2 * i + 1] = hn::InterleaveUpper(d, lines[i], lines[i + 4]);
        }
#pragma GCC unroll 8
        for (std::size_t i = 0; i < 8; ++i) lines[i] = mixed[i];
      }
      auto* target = reinterpret_cast<std::uint16_t*>(to) + column * kTileLines + line;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < 8; ++i) hn::StoreU(lines[i], d, target + i * kTileLines);
    }
  }
}

template <typename T>
HWY_INLINE void widen_lines(const std::byte* from, std::size_t lines, float* to, std::size_t to_stride) {
  const Floats d;
  const auto* source = reinterpret_cast<const T*>(from);
  for (std::size_t line = 0; line < lines; ++line, source += kPanelColumns, to += to_stride) {
#pragma GCC unroll 4
    for (std::size_t at = 0; at < kPanelColumns; at += kLanes) {
      hn::StoreU(hn::PromoteTo(d, hn::LoadU(hn::Rebind<T, Floats>(), source + at)), d, to + at);
    }
  }
}

void widen(Element element, const std::byte* from, std::size_t lines, float* to, std::size_t to_stride) {
  if (element == Element::f16) return widen_lines<hwy::float16_t>(from, lines, to, to_stride);
  widen_lines<hwy::bfloat16_t>(from, lines, to, to_stride);
}

void narrow(const float* from, std::size_t lines, std::byte* to) {
  const hn::Rebind<hwy::float16_t, Floats> halves;
  for (std::size_t at = 0; at < lines * kPanelColumns; at += kLanes) {
    hn::StoreU(hn::DemoteTo(halves, hn::LoadU(Floats(), from + at)), halves,
               reinterpret_cast<hwy::float16_t*>(to) + at);
  }
}

/// Takes as many blocks of `kRows` as there are from `row` on, and returns the first row that is left.
template <std::size_t kRows>
HWY_INLINE std::size_t multiply_blocks(const float* a, const float* b, const float* start, float* panel,
                                       std::size_t row, std::size_t rows, std::size_t depth) {
  const Floats d;
  for (; row + kRows <= rows; row += kRows) {
    float* const block = panel + row * kPanelColumns;
    hn::Vec<Floats> sums[kRows * kVectors];
#pragma GCC unroll 24
    for (std::size_t i = 0; i < kRows * kVectors; ++i) {
      sums[i] = hn::LoadU(d, start ? start + i % kVectors * kLanes : block + i * kLanes);
    }
    const float* left = a + row * kPanelDepth;
#pragma GCC unroll 4
    for (const float* right = b; right != b + depth * kPanelColumns; right += kPanelColumns, ++left) {
#pragma GCC unroll 24
      for (std::size_t i = 0; i < kRows * kVectors; ++i) {
        sums[i] = hn::MulAdd(hn::Set(d, left[i / kVectors * kPanelDepth]),
                             hn::LoadU(d, right + i % kVectors * kLanes), sums[i]);
      }
    }
#pragma GCC unroll 24
    for (std::size_t i = 0; i < kRows * kVectors; ++i) hn::StoreU(sums[i], d, block + i * kLanes);
  }
  return row;
}

void multiply(const float* a, const float* b, const float* start, std::byte* panel, std::size_t rows,
              std::size_t depth) {
  auto* const sums = reinterpret_cast<float*>(panel);
  // Two rows alone would wait for each other's results, so 8 left over are taken as 4 and 4.
  const std::size_t kept = rows > kBlockRows && rows % kBlockRows == 2 ? 8 : 0;
  std::size_t row = multiply_blocks<kBlockRows>(a, b, start, sums, 0, rows - kept, depth);
  row = multiply_blocks<4>(a, b, start, sums, row, rows, depth);
  multiply_blocks<1>(a, b, start, sums, row, rows, depth);
}

#else

void transpose(const std::byte* from, std::byte* to) {
  for (std::size_t i = 0; i < kTileLines; ++i) {
    for (std::size_t j = 0; j < kTileLines; ++j) {
      std::memcpy(to + j * kTileLineBytes + i * 2, from + i * kTileLineBytes + j * 2, 2);
    }
  }
}

void widen(Element element, const std::byte* from, std::size_t lines, float* to, std::size_t to_stride) {
  for (std::size_t i = 0; i < lines * kPanelColumns; ++i) {
    std::uint16_t bits = 0;
    std::memcpy(&bits, from + 2 * i, 2);
    to[i / kPanelColumns * to_stride + i % kPanelColumns] =
        element == Element::f16 ? fp16_to_float(bits) : bf16_to_float(bits);
  }
}

void narrow(const float* from, std::size_t lines, std::byte* to) {
  for (std::size_t i = 0; i < lines * kPanelColumns; ++i) {
    const std::uint16_t bits = float_to_fp16(from[i]);
    std::memcpy(to + 2 * i, &bits, 2);
  }
}

void multiply(const float* a, const float* b, const float* start, std::byte* panel, std::size_t rows,
              std::size_t depth) {
  for (std::size_t i = 0; i < rows; ++i, panel += kPanelRowBytes) {
    float sums[kPanelColumns];
    std::memcpy(sums, start ? static_cast<const void*>(start) : panel, kPanelRowBytes);
    for (std::size_t k = 0; k < depth; ++k) {
      for (std::size_t j = 0; j < kPanelColumns; ++j) {
        sums[j] = std::fma(a[i * kPanelDepth + k], b[k * kPanelColumns + j], sums[j]);
      }
    }
    std::memcpy(panel, sums, kPanelRowBytes);
  }
}

#endif

}  // namespace

const TileKernels* kernels() {
  static constexpr TileKernels kKernels = {transpose, widen, narrow, multiply};
  return &kKernels;
}

}  // namespace opsmith::machine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opsmith::machine {

HWY_EXPORT(kernels);

const TileKernels& tile_kernels() { return *HWY_DYNAMIC_DISPATCH(kernels)(); }

}  // namespace opsmith::machine
#endif
