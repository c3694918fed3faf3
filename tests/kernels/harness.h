// The host side of a kernel test:
//
//   const auto x = test::random<half>(256, -4, 4);
//   test::Buffer<half> in(x), out(256);
//   twice<<<1, nullptr, nullptr>>>(in, out);
//   test::expect_equal("twice", out.download(), test::generate<half>(256, [&](auto i) { return x[i] * 2; }));
//   return test::status();
#pragma once

#include <cstdint>
#include <cstdio>
#include <type_traits>
#include <vector>

#include "acl/acl.h"

namespace test {

inline int failures = 0;

/// What `main` returns.
inline int status() { return failures == 0 ? 0 : 1; }

inline bool expect(const char* what, bool holds) {
  if (!holds) {
    std::printf("FAILED %s\n", what);
    ++failures;
  }
  return holds;
}

/// Device memory. It converts to a kernel's `GM_ADDR` argument.
template <typename T>
class Buffer {
 public:
  /// Uninitialised, so downloading an element that no kernel stored may be reported.
  explicit Buffer(std::size_t count) : count_(count) {
    expect("aclrtMalloc", aclrtMalloc(&address_, bytes(), ACL_MEM_MALLOC_HUGE_FIRST) == ACL_SUCCESS);
  }
  explicit Buffer(const std::vector<T>& values) : Buffer(values.size()) {
    aclrtMemcpy(address_, bytes(), values.data(), bytes(), ACL_MEMCPY_HOST_TO_DEVICE);
  }
  Buffer(std::size_t count, T value) : Buffer(std::vector<T>(count, value)) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { aclrtFree(address_); }

  std::size_t size() const { return count_; }
  std::size_t bytes() const { return count_ * sizeof(T); }
  T* data() const { return static_cast<T*>(address_); }
  std::uint8_t* address() const { return static_cast<std::uint8_t*>(address_); }
  operator std::uint8_t*() const { return address(); }

  std::vector<T> download() const { return download(0, count_); }
  std::vector<T> download(std::size_t first, std::size_t count) const {
    std::vector<T> values(count);
    aclrtMemcpy(values.data(), count * sizeof(T), data() + first, count * sizeof(T),
                ACL_MEMCPY_DEVICE_TO_HOST);
    return values;
  }

 private:
  void* address_ = nullptr;
  std::size_t count_;
};

/// Class types such as bfloat16_t convert by way of float.
template <typename To, typename From>
To convert(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (std::is_class_v<To> || std::is_class_v<From>) {
    return static_cast<To>(static_cast<float>(value));
  } else {
    return static_cast<To>(value);
  }
}

/// Element i is `value_at(i)`.
template <typename T, typename Function>
std::vector<T> generate(std::size_t count, Function value_at) {
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = convert<T>(value_at(i));
  return values;
}

/// SplitMix64: the same sequence in every run, and each call goes on with it.
inline std::uint64_t random_bits() {
  static std::uint64_t state = 0;
  std::uint64_t bits = state += 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

/// Uniform, with both ends included for integers.
template <typename T>
std::vector<T> random(std::size_t count, double low, double high) {
  return generate<T>(count, [=](std::size_t) {
    const double share = static_cast<double>(random_bits() >> 11) * 0x1p-53;
    if constexpr (std::is_integral_v<T>) return __builtin_floor(low + share * (high - low + 1));
    return low + share * (high - low);
  });
}

template <typename T, typename U, typename Same>
bool expect_each(const char* what, const std::vector<T>& got, const std::vector<U>& wanted, Same same) {
  if (got.size() != wanted.size()) {
    std::printf("%s: %zu values, expected %zu\n", what, got.size(), wanted.size());
    return expect(what, false);
  }
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (same(got[i], wanted[i]) || ++wrong > 5) continue;
    std::printf("%s[%zu] is %.17g, expected %.17g\n", what, i, convert<double>(got[i]),
                convert<double>(wanted[i]));
  }
  if (wrong > 0) std::printf("%s: %zu of %zu differ\n", what, wrong, got.size());
  return expect(what, wrong == 0);
}

/// The same bits, so 0 is not -0; but any NaN matches any other.
template <typename T>
bool expect_equal(const char* what, const std::vector<T>& got, const std::vector<T>& wanted) {
  return expect_each(what, got, wanted, [](const T& a, const T& b) {
    return __builtin_memcmp(&a, &b, sizeof(T)) == 0 ||
           (__builtin_isnan(convert<double>(a)) && __builtin_isnan(convert<double>(b)));
  });
}

/// Within `absolute + relative * |wanted|`. Infinities and NaNs must match.
template <typename T, typename U = T>
bool expect_near(const char* what, const std::vector<T>& got, const std::vector<U>& wanted, double relative,
                 double absolute = 0) {
  return expect_each(what, got, wanted, [=](const T& got_value, const U& wanted_value) {
    const double a = convert<double>(got_value);
    const double b = convert<double>(wanted_value);
    if (!__builtin_isfinite(b)) return a == b || (__builtin_isnan(a) && __builtin_isnan(b));
    return __builtin_fabs(a - b) <= absolute + relative * __builtin_fabs(b);
  });
}

}  // namespace test
