#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace opsmith {

/// Signed and unsigned integers share an entry: only size and speed matter here.
/// `hf32` is fp32 data that the cube multiplies at reduced precision.
enum class DType : std::uint8_t {
  unknown,
  fp16,
  bf16,
  fp32,
  hf32,
  fp64,
  fp8,
  fp4,
  int4,
  int8,
  int16,
  int32,
  int64,
  boolean,
  complex64,
  complex128,
};

/// Takes the spellings of profilers and people: "DT_BF16", "FLOAT", "half".
DType parse_dtype(std::string_view text);
std::string_view name_of(DType dtype);
std::vector<std::string> dtype_names();

/// Unknown for an unknown type.
double element_bytes(DType dtype);

}  // namespace opsmith
