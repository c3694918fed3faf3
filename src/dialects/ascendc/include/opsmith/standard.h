// AscendC::Std, the device's part of the C++ library, and the older type traits beside it.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "opsmith/numbers.h"

namespace AscendC::Std {

using std::add_const, std::add_const_t, std::add_cv, std::add_cv_t, std::add_volatile, std::add_volatile_t;
using std::add_lvalue_reference, std::add_lvalue_reference_t, std::add_pointer, std::add_pointer_t;
using std::add_rvalue_reference, std::add_rvalue_reference_t, std::decay, std::decay_t;
using std::bool_constant, std::false_type, std::true_type;
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t, std::void_t;
using std::declval, std::forward, std::move;
using std::forward_as_tuple, std::get, std::ignore, std::make_tuple, std::tie, std::tuple;
using std::index_sequence, std::index_sequence_for, std::integer_sequence, std::make_index_sequence,
    std::make_integer_sequence;
using std::is_array, std::is_array_v, std::is_const, std::is_const_v, std::is_pointer, std::is_pointer_v;
using std::is_base_of, std::is_base_of_v, std::is_convertible, std::is_convertible_v, std::is_same,
    std::is_same_v;
using std::is_class, std::is_class_v, std::is_function, std::is_function_v, std::is_union, std::is_union_v;
using std::is_integral, std::is_integral_v, std::is_reference, std::is_reference_v, std::is_void,
    std::is_void_v;
using std::is_lvalue_reference, std::is_lvalue_reference_v, std::is_rvalue_reference,
    std::is_rvalue_reference_v;
using std::remove_const, std::remove_const_t, std::remove_cv, std::remove_cv_t, std::remove_volatile,
    std::remove_volatile_t;
using std::remove_extent, std::remove_extent_t, std::remove_pointer, std::remove_pointer_t;
using std::remove_reference, std::remove_reference_t;
using std::tuple_element, std::tuple_element_t, std::tuple_size, std::tuple_size_v;

template <typename T>
using remove_cvref = remove_cv<remove_reference_t<T>>;
template <typename T>
using remove_cvref_t = typename remove_cvref<T>::type;

template <typename T, typename... Others>
inline constexpr bool is_one_of_v = (is_same_v<T, Others> || ...);
template <typename T, typename... Others>
struct is_one_of : bool_constant<is_one_of_v<T, Others...>> {};

template <typename T>
inline constexpr bool is_floating_point_v =
    is_one_of_v<remove_cv_t<T>, half, bfloat16_t, float, double, long double>;
template <typename T>
struct is_floating_point : bool_constant<is_floating_point_v<T>> {};

template <typename T>
inline constexpr bool is_tuple_v = false;
template <typename... Types>
inline constexpr bool is_tuple_v<tuple<Types...>> = true;
template <typename T>
inline constexpr bool is_tuple_v<const T> = is_tuple_v<T>;
template <typename T>
struct is_tuple : bool_constant<is_tuple_v<T>> {};

/// Unlike the standard's, arithmetic on two of them gives a third.
template <typename T, T number>
struct integral_constant : std::integral_constant<T, number> {
  using type = integral_constant;
};

template <std::size_t number>
using Int = integral_constant<std::size_t, number>;

#define OPSMITH_CONSTANT_OPERATOR(op)                                                        \
  template <typename A, A a, typename B, B b>                                                \
  OPSMITH_API constexpr auto operator op(integral_constant<A, a>, integral_constant<B, b>) { \
    return integral_constant<decltype(a op b), (a op b)>();                                  \
  }
OPSMITH_CONSTANT_OPERATOR(+)
OPSMITH_CONSTANT_OPERATOR(-)
OPSMITH_CONSTANT_OPERATOR(*)
OPSMITH_CONSTANT_OPERATOR(/)
OPSMITH_CONSTANT_OPERATOR(%)
#undef OPSMITH_CONSTANT_OPERATOR

template <typename T, typename U>
OPSMITH_API constexpr auto min(const T& a, const U& b) {
  return a < b ? a : b;
}

template <typename T, typename U>
OPSMITH_API constexpr auto max(const T& a, const U& b) {
  return a > b ? a : b;
}

template <typename T>
OPSMITH_API constexpr T abs(T value) {
  return value <= T(0) ? T(T(0) - value) : value;
}

template <typename T>
OPSMITH_API T sqrt(T value) {
  if constexpr (is_integral_v<T>) return static_cast<T>(__builtin_sqrtl(value));
  return static_cast<T>(__builtin_sqrtf(value));
}

template <typename T, typename U>
OPSMITH_API constexpr auto ceil_division(const T& a, const U& b) {
  return (a + b - integral_constant<int, 1>()) / b;
}

template <typename T, typename U>
OPSMITH_API constexpr auto ceil_align(const T& a, const U& b) {
  return ceil_division(a, b) * b;
}

}  // namespace AscendC::Std

namespace AscendC {

template <typename T, typename U>
struct IsSameType : std::is_same<T, U> {};

template <bool condition, typename T, typename U>
struct Conditional : std::conditional<condition, T, U> {};

template <typename T, typename... Supported>
OPSMITH_API constexpr bool SupportType() {
  return Std::is_one_of_v<T, Supported...>;
}

}  // namespace AscendC
