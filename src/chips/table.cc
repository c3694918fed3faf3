#include "chips/table.h"

#include <toml++/toml.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace opsmith {
namespace {

constexpr std::string_view kBuiltinToml =
#include "chips.toml.inc"
    ;

std::string chip_key(std::string_view name) {
  std::string key = fold(name);
  if (key.starts_with("ascend")) key.erase(0, 6);
  // Early releases called the 950 parts Ascend910_95xx.
  if (key.starts_with("91095") && key.size() > 5) key.replace(0, 3, "950pr");
  return key;
}

struct Row {
  std::string name;
  const toml::table* fields;
};

/// Reads the rows of one TOML file into a table.
struct Loader {
  ChipTable& table;
  const std::string& path;
  bool from_user;

  [[noreturn]] void refuse(const toml::node& node, const std::string& cause) const {
    fail("{}:{}: {}", path, node.source().begin.line, cause);
  }

  /// In the file's order, which toml++ does not keep.
  [[nodiscard]] std::vector<Row> rows_of(const toml::node& section) const {
    if (!section.is_table()) refuse(section, "expected a table such as [chip.NAME]");
    std::vector<Row> rows;
    for (const auto& [name, fields] : *section.as_table()) {
      if (!fields.is_table()) refuse(fields, "expected a table such as [chip.NAME]");
      rows.push_back({std::string(name.str()), fields.as_table()});
    }
    std::ranges::stable_sort(rows, {}, [](const Row& row) { return row.fields->source().begin.line; });
    return rows;
  }

  void set_figure(Chip& chip, std::string_view key, const toml::node& node, std::string evidence) const {
    const auto figures = chip_figures();
    const auto figure = std::ranges::find(figures, key, &ChipFigure::key);
    if (figure == figures.end()) {
      std::vector<std::string> keys = {"like", "source"};
      for (const ChipFigure& each : figures) keys.emplace_back(each.key);
      refuse(node, fmt::format("unknown key '{}'{}", key, suggestion(key, keys)));
    }
    const toml::array* pair = node.as_array();
    const bool has_evidence = pair && pair->size() == 2 && (*pair)[1].is_string();
    if (has_evidence) evidence = (*pair)[1].value_or(std::string());
    const double value = (has_evidence ? (*pair)[0] : node).value<double>().value_or(kUnknown);
    const bool may_be_zero = is_one_of(key, "fused_cores vector_cores");
    if (!(value < 1e9) || !(value > 0 || (value == 0 && may_be_zero))) {
      refuse(node, fmt::format("'{}' must be a positive number or [number, \"evidence\"]", key));
    }
    chip.*figure->value = value;
    chip.evidence[figure->key] = std::move(evidence);
  }

  void set_figures(Chip& chip, const Row& row) const {
    const std::string source = (*row.fields)["source"].value_or(from_user ? path : "ini");
    for (const auto& [key, node] : *row.fields) {
      if (!is_one_of(key.str(), "like family source aliases default"))
        set_figure(chip, key.str(), node, source);
    }
  }

  void add_family(const Row& row) const {
    ChipFamily family;
    if (const auto like = (*row.fields)["like"].value<std::string>()) {
      family.shared = find_family(table, *like)->shared;
    }
    family.shared.name = family.shared.family = row.name;
    family.default_chip = (*row.fields)["default"].value_or("");
    if (const toml::array* aliases = (*row.fields)["aliases"].as_array()) {
      for (const toml::node& alias : *aliases) family.aliases.emplace_back(alias.value_or(""));
    }
    set_figures(family.shared, row);
    table.families.push_back(std::move(family));
  }

  [[nodiscard]] Chip inherited(const Row& row) const {
    for (const std::string_view key : {"like", "family"}) {
      const toml::node* node = row.fields->get(key);
      if (!node) continue;
      const std::string name = node->value_or("");
      if (const Chip* chip = key == "like" ? find_chip(table, name) : nullptr) return *chip;
      if (const ChipFamily* family = find_family(table, name)) return family->shared;
      refuse(*node, fmt::format("unknown chip '{}'; `opsmith chips` lists them", name));
    }
    const Chip* old = find_chip(table, row.name);
    return old ? *old : Chip();
  }

  void add_chip(const Row& row) const {
    Chip chip = inherited(row);
    set_figures(chip, row);
    chip.name = row.name;
    if (!from_user) {
      table.chips.push_back(std::move(chip));
      return;
    }
    if (const Chip* old = find_chip(table, row.name)) {
      chip.name = old->name;
      table.chips.erase(table.chips.begin() + (old - table.chips.data()));
    }
    table.chips.insert(table.chips.begin(), std::move(chip));
  }

  void load(std::string_view text) const {
    // toml++ recurses once for each part of a dotted key, and sets no limit of its own.
    if (std::ranges::count(text, '.') > 4096) fail("{}: has more than the limit of 4096 dots", path);
    toml::table file;
    try {
      file = toml::parse(text);
    } catch (const toml::parse_error& error) {
      fail("{}:{}: {}", path, error.source().begin.line, error.description());
    }
    for (const auto& [key, node] : file) {
      if (from_user && key.str() != "chip") refuse(node, "expected only [chip.NAME] tables");
    }
    if (!file.contains("chip")) fail("{}: has no [chip.NAME] table", path);
    if (!from_user) {
      for (const auto& [tag, meaning] : *file["sources"].as_table()) {
        table.sources.emplace(tag.str(), meaning.value_or(""));
      }
      for (const Row& row : rows_of(*file.get("family"))) add_family(row);
    }
    for (const Row& row : rows_of(*file.get("chip"))) add_chip(row);
  }
};

}  // namespace

ChipTable builtin_chips() {
  ChipTable table;
  Loader{table, "chips.toml", false}.load(kBuiltinToml);
  return table;
}

void add_chips(ChipTable& table, std::string_view toml, const std::string& path) {
  Loader{table, path, true}.load(toml);
}

const Chip* find_chip(const ChipTable& table, std::string_view name) {
  const std::string key = chip_key(name);
  const auto chip = std::ranges::find(table.chips, key, [](const Chip& each) { return chip_key(each.name); });
  return chip == table.chips.end() ? nullptr : &*chip;
}

const ChipFamily* find_family(const ChipTable& table, std::string_view name) {
  const auto named = [key = chip_key(name)](const std::string& each) { return chip_key(each) == key; };
  for (const ChipFamily& family : table.families) {
    if (named(family.shared.name) || std::ranges::any_of(family.aliases, named)) return &family;
  }
  return nullptr;
}

const Chip& require_chip(const ChipTable& table, std::string_view name) {
  if (const Chip* chip = find_chip(table, name)) return *chip;
  if (const ChipFamily* family = find_family(table, name)) return *find_chip(table, family->default_chip);
  std::vector<std::string> names;
  names.reserve(table.chips.size());
  for (const Chip& chip : table.chips) names.push_back(chip.name);
  fail("unknown chip '{}'{} (`opsmith chips` lists them)", name, suggestion(chip_key(name), names));
}

}  // namespace opsmith
