#pragma once

#include <vector>

#include "analysis/operators.h"

namespace opsmith {

/// Times at which no task ran.
struct Gaps {
  static constexpr std::int64_t kNoticeableNs = 10'000;
  static constexpr std::int64_t kStallNs = 1'000'000;

  std::size_t count = 0;  ///< Of those that are noticeable, but no stalls.
  std::int64_t total_ns = 0;
  std::size_t stalls = 0;
  std::int64_t stall_ns = 0;
  std::int64_t longest_ns = kNoticeableNs - 1;
  const Task* after_longest = nullptr;
};

struct WallTime {
  std::vector<StepSplit> steps;  ///< By number.
  StepSplit whole;
  Gaps gaps;
};

/// Splits the span of the tasks as the profiler does for step_trace_time.csv. Needs an exact clock.
WallTime split_wall_time(const Run& run, const OperatorTable& table);

/// Whether the tasks leave far more idle time than their own Wait Time column admits, as an excerpt does.
bool has_missing_rows(const Run& run, const WallTime& wall, const CounterReader& counters);

/// The profiler's own split, for when the tasks cannot give one.
WallTime recorded_wall_time(const std::vector<StepSplit>& steps);

}  // namespace opsmith
