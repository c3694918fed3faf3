#pragma once

#include <array>
#include <utility>
#include <vector>

#include "readers/counter_columns.h"
#include "readers/csv.h"
#include "readers/kernel_text.h"

namespace opsmith {

/// The cells that are read in every row of a task table.
struct RowCells {
  std::size_t columns;
  int duration, start, step, device;
  std::array<int, 2> core_times;
  std::vector<std::pair<int, int>> kernel_spans;  ///< Runs of neighbouring cells that describe the kernel.
};

/// Where op_summary or kernel_details has what. Column order and presence vary.
struct TaskColumns {
  RowCells row;
  std::array<int, kKernelColumns.size()> kernel;
  std::vector<std::pair<int, CounterColumn>> counters;
  int cube_occupancy;
  int wait;

  // Only a quarter of the separators matter in most rows.
  CsvProjection projection;
  RowCells projected_row;
};

TaskColumns find_task_columns(const CsvHeader& header);

bool is_task_table(const CsvHeader& header);

}  // namespace opsmith
