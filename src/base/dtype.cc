#include "base/dtype.h"

#include <array>

#include "base/number.h"
#include "base/text.h"

namespace opsmith {
namespace {

struct DTypeRow {
  std::string_view name;
  double bytes;
  std::string_view spellings;
};

// In the order of DType.
constexpr auto kDTypes = std::to_array<DTypeRow>({
    {"unknown", kUnknown, ""},
    {"fp16", 2, "float16 half f16"},
    {"bf16", 2, "bfloat16"},
    {"fp32", 4, "float float32 f32"},
    {"hf32", 4, ""},
    {"fp64", 8, "double float64"},
    {"fp8", 1, "float8e4m3fn float8e5m2 float8e8m0 hifloat8 hif8 mxfp8"},
    {"fp4", 0.5, "float4e2m1 float4e1m2 mxfp4"},
    {"int4", 0.5, ""},
    {"int8", 1, "uint8"},
    {"int16", 2, "uint16"},
    {"int32", 4, "uint32"},
    {"int64", 8, "uint64"},
    {"bool", 1, ""},
    {"complex64", 8, ""},
    {"complex128", 16, ""},
});

}  // namespace

DType parse_dtype(std::string_view text) {
  std::string word = fold(text);
  if (word.starts_with("dt")) word.erase(0, 2);
  for (std::size_t i = 1; i < kDTypes.size(); ++i) {
    if (word == kDTypes[i].name || is_one_of(word, kDTypes[i].spellings)) return static_cast<DType>(i);
  }
  return DType::unknown;
}

std::string_view name_of(DType dtype) { return kDTypes[static_cast<std::size_t>(dtype)].name; }

std::vector<std::string> dtype_names() {
  std::vector<std::string> names;
  for (std::size_t i = 1; i < kDTypes.size(); ++i) names.emplace_back(kDTypes[i].name);
  return names;
}

double element_bytes(DType dtype) { return kDTypes[static_cast<std::size_t>(dtype)].bytes; }

}  // namespace opsmith
