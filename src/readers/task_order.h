#pragma once

#include <vector>

#include "model/profile.h"

namespace opsmith {

/// What a table's tasks are like, noted while they pass through the cache anyway.
struct TaskSurvey {
  bool all_timed = true;
  bool rising = true;
  bool any_equal = false;
  bool one_device = true;
  std::int64_t last_start_ns = INT64_MIN;
  int last_device = -1;

  void add(const Task& task) {
    all_timed &= task.start_ns != Task::kNoStart;
    rising &= task.start_ns >= last_start_ns;
    any_equal |= task.start_ns == last_start_ns;
    one_device &= task.device == last_device || last_device < 0;
    last_start_ns = task.start_ns;
    last_device = task.device;
  }
};

TaskSurvey survey(const BigVector<Task>& tasks);

/// Splits one file's tasks by device and judges each run's clock. Where it is exact, sorts the tasks by
/// start and sets aside those listed twice.
std::vector<Run> ordered_runs(Run table, const TaskSurvey& starts);

}  // namespace opsmith
