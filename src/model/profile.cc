#include "model/profile.h"

#include <algorithm>

namespace opsmith {

void StepSplit::add(const StepSplit& other) {
  for (double StepSplit::* part :
       {&StepSplit::wall_us, &StepSplit::compute_us, &StepSplit::exposed_communication_us,
        &StepSplit::hidden_communication_us, &StepSplit::idle_us}) {
    this->*part = value_or(this->*part, 0) + other.*part;
  }
}

Location location_of(const Run& run, const Task& task) {
  const Source& source = run.sources[task.source];
  return {source.path, source.has_lines ? task.line : 0};
}

std::uint32_t row_of(const Run& run, const Task& task) {
  const std::vector<std::uint32_t>& others = run.sources[task.source].lines_without_data;
  return task.line - static_cast<std::uint32_t>(std::ranges::lower_bound(others, task.line) - others.begin());
}

}  // namespace opsmith
