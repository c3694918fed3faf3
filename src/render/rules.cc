#include "render/view.h"

namespace opsmith {
namespace {

Entry entry_of(const RuleText& rule) {
  Entry entry = {.tag = std::string(rule.name), .headline = std::string(rule.summary)};
  for (const auto& [label, text] :
       {std::pair("when", rule.when), std::pair("saving", rule.saving), std::pair("fix", rule.fix),
        std::pair("must move", rule.must_move), std::pair("covers", rule.origin)}) {
    if (!text.empty()) entry.lines.emplace_back(label, text);
  }
  return entry;
}

Document rules_document(const std::vector<const RuleText*>& rules, bool in_full, bool brief) {
  Document document;
  if (!in_full && !brief) {
    document = {
        Heading{"Rules"},
        Paragraph{"Made by opsmith explain --format md, first the rules of opsmith run, then those of "
                  "opsmith diagnose in the order in which they are tried. Thresholds "
                  "follow published guidance where it is sound, and are not calibrated on hardware."}};
  }
  Table table = {"ll"};
  for (const RuleText* rule : rules) {
    document.emplace_back(entry_of(*rule));
    table.rows.push_back({std::string(rule->name), std::string(rule->summary)});
  }
  return in_full || !brief
             ? document
             : Document{table, Paragraph{"`opsmith explain RULE` says when a rule fires and what to do."}};
}

}  // namespace

View rules_view(const std::vector<const RuleText*>& rules, bool in_full) {
  const RecordList list = {"rules", rules.size(), [&](std::size_t i, Record& record) {
                             const RuleText& rule = *rules[i];
                             record.text("rule", rule.name);
                             record.text("severity", name_of(rule.severity));
                             record.text("summary", rule.summary);
                             record.text("when", rule.when);
                             record.text("saving", rule.saving);
                             record.text("fix", rule.fix);
                             record.text("must_move", rule.must_move);
                             record.text("covers", rule.origin);
                           }};
  return {.document = [&rules, in_full](bool brief) { return rules_document(rules, in_full, brief); },
          .json_lists = {list},
          .csv = list};
}

}  // namespace opsmith
