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

double own_us(const RunFacts& facts) { return facts.wall.whole.own_us(); }

/// Ranks of one job have different numbers or, without numbers, run at the same time.
bool are_one_job(const std::vector<RunFacts>& runs) {
  std::set<int> ranks;
  std::int64_t last_start_ns = 0;
  std::int64_t first_end_ns = INT64_MAX;
  for (const RunFacts& facts : runs) {
    if (!known(own_us(facts))) return false;
    ranks.insert(facts.run->rank);
    last_start_ns =
        std::max(last_start_ns, facts.timed_by_tasks ? facts.run->tasks.front().start_ns : INT64_MAX);
    first_end_ns = std::min(first_end_ns, facts.timed_by_tasks ? facts.run->tasks.back().end_ns() : 0);
  }
  return runs.size() > 1 &&
         ((ranks.size() == runs.size() && !ranks.contains(kNoId)) || last_start_ns < first_end_ns);
}

/// A collective has the same name on each of its ranks, and the last to arrive waits least.
void measure_waiting(std::vector<RunFacts>& runs) {
  std::vector<std::map<std::string_view, double>> spent_us(runs.size());
  std::map<std::string_view, double> least_us;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    for (const Task& task : runs[i].run->tasks) {
      const Kernel& kernel = runs[i].run->kernels[task.kernel];
      if (kernel.engine == Engine::communication) spent_us[i][kernel.name] += task.duration_us();
    }
    for (const auto& [name, us] : spent_us[i]) {
      double& least = least_us.try_emplace(name, us).first->second;
      least = std::min(least, us);
    }
  }
  for (std::size_t i = 0; i < runs.size(); ++i) {
    runs[i].standing.waiting_us = 0;
    for (const auto& [name, us] : spent_us[i]) runs[i].standing.waiting_us += us - least_us[name];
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

std::optional<std::size_t> compare_ranks(std::vector<RunFacts>& runs,
                                         const std::vector<std::string>& labels) {
  if (!are_one_job(runs)) return std::nullopt;
  measure_waiting(runs);
  const auto [quickest, slowest] = std::ranges::minmax_element(runs, {}, own_us);
  Standing& standing = slowest->standing;
  standing.is_straggler = true;
  standing.quickest = quickest->wall.whole;
  standing.quickest_label = labels[quickest - runs.begin()];
  standing.mean_own_us = 0;
  for (const RunFacts& facts : runs) standing.mean_own_us += own_us(facts) / static_cast<double>(runs.size());
  return slowest - runs.begin();
}

}  // namespace opsmith
