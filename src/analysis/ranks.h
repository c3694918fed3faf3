#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/run_facts.h"

namespace opsmith {

/// "rank 2" or "device 0" where those tell the runs apart, else the part of the path that does.
std::vector<std::string> label_runs(const std::vector<Run>& runs);

/// If the runs are the ranks of one job, fills in their standing and returns the straggler: the rank
/// that spends least in communication, because the others wait for it there.
std::optional<std::size_t> compare_ranks(std::vector<RunFacts>& runs, const std::vector<std::string>& labels);

}  // namespace opsmith
