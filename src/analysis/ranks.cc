#include "analysis/ranks.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

namespace opsmith {
namespace {

namespace fs = std::filesystem;

template <typename Label>
std::vector<std::string> distinct_labels(const std::vector<Run>& runs, Label label_of) {
  std::vector<std::string> labels;
  std::set<std::string> seen;
  for (const Run& run : runs) {
    labels.push_back(label_of(run));
    if (labels.back().empty() || !seen.insert(labels.back()).second) return {};
  }
  return labels;
}

using Job = std::vector<RunFacts*>;

const StepSplit* find_step(const RunFacts& facts, int step) {
  const auto found = std::ranges::lower_bound(facts.wall.steps, step, {}, &StepSplit::step);
  return found != facts.wall.steps.end() && found->step == step ? &*found : nullptr;
}

/// Ranks of one job share a step and a chip. Without rank numbers they must have run at the same time;
/// with them, the hosts' clocks may be minutes apart.
bool are_peers(const RunFacts& a, const RunFacts& b) {
  const bool numbered = a.run->rank != kNoId && b.run->rank != kNoId;
  const auto shared = [&](const StepSplit& step) { return find_step(b, step.step) != nullptr; };
  const bool other_chip = std::abs(a.chip.chip.cube_cores - b.chip.chip.cube_cores) > 1;
  if ((numbered && a.run->rank == b.run->rank) || other_chip || std::ranges::none_of(a.wall.steps, shared))
    return false;
  if (!a.timed_by_tasks || !b.timed_by_tasks) return numbered;
  const std::int64_t apart_ns = std::max(a.run->tasks.front().start_ns, b.run->tasks.front().start_ns) -
                                std::min(a.run->tasks.back().end_ns(), b.run->tasks.back().end_ns());
  return apart_ns < (numbered ? 600'000'000'000 : 0);
}

std::vector<Job> find_jobs(std::vector<RunFacts>& runs) {
  std::vector<Job> jobs;
  for (RunFacts& facts : runs) {
    const auto job = std::ranges::find_if(jobs, [&](const Job& members) {
      return std::ranges::all_of(members, [&](const RunFacts* member) { return are_peers(*member, facts); });
    });
    (job == jobs.end() ? jobs.emplace_back() : *job).push_back(&facts);
  }
  std::erase_if(jobs, [](const Job& job) { return job.size() < 2; });
  return jobs;
}

/// Step by step, since ranks may take turns at being late.
void compare_steps(const Job& job) {
  for (const StepSplit& step : job[0]->wall.steps) {
    std::vector<const StepSplit*> splits;
    for (const RunFacts* facts : job) splits.push_back(find_step(*facts, step.step));
    if (std::ranges::count(splits, nullptr) > 0) continue;
    double mean_us = 0;
    for (const StepSplit* split : splits) mean_us += split->own_us() / static_cast<double>(job.size());
    const double least_us = std::ranges::min(splits, {}, &StepSplit::own_us)->own_us();
    for (std::size_t i = 0; i < job.size(); ++i) {
      Standing& standing = job[i]->standing;
      standing.excess_us += std::max(splits[i]->own_us() - mean_us, 0.0);
      standing.lead_us += splits[i]->own_us() - least_us;
      standing.own.add(*splits[i]);
    }
  }
}

/// A collective has the same name on each of its ranks, and the last to arrive waits least.
void measure_waiting(const Job& runs) {
  std::vector<std::map<std::string_view, double>> spent_us(runs.size());
  std::map<std::string_view, double> least_us;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    for (const Task& task : runs[i]->run->tasks) {
      const Kernel& kernel = runs[i]->run->kernels[task.kernel];
      if (kernel.engine == Engine::communication) spent_us[i][kernel.name] += task.duration_us();
    }
    for (const auto& [name, us] : spent_us[i]) {
      double& least = least_us.try_emplace(name, us).first->second;
      least = std::min(least, us);
    }
  }
  for (std::size_t i = 0; i < runs.size(); ++i) {
    runs[i]->standing.waiting_us = 0;
    for (const auto& [name, us] : spent_us[i]) runs[i]->standing.waiting_us += us - least_us[name];
  }
}

}  // namespace

std::vector<std::string> label_runs(const std::vector<Run>& runs) {
  auto labels = distinct_labels(
      runs, [](const Run& run) { return run.rank == kNoId ? "" : fmt::format("rank {}", run.rank); });
  if (labels.empty() &&
      std::ranges::all_of(runs, [&](const Run& run) { return run.folder == runs[0].folder; })) {
    labels = distinct_labels(
        runs, [](const Run& run) { return run.device == kNoId ? "" : fmt::format("device {}", run.device); });
  }
  // A profiler on a schedule writes several captures of each rank.
  if (labels.empty()) {
    labels = distinct_labels(runs, [](const Run& run) {
      const int step = run.tasks.empty() ? kNoId : run.tasks[0].step;
      return run.rank == kNoId || step == kNoId ? "" : fmt::format("rank {} from step {}", run.rank, step);
    });
  }
  if (!labels.empty()) return labels;

  const auto path_of = [](const Run& run) { return fs::absolute(run.sources[0].path).lexically_normal(); };
  fs::path common = path_of(runs[0]).parent_path();
  for (const Run& run : runs) {
    while (path_of(run).lexically_relative(common).string().starts_with("..")) common = common.parent_path();
  }
  // The fewest leading folders that tell them apart.
  for (int depth = 1; depth <= 8 && labels.empty(); ++depth) {
    labels = distinct_labels(runs, [&](const Run& run) {
      fs::path label;
      int taken = 0;
      for (const fs::path& part : path_of(run).lexically_relative(common)) {
        if (taken++ < depth) label /= part;
      }
      return label.string();
    });
  }
  for (std::size_t i = labels.size(); i < runs.size(); ++i) {
    labels.push_back(
        fmt::format("{} device {}", path_of(runs[i]).lexically_relative(common).string(), runs[i].device));
  }
  return labels;
}

void compare_ranks(std::vector<RunFacts>& runs, const std::vector<std::string>& labels) {
  for (const Job& job : find_jobs(runs)) {
    measure_waiting(job);
    compare_steps(job);
    for (RunFacts* facts : job) facts->standing.in_job = true;
    RunFacts* straggler =
        std::ranges::max(job, {}, [](const RunFacts* facts) { return facts->standing.excess_us; });
    const RunFacts* quickest = std::ranges::min(job, {}, [&](const RunFacts* facts) {
      return std::pair(facts == straggler, facts->standing.own.own_us());
    });
    straggler->standing.is_straggler = true;
    straggler->standing.quickest = quickest->standing.own;
    straggler->standing.quickest_label = labels[quickest - runs.data()];
  }
}

}  // namespace opsmith
