#pragma once

#include <vector>

#include "analysis/run_facts.h"

namespace opsmith {

/// Adds what this run cannot support, unless another run has said so already.
void add_skipped(const RunFacts& facts, std::vector<Skipped>& skipped);

}  // namespace opsmith
