#pragma once

#include <optional>
#include <vector>

#include "analysis/run_facts.h"

namespace opsmith {

/// Tries every rule on one run, and groups each rule's cases by operator type. Notes each operator's cause.
std::vector<Finding> apply_rules(RunFacts& facts, std::size_t run);

/// Largest saving first. What several ranks of a job share is listed once: for the straggler, as only
/// its savings shorten the step, else for the rank that saves most.
void rank_findings(std::vector<Finding>& findings, std::optional<std::size_t> straggler);

}  // namespace opsmith
