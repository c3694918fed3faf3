// Findings as SARIF 2.1.0, which code hosts and editors show at their lines.

#include <fmt/core.h>

#include <cctype>

#include "base/text.h"
#include "render/view.h"

namespace opsmith {
namespace {

const char* level_of(Severity severity) {
  return severity == Severity::error ? "error" : severity == Severity::warning ? "warning" : "note";
}

std::string uri_of(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : std::string_view(path).substr(path.starts_with("./") ? 2 : 0)) {
    const auto byte = static_cast<unsigned char>(c);
    uri += std::isalnum(byte) != 0 || contains("/-._~", {&c, 1}) ? std::string(1, c)
                                                                 : fmt::format("%{:02X}", byte);
  }
  return uri;
}

/// SARIF has no null, so an empty text is left out.
void add_text(std::string_view key, std::string_view text, Record& record) {
  if (!text.empty()) record.object(key, [&](Record& message) { message.text("text", text); });
}

void add_location(const Location& location, Record& record) {
  record.object("physicalLocation", [&](Record& place) {
    place.object("artifactLocation", [&](Record& file) { file.text("uri", uri_of(location.file)); });
    if (location.line > 0)
      place.object("region", [&](Record& region) { region.count("startLine", location.line); });
  });
  add_text("message", location.label, record);
}

void add_result(const Finding& finding, Record& record) {
  record.text("ruleId", finding.rule->name);
  record.text("level", level_of(finding.severity));
  add_text("message", finding.evidence + (finding.fix.empty() ? "" : "\nFix: " + finding.fix), record);
  const std::vector<Location>& locations = finding.locations;
  if (locations.empty()) return;
  // A fault's last line is the one to blame; advice has its largest case first.
  const bool leads = finding.severity == Severity::advice;
  record.objects("locations", 1, [&](std::size_t, Record& each) {
    add_location(leads ? locations[0] : locations.back(), each);
  });
  record.objects("relatedLocations", locations.size() - 1, [&](std::size_t i, Record& each) {
    each.count("id", i);
    add_location(locations[leads ? i + 1 : i], each);
  });
}

void add_driver(std::span<const Finding> findings, std::string_view version, Record& driver) {
  std::vector<const RuleText*> rules;
  for (const Finding& finding : findings) {
    if (std::ranges::count(rules, finding.rule) == 0) rules.push_back(finding.rule);
  }
  driver.text("name", "opsmith");
  driver.text("version", version);
  driver.objects("rules", rules.size(), [&](std::size_t i, Record& rule) {
    rule.text("id", rules[i]->name);
    add_text("shortDescription", rules[i]->summary, rule);
    add_text("fullDescription", rules[i]->when, rule);
    add_text("help", rules[i]->fix, rule);
  });
}

}  // namespace

void write_sarif(const View& view, std::string_view version, std::ostream& out) {
  const std::span<const Finding> findings = view.findings;
  std::string text = "{";
  Record log(Record::Form::json, text);
  log.text("$schema", "https://json.schemastore.org/sarif-2.1.0.json");
  log.text("version", "2.1.0");
  log.objects("runs", 1, [&](std::size_t, Record& run) {
    run.object("tool", [&](Record& tool) {
      tool.object("driver", [&](Record& driver) { add_driver(findings, version, driver); });
    });
    run.objects("invocations", 1, [&](std::size_t, Record& invocation) {
      invocation.flag("executionSuccessful", view.obstacle.empty());
      invocation.objects("toolExecutionNotifications", view.obstacle.empty() ? 0 : 1,
                         [&](std::size_t, Record& notice) { add_text("message", view.obstacle, notice); });
    });
    run.objects("results", findings.size(),
                [&](std::size_t i, Record& result) { add_result(findings[i], result); });
  });
  out << text << "}\n";
}

}  // namespace opsmith
