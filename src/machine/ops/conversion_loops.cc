#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "base/small_float.h"
#include "machine/ops/loops.h"
#include "machine/ops/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "machine/ops/conversion_loops.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace opsmith::machine::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Elsewhere Highway imitates the conversion, and neither rounds to nearest nor knows infinity.
constexpr bool kConvertsHalves = HWY_TARGET == HWY_AVX2 || (HWY_ARCH_ARM_A64 && HWY_TARGET == HWY_NEON);

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kMaxHalf = 65504;
constexpr float kMaxBfloat = 0x1.FEp127F;
constexpr std::size_t kChunk = 512;

template <typename From, typename To, typename Convert>
HWY_INLINE void convert_each(void* to, const void* from, std::size_t count, Convert convert) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) store(to, i, static_cast<To>(convert(load<From>(from, i))));
}

template <typename From, typename To>
HWY_INLINE void cast_each(void* to, const void* from, std::size_t count) {
  convert_each<From, To>(to, from, count, [](From x) { return x; });
}

void widen_halves(void* to, const void* from, std::size_t count) {
  const hn::ScalableTag<float> floats;
  const hn::Rebind<hwy::float16_t, decltype(floats)> halves;
  const std::size_t step = hn::Lanes(floats);
  std::size_t i = 0;
  HWY_UNROLL(4)
  for (; kConvertsHalves && i + step <= count; i += step) {
    const auto loaded = hn::LoadU(halves, static_cast<const hwy::float16_t*>(from) + i);
    hn::StoreU(hn::PromoteTo(floats, loaded), floats, static_cast<float*>(to) + i);
  }
  for (; i < count; ++i) store(to, i, fp16_to_float(load<std::uint16_t>(from, i)));
}

void narrow_to_halves(void* to, const void* from, std::size_t count) {
  const hn::ScalableTag<float> floats;
  const hn::Rebind<hwy::float16_t, decltype(floats)> halves;
  const std::size_t step = hn::Lanes(floats);
  std::size_t i = 0;
  HWY_UNROLL(4)
  for (; kConvertsHalves && i + step <= count; i += step) {
    const auto loaded = hn::LoadU(floats, static_cast<const float*>(from) + i);
    hn::StoreU(hn::DemoteTo(halves, loaded), halves, static_cast<hwy::float16_t*>(to) + i);
  }
  for (; i < count; ++i) store(to, i, float_to_fp16(load<float>(from, i)));
}

/// Calls `use` with a function that rounds to a whole number.
template <typename Use>
HWY_INLINE void with_rounding(Rounding rounding, Use use) {
  switch (rounding) {
    case Rounding::nearest_even: return use([](float x) HWY_ATTR { return __builtin_rintf(x); });
    case Rounding::down: return use([](float x) HWY_ATTR { return __builtin_floorf(x); });
    case Rounding::up: return use([](float x) HWY_ATTR { return __builtin_ceilf(x); });
    case Rounding::toward_zero: return use([](float x) HWY_ATTR { return __builtin_truncf(x); });
    case Rounding::nearest_away:
      return use([](float x)
                     HWY_ATTR { return __builtin_truncf(x + __builtin_copysignf(0x1.FFFFFEp-2F, x)); });
    case Rounding::odd:
      return use([](float x) HWY_ATTR {
        const float odd = 2 * __builtin_truncf(x / 2) + __builtin_copysignf(1, x);
        return x == __builtin_truncf(x) ? x : odd;
      });
  }
}

bool is_nearest(Rounding rounding) {
  return rounding == Rounding::nearest_even || rounding == Rounding::nearest_away;
}

/// To values that a half holds exactly, or that overflow it.
void round_to_half_steps(void* to, const void* from, std::size_t count, Rounding rounding) {
  float highest = kInfinity;
  float lowest = -kInfinity;
  if (!is_nearest(rounding) && rounding != Rounding::up) highest = kMaxHalf;
  if (!is_nearest(rounding) && rounding != Rounding::down) lowest = -kMaxHalf;
  with_rounding(rounding, [=](auto round) HWY_ATTR {
    convert_each<float, float>(to, from, count, [=](float x) HWY_ATTR {
      const std::uint32_t exponent = std::max(bits_of(x) & 0x7F800000, bits_of(0x1p-14F));
      const std::uint32_t step = exponent - (10 << 23);
      float result = round(x * float_from_bits((254 << 23) - step)) * float_from_bits(step);
      result = result > highest ? highest : result;
      result = result < lowest ? lowest : result;
      return __builtin_fabsf(x) < kInfinity ? result : x;
    });
  });
}

void narrow_to_bfloats(void* to, const void* from, std::size_t count, Rounding rounding) {
  // What is added before the low half is dropped.
  const std::uint32_t even = rounding == Rounding::nearest_even;
  const std::uint32_t nearest = is_nearest(rounding) ? 0x8000 - even : 0;
  const std::uint32_t if_positive = rounding == Rounding::up ? 0xFFFF : nearest;
  const std::uint32_t if_negative = rounding == Rounding::down ? 0xFFFF : nearest;
  convert_each<std::uint32_t, std::uint16_t>(to, from, count, [=](std::uint32_t x) {
    const std::uint32_t rounded = x + (x >> 31 != 0 ? if_negative : if_positive) + (x >> 16 & even);
    return ((x & 0x7FFFFFFF) > 0x7F800000 ? x | 0x400000 : rounded) >> 16;
  });
}

HWY_INLINE float clamped(float x, float lowest, float highest) {
  x = __builtin_isnan(x) ? 0 : x;
  x = x > lowest ? x : lowest;
  return x < highest ? x : highest;
}

/// From whole numbers.
template <typename T, unsigned kBits = sizeof(T) * 8>
void narrow_to_integers(void* to, const void* from, std::size_t count, bool saturate) {
  if (!saturate) {
    return convert_each<float, T>(to, from, count, [](float x) HWY_ATTR {
      return static_cast<std::int64_t>(__builtin_fabsf(x) < 0x1p63F ? x : 0);
    });
  }
  static constexpr T kHighest = std::numeric_limits<T>::max() >> (sizeof(T) * 8 - kBits);
  static constexpr auto kLowest = static_cast<float>(static_cast<T>(~kHighest));
  // A float rounds the highest of a wide type up and out of its range.
  static constexpr float kSafe = kBits < 32 ? kHighest : -kLowest * 0x1.FFFFFEp-1F;
  convert_each<float, T>(to, from, count, [](float x) HWY_ATTR {
    using Wide = std::conditional_t<kBits == 64, std::int64_t, std::int32_t>;
    const auto whole = static_cast<Wide>(clamped(x, kLowest, kSafe));
    return kBits >= 32 && x > kSafe ? Wide{kHighest} : whole;
  });
}

void narrow_to_nibbles(void* to, const void* from, std::size_t count, bool saturate) {
  std::array<std::uint8_t, kChunk> bytes;
  narrow_to_integers<std::int8_t, 4>(bytes.data(), from, count, saturate);
  convert_each<std::uint16_t, std::uint8_t>(
      to, bytes.data(), count / 2, [](std::uint16_t pair) { return (pair & 15) | (pair >> 8 << 4); });
}

void narrow_chunk(Element element, void* to, const void* from, std::size_t count, Rounding rounding,
                  Saturation saturation) {
  std::array<float, kChunk> staged;
  if (is_float(element) && element != Element::f32) {
    if (saturation.floats) {
      const float limit = element == Element::f16 ? kMaxHalf : kMaxBfloat;
      convert_each<float, float>(staged.data(), from, count,
                                 [=](float x) HWY_ATTR { return clamped(x, -limit, limit); });
      from = staged.data();
    }
    if (element == Element::bf16) return narrow_to_bfloats(to, from, count, rounding);
    if (rounding == Rounding::nearest_even) return narrow_to_halves(to, from, count);
    round_to_half_steps(staged.data(), from, count, rounding);
    return narrow_to_halves(to, staged.data(), count);
  }
  void* const whole = element == Element::f32 ? to : staged.data();
  with_rounding(rounding, [=](auto round) HWY_ATTR {
    convert_each<float, float>(whole, from, count, [=](float x) HWY_ATTR { return round(x + 0.0F); });
  });
  switch (element) {
    case Element::i4: return narrow_to_nibbles(to, whole, count, saturation.integers);
    case Element::i8: return narrow_to_integers<std::int8_t>(to, whole, count, saturation.integers);
    case Element::u8: return narrow_to_integers<std::uint8_t>(to, whole, count, saturation.integers);
    case Element::i16: return narrow_to_integers<std::int16_t>(to, whole, count, saturation.integers);
    case Element::i32: return narrow_to_integers<std::int32_t>(to, whole, count, saturation.integers);
    case Element::i64: return narrow_to_integers<std::int64_t>(to, whole, count, saturation.integers);
    default: return;
  }
}

void narrow(Element element, void* to, const void* from, std::size_t count, Rounding rounding,
            Saturation saturation) {
  for (std::size_t at = 0; at < count; at += kChunk) {
    narrow_chunk(element, static_cast<char*>(to) + byte_size(element, at),
                 static_cast<const char*>(from) + at * 4, std::min(kChunk, count - at), rounding, saturation);
  }
}

void round_halves(void* floats, std::size_t count, Saturation saturation) {
  std::array<std::uint16_t, kMaxRoundedLanes> halves;
  narrow(Element::f16, halves.data(), floats, count, Rounding::nearest_even, saturation);
  widen_halves(floats, halves.data(), count);
}

HWY_INLINE float rounded_to_float(std::int64_t value, Rounding rounding) {
  const bool negative = value < 0;
  const std::uint64_t size = negative ? 0 - static_cast<std::uint64_t>(value) : value;
  if (size >> 24 == 0) return static_cast<float>(value);
  const std::uint64_t step = std::bit_floor(size) >> 23;
  const std::uint64_t lost = size & (step - 1);
  const bool outward = rounding == Rounding::nearest_away
                           ? lost >= step / 2
                           : lost > 0 && rounding == (negative ? Rounding::down : Rounding::up);
  const auto result = static_cast<float>(size - lost + (outward ? step : 0));
  return negative ? -result : result;
}

template <typename T>
void widen_integers(void* to, const void* from, std::size_t count, Rounding rounding) {
  T sizes = 0;
  if (rounding != Rounding::nearest_even) {
#pragma omp simd reduction(| : sizes)
    for (std::size_t i = 0; i < count; ++i)
      sizes |= load<T>(from, i) ^ (load<T>(from, i) >> (sizeof(T) * 8 - 1));
  }
  // A float holds small integers exactly.
  if (sizes >> 24 == 0) return cast_each<T, float>(to, from, count);
  for (std::size_t i = 0; i < count; ++i) store(to, i, rounded_to_float(load<T>(from, i), rounding));
}

void widen_nibbles(void* to, const void* from, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count / 2; ++i) {
    const std::int32_t pair = load<std::uint8_t>(from, i) ^ 0x88;
    store(to, 2 * i, static_cast<float>((pair & 15) - 8));
    store(to, 2 * i + 1, static_cast<float>((pair >> 4) - 8));
  }
}

void widen(void* to, Element element, const void* from, std::size_t count, Rounding rounding) {
  switch (element) {
    case Element::f16: return widen_halves(to, from, count);
    case Element::bf16:
      return convert_each<std::uint16_t, std::uint32_t>(to, from, count,
                                                        [](std::uint32_t x) { return x << 16; });
    case Element::i4: return widen_nibbles(to, from, count);
    case Element::i8: return cast_each<std::int8_t, float>(to, from, count);
    case Element::u8: return cast_each<std::uint8_t, float>(to, from, count);
    case Element::i16: return cast_each<std::int16_t, float>(to, from, count);
    case Element::i32: return widen_integers<std::int32_t>(to, from, count, rounding);
    case Element::i64: return widen_integers<std::int64_t>(to, from, count, rounding);
    default: std::memmove(to, from, count * 4);
  }
}

template <typename From, typename To>
void halve_integers(void* to, const void* from, std::size_t count, bool saturate) {
  const From lowest = saturate ? std::numeric_limits<To>::min() : std::numeric_limits<From>::min();
  const From highest = ~lowest;
  convert_each<From, To>(to, from, count, [=](From x) {
    return x < lowest ? lowest : x > highest ? highest : x;
  });
}

void resize(Element element, void* to, Element from_element, const void* from, std::size_t count,
            bool saturate) {
  if (element == Element::i64) return cast_each<std::int32_t, std::int64_t>(to, from, count);
  if (element == Element::i8) return halve_integers<std::int16_t, std::int8_t>(to, from, count, saturate);
  if (element == Element::i16) return halve_integers<std::int32_t, std::int16_t>(to, from, count, saturate);
  if (from_element == Element::i64) halve_integers<std::int64_t, std::int32_t>(to, from, count, saturate);
}

}  // namespace
}  // namespace opsmith::machine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opsmith::machine {

HWY_EXPORT(widen);
HWY_EXPORT(narrow);
HWY_EXPORT(round_halves);
HWY_EXPORT(resize);

void to_floats(void* floats, Element element, const void* from, std::size_t count, Rounding rounding) {
  HWY_DYNAMIC_DISPATCH(widen)(floats, element, from, count, rounding);
}

void from_floats(Element element, void* to, const void* floats, std::size_t count, Rounding rounding,
                 Saturation saturation) {
  HWY_DYNAMIC_DISPATCH(narrow)(element, to, floats, count, rounding, saturation);
}

void round_to_halves(void* floats, std::size_t count, Saturation saturation) {
  HWY_DYNAMIC_DISPATCH(round_halves)(floats, count, saturation);
}

void resize_integers(Element element, void* to, Element from_element, const void* from, std::size_t count,
                     Saturation saturation) {
  HWY_DYNAMIC_DISPATCH(resize)(element, to, from_element, from, count, saturation.integers);
}

}  // namespace opsmith::machine
#endif
