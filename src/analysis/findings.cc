#include "analysis/findings.h"

#include <algorithm>
#include <map>

#include "analysis/rules/rule.h"
#include "base/digest.h"
#include "base/parallel.h"

namespace opsmith {
namespace {

constexpr std::size_t kMaxLocations = 5;

struct Case {
  const Rule* rule;
  const Operator* op;
  std::uint64_t type_hash;  ///< A copy, so that grouping does not visit the operators.
  double saving_us;         ///< Over all calls.
};

/// Helper tasks without counters may share a kernel's name, and its counters say nothing about them.
std::size_t diagnosed_calls(const Operator& op) {
  return op.calls - (op.load.has_pipes() ? op.calls_without_counters : 0);
}

/// Appends the operator's cause and its details.
void test_operator(Operator& op, const Chip& chip, std::vector<Case>& cases) {
  const Probe probe = {op, op.load, chip, false};
  const bool on_cores =
      op.bound != Bound::cpu && op.bound != Bound::communication && op.kernel->engine != Engine::accelerator;

  for (const Rule* rule : all_rules()) {
    const bool is_cause = rule->role == Rule::Role::cause;
    if (!rule->on_operator || (is_cause ? op.cause != nullptr : !on_cores)) continue;
    const MaybeHit hit = rule->on_operator(probe);
    if (!hit) continue;
    if (is_cause) op.cause = &rule->text;
    // Slow outliers such as the first launch are not the kernel's to save.
    const double total_us = std::min(hit->saving_us * static_cast<double>(diagnosed_calls(op)),
                                     hit->saving_us / op.typical_us() * op.total_us);
    cases.push_back({rule, &op, op.type_hash, positive_or_unknown(std::min(total_us, op.total_us))});
  }
}

std::string describe(const Operator& op, bool with_label) {
  std::string text = with_label ? op.label() : "";
  const std::string shapes = shorten(shapes_text(op.kernel->inputs), 36);
  if (!shapes.empty()) text += (text.empty() ? "" : " ") + shapes;
  std::string calls = fmt::format("{} x {}", op.calls, format_time(op.typical_us()));
  if (diagnosed_calls(op) < op.calls)
    calls += fmt::format(", of which {} have counters", diagnosed_calls(op));
  return text.empty() ? calls : fmt::format("{} ({})", text, calls);
}

Finding group_finding(std::vector<Case>& cases, const RunFacts& facts) {
  const std::size_t leaders = std::min(cases.size(), kMaxLocations);
  std::ranges::partial_sort(
      cases, cases.begin() + static_cast<std::ptrdiff_t>(leaders), {},
      [](const Case& each) { return std::pair(-value_or(each.saving_us, 0), each.op); });
  const Rule& rule = *cases[0].rule;
  const Operator& lead = *cases[0].op;
  const Hit hit = rule.on_operator({lead, lead.load, facts.chip.chip, true}).value_or(Hit());
  Finding finding = {.rule = &rule.text,
                     .severity = rule.text.severity,
                     .subject = lead.label(),
                     .operator_name = std::string(lead.name),
                     .operator_type = lead.kernel->type,
                     .operators = cases.size(),
                     .fix = std::string(hit.fix.empty() ? rule.text.fix : hit.fix)};
  double saving_us = 0;
  bool one_type = true;
  for (const Case& each : cases) {
    finding.calls += each.op->calls;
    finding.total_us += each.op->total_us;
    saving_us += value_or(each.saving_us, 0);
    one_type &= each.type_hash == lead.type_hash;
    if (finding.locations.size() < leaders)
      finding.locations.push_back(location_of(*facts.run, each.op->sample));
  }
  finding.saving_us = positive_or_unknown(saving_us);
  if (!one_type)
    finding.subject =
        fmt::format("{} of {}", counted(finding.calls, "launch"), counted(cases.size(), "operator"));
  finding.evidence = fmt::format("{}: {}", describe(lead, !one_type), hit.evidence);
  if (one_type && cases.size() > 1) finding.evidence += fmt::format("; {} more like it", cases.size() - 1);
  return finding;
}

void add_operator_findings(RunFacts& facts, std::vector<Finding>& findings) {
  constexpr std::size_t kBatch = 512;
  BigVector<Operator>& operators = facts.table.operators;
  std::vector<std::vector<Case>> batches((operators.size() + kBatch - 1) / kBatch);
  parallel_for(batches.size(), [&](std::size_t batch, std::size_t /*worker*/) {
    for (std::size_t i = batch * kBatch; i < std::min(operators.size(), (batch + 1) * kBatch); ++i) {
      if (facts.in_view[i] && !operators[i].is_second_half)
        test_operator(operators[i], facts.chip.chip, batches[batch]);
    }
  });
  DigestMap group_ids;
  std::vector<std::vector<Case>> groups;
  for (const std::vector<Case>& batch : batches) {
    for (const Case& each : batch) {
      Digest key = {each.rule->across_types ? 0 : each.type_hash};
      key.add(each.rule->text.name);
      const std::uint32_t group = group_ids.insert(key, group_ids.size());
      if (group == groups.size()) groups.emplace_back();
      groups[group].push_back(each);
    }
  }
  for (std::vector<Case>& cases : groups) findings.push_back(group_finding(cases, facts));
}

void add_run_findings(const RunFacts& facts, std::vector<Finding>& findings) {
  std::vector<const Rule*> rules = all_rules();
  std::erase_if(rules, [&](const Rule* rule) {
    return !rule->on_run || (facts.narrowed && rule->text.severity == Severity::advice);
  });
  std::vector<std::vector<Hit>> hits(rules.size());
  parallel_for(rules.size(),
               [&](std::size_t i, std::size_t /*worker*/) { hits[i] = rules[i]->on_run(facts); });
  for (std::size_t i = 0; i < rules.size(); ++i) {
    for (Hit& hit : hits[i]) {
      findings.push_back({.rule = &rules[i]->text,
                          .severity = rules[i]->text.severity,
                          .subject = hit.subject,
                          .operator_name = hit.subject,
                          .locations = std::move(hit.locations),
                          .evidence = std::move(hit.evidence),
                          .fix = std::string(hit.fix.empty() ? rules[i]->text.fix : hit.fix),
                          .saving_us = positive_or_unknown(hit.saving_us)});
    }
  }
}

}  // namespace

std::vector<Finding> apply_rules(RunFacts& facts, std::size_t run) {
  std::vector<Finding> findings;
  add_run_findings(facts, findings);
  add_operator_findings(facts, findings);
  const double base_us =
      facts.whole_model ? value_or(facts.wall.whole.wall_us, facts.table.total_us) : facts.table.total_us;
  for (Finding& finding : findings) {
    finding.run = run;
    finding.saving_share = std::min(ratio(finding.saving_us, base_us), 1.0);
    finding.priority = finding.saving_share >= 0.1 ? 0 : finding.saving_share >= 0.02 ? 1 : 2;
  }
  return findings;
}

void rank_findings(std::vector<Finding>& findings, std::optional<std::size_t> straggler) {
  const auto by_saving = [](const Finding& finding) {
    return std::pair(-value_or(finding.saving_us, 0), -finding.total_us);
  };
  std::ranges::stable_sort(findings, {}, by_saving);
  if (!straggler) return;
  std::ranges::stable_partition(findings, [&](const Finding& finding) { return finding.run == *straggler; });
  std::vector<Finding> distinct;
  std::map<std::pair<const RuleText*, std::string>, std::size_t> seen;
  for (Finding& finding : findings) {
    const auto rule =
        std::ranges::find(all_rules(), finding.rule, [](const Rule* each) { return &each->text; });
    const auto [entry, is_new] =
        seen.try_emplace({finding.rule, (*rule)->across_types ? "" : finding.subject}, distinct.size());
    if (is_new || finding.severity != Severity::advice || distinct[entry->second].run == finding.run) {
      distinct.push_back(std::move(finding));
    } else if (std::ranges::count(distinct[entry->second].also_in, finding.run) == 0) {
      distinct[entry->second].also_in.push_back(finding.run);
    }
  }
  findings = std::move(distinct);
  std::ranges::stable_sort(findings, {}, by_saving);
}

}  // namespace opsmith
