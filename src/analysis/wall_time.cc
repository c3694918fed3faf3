#include "analysis/wall_time.h"

#include <algorithm>
#include <map>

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

/// What a launch of one kernel adds to a step.
struct Role {
  bool ignored = true;
  bool communication = false;
  float cube = 0;     ///< 1 for a kernel that uses the cube,
  float counted = 0;  ///< and 1 if its FLOPs are known.
  double at_peak_us = 0;
};

struct Sums {
  std::int64_t first_ns = -1;
  Union any, compute, communication;
  double cube_ns = 0;
  double counted_ns = 0;
  double at_peak_us = 0;

  void add(const Task& task, const Role& role) {
    if (first_ns < 0) first_ns = task.start_ns;
    any.add(task);
    (role.communication ? communication : compute).add(task);
    cube_ns += role.cube * static_cast<double>(task.duration_ns);
    counted_ns += role.counted * static_cast<double>(task.duration_ns);
    at_peak_us += role.at_peak_us;
  }

  [[nodiscard]] StepSplit split(int step) const {
    const auto us = [](std::int64_t ns) { return static_cast<double>(ns) / 1000; };
    const std::int64_t exposed_ns = any.covered_ns - compute.covered_ns;
    const double wall_us = us(any.end_ns - first_ns);
    const double mfu = positive_or_unknown(at_peak_us / wall_us);
    return {.step = step,
            .wall_us = wall_us,
            .compute_us = us(compute.covered_ns),
            .exposed_communication_us = us(exposed_ns),
            .hidden_communication_us = us(communication.covered_ns - exposed_ns),
            .idle_us = us(any.end_ns - first_ns - any.covered_ns),
            .mfu = mfu <= 1 ? mfu : kUnknown,
            .mfu_coverage = mfu <= 1 ? ratio(counted_ns, cube_ns) : kUnknown};
  }
};

Role role_of(const Operator& op) {
  const double at_peak_us = op.work.on_cube() && known(op.rate.mfu)
                                ? op.work.sure_flops() / op.roofline.peak_tflops / 1e6
                                : kUnknown;
  return {.ignored = false,
          .communication = op.kernel->engine == Engine::communication,
          .cube = op.work.on_cube() || op.load.busy[Metric::cube] > 0.01 ? 1.0F : 0.0F,
          .counted = known(at_peak_us) ? 1.0F : 0.0F,
          .at_peak_us = value_or(at_peak_us, 0)};
}

void add_gap(Gaps& gaps, double gap_us, const Task& next) {
  const bool stall = gap_us >= Gaps::kStallUs;
  ++(stall ? gaps.stalls : gaps.count);
  (stall ? gaps.stall_us : gaps.total_us) += gap_us;
  if (gap_us <= gaps.longest_us) return;
  gaps.longest_us = gap_us;
  gaps.after_longest = &next;
}

}  // namespace

WallTime split_wall_time(const Run& run, const OperatorTable& table) {
  std::vector<Role> roles;
  roles.reserve(table.of_kernel.size());
  for (const std::uint32_t op : table.of_kernel)
    roles.push_back(op == OperatorTable::kNone ? Role() : role_of(table.operators[op]));

  WallTime wall;
  Sums whole;
  std::map<int, Sums> steps;
  auto step = steps.end();
  for (const Task& task : run.tasks) {
    const Role& role = roles[task.kernel];
    if (role.ignored) continue;
    const double gap_us = static_cast<double>(task.start_ns - whole.any.end_ns) / 1000;
    if (gap_us >= Gaps::kNoticeableUs && whole.first_ns >= 0) add_gap(wall.gaps, gap_us, task);
    whole.add(task, role);
    if (step == steps.end() || step->first != task.step) step = steps.try_emplace(task.step).first;
    step->second.add(task, role);
  }
  if (steps.empty()) return wall;
  // Tasks outside every step may lie on both sides of the steps, so their span means nothing.
  if (steps.size() > 1) steps.erase(kNoId);
  for (const auto& [id, sums] : steps) wall.steps.push_back(sums.split(id));
  wall.whole = whole.split(kNoId);
  return wall;
}

bool has_missing_rows(const Run& run, double idle_us) { return idle_us > 1.25 * run.recorded_wait_us + 10; }

WallTime recorded_wall_time(const std::vector<StepSplit>& steps) {
  WallTime wall = {.steps = steps};
  for (double StepSplit::* part :
       {&StepSplit::wall_us, &StepSplit::compute_us, &StepSplit::exposed_communication_us,
        &StepSplit::hidden_communication_us, &StepSplit::idle_us}) {
    for (const StepSplit& step : steps) wall.whole.*part = value_or(wall.whole.*part, 0) + step.*part;
  }
  return wall;
}

}  // namespace opsmith
