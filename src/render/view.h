#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "chips/table.h"
#include "model/calculation.h"
#include "model/execution.h"
#include "model/report.h"
#include "render/document.h"
#include "render/records.h"

namespace opsmith {

/// One answer in each of its forms. It refers to what it was made from.
struct View {
  /// `brief` asks for one screen.
  std::function<Document(bool brief)> document;
  std::function<void(Record&)> json_head = [](Record&) {};
  std::vector<RecordList> json_lists;
  RecordList csv;
  // For SARIF.
  std::span<const Finding> findings;
  std::string_view obstacle;
};

/// `top` limits operators and advice. Without it, only the documents are cut short.
View report_view(const Report& report, std::optional<std::size_t> top);
Document report_document(const Report& report, std::optional<std::size_t> top, bool brief);

View execution_view(const Execution& execution);
View calculation_view(const Calculation& calculation);
View chip_list_view(const ChipTable& table);
View chip_view(const Chip& chip, const ChipTable& table);
View rules_view(const std::vector<const RuleText*>& rules, bool in_full);

/// "910B4, 20 cube cores at 1650 MHz (from the counters)".
std::string describe_chip(const ChipChoice& choice);
bool has_one_chip(const Report& report);
void add_chip_fields(const ChipChoice& choice, Record& record);
void add_finding_fields(const Finding& finding, Record& record);

void write_sarif(const View& view, std::string_view version, std::ostream& out);

}  // namespace opsmith
