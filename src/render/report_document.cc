// A diagnosis for people: where the wall time went, what to change, then the largest operators.

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/text.h"
#include "base/units.h"
#include "render/view.h"

namespace opsmith {
namespace {

struct Limits {
  std::size_t steps;
  std::size_t findings;
  std::size_t operators;
  bool brief;
};

/// The straggler sets the pace, so its operators are the ones to show.
const RunReport& focus_of(const Report& report) {
  const RunReport& straggler = report.runs[report.straggler.value_or(0)];
  const auto other =
      std::ranges::find_if(report.runs, [](const RunReport& run) { return !run.operators.empty(); });
  return straggler.operators.empty() && other != report.runs.end() ? *other : straggler;
}

std::string at_most(double share) { return known(share) ? "<=" + format_share(share) : "-"; }

void add_chips(const Report& report, Document& document) {
  document.emplace_back(Paragraph{has_one_chip(report) ? describe_chip(report.runs[0].chip)
                                                       : "The runs differ in their chips."});
  if (report.runs.size() == 1) {
    const RunReport& run = report.runs[0];
    const std::string repeats =
        run.repeated_tasks > 0 ? fmt::format("; {} listed twice count once", run.repeated_tasks) : "";
    if (known(run.total_us)) {
      document.emplace_back(Paragraph{
          fmt::format("{} in {} of {}{}", format_time(run.total_us), counted(run.task_count, "task"),
                      counted(run.operators.size(), "operator"), repeats),
          true});
    }
  }
}

std::vector<std::string> step_row(const RunReport& run, const StepSplit& step, std::string name,
                                  bool named_runs) {
  const auto part = [&](double us) {
    return fmt::format("{} {:>5}", format_time(us), format_share(us / step.wall_us));
  };
  const std::string at_least = known(step.mfu) && step.mfu_coverage < 0.99 ? ">=" : "";
  return {named_runs ? shorten(run.label, 32) : "",
          std::move(name),
          format_time(step.wall_us),
          part(step.compute_us),
          part(step.exposed_communication_us),
          part(step.idle_us),
          at_least + format_share(step.mfu)};
}

void add_steps(const Report& report, const Limits& limits, Document& document) {
  const bool several = report.runs.size() > 1;
  std::size_t step_count = 0;
  for (const RunReport& run : report.runs) step_count += run.steps.size();
  Table table = {"lrrrrrrl", {"", "step", "wall", "compute", "exposed comm.", "idle", "MFU", ""}};
  std::size_t hidden = 0;
  for (const RunReport& run : report.runs) {
    const bool straggles = known(run.straggler_lead_us);
    if (run.steps.empty()) continue;
    if (table.rows.size() >= limits.steps && !straggles) {
      ++hidden;
      continue;
    }
    if (step_count > limits.steps && run.steps.size() > 1) {
      table.rows.push_back(step_row(run, run.wall, fmt::format("all {}", run.steps.size()), several));
    } else {
      for (const StepSplit& step : run.steps)
        table.rows.push_back(
            step_row(run, step, step.step == kNoId ? "all" : std::to_string(step.step), several));
    }
    if (straggles) table.rows.back().emplace_back("straggler by " + format_time(run.straggler_lead_us));
  }
  if (table.rows.empty()) return;
  document.emplace_back(std::move(table));
  if (hidden > 0)
    document.emplace_back(Paragraph{fmt::format("and {} more; --rank or --top shows them", hidden), true});
}

/// For captures that are not the ranks of one job.
void add_runs(const Report& report, const Limits& limits, Document& document) {
  Table table = {"rrll", {"total", "tasks", "chip", "run"}};
  for (const RunReport& run : std::span(report.runs).first(std::min(report.runs.size(), limits.steps))) {
    table.rows.push_back(
        {format_time(run.total_us), std::to_string(run.task_count), run.chip.chip.name, run.label});
  }
  if (report.runs.size() > limits.steps)
    table.rows.push_back({"", "", "", fmt::format("[{} others]", report.runs.size() - limits.steps)});
  document.emplace_back(std::move(table));
}

std::string place_of(const Finding& finding, bool brief) {
  if (finding.locations.empty()) return "";
  const Location& first = finding.locations[0];
  std::string place = brief ? std::filesystem::path(first.file).filename().string() : first.file;
  if (first.line == 0) return brief && finding.severity == Severity::advice ? "" : place;
  place += fmt::format(":{}", first.line);
  const bool lists_cases = finding.severity != Severity::advice;
  for (const Location& other :
       std::span(finding.locations)
           .subspan(1, lists_cases ? std::min<std::size_t>(finding.locations.size() - 1, 4) : 0)) {
    if (other.file == first.file) place += fmt::format(", {}", other.line);
  }
  return place;
}

Entry entry_of(const Report& report, const Finding& finding, bool brief) {
  const bool advice = finding.severity == Severity::advice;
  std::vector<std::string> parts;
  if (report.runs.size() > 1) parts.push_back(shorten(report.runs[finding.run].label, brief ? 32 : 400));
  if (!finding.subject.empty()) parts.push_back(shorten(finding.subject, brief ? 52 : 400));
  if (known(finding.saving_us))
    parts.push_back(fmt::format("could save {} ({})", format_time(finding.saving_us),
                                format_share(finding.saving_share)));
  const std::string place = place_of(finding, brief);
  if (!advice) parts.push_back(place);
  Entry entry = {
      .tag = fmt::format("{}[{}]", advice ? fmt::format("P{}", finding.priority) : name_of(finding.severity),
                         finding.rule->name),
      .tone = !advice || finding.priority == 1 ? Tone::notable
              : finding.priority == 0          ? Tone::urgent
                                               : Tone::plain,
      .headline = parts.empty() ? std::string(finding.rule->summary) : join(parts, ", "),
      .lines = {{"", finding.evidence}}};
  if (advice || !brief) entry.lines.emplace_back("fix", finding.fix);
  if (advice)
    entry.lines.emplace_back("check", std::string(finding.rule->must_move) +
                                          (brief && !place.empty() ? fmt::format("  [{}]", place) : ""));
  if (advice && !brief && !place.empty()) entry.lines.emplace_back("-->", place);
  return entry;
}

/// On one screen, each subject gets a turn before any gets a second.
std::vector<const Finding*> choose_advice(const Report& report, const Limits& limits) {
  std::vector<const Finding*> chosen;
  std::vector<const Finding*> seconds;
  std::set<std::tuple<std::size_t, std::string, std::uint32_t>> places;
  for (const Finding& finding : report.findings) {
    if (finding.severity != Severity::advice) continue;
    // Separate captures of one kernel mostly say the same.
    const auto same_advice = [&](const Finding* other) {
      return other->rule == finding.rule && other->subject == finding.subject;
    };
    if (limits.brief && report.runs.size() > 1 && std::ranges::any_of(chosen, same_advice)) continue;
    const bool repeats =
        limits.brief && finding.operators > 0 &&
        !places.emplace(finding.run, finding.operator_name, finding.locations[0].line).second;
    (repeats ? seconds : chosen).push_back(&finding);
  }
  chosen.insert(chosen.end(), seconds.begin(), seconds.end());
  chosen.resize(std::min(chosen.size(), limits.findings));
  std::ranges::sort(chosen);
  return chosen;
}

/// Returns how many are left out.
std::size_t add_findings(const Report& report, const Limits& limits, Document& document) {
  std::size_t shown = 0;
  for (const Finding& finding : report.findings) {
    if (finding.severity == Severity::advice || shown == std::max<std::size_t>(limits.findings, 5)) continue;
    document.emplace_back(entry_of(report, finding, limits.brief));
    ++shown;
  }
  const std::vector<const Finding*> advice = choose_advice(report, limits);
  for (const Finding* finding : advice) document.emplace_back(entry_of(report, *finding, limits.brief));
  if (report.findings.empty()) document.emplace_back(Paragraph{"No findings."});
  return report.findings.size() - shown - advice.size();
}

std::string speed_of(const Operator& op) {
  const bool by_flops =
      (op.work.on_cube() && op.roofline.side != Bound::memory) || !known(op.roofline.bandwidth_gbs);
  if (by_flops && known(op.rate.tflops)) {
    return fmt::format("{}{} {}", op.work.may_overstate ? "<=" : "", format_digits(op.rate.tflops),
                       op.work.dtype == DType::int8 ? "TOP/s" : "TFLOP/s");
  }
  return known(op.roofline.bandwidth_gbs) ? format_digits(op.roofline.bandwidth_gbs) + " GB/s" : "-";
}

std::string bound_text(const Operator& op) {
  const bool on_chip = op.load.lead == Metric::fixpipe || op.load.lead == Metric::mte1;
  if (op.bound == Bound::memory && on_chip) return std::string(name_of(op.load.lead));
  return op.bound == Bound::unknown         ? "-"
         : op.bound == Bound::communication ? "comm."
                                            : std::string(name_of(op.bound));
}

std::vector<std::string> operator_row(const Operator& op, double total_us, bool brief) {
  const std::string shapes = shapes_text(op.kernel->inputs);
  const std::string kind = op.work.kind == FlopsKind::padded ? " (padded)"
                           : op.is_second_half               ? " (vector cores' half)"
                                                             : "";
  const std::string mfu = op.has_sure_mfu() ? format_share(op.rate.mfu) : at_most(op.mfu_ceiling());
  return {format_share(op.total_us / total_us),
          format_time(op.total_us),
          std::to_string(op.calls),
          format_time(value_or(op.median_us, op.mean_us())),
          speed_of(op),
          mfu,
          op.roofline.from_l2 ? "L2" : format_share(op.roofline.bandwidth_share),
          bound_text(op),
          op.label() + kind + (shapes.empty() ? "" : " " + shorten(shapes, brief ? 60 : 120))};
}

void add_operators(const RunReport& run, bool named, const Limits& limits, Document& document) {
  // The wall-time split has shown the collectives.
  const bool kernels_only = limits.brief && run.whole_model && run.wall.compute_us > 0;
  std::vector<const Operator*> listed;
  double total_us = 0;
  for (const Operator& op : run.operators) {
    if (kernels_only && op.kernel->engine == Engine::communication) continue;
    listed.push_back(&op);
    total_us += op.total_us;
  }
  if (listed.empty()) return;
  Table table = {
      "rrrrrrrll",
      {"share", "total", "calls", known(listed[0]->median_us) ? "median" : "mean", "rate", "MFU", "memory",
       "bound", std::string(kernels_only ? "compute" : "operators") + (named ? " of " + run.label : "")}};
  const std::size_t shown = std::min(listed.size(), limits.operators);
  for (const Operator* op : std::span(listed).first(shown))
    table.rows.push_back(operator_row(*op, total_us, limits.brief));
  double other_us = 0;
  std::size_t other_calls = 0;
  for (const Operator* op : std::span(listed).subspan(shown)) {
    other_us += op->total_us;
    other_calls += op->calls;
  }
  if (other_calls > 0) {
    table.rows.push_back({format_share(other_us / total_us), format_time(other_us),
                          std::to_string(other_calls), "", "", "", "", "",
                          fmt::format("[{}]", counted(listed.size() - shown, "other"))});
  }
  document.emplace_back(std::move(table));
}

/// With one operator there is room for the rest of its figures.
void add_details(const Operator& op, Document& document) {
  std::vector<std::string> parts;
  if (op.calls > 1)
    parts.push_back(fmt::format("min {}, mean {}, max {}", format_time(op.min_us), format_time(op.mean_us()),
                                format_time(op.max_us)));
  if (op.kernel->blocks > 0) parts.push_back(counted(op.kernel->blocks, "block"));
  if (known(op.work.flops))
    parts.push_back(fmt::format("{} in {} ({})", format_flops(op.work.flops), name_of(op.work.dtype),
                                name_of(op.work.kind)));
  if (known(op.rate.mfu) && !op.work.on_cube())
    parts.push_back(format_share(op.rate.mfu) + " of the vector peak");
  if (known(op.work.flops) && !op.work.note.empty()) parts.emplace_back(op.work.note);
  if (known(op.traffic.bytes)) parts.push_back("at least " + format_bytes(op.traffic.bytes) + " moved");
  if (known(op.roofline.ideal_us))
    parts.push_back(
        fmt::format("the {} roof allows {}", name_of(op.roofline.side), format_time(op.roofline.ideal_us)));
  if (!parts.empty()) document.emplace_back(Paragraph{join(parts, "; "), true});
}

void add_tasks(const RunReport& run, Document& document) {
  Table table = {"rrrlrrl", {"row", "duration", "FLOPs", "kind", "TFLOP/s", "of peak", "task"}};
  for (const TaskRow& task : run.tasks) {
    table.rows.push_back({std::to_string(task.row), format_time(task.duration_us), format_count(task.flops),
                          std::string(name_of(task.flops_kind)), format_digits(task.rate.tflops),
                          format_share(task.rate.mfu), run.run->kernels[task.kernel].name});
  }
  document.emplace_back(Heading{"Tasks of " + run.label});
  document.emplace_back(std::move(table));
}

void add_skipped(const Report& report, const Limits& limits, std::size_t more_findings, Document& document) {
  if (!limits.brief) {
    Table table = {"lll", {"analysis", "why", "to get it"}};
    for (const Skipped& skipped : report.skipped)
      table.rows.push_back({skipped.analysis, skipped.reason, skipped.collect});
    if (more_findings > 0)
      document.emplace_back(Paragraph{
          fmt::format("{} left out; --top shows more.", counted(more_findings, "smaller finding"))});
    if (!table.rows.empty()) document.insert(document.end(), {Heading{"Skipped"}, table});
    return;
  }
  std::vector<std::string> notes;
  if (more_findings > 0)
    notes.push_back(
        fmt::format("{} (--top N). Savings are upper estimates and overlap; see `opsmith explain RULE`.",
                    counted(more_findings, "more finding")));
  // What one remedy would bring goes on one line.
  std::set<std::string> remedies;
  for (const Skipped& skipped : report.skipped) {
    if (!remedies.insert(skipped.collect).second) continue;
    std::vector<std::string> analyses;
    for (const Skipped& other : report.skipped) {
      if (other.collect == skipped.collect) analyses.push_back(other.analysis);
    }
    notes.push_back(fmt::format("skipped {}{}: {}", join(analyses, ", "),
                                analyses.size() == 1 ? " (" + skipped.reason + ")" : "", skipped.collect));
  }
  for (const std::string& note : notes) document.emplace_back(Paragraph{note, &note != notes.data()});
}

}  // namespace

Document report_document(const Report& report, std::optional<std::size_t> top, bool brief) {
  const Limits limits = {std::max<std::size_t>(top.value_or(brief ? 6 : 64), 6), top.value_or(brief ? 5 : 20),
                         top.value_or(brief ? 5 : 20), brief};
  const bool unrelated_runs = report.runs.size() > 1 && !report.straggler;
  Document document;
  const auto section = [&](const char* title) {
    if (!brief) document.emplace_back(Heading{title});
  };
  section("Summary");
  add_chips(report, document);
  const auto is_split = [](const RunReport& run) { return run.whole_model && !run.steps.empty(); };
  if (unrelated_runs && !std::ranges::all_of(report.runs, is_split)) add_runs(report, limits, document);
  if (std::ranges::any_of(report.runs, is_split)) add_steps(report, limits, document);
  section("Findings");
  const std::size_t more_findings = add_findings(report, limits, document);
  section("Operators");
  for (const RunReport& run : report.runs) {
    if (brief && &run != &focus_of(report)) continue;
    add_operators(run, report.runs.size() > 1, limits, document);
    if (run.operators.size() == 1) add_details(run.operators[0], document);
  }
  for (const RunReport& run : report.runs) {
    if (report.has_tasks) add_tasks(run, document);
  }
  add_skipped(report, limits, more_findings, document);
  return document;
}

}  // namespace opsmith
