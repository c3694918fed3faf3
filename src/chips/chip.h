#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "base/dtype.h"
#include "base/number.h"

namespace opsmith {

/// One device as a kernel sees it. Any figure may be unknown; chip_figures() describes each.
struct Chip {
  std::string name;
  std::string family;

  double arch = kUnknown;
  double fused_cores = kUnknown;
  double cube_cores = kUnknown;
  double vector_cores = kUnknown;
  double mhz = kUnknown;
  double other_mhz = kUnknown;
  double peak_tflops = kUnknown;
  double memory_gbs = kUnknown;
  double fastest_memory_gbs = kUnknown;
  double memory_gib = kUnknown;
  double l2_gbs = kUnknown;
  double l2_mib = kUnknown;
  double l1_kib = kUnknown;
  double l0a_kib = kUnknown;
  double l0b_kib = kUnknown;
  double l0c_kib = kUnknown;
  double ub_kib = kUnknown;
  double fp16_ops = kUnknown;
  double bf16_ops = kUnknown;
  double hf32_ops = kUnknown;
  double fp32_ops = kUnknown;
  double int8_ops = kUnknown;
  double fp8_ops = kUnknown;
  double int4_ops = kUnknown;
  double fp4_ops = kUnknown;
  double vector_bytes = kUnknown;

  /// By the figure's key.
  std::map<std::string_view, std::string, std::less<>> evidence;
};

struct ChipFigure {
  std::string_view key;
  double Chip::* value;
  std::string_view meaning;
};

/// The one list behind chip files, `opsmith chips` and its JSON.
std::span<const ChipFigure> chip_figures();

/// Operations per cycle and cube core; a multiply-add counts two.
double cube_ops_per_cycle(const Chip& chip, DType dtype);
double cube_peak_tflops(const Chip& chip, DType dtype);

/// Cores that can run a vector kernel: where cube and vector are fused, the AI cores.
double vector_unit_count(const Chip& chip);

/// One add per element, cycle and core: an upper estimate.
double vector_peak_tflops(const Chip& chip, DType dtype, double cores);

}  // namespace opsmith
