#include "analysis/rules/rule.h"
#include "app/command.h"
#include "execute/rules.h"

namespace opsmith {
namespace {

int run_chips(const Arguments& arguments, const Context& context) {
  const ChipTable table = load_chips(arguments);
  const std::string name = arguments.text(arguments.has("name") ? "name" : "chip");
  if (name.empty()) {
    context.show(chip_list_view(table));
    return 0;
  }
  const Chip& chip = require_chip(table, name);
  if (!find_chip(table, name))
    context.warn(fmt::format("'{}' names a family, so {} is assumed", name, chip.name));
  context.show(chip_view(chip, table));
  return 0;
}

int run_explain(const Arguments& arguments, const Context& context) {
  const std::vector<const RuleText*> rules = find_rules(arguments.text("rule"), fault_rules());
  context.show(rules_view(rules, arguments.has("rule")));
  return 0;
}

}  // namespace

std::vector<Command> lookup_commands() {
  return {{"chips",
           "List the chips, or give one's figures with their evidence",
           "opsmith chips\nopsmith chips 910B4",
           {{"name", "NAME", "A chip or a family", Option::Kind::positional}, kChipOption, kChipFileOption},
           run_chips},
          {"explain",
           "List the rules, or say when one fires and what to do",
           "opsmith explain\nopsmith explain host-gaps\nopsmith explain M4",
           {{"rule", "RULE", "A rule's name, or the number of a published check", Option::Kind::positional}},
           run_explain}};
}

}  // namespace opsmith
