#pragma once

#include <memory>
#include <string>
#include <vector>

#include "analysis/diagnose.h"
#include "analysis/wall_time.h"

namespace opsmith {

/// How fast the cores ran, from launches spread over the run.
struct ClockSample {
  double shortfall = kUnknown;  ///< Against the rated clock, weighted by time.
  double lowest_mhz = kUnknown;
  const Task* slowest = nullptr;
  std::size_t launches = 0;
};

/// How one rank stands among those of its job.
struct Standing {
  bool in_job = false;
  double waiting_us = kUnknown;  ///< In collectives, beyond the rank that spent least in each.

  // For the straggler only, over the steps that all ranks have.
  bool is_straggler = false;
  double excess_us = 0;  ///< Of its own time over the ranks' mean, in the steps where it has any.
  double lead_us = 0;    ///< The same over the quickest rank of each step.
  StepSplit own;
  StepSplit quickest;
  std::string quickest_label;
};

/// Everything known about one run before the rules look at it.
struct RunFacts {
  std::shared_ptr<const Run> run;
  ChipChoice chip;
  OperatorTable table;
  std::vector<bool> in_view;  ///< By operator, after `--op`.
  bool narrowed = false;
  bool whole_model = false;

  WallTime wall;
  bool timed_by_tasks = false;
  bool rows_missing = false;
  std::string disagreement;  ///< With the profiler's own sums.
  std::string bandwidth_doubt;
  ClockSample clock;
  Standing standing;

  BigVector<TaskRow> task_rows;
};

RunFacts gather_facts(Run run, const ChipTable& chips, const DiagnoseOptions& options,
                      std::vector<std::string>& warnings);

}  // namespace opsmith
