// The CSVs of `msprof op`: OpBasicInfo, and seven metric tables with a row per block and core.

#include <algorithm>

#include "base/text.h"
#include "readers/formats.h"
#include "readers/kernel_text.h"

namespace opsmith {
namespace {

void read_basic_info(const Input& input, Capture& capture) {
  const CsvHeader& header = input.header;
  std::size_t rows = 0;
  read_rows(input, capture, [&](const CsvRow& row, std::uint32_t line) -> std::string {
    const auto number = [&](std::string_view column) { return row.number(header.find(column)); };
    if (!is_launch_duration(number("taskdurationus"))) return "the task duration is not a positive number";
    if (rows++ > 0) return "OpBasicInfo describes one launch, and this is a further row";
    OpLaunch& launch = capture.launch(input.path());
    launch.kernel = {.name = row.text(header.find("opname")),
                     .engine = parse_engine(row.text(header.find("optype"))),
                     .blocks = to_count(number("blockdim blocknum"), 0),
                     .mix_blocks = to_count(number("mixblockdim mixblocknum"), 0)};
    launch.duration_us = number("taskdurationus");
    launch.device = to_count(number("deviceid"), kNoId);
    launch.current_mhz = positive_or_unknown(number("currentfreq"));
    launch.location = {input.path(), line};
    launch.chip.mhz = positive_or_unknown(number("ratedfreq"));
    launch.chip.archs = header.has("mixblockdim mixblocknum") ? std::vector{2201, 3510} : std::vector{2002};
    launch.chip.source = "OpBasicInfo.csv";
    return "";
  });
}

void read_metrics(const Input& input, Capture& capture) {
  const CsvHeader& header = input.header;
  std::vector<std::pair<int, CounterColumn>> counters;
  for (int column = 0; column < std::ssize(header.names); ++column) {
    if (const auto counter = parse_counter_column(header.names[column]))
      counters.emplace_back(column, *counter);
  }
  const int block_column = header.find("blockid");
  const int core_column = header.find("subblockid");
  std::map<SubCore, CoreCells> cores;
  read_rows(input, capture, [&](const CsvRow& row, std::uint32_t /*line*/) -> std::string {
    // The 310P has one row for the whole kernel, with the vector unit's figures under aic_.
    const std::string core_name = core_column == kNoColumn ? "cube0" : fold(row.bare(core_column));
    const SubCore core = {block_column == kNoColumn ? 0 : to_count(row.number(block_column), -1),
                          core_name.starts_with("vector") ? Side::vector : Side::cube,
                          core_name.ends_with('1') ? 1 : 0};
    if (core.block < 0 || !contains_one_of(core_name, "cube vector"))
      return "the row names no block and core";
    CoreCells& cells = cores[core] = {};
    for (const auto& [column, counter] : counters) {
      if (counter.side == core.side) cells.add(counter, row.number(column));
    }
    return "";
  });
  OpLaunch& launch = capture.launch(input.path());
  if (launch.location.file.empty()) launch.location = {input.path(), 0};
  if (block_column != kNoColumn) launch.table_rows[input.path()] = cores.size();
  for (const auto& [core, cells] : cores) launch.from_tables[core].fill_from(cells);
  launch.is_950 |= header.has("aivvecsfuratio aivvecsfucfltratio aicreadclosehit aivubreadbwgmgbs");
  if (launch.is_950) launch.chip.archs = {3510};
  if (header.has("aivvecfops aivvecbankcfltratio aivr0readcachehit")) launch.chip.archs = {2201};
}

bool is_metric_table(const CsvHeader& header) {
  if (header.has("blockid") && header.has("subblockid")) return true;
  return !header.has("opname name") && header.has("aictimeus aicl2cachehitrate");
}

}  // namespace

const Format kOpBasicInfo = {
    .has_header =
        [](const CsvHeader& header) {
          return header.has("taskdurationus") && header.has("ratedfreq pid") && !header.has("taskid");
        },
    .read = read_basic_info,
};

const Format kOpMetrics = {.has_header = is_metric_table, .read = read_metrics};

}  // namespace opsmith
