#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <type_traits>

#include "base/small_float.h"
#include "machine/ops/loops.h"
#include "machine/ops/simd_targets.h"

// The loops are plain C++ without branches, which the compiler vectorises for each of Highway's targets.
// So every target does the same arithmetic.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "machine/ops/arithmetic_loops.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace opsmith::machine::HWY_NAMESPACE {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// ln 2 in two parts. The first has so few bits that its product with an exponent is exact.
constexpr float kLn2High = 0x1.62ep-1F;
constexpr float kLn2Low = 0x1.0bfbe8p-15F;

HWY_INLINE float power_of_two(std::int32_t exponent) {
  return float_from_bits(static_cast<std::uint32_t>(exponent + 127) << 23);
}

/// 2^n e^r, with Taylor's series for |r| <= ln 2 / 2.
HWY_INLINE float exponential(float given) {
  // Some processors underflow very slowly, and masked scores would all do so.
  const bool vanishes = given < -104;
  float x = vanishes ? 0 : given;
  x = x < 89 ? x : 89;
  constexpr float kRounder = 0x1.8p23F;
  const float rounded = x * 0x1.715476p0F + kRounder;
  const auto n = static_cast<std::int32_t>(bits_of(rounded) - bits_of(kRounder));
  const float whole = rounded - kRounder;
  const float high = x - whole * kLn2High;
  const float low = whole * kLn2Low;
  const float r = high - low;
  const float r2 = r * r;
  const float rest =
      (0.5F + r * (1.0F / 6)) + r2 * ((1.0F / 24 + r * (1.0F / 120)) + r2 * (1.0F / 720 + r * (1.0F / 5040)));
  // Two factors, so that the result can overflow or be subnormal.
  const float result = (1 + (high + (r2 * rest - low))) * power_of_two(n >> 1) * power_of_two(n - (n >> 1));
  return __builtin_isnan(given) ? given : vanishes ? 0 : result;
}

/// x is 2^n (1 + f) with 1 + f near 1, and ln(1 + f) is 2 artanh(s) for s = f / (2 + f).
HWY_INLINE float logarithm(float x) {
  const bool subnormal = x < 0x1p-126F;
  const std::uint32_t start = bits_of(0.70710678F);
  const std::uint32_t moved = bits_of(x * (subnormal ? 0x1p23F : 1.0F)) - start;
  const auto n = static_cast<float>((static_cast<std::int32_t>(moved) >> 23) - (subnormal ? 23 : 0));
  const float f = float_from_bits((moved & 0x7FFFFF) + start) - 1;
  const float s = f / (2 + f);
  const float z = s * s;
  const float series = z * (2.0F / 3 + z * (2.0F / 5 + z * (2.0F / 7 + z * (2.0F / 9))));
  const float half_square = 0.5F * f * f;
  float result = s * (half_square + series) + n * kLn2Low - half_square + f + n * kLn2High;
  result = x < kInfinity ? result : x;
  result = x == 0 ? -kInfinity : result;
  return x < 0 ? std::numeric_limits<float>::quiet_NaN() : result;
}

// Both ways round, a choice differs only for zeros and NaNs, and the union of the bits settles those.
HWY_INLINE float smaller(float a, float b) {
  return float_from_bits(bits_of(a < b ? a : b) | bits_of(b < a ? b : a));
}
HWY_INLINE float larger(float a, float b) { return -smaller(-a, -b); }

struct Arguments {
  void* to;
  const void* a;
  Second b;
  std::size_t count;
};

template <typename T, typename Result = T, typename Unary>
HWY_INLINE void each(Arguments lanes, Unary function) {
  void* const to = lanes.to;
  const void* const a = lanes.a;
#pragma omp simd
  for (std::size_t i = 0; i < lanes.count; ++i) store(to, i, static_cast<Result>(function(load<T>(a, i))));
}

template <typename T, typename Result = T, typename Binary>
HWY_INLINE void each_pair(Arguments lanes, Binary function) {
  void* const to = lanes.to;
  const void* const a = lanes.a;
  const void* const b = lanes.b.elements;
  if (!b)
    return each<T, Result>(lanes, [=, y = load<T>(&lanes.b.bits)](T x) HWY_ATTR { return function(x, y); });
#pragma omp simd
  for (std::size_t i = 0; i < lanes.count; ++i)
    store(to, i, static_cast<Result>(function(load<T>(a, i), load<T>(b, i))));
}

void map_floats(Function function, Arguments lanes) {
  using F = float;
  switch (function) {
    case Function::abs: return each<F>(lanes, [](F x) { return __builtin_fabsf(x); });
    case Function::sqrt: return each<F>(lanes, [](F x) { return __builtin_sqrtf(x); });
    case Function::rsqrt: return each<F>(lanes, [](F x) { return 1 / __builtin_sqrtf(x); });
    case Function::reciprocal: return each<F>(lanes, [](F x) { return 1 / x; });
    case Function::exp: return each<F>(lanes, [](F x) HWY_ATTR { return exponential(x); });
    case Function::log: return each<F>(lanes, [](F x) HWY_ATTR { return logarithm(x); });
    case Function::add: return each_pair<F>(lanes, [](F x, F y) { return x + y; });
    case Function::subtract: return each_pair<F>(lanes, [](F x, F y) { return x - y; });
    case Function::multiply: return each_pair<F>(lanes, [](F x, F y) { return x * y; });
    case Function::divide: return each_pair<F>(lanes, [](F x, F y) { return x / y; });
    case Function::max: return each_pair<F>(lanes, [](F x, F y) HWY_ATTR { return larger(x, y); });
    case Function::min: return each_pair<F>(lanes, [](F x, F y) HWY_ATTR { return smaller(x, y); });
    case Function::leaky_relu:
      return each_pair<F>(lanes, [](F x, F y) { return x * (std::bit_cast<std::int32_t>(x) < 0 ? y : 1); });
    default: return;
  }
}

/// The distance is always a scalar.
template <typename U>
void shift(Function function, bool is_signed, Arguments lanes) {
  using S = std::make_signed_t<U>;
  constexpr unsigned kBits = sizeof(U) * 8;
  const unsigned distance = std::min<unsigned>(load<U>(&lanes.b.bits), kBits);
  const unsigned by = std::min(distance, kBits - 1);
  const U survives = distance < kBits ? ~U{0} : 0;
  if (function == Function::shift_left)
    return each<U>(lanes, [=](U x) { return std::uint32_t{x} << by & survives; });
  if (!is_signed) return each<U>(lanes, [=](U x) { return x >> by & survives; });
  const S rounds = function == Function::shift_right_rounded && distance > 0;
  const unsigned last_lost = std::max(distance, 1U) - 1;
  each<S>(lanes, [=](S x) { return (x >> by) + (x >> last_lost & rounds); });
}

/// Of the functions, only shifts have a use for unsigned types.
template <typename U>
void map_integers(Function function, bool is_signed, Arguments lanes) {
  using S = std::make_signed_t<U>;
  switch (function) {
    case Function::add: return each_pair<U>(lanes, [](U x, U y) { return x + y; });
    case Function::subtract: return each_pair<U>(lanes, [](U x, U y) { return x - y; });
    case Function::multiply: return each_pair<U>(lanes, [](U x, U y) { return std::uint32_t{x} * y; });
    case Function::max: return each_pair<S>(lanes, [](S x, S y) { return x > y ? x : y; });
    case Function::min: return each_pair<S>(lanes, [](S x, S y) { return x < y ? x : y; });
    case Function::bit_not: return each<U>(lanes, [](U x) { return ~x; });
    case Function::bit_and: return each_pair<U>(lanes, [](U x, U y) { return x & y; });
    case Function::bit_or: return each_pair<U>(lanes, [](U x, U y) { return x | y; });
    default: return shift<U>(function, is_signed, lanes);
  }
}

void map(Function function, Element element, void* to, const void* a, Second b, std::size_t count) {
  const Arguments lanes = {to, a, b, count};
  if (element == Element::f32) return map_floats(function, lanes);
  if (bit_size(element) == 16) return map_integers<std::uint16_t>(function, element == Element::i16, lanes);
  map_integers<std::uint32_t>(function, element == Element::i32, lanes);
}

template <typename Binary>
HWY_INLINE void each_neighbour(float* to, const float* from, std::size_t pairs, Binary function) {
#pragma omp simd
  for (std::size_t i = 0; i < pairs; ++i) to[i] = function(from[2 * i], from[2 * i + 1]);
}

void fold(Function function, float* to, const float* from, std::size_t pairs) {
  if (function == Function::add)
    return each_neighbour(to, from, pairs, [](float x, float y) { return x + y; });
  if (function == Function::max)
    return each_neighbour(to, from, pairs, [](float x, float y) HWY_ATTR { return larger(x, y); });
  each_neighbour(to, from, pairs, [](float x, float y) HWY_ATTR { return smaller(x, y); });
}

template <typename T>
void flag_lanes(Relation relation, Arguments lanes) {
  using Flag = std::uint8_t;
  switch (relation) {
    case Relation::less: return each_pair<T, Flag>(lanes, [](T x, T y) { return x < y; });
    case Relation::greater: return each_pair<T, Flag>(lanes, [](T x, T y) { return x > y; });
    case Relation::equal: return each_pair<T, Flag>(lanes, [](T x, T y) { return x == y; });
    case Relation::at_most: return each_pair<T, Flag>(lanes, [](T x, T y) { return x <= y; });
    case Relation::at_least: return each_pair<T, Flag>(lanes, [](T x, T y) { return x >= y; });
    default: return each_pair<T, Flag>(lanes, [](T x, T y) { return Flag{x < y} | Flag{x > y}; });
  }
}

void compare(Relation relation, Element element, void* bits, const void* a, Second b, std::size_t count) {
  constexpr std::size_t kChunk = 512;
  std::array<std::uint8_t, kChunk + 8> flags;
  for (std::size_t at = 0; at < count; at += kChunk) {
    const auto from = [&](const void* all) { return all ? static_cast<const char*>(all) + at * 4 : nullptr; };
    const Arguments lanes = {flags.data(), from(a), {from(b.elements), b.bits}, std::min(kChunk, count - at)};
    (element == Element::f32 ? flag_lanes<float> : flag_lanes<std::int32_t>)(relation, lanes);
    store<std::uint64_t>(&flags[lanes.count], 0, 0);
    // The product brings the low bits of eight bytes together in the top one.
    for (std::size_t i = 0; i * 8 < lanes.count; ++i)
      store<std::uint8_t>(bits, at / 8 + i, load<std::uint64_t>(flags.data(), i) * 0x0102040810204080 >> 56);
  }
}

template <typename U>
void select_as(const void* bits, Arguments lanes) {
  constexpr std::size_t kGroup = sizeof(U) * 8;
  static constexpr auto kBitOf = [] {
    std::array<U, kGroup> bit_of = {};
    for (std::size_t i = 0; i < kGroup; ++i) bit_of[i] = U{1} << i;
    return bit_of;
  }();
  std::array<U, kGroup> same;
  same.fill(load<U>(&lanes.b.bits));
  for (std::size_t at = 0; at < lanes.count; at += kGroup) {
    const std::size_t count = std::min(kGroup, lanes.count - at);
    U word = 0;
    for (std::size_t i = 0; i * 8 < count; ++i) word |= U{load<std::uint8_t>(bits, at / 8 + i)} << i * 8;
    void* const to = static_cast<char*>(lanes.to) + at * sizeof(U);
    const void* const a = static_cast<const char*>(lanes.a) + at * sizeof(U);
    const void* b = same.data();
    if (lanes.b.elements) b = static_cast<const char*>(lanes.b.elements) + at * sizeof(U);
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i) {
      const U chosen = (word & kBitOf[i]) != 0 ? ~U{0} : 0;
      store<U>(to, i, (load<U>(a, i) & chosen) | (load<U>(b, i) & ~chosen));
    }
  }
}

void select(unsigned lane_bytes, void* to, const void* bits, const void* a, Second b, std::size_t count) {
  (lane_bytes == 2 ? select_as<std::uint16_t> : select_as<std::uint32_t>)(bits, {to, a, b, count});
}

}  // namespace
}  // namespace opsmith::machine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opsmith::machine {

HWY_EXPORT(map);
HWY_EXPORT(fold);
HWY_EXPORT(compare);
HWY_EXPORT(select);

void map_lanes(Function function, Element element, void* to, const void* a, Second b, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(map)(function, element, to, a, b, count);
}

void fold_pairs(Function function, float* to, const float* from, std::size_t pairs) {
  HWY_DYNAMIC_DISPATCH(fold)(function, to, from, pairs);
}

void compare_lanes(Relation relation, Element element, void* bits, const void* a, Second b,
                   std::size_t count) {
  HWY_DYNAMIC_DISPATCH(compare)(relation, element, bits, a, b, count);
}

void select_lanes(unsigned lane_bytes, void* to, const void* bits, const void* a, Second b,
                  std::size_t count) {
  HWY_DYNAMIC_DISPATCH(select)(lane_bytes, to, bits, a, b, count);
}

}  // namespace opsmith::machine
#endif
