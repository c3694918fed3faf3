// A run on the virtual device. docs/output.md describes each key.

#include <fmt/core.h>

#include "base/text.h"
#include "render/view.h"

namespace opsmith {
namespace {

std::string setting_of(const Execution& execution) {
  const ChipChoice& chip = execution.chip;
  std::vector<std::string> remarks;
  if (!chip.source.empty()) remarks.push_back("from " + chip.source);
  if (!chip.remark.empty()) remarks.push_back(chip.remark);
  return fmt::format(
      "virtual {} ({}), auto-sync {} ({})", chip.chip.name, join(remarks, "; "),
      execution.auto_sync ? "on" : "off",
      execution.auto_sync_source.empty() ? "the default" : "from " + execution.auto_sync_source);
}

Entry entry_of(const Finding& finding, bool brief) {
  Entry entry = {.tag = fmt::format("{}[{}]", name_of(finding.severity), finding.rule->name),
                 .tone = finding.severity == Severity::error ? Tone::urgent : Tone::notable,
                 .headline = finding.evidence};
  std::vector<std::string> places;
  std::size_t width = 0;
  for (const Location& location : finding.locations) {
    places.push_back(
        fmt::format("{}:{}  {}", location.file, location.line, shorten(location.code, brief ? 64 : 400)));
    std::ranges::replace(places.back(), '\t', ' ');
    width = std::max(width, places.back().size());
  }
  for (std::size_t i = 0; i < places.size(); ++i) {
    const Location& location = finding.locations[i];
    entry.lines.emplace_back("-->", trim(fmt::format("{:{}}   {}", places[i], width, location.label)));
    if (!location.caller.empty()) entry.lines.emplace_back("", "    called from " + location.caller);
  }
  if (!finding.fix.empty()) entry.lines.emplace_back(finding.rule->fix.empty() ? "note" : "fix", finding.fix);
  return entry;
}

std::string verdict_of(const Execution& execution) {
  std::vector<std::string> parts;
  for (const Severity severity : {Severity::error, Severity::warning}) {
    if (execution.count(severity) > 0) parts.push_back(counted(execution.count(severity), name_of(severity)));
  }
  if (parts.empty()) parts.emplace_back(execution.obstacle.empty() ? "no findings" : "no findings so far");
  if (execution.suppressed > 0) parts.push_back(fmt::format("{} suppressed", execution.suppressed));
  std::size_t launches = 0;
  for (const LaunchGroup& group : execution.launches) launches += group.calls;
  std::string text = join(parts, ", ");
  if (!execution.ran) return text + "; the program was not run";
  if (execution.exit_status) text += " in " + counted(launches, "launch");
  if (execution.exit_status == 0) return text;
  return text + (execution.exit_status
                     ? fmt::format("; the program exited with status {}", *execution.exit_status)
                     : "; the program was stopped");
}

Table launch_table(const Execution& execution) {
  Table table = {"rrrrl", {"calls", "blocks", "cube cores", "vector cores", "kernel"}};
  for (const auto& [launch, calls] : execution.launches) {
    table.rows.push_back({std::to_string(calls), std::to_string(launch.blocks),
                          std::to_string(launch.cube_cores), std::to_string(launch.vector_cores),
                          launch.kernel});
  }
  return table;
}

Document execution_document(const Execution& execution, bool brief) {
  constexpr std::size_t kOnScreen = 20;
  if (brief && !execution.ran && execution.findings.empty()) return {};
  Document document = {Paragraph{setting_of(execution)}};
  const std::size_t shown =
      brief ? std::min(execution.findings.size(), kOnScreen) : execution.findings.size();
  for (const Finding& finding : std::span(execution.findings).first(shown))
    document.emplace_back(entry_of(finding, brief));
  if (shown < execution.findings.size())
    document.emplace_back(
        Paragraph{fmt::format("and {} more; -o report.md lists all", execution.findings.size() - shown)});
  if (!brief && !execution.launches.empty()) document.emplace_back(launch_table(execution));
  if (!brief && !execution.obstacle.empty()) document.emplace_back(Paragraph{execution.obstacle});
  document.emplace_back(Paragraph{verdict_of(execution), shown == 0});
  if (!execution.kept_program.empty())
    document.emplace_back(Paragraph{"kept for a debugger: gdb " + execution.kept_program, true});
  return document;
}

void add_head(const Execution& execution, Record& record) {
  record.object("chip", [&](Record& chip) { add_chip_fields(execution.chip, chip); });
  record.flag("auto_sync", execution.auto_sync);
  record.text("auto_sync_source", execution.auto_sync_source);
  record.flag("passed", execution.passed());
  record.id("exit_status", execution.exit_status.value_or(-1));
  record.text("obstacle", execution.obstacle);
  record.count("suppressed", execution.suppressed);
  record.text("program", execution.kept_program);
  record.null("total_us");
}

void add_launch_fields(const LaunchGroup& group, Record& record) {
  const LaunchRecord& launch = group.launch;
  record.text("name", launch.kernel);
  record.text("type", launch.kernel);
  record.count("blocks", launch.blocks);
  record.count("cube_cores", launch.cube_cores);
  record.count("vector_cores", launch.vector_cores);
  record.count("calls", group.calls);
  record.count("instructions", launch.instructions);
  record.rounded("emulation_us", launch.host_us);
  for (const char* key : {"total_us", "median_us", "flops", "flops_kind", "tflops", "mfu", "bound"})
    record.null(key);
  record.flag("measured", false);
}

}  // namespace

View execution_view(const Execution& execution) {
  const RecordList findings = {"findings", execution.findings.size(), [&](std::size_t i, Record& record) {
                                 const Finding& finding = execution.findings[i];
                                 add_finding_fields(finding, record);
                                 // CSV has no lists, so the line to blame is given by itself too.
                                 const Location blamed =
                                     finding.locations.empty() ? Location() : finding.locations.back();
                                 record.text("file", blamed.file);
                                 record.number("line", positive_or_unknown(blamed.line));
                               }};
  const RecordList operators = {"operators", execution.launches.size(), [&](std::size_t i, Record& record) {
                                  add_launch_fields(execution.launches[i], record);
                                }};
  return {.document = [&](bool brief) { return execution_document(execution, brief); },
          .json_head = [&](Record& record) { add_head(execution, record); },
          .json_lists = {findings, {"skipped"}, operators},
          .csv = findings,
          .findings = execution.findings,
          .obstacle = execution.obstacle};
}

}  // namespace opsmith
