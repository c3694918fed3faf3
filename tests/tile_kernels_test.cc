// Kernel tests see only the best target of the machine that runs them. This holds each to plain loops.
#include "machine/ops/tile_kernels.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "base/small_float.h"

namespace opsmith::machine {
namespace {

template <typename T>
std::byte* bytes_of(std::vector<T>& values) {
  return reinterpret_cast<std::byte*>(values.data());
}

void for_each_target(void (*check)(const TileKernels& kernels)) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target | HWY_STATIC_TARGET);
    check(tile_kernels());
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(TileKernels, Transpose) {
  for_each_target([](const TileKernels& kernels) {
    std::vector<std::uint16_t> from(256);
    std::vector<std::uint16_t> to(256);
    std::iota(from.begin(), from.end(), 0);
    kernels.transpose(bytes_of(from), bytes_of(to));
    for (int i = 0; i < 256; ++i) ASSERT_EQ(to[i], i % 16 * 16 + i / 16);
  });
}

TEST(TileKernels, ConvertEveryHalf) {
  for_each_target([](const TileKernels& kernels) {
    std::vector<std::uint16_t> halves(65536);
    std::vector<float> floats(65536);
    std::iota(halves.begin(), halves.end(), 0);
    kernels.widen(Element::bf16, bytes_of(halves), 4096, floats.data(), 16);
    for (std::uint32_t i = 0; i < 65536; ++i) ASSERT_EQ(bits_of(floats[i]), i << 16);
    kernels.widen(Element::f16, bytes_of(halves), 4096, floats.data(), 16);
    for (std::uint32_t i = 0; i < 0x7C00; ++i) {
      ASSERT_EQ(floats[i],
                i < 1024 ? std::ldexp(i, -24) : std::ldexp(1024 + i % 1024, static_cast<int>(i / 1024) - 25));
      ASSERT_EQ(floats[i + 0x8000], -floats[i]);
    }
    // Halfway to the next, each goes to the even one; the last goes to infinity.
    floats[0x7C00] = 65536;
    for (std::uint32_t i = 0; i < 0x7C00; ++i) floats[i] = (floats[i] + floats[i + 1]) / 2;
    kernels.narrow(floats.data(), 0x7C00 / 16, bytes_of(halves));
    for (std::uint32_t i = 0; i < 0x7C00; ++i) ASSERT_EQ(halves[i], i + i % 2);
  });
}

TEST(TileKernels, MultiplyInOrder) {
  for_each_target([](const TileKernels& kernels) {
    std::minstd_rand random;
    const auto numbers = [&](std::size_t count) {
      std::vector<float> values(count);
      for (float& value : values) value = std::uniform_real_distribution<float>(-1, 1)(random);
      return values;
    };
    for (const std::size_t rows : {1, 16, 32, 48}) {
      const std::vector<float> a = numbers(rows * kPanelDepth);
      const std::vector<float> b = numbers(kPanelDepth * kPanelColumns);
      const std::vector<float> start = numbers(kPanelColumns);
      std::vector<float> sums(rows * kPanelColumns);
      kernels.multiply(a.data(), b.data(), start.data(), bytes_of(sums), rows, 64);
      kernels.multiply(a.data(), b.data(), nullptr, bytes_of(sums), rows, 7);
      for (std::size_t i = 0; i < sums.size(); ++i) {
        float wanted = start[i % 16];
        for (std::size_t k = 0; k < 71; ++k)
          wanted = std::fma(a[i / 16 * 64 + k % 64], b[k % 64 * 16 + i % 16], wanted);
        ASSERT_EQ(sums[i], wanted) << rows << " rows, sum " << i;
      }
    }
  });
}

}  // namespace
}  // namespace opsmith::machine
