#include "analysis/diagnose.h"

#include <algorithm>
#include <set>

#include "analysis/findings.h"
#include "analysis/ranks.h"
#include "analysis/skipped.h"
#include "base/error.h"
#include "base/text.h"

namespace opsmith {
namespace {

std::string listed(const std::set<int>& ids) {
  std::vector<std::string> texts;
  for (const int id : ids) {
    if (id != kNoId) texts.push_back(std::to_string(id));
  }
  if (texts.size() > 8) return fmt::format("{} to {}", texts.front(), texts.back());
  return texts.empty() ? "none" : join(texts, ", ");
}

/// Without rank numbers, `--rank` means the device.
void keep_rank(std::vector<Run>& runs, int wanted) {
  const auto id_of = [](const Run& run) { return run.rank != kNoId ? run.rank : run.device; };
  std::set<int> ids;
  for (const Run& run : runs) ids.insert(id_of(run));
  if (!ids.contains(wanted)) fail("--rank {}: the profile has no such rank (it has {})", wanted, listed(ids));
  std::erase_if(runs, [&](const Run& run) { return id_of(run) != wanted; });
}

void keep_runs_with_step(std::vector<Run>& runs, int wanted) {
  std::set<int> all_steps;
  std::erase_if(runs, [&](const Run& run) {
    std::set<int> steps;
    for (const Task& task : run.tasks) steps.insert(steps.end(), task.step);
    for (const StepSplit& step : run.recorded_steps) {
      if (run.tasks.empty()) steps.insert(step.step);
    }
    all_steps.insert(steps.begin(), steps.end());
    return !steps.contains(wanted);
  });
  if (runs.empty()) fail("--step {}: the profile has no such step (it has {})", wanted, listed(all_steps));
}

void require_operator(const std::vector<RunFacts>& runs, const std::string& wanted) {
  std::set<std::string> labels;
  for (const RunFacts& facts : runs) {
    if (std::ranges::count(facts.in_view, true) > 0) return;
    for (const Operator& op : facts.table.operators) labels.insert(op.label());
  }
  fail("--op '{}': no operator's name or type contains it{}", wanted,
       suggestion(wanted, {labels.begin(), labels.end()}));
}

std::optional<std::size_t> worst_straggler(const std::vector<RunFacts>& runs) {
  if (!std::ranges::all_of(runs, [](const RunFacts& facts) { return facts.standing.in_job; }))
    return std::nullopt;
  const auto lead = [](const RunFacts& facts) {
    return std::pair(facts.standing.is_straggler, facts.standing.lead_us);
  };
  return std::ranges::max_element(runs, {}, lead) - runs.begin();
}

RunReport report_of(RunFacts facts, std::string label) {
  const Run& run = *facts.run;
  RunReport report = {.label = std::move(label),
                      .rank = run.rank,
                      .device = run.device,
                      .chip = std::move(facts.chip),
                      .total_us = facts.table.total_us,
                      .task_count = run.tasks.size(),
                      .repeated_tasks = run.repeated_tasks,
                      .straggler_lead_us = facts.standing.is_straggler ? facts.standing.lead_us : kUnknown,
                      .whole_model = facts.whole_model && !facts.narrowed,
                      .steps = std::move(facts.wall.steps),
                      .wall = facts.wall.whole,
                      .operators = std::move(facts.table.operators),
                      .tasks = std::move(facts.task_rows),
                      .run = facts.run};
  for (const Damage& damage : run.damage) report.dropped_rows += damage.dropped_rows;
  if (facts.narrowed) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < report.operators.size(); ++i) {
      if (facts.in_view[i]) std::swap(report.operators[kept++], report.operators[i]);
    }
    report.operators.resize(kept);
  }
  if (facts.narrowed || run.tasks.empty()) {
    report.total_us = facts.narrowed ? 0 : report.total_us;
    report.task_count = 0;
    for (const Operator& op : report.operators) {
      report.total_us += facts.narrowed ? op.total_us : 0;
      report.task_count += op.calls;
    }
  }
  return report;
}

}  // namespace

Report diagnose(Profile profile, const ChipTable& chips, const DiagnoseOptions& options) {
  if (options.rank) keep_rank(profile.runs, *options.rank);
  if (options.step) keep_runs_with_step(profile.runs, *options.step);
  const std::vector<std::string> labels = label_runs(profile.runs);

  Report report = {.has_tasks = options.tasks};
  std::vector<RunFacts> runs;
  runs.reserve(profile.runs.size());
  for (Run& run : profile.runs) runs.push_back(gather_facts(std::move(run), chips, options, report.warnings));
  if (!options.op.empty()) require_operator(runs, options.op);
  compare_ranks(runs, labels);
  report.straggler = worst_straggler(runs);

  for (std::size_t i = 0; i < runs.size(); ++i) {
    for (Finding& finding : apply_rules(runs[i], i)) report.findings.push_back(std::move(finding));
    add_skipped(runs[i], report.skipped);
    report.runs.push_back(report_of(std::move(runs[i]), labels[i]));
  }
  rank_findings(report.findings, report.straggler);
  report.warnings.erase(std::unique(report.warnings.begin(), report.warnings.end()), report.warnings.end());
  return report;
}

}  // namespace opsmith
