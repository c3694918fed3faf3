// Kernels include this file, so it is plain C++17 and stands alone.
#pragma once

#include <cstdint>

namespace opsmith::machine {

enum class Element : std::uint8_t {
  other,
  i4,
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64,
  f16,
  bf16,
  f32,
  f64,
  boolean
};

struct ElementFacts {
  const char* name;
  unsigned bits;
};

inline constexpr ElementFacts kElements[] = {
    {"a class type", 8}, {"int4", 4},      {"int8", 8},    {"uint8", 8},   {"int16", 16},
    {"uint16", 16},      {"int32", 32},    {"uint32", 32}, {"int64", 64},  {"uint64", 64},
    {"half", 16},        {"bfloat16", 16}, {"float", 32},  {"double", 64}, {"bool", 8}};

constexpr const char* name_of(Element element) { return kElements[static_cast<int>(element)].name; }
constexpr unsigned bit_size(Element element) { return kElements[static_cast<int>(element)].bits; }

/// Of `count` packed elements, rounded up.
constexpr std::uint64_t byte_size(Element element, std::uint64_t count = 1) {
  return (count * bit_size(element) + 7) / 8;
}

}  // namespace opsmith::machine
