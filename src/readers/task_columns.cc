#include "readers/task_columns.h"

#include <algorithm>

namespace opsmith {
namespace {

constexpr std::string_view kDuration = "taskdurationus durationus";
constexpr std::string_view kStart = "taskstarttimeus starttimeus";

template <typename Visit>
void for_each_span(RowCells& cells, Visit visit) {
  for (int* cell : {&cells.duration, &cells.start, &cells.step, &cells.device, &cells.core_times.front(),
                    &cells.core_times.back()}) {
    if (*cell != kNoColumn) visit(*cell, *cell);
  }
  for (auto& [first, last] : cells.kernel_spans) visit(first, last);
}

void project(TaskColumns& columns) {
  std::vector<bool> recorded(columns.row.columns);  // The separator after each column.
  for_each_span(columns.row, [&](int first, int last) {
    if (first > 0) recorded[first - 1] = true;
    recorded[last] = true;
  });
  columns.projection = CsvProjection(recorded);
  columns.projected_row = columns.row;
  for_each_span(columns.projected_row, [&](int& first, int& last) {
    last = first = static_cast<int>(std::count(recorded.begin(), recorded.begin() + first, true));
  });
}

}  // namespace

TaskColumns find_task_columns(const CsvHeader& header) {
  TaskColumns columns = {.row = {header.names.size(),
                                 header.find(kDuration),
                                 header.find(kStart),
                                 header.find("stepid"),
                                 header.find("deviceid"),
                                 {kNoColumn, kNoColumn}},
                         .cube_occupancy = header.find("cubeutilization"),
                         .wait = header.find("taskwaittimeus waittimeus")};
  std::ranges::transform(kKernelColumns, columns.kernel.begin(),
                         [&](std::string_view names) { return header.find(names); });
  for (int column = 0; column < std::ssize(header.names); ++column) {
    if (std::ranges::count(columns.kernel, column) > 0) {
      auto& spans = columns.row.kernel_spans;
      if (spans.empty() || spans.back().second != column - 1) spans.emplace_back(column, column);
      spans.back().second = column;
    } else if (const auto counter = parse_counter_column(header.names[column])) {
      columns.counters.emplace_back(column, *counter);
      if (counter->metric == Metric::time_us)
        columns.row.core_times[static_cast<int>(counter->side)] = column;
    }
  }
  project(columns);
  return columns;
}

bool is_task_table(const CsvHeader& header) {
  // Other tables have a name and a duration too: torch_npu's memory records, and our own output.
  return header.has(kDuration) && header.has("opname name") && !header.has("flopskind") &&
         (header.has(kStart) || header.has("optype type tasktype acceleratorcore inputshapes"));
}

}  // namespace opsmith
