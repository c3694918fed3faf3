// The inner loops of the vector operations, over elements that lie side by side. Each is compiled for a few
// instruction sets and gives the same bits on all, but for the payload of a NaN. No pointer need be aligned,
// and an output may begin at or before an input that is at least as wide.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "machine/element.h"

namespace opsmith::machine {

/// Integers wrap. `max` and `min` pass a NaN on, and put -0 below 0.
enum class Function : std::uint8_t {
  copy,
  abs,
  sqrt,
  rsqrt,
  reciprocal,
  exp,
  log,
  round,  ///< To a whole number.
  bit_not,
  add,
  subtract,
  multiply,
  divide,
  max,
  min,
  leaky_relu,
  bit_and,
  bit_or,
  shift_left,
  shift_right,
  shift_right_rounded,
  add_product,        ///< destination + a * b, with the product rounded first.
  multiply_then_add,  ///< destination * a + b, likewise.
};

enum class Rounding : std::uint8_t { nearest_even, down, up, nearest_away, toward_zero, odd };

/// A NaN stands in no relation, not even `unequal`.
enum class Relation : std::uint8_t { less, greater, equal, at_most, at_least, unequal };

struct Saturation {
  bool floats = false;   ///< A 16-bit float result is the largest finite number for infinity, and 0 for NaN.
  bool integers = true;  ///< A conversion to an integer clamps. Otherwise it keeps the low bits.
};

/// The second argument of a function: elements, or else one value's bits for all.
struct Second {
  const void* elements = nullptr;
  std::uint64_t bits = 0;
};

constexpr bool is_float(Element element) { return element >= Element::f16 && element <= Element::f64; }

template <typename T>
[[gnu::always_inline]] inline T load(const void* elements, std::size_t index = 0) {
  T value;
  std::memcpy(&value, static_cast<const std::byte*>(elements) + index * sizeof(T), sizeof(T));
  return value;
}

template <typename T>
[[gnu::always_inline]] inline void store(void* elements, std::size_t index, T value) {
  std::memcpy(static_cast<std::byte*>(elements) + index * sizeof(T), &value, sizeof(T));
}

/// For float and for integers of 16 or 32 bits, and the functions from `abs` to `shift_right_rounded` but
/// `round`.
void map_lanes(Function function, Element element, void* to, const void* a, Second b, std::size_t count);

/// Combines neighbours by `add`, `max` or `min`: `pairs` results from twice as many values.
void fold_pairs(Function function, float* to, const float* from, std::size_t pairs);

/// For float and int32. Lane i goes to bit i % 8 of byte i / 8, and the last byte is filled up with 0.
void compare_lanes(Relation relation, Element element, void* bits, const void* a, Second b,
                   std::size_t count);

/// For elements of 2 or 4 bytes: `a` where the bit is set, else `b`.
void select_lanes(unsigned lane_bytes, void* to, const void* bits, const void* a, Second b,
                  std::size_t count);

void to_floats(void* floats, Element element, const void* from, std::size_t count,
               Rounding rounding = Rounding::nearest_even);

/// To float itself, it rounds to whole numbers. A NaN becomes the integer 0.
void from_floats(Element element, void* to, const void* floats, std::size_t count, Rounding rounding,
                 Saturation saturation);

/// Each of at most kMaxRoundedLanes floats becomes the nearest half.
void round_to_halves(void* floats, std::size_t count, Saturation saturation);
inline constexpr std::size_t kMaxRoundedLanes = 512;

/// From int32 to int64, or from a signed integer to one half as wide.
void resize_integers(Element element, void* to, Element from_element, const void* from, std::size_t count,
                     Saturation saturation);

}  // namespace opsmith::machine
