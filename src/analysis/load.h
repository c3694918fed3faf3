#pragma once

#include "model/report.h"

namespace opsmith {

/// Reads one launch's counters. `cube_flops` is left for the caller, who knows the type.
Load load_of(const Kernel& kernel, const Counters& counters, double duration_us, const ChipChoice& choice);

/// What the cube did by its own counter, if it multiplied `dtype`.
double counter_flops(const Counters& counters, const Chip& chip, DType dtype);

/// Whether a block did more than start up and leave.
bool block_works(double block_us, double slowest_us);

}  // namespace opsmith
