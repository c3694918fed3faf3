// The vector loops on each instruction set that this machine has, and their accuracy.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>
#include <functional>
#include <random>
#include <vector>

#include "base/small_float.h"
#include "machine/ops/loops.h"

namespace opsmith::machine {
namespace {

using Words = std::vector<std::uint32_t>;

/// Not a multiple of any vector's length.
constexpr std::size_t kCount = 1094;

/// Any bits, and every third word a float of ordinary size.
Words random_words(unsigned seed) {
  std::mt19937 random(seed);
  Words words(2 * kCount);
  for (std::size_t i = 0; i < words.size(); ++i)
    words[i] = i % 3 == 0 ? bits_of(static_cast<float>(random() % 1600) / 8 - 100) : random();
  return words;
}

void expect_same_on_all_targets(Element result, const std::function<void(void*)>& compute) {
  std::vector<Words> results;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    Words& words = results.emplace_back(2 * kCount);
    compute(words.data());
    for (std::size_t i = 0; i < kCount; ++i) {
      if (result == Element::f32 && std::isnan(load<float>(words.data(), i))) words[i] = 1;
    }
    EXPECT_NE(words, Words(2 * kCount));
    EXPECT_EQ(words, results[0]) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(VectorLoops, ComputeAlikeOnAllTargets) {
  const Words a = random_words(1);
  const Words b = random_words(2);
  const auto check = [&](Element element, Function function, Second second) {
    SCOPED_TRACE(static_cast<int>(function));
    expect_same_on_all_targets(element,
                               [&](void* to) { map_lanes(function, element, to, a.data(), second, kCount); });
  };
  using enum Function;
  for (const Function function :
       {abs, sqrt, rsqrt, reciprocal, exp, log, add, subtract, multiply, divide, max, min, leaky_relu})
    check(Element::f32, function, {b.data()});
  for (const Element element : {Element::i16, Element::u32}) {
    for (const Function function :
         {add, multiply, max, bit_not, shift_left, shift_right, shift_right_rounded})
      check(element, function, {nullptr, 5});
  }
  expect_same_on_all_targets(Element::u8, [&](void* to) {
    compare_lanes(Relation::at_most, Element::f32, to, a.data(), {b.data()}, kCount);
  });
  expect_same_on_all_targets(Element::u16,
                             [&](void* to) { select_lanes(2, to, a.data(), b.data(), {}, kCount); });
}

TEST(VectorLoops, ConvertAlikeOnAllTargets) {
  const Words words = random_words(3);
  using enum Element;
  for (const Element element : {f16, bf16, i4, i8, u8, i16, i32, i64}) {
    for (int mode = 0; mode <= static_cast<int>(Rounding::odd); ++mode) {
      SCOPED_TRACE(name_of(element) + std::to_string(mode));
      const auto rounding = static_cast<Rounding>(mode);
      expect_same_on_all_targets(f32,
                                 [&](void* to) { to_floats(to, element, words.data(), kCount, rounding); });
      expect_same_on_all_targets(element, [&](void* to) {
        from_floats(element, to, words.data(), kCount, rounding, {mode % 2 == 1, mode % 3 != 0});
      });
    }
  }
}

double worst_ulps(Function function, double (*exact)(double)) {
  std::vector<float> values;
  for (std::uint64_t bits = 0; bits <= UINT32_MAX; bits += 8191) values.push_back(float_from_bits(bits));
  std::vector<float> results(values.size());
  map_lanes(function, Element::f32, results.data(), values.data(), {}, values.size());
  double worst = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double wanted = exact(values[i]);
    if (std::isnan(wanted) != std::isnan(results[i])) return INFINITY;
    const bool overflows = std::abs(wanted) >= 0x1p128;
    if (overflows && results[i] != std::copysign(INFINITY, wanted)) return INFINITY;
    if (overflows || std::isnan(wanted)) continue;
    worst = std::max(worst,
                     std::abs(results[i] - wanted) / std::ldexp(1, std::max(std::ilogb(wanted), -126) - 23));
  }
  return worst;
}

TEST(VectorLoops, KeepExpAndLogWithinOneUlp) {
  EXPECT_LT(worst_ulps(Function::exp, std::exp), 1);
  EXPECT_LT(worst_ulps(Function::log, std::log), 1);
}

}  // namespace
}  // namespace opsmith::machine
