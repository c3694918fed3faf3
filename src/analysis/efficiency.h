#pragma once

#include "analysis/work/logical_shapes.h"
#include "model/report.h"

namespace opsmith {

/// A well-tuned kernel reaches about this share of a roof, or keeps a pipe this busy.
inline constexpr double kAttainable = 0.8;

Rate rate_of(double flops, double duration_us, const Roofline& roofline);

/// The work of one launch, from its shapes and checked against its MAC counter.
Work checked_work(const Kernel& kernel, const std::string& type, const Counters& counters,
                  const LogicalShapes& logical, const Chip& chip);

/// Drops a count that the MAC counter rules out.
void check_against_counter(Work& work, const Counters& counters, const Chip& chip);

/// Sets the rate, the roofline position and the bound from the operator's work, traffic and load.
/// `extra_cores` are those of its second half.
void place_operator(Operator& op, const ChipChoice& choice, double extra_cores);

/// The fixed cost of a launch, which only fewer launches save.
double launch_cost_us(const Operator& op);

/// What one call would save at the attainable share of its roof. Unknown without a roof.
double headroom_us(const Operator& op);

}  // namespace opsmith
