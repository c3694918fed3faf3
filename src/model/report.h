#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "chips/chip.h"
#include "model/finding.h"
#include "model/operator.h"

namespace opsmith {

struct ChipChoice {
  Chip chip;
  std::string source;                     ///< How it was learnt; empty if nothing is known.
  std::string remark;                     ///< What is assumed or overridden.
  std::vector<std::string> alternatives;  ///< Chips that fit the profile as well.

  // From the profile, whatever the user chose.
  double rated_mhz = kUnknown;
  double slower_mhz = kUnknown;      ///< If the durations show that the profiler assumed too high a clock.
  double highest_tflops = kUnknown;  ///< In any type, among the chips of this architecture.
  double fewest_cube_cores = kUnknown;
  double fewest_vector_cores = kUnknown;
};

/// One data row, for `--tasks`.
struct TaskRow {
  std::uint32_t row;
  std::uint32_t kernel;  ///< Into Run::kernels.
  std::uint16_t source;
  FlopsKind flops_kind;
  bool corrupt_counters;
  bool repeat;  ///< Of an earlier row, so in no total.
  double duration_us;
  double flops;
  double counter_flops;
  Rate rate;
};

struct RunReport {
  std::string label;  ///< "rank 2", "device 0" or a path.
  int rank = kNoId;
  int device = kNoId;
  ChipChoice chip;

  double total_us = kUnknown;
  std::size_t task_count = 0;
  std::size_t repeated_tasks = 0;
  std::size_t dropped_rows = 0;

  /// For the straggler of a job: its own time beyond the quickest rank's.
  double straggler_lead_us = kUnknown;
  bool whole_model = false;  ///< As opposed to a benchmark of a few kernels.
  std::vector<StepSplit> steps;
  StepSplit wall;  ///< Over all steps and the time between them.

  BigVector<Operator> operators;  ///< Largest first.
  BigVector<TaskRow> tasks;

  /// Keeps alive what the operators point to.
  std::shared_ptr<const Run> run;
};

struct Report {
  std::vector<RunReport> runs;
  /// Into `runs`, if all are ranks of a job: the one with the longest lead.
  std::optional<std::size_t> straggler;
  std::vector<Finding> findings;  ///< Largest saving first.
  std::vector<Skipped> skipped;
  std::vector<std::string> warnings;  ///< About the options.
  bool has_tasks = false;
};

}  // namespace opsmith
