#pragma once

#include <span>
#include <string>
#include <vector>

#include "chips/table.h"
#include "model/report.h"

namespace opsmith {

/// What the user said about the chip.
struct ChipOptions {
  std::string name;
  double peak_tflops = kUnknown;  ///< For fp16; other types keep their ratio to it.
  double memory_gbs = kUnknown;
};

/// From the options, else from the profile's record, else from the operators' counters.
/// Adds to `warnings` if the options contradict the profile.
ChipChoice choose_chip(const ChipTable& table, const ChipOptions& options, const ChipRecord& record,
                       std::span<const Operator> operators, std::vector<std::string>& warnings);

/// The clock at which one launch ran, by its counters. Unknown on the 950, whose times are not cycles.
double launch_mhz(const Kernel& kernel, const Counters& counters, const ChipChoice& choice);

}  // namespace opsmith
