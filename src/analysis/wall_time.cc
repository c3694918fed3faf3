#include "analysis/wall_time.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/parallel.h"

namespace opsmith {
namespace {

/// The length of a union of intervals that arrive in order of start.
struct Union {
  std::int64_t end_ns = 0;
  std::int64_t covered_ns = 0;

  void add(const Task& task) {
    const std::int64_t new_end_ns = std::max(end_ns, task.end_ns());
    covered_ns += new_end_ns - std::max(end_ns, task.start_ns);
    end_ns = new_end_ns;
  }
};

/// What a launch of one operator adds to a step.
struct Role {
  float at_peak_us = 0;
  bool ignored = true;
  bool communication = false;
  bool cube = false;
  bool counted = false;  ///< Its FLOPs are known.
};

Role role_of(const Operator& op) {
  const double at_peak_us =
      op.has_sure_mfu() ? value_or(op.work.logical_flops, op.work.flops) / op.roofline.peak_tflops / 1e6
                        : kUnknown;
  return {.at_peak_us = static_cast<float>(value_or(at_peak_us, 0)),
          .ignored = false,
          .communication = op.kernel->engine == Engine::communication,
          .cube = op.uses_cube(),
          .counted = known(at_peak_us)};
}

struct Sums {
  std::int64_t first_ns = INT64_MAX;
  Union any, compute, communication;
  double cube_ns = 0;
  double counted_ns = 0;
  double at_peak_us = 0;

  void add(const Task& task, Role role) {
    first_ns = std::min(first_ns, task.start_ns);
    any.add(task);
    if (role.communication) {
      communication.add(task);
    } else {
      compute.add(task);
    }
    if (!role.cube) return;
    cube_ns += static_cast<double>(task.duration_ns);
    counted_ns += role.counted ? static_cast<double>(task.duration_ns) : 0;
    at_peak_us += role.at_peak_us;
  }

  [[nodiscard]] StepSplit split(int step) const {
    const std::int64_t exposed_ns = any.covered_ns - compute.covered_ns;
    const double wall_us = to_us(any.end_ns - first_ns);
    const double mfu = positive_or_unknown(at_peak_us / wall_us);
    return {.step = step,
            .wall_us = wall_us,
            .compute_us = to_us(compute.covered_ns),
            .exposed_communication_us = to_us(exposed_ns),
            .hidden_communication_us = to_us(communication.covered_ns - exposed_ns),
            .idle_us = to_us(any.end_ns - first_ns - any.covered_ns),
            .mfu = mfu <= 1 ? mfu : kUnknown,
            .mfu_coverage = mfu <= 1 ? ratio(counted_ns, cube_ns) : kUnknown};
  }
};

/// Without branches, since whether a gap counts is as good as random.
void add_gap(Gaps& gaps, std::int64_t gap_ns, const Task& next) {
  const int counts = int{gap_ns >= Gaps::kNoticeableNs};
  const int stall = int{gap_ns >= Gaps::kStallNs};
  gaps.count += counts - stall;
  gaps.total_ns += gap_ns * (counts - stall);
  gaps.stalls += stall;
  gaps.stall_ns += gap_ns * stall;
  if (gap_ns <= gaps.longest_ns) return;
  gaps.longest_ns = gap_ns;
  gaps.after_longest = &next;
}

std::pair<StepSplit, Gaps> split_whole(const Run& run, const std::vector<Role>& roles) {
  Sums whole;
  Gaps gaps;
  for (const Task& task : run.tasks) {
    const Role role = roles[task.kernel];
    if (role.ignored) continue;
    if (whole.first_ns != INT64_MAX) add_gap(gaps, task.start_ns - whole.any.end_ns, task);
    whole.add(task, role);
  }
  return {whole.first_ns == INT64_MAX ? StepSplit() : whole.split(kNoId), gaps};
}

std::vector<StepSplit> split_steps(const Run& run, const std::vector<Role>& roles) {
  std::map<int, Sums> steps;
  for (auto task = run.tasks.begin(); task != run.tasks.end();) {
    const int step = task->step;
    Sums sums = steps[step];
    for (; task != run.tasks.end() && task->step == step; ++task) {
      if (!roles[task->kernel].ignored) sums.add(*task, roles[task->kernel]);
    }
    steps[step] = sums;
  }
  std::erase_if(steps, [](const auto& step) { return step.second.first_ns == INT64_MAX; });
  // Tasks outside every step may lie on both sides of the steps, so their span means nothing.
  if (steps.size() > 1) steps.erase(kNoId);
  std::vector<StepSplit> splits;
  splits.reserve(steps.size());
  for (const auto& [step, sums] : steps) splits.push_back(sums.split(step));
  return splits;
}

}  // namespace

WallTime split_wall_time(const Run& run, const OperatorTable& table) {
  const std::vector<Role> roles = by_kernel<Role>(table, role_of);
  WallTime wall;
  parallel_for(2, [&](std::size_t job, std::size_t /*worker*/) {
    if (job == 0) std::tie(wall.whole, wall.gaps) = split_whole(run, roles);
    if (job == 1) wall.steps = split_steps(run, roles);
  });
  return wall;
}

bool has_missing_rows(const Run& run, const WallTime& wall, const CounterReader& counters) {
  double gaps_us = 0;
  double unexplained_us = 0;
  const auto check = [&](const Task& task) {
    const double gap_us = &task == run.tasks.data() ? 0 : to_us(task.start_ns - (&task - 1)->end_ns());
    const double wait_us = counters.read(task).wait_us;
    if (!(gap_us > 0) || !known(wait_us)) return 0.0;
    gaps_us += gap_us;
    unexplained_us += std::max(gap_us - wait_us, 0.0);
    return gap_us - wait_us;
  };
  if (!wall.gaps.after_longest) return false;
  for (const Task* task : spread_tasks(run)) check(*task);
  if (unexplained_us > 0.2 * gaps_us + 10) return true;
  return check(*wall.gaps.after_longest) > 0.2 * wall.whole.idle_us + 10;
}

WallTime recorded_wall_time(const std::vector<StepSplit>& steps) {
  WallTime wall = {.steps = steps};
  std::ranges::stable_sort(wall.steps, {}, &StepSplit::step);
  for (const StepSplit& step : steps) wall.whole.add(step);
  return wall;
}

}  // namespace opsmith
