// A diagnosis as JSON and CSV. docs/output.md describes each key.

#include <fmt/core.h>

#include <algorithm>

#include "render/view.h"

namespace opsmith {
namespace {

void add_run_fields(const RunReport& run, Record& record) {
  record.text("run", run.label);
  record.id("rank", run.rank);
}

void add_counters(std::string_view key, const CoreCounters& side, Record& record) {
  if (!known(side[Metric::cycles]) && !known(side[Metric::time_us])) return record.null(key);
  record.object(key, [&](Record& fields) {
    for (std::size_t i = 0; i < kMetricCount; ++i) {
      if (known(side[Metric(i)])) fields.rounded(name_of(Metric(i)), side[Metric(i)]);
    }
  });
}

void add_operator_fields(const RunReport& run, const Operator& op, Record& record) {
  const Kernel& kernel = *op.kernel;
  record.text("name", op.name);
  record.text("type", kernel.type);
  add_run_fields(run, record);
  record.text("engine", name_of(kernel.engine));
  record.text("inputs", shapes_text(kernel.inputs));
  record.text("outputs", shapes_text(kernel.outputs));
  record.text("dtype", op.work.dtype == DType::unknown ? "" : name_of(op.work.dtype));
  record.number("blocks", positive_or_unknown(kernel.blocks));
  record.count("calls", op.calls);
  record.number("total_us", op.total_us);
  record.number("median_us", op.median_us);
  record.number("min_us", op.min_us);
  record.number("mean_us", op.mean_us());
  record.number("max_us", op.max_us);
  record.flag("measured", op.measured);

  record.number("flops", op.work.flops);
  record.text("flops_kind", name_of(op.work.kind));
  record.text("flops_note", op.work.note);
  record.flag("flops_may_overstate", op.work.may_overstate);
  record.number("logical_flops", op.work.logical_flops);
  record.number("counter_flops", std::round(op.load.cube_flops));
  record.text("unit", op.work.on_cube() ? "cube" : op.work.family == WorkFamily::vector ? "vector" : "");
  record.number("tflops", op.rate.tflops);
  record.number("peak_tflops", op.roofline.peak_tflops);
  record.number("mfu", op.rate.mfu);
  record.rounded("cube_share", op.load.cube_share);

  record.number("bytes", op.traffic.bytes);
  record.text("bytes_note", op.traffic.note);
  record.number("bandwidth_gbs", op.roofline.bandwidth_gbs);
  record.number("bandwidth_share", op.roofline.bandwidth_share);
  record.flag("from_l2", op.roofline.from_l2);
  record.number("flops_per_byte", op.roofline.flops_per_byte);
  record.text("roof", name_of(op.roofline.side));
  record.number("ideal_us", op.roofline.ideal_us);
  record.text("bound", name_of(op.bound));
  record.text("lead_pipe", op.load.has_pipes() ? name_of(op.load.lead) : "");
  record.text("cause", op.cause ? op.cause->name : "");

  const Source& source = run.run->sources[op.sample.source];
  record.text("file", source.path);
  record.number("line", source.has_lines ? op.sample.line : kUnknown);
  record.count("corrupt_calls", op.corrupt_calls);
  add_counters("cube_core", op.counters.cube, record);
  add_counters("vector_core", op.counters.vector, record);
}

void add_task_fields(const RunReport& run, const TaskRow& task, Record& record) {
  const Kernel& kernel = run.run->kernels[task.kernel];
  record.count("row", task.row);
  record.text("name", kernel.name);
  record.text("type", kernel.type);
  record.number("duration_us", task.duration_us);
  record.number("flops", task.flops);
  record.text("flops_kind", name_of(task.flops_kind));
  record.number("tflops", task.rate.tflops);
  record.number("mfu", task.rate.mfu);
  record.number("counter_flops", std::round(task.counter_flops));
  record.flag("corrupt_counters", task.corrupt_counters);
  record.flag("repeat", task.repeat);
}

void add_diagnosis_fields(const Report& report, const Finding& finding, Record& record) {
  add_finding_fields(finding, record);
  record.text("type", finding.operator_type);
  add_run_fields(report.runs[finding.run], record);
  std::vector<std::string> others;
  for (const std::size_t run : finding.also_in) others.push_back(report.runs[run].label);
  record.texts("also_in", others);
  record.number("operators", positive_or_unknown(static_cast<double>(finding.operators)));
  record.number("calls", positive_or_unknown(static_cast<double>(finding.calls)));
  record.text("must_move", finding.rule->must_move);
  record.rounded("saving_share", finding.saving_share);
}

void add_split_fields(const StepSplit& split, Record& record) {
  record.number("wall_us", split.wall_us);
  record.number("compute_us", split.compute_us);
  record.number("exposed_communication_us", split.exposed_communication_us);
  record.number("hidden_communication_us", split.hidden_communication_us);
  record.number("idle_us", split.idle_us);
  record.number("mfu", split.mfu);
  record.number("mfu_coverage", split.mfu_coverage);
}

void add_totals(const RunReport& run, Record& record) {
  record.object("chip", [&](Record& chip) { add_chip_fields(run.chip, chip); });
  record.number("total_us", run.total_us);
  record.count("task_count", run.task_count);
  record.count("repeated_tasks", run.repeated_tasks);
  record.count("dropped_rows", run.dropped_rows);
  std::vector<std::string> files;
  for (const Source& source : run.run->sources) files.push_back(source.path);
  record.texts("files", files);
  record.object("wall", [&](Record& wall) { add_split_fields(run.wall, wall); });
  record.objects("steps", run.steps.size(), [&](std::size_t i, Record& step) {
    step.id("step", run.steps[i].step);
    add_split_fields(run.steps[i], step);
  });
}

void add_head(const Report& report, Record& record) {
  const RunReport& first = report.runs[0];
  record.texts("warnings", report.warnings);
  if (report.runs.size() == 1) {
    record.id("rank", first.rank);
    return add_totals(first, record);
  }
  record.object(
      "chip", [&](Record& chip) { add_chip_fields(has_one_chip(report) ? first.chip : ChipChoice(), chip); });
  record.null("total_us");
  std::size_t dropped_rows = 0;
  for (const RunReport& run : report.runs) dropped_rows += run.dropped_rows;
  record.count("dropped_rows", dropped_rows);
  if (!report.straggler) return record.null("straggler");
  record.object("straggler", [&](Record& straggler) {
    add_run_fields(report.runs[*report.straggler], straggler);
    straggler.rounded("lead_us", report.runs[*report.straggler].straggler_lead_us);
  });
}

/// The runs' items one after another.
RecordList over_runs(std::string_view key, const Report& report,
                     const std::function<std::size_t(const RunReport&)>& size_of,
                     const std::function<void(const RunReport&, std::size_t, Record&)>& fill) {
  std::vector<std::size_t> starts = {0};
  for (const RunReport& run : report.runs) starts.push_back(starts.back() + size_of(run));
  return {key, starts.back(), [&report, starts, fill](std::size_t i, Record& record) {
            const auto run = std::ranges::upper_bound(starts, i) - starts.begin() - 1;
            fill(report.runs[run], i - starts[run], record);
          }};
}

}  // namespace

void add_finding_fields(const Finding& finding, Record& record) {
  record.text("rule", finding.rule->name);
  record.text("severity", name_of(finding.severity));
  record.text("priority", fmt::format("P{}", finding.priority));
  record.text("operator", finding.operator_name);
  record.objects("locations", finding.locations.size(), [&](std::size_t i, Record& fields) {
    const Location& location = finding.locations[i];
    fields.text("file", location.file);
    fields.number("line", positive_or_unknown(location.line));
    if (location.code.empty()) return;
    fields.text("code", location.code);
    fields.text("label", location.label);
    fields.text("caller", location.caller);
  });
  record.text("evidence", finding.evidence);
  record.text("fix", finding.fix);
  record.rounded("saving_us", finding.saving_us);
}

View report_view(const Report& report, std::optional<std::size_t> top) {
  const std::size_t limit = top.value_or(SIZE_MAX);
  std::vector<const Finding*> findings;
  for (const Finding& finding : report.findings) {
    if (findings.size() < limit || finding.severity != Severity::advice) findings.push_back(&finding);
  }
  View view = {[&report, top](bool brief) { return report_document(report, top, brief); },
               [&](Record& record) { add_head(report, record); }};
  if (report.runs.size() > 1) {
    view.json_lists.push_back({"ranks", report.runs.size(), [&](std::size_t i, Record& record) {
                                 add_run_fields(report.runs[i], record);
                                 record.id("device", report.runs[i].device);
                                 record.flag("straggler", known(report.runs[i].straggler_lead_us));
                                 add_totals(report.runs[i], record);
                               }});
  }
  view.json_lists.push_back({"findings", findings.size(), [&report, findings](std::size_t i, Record& record) {
                               add_diagnosis_fields(report, *findings[i], record);
                             }});
  view.json_lists.push_back({"skipped", report.skipped.size(), [&](std::size_t i, Record& record) {
                               const Skipped& skipped = report.skipped[i];
                               record.text("analysis", skipped.analysis);
                               record.text("reason", skipped.reason);
                               record.text("collect", skipped.collect);
                               record.texts("rules", {skipped.rules.begin(), skipped.rules.end()});
                             }});
  view.json_lists.push_back(over_runs(
      "operators", report, [&](const RunReport& run) { return std::min(run.operators.size(), limit); },
      [](const RunReport& run, std::size_t i, Record& record) {
        add_operator_fields(run, run.operators[i], record);
      }));
  if (report.has_tasks) {
    // A row number means nothing without its file once there are several.
    const bool several_files = report.runs.size() > 1 || report.runs[0].run->sources.size() > 1;
    view.json_lists.push_back(over_runs(
        "tasks", report, [](const RunReport& run) { return run.tasks.size(); },
        [several_files](const RunReport& run, std::size_t i, Record& record) {
          add_task_fields(run, run.tasks[i], record);
          if (!several_files) return;
          add_run_fields(run, record);
          record.text("file", run.run->sources[run.tasks[i].source].path);
        }));
  }
  view.csv = view.json_lists.back();
  view.findings = report.findings;
  return view;
}

}  // namespace opsmith
