#pragma once

#include <string>
#include <string_view>

#include "model/report.h"

namespace opsmith {

/// A FLOP count and how it came about.
struct Derivation {
  std::string formula;
  std::string substitution;
  double flops = kUnknown;
  FlopsKind kind = FlopsKind::exact;
};

/// The answer of `opsmith mfu`.
struct Calculation {
  Derivation work;
  DType dtype = DType::fp16;
  double time_us = kUnknown;
  ChipChoice chip;
  double peak_tflops = kUnknown;
  std::string peak_substitution;
  Rate rate;
  std::string_view rating;
  std::string warning;
};

}  // namespace opsmith
