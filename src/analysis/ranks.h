#pragma once

#include <string>
#include <vector>

#include "analysis/run_facts.h"

namespace opsmith {

/// "rank 2" or "device 0" where those tell the runs apart, else the part of the path that does.
std::vector<std::string> label_runs(const std::vector<Run>& runs);

/// Finds the runs that are ranks of one job and fills in their standing. A job's straggler is the rank
/// that spends least in communication, because the others wait for it there.
void compare_ranks(std::vector<RunFacts>& runs, const std::vector<std::string>& labels);

}  // namespace opsmith
