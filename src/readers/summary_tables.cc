// op_statistic and step_trace_time: the profiler's own sums.

#include "base/error.h"
#include "base/text.h"
#include "readers/formats.h"
#include "readers/kernel_text.h"

namespace opsmith {
namespace {

constexpr std::string_view kExposed = "communicationnotoverlapped";

bool is_time(double us) { return us >= 0 && us < 1e13; }

void read_op_statistic(const Input& input, Capture& capture) {
  const CsvHeader& header = input.header;
  read_rows(input, capture, [&](const CsvRow& row, std::uint32_t line) -> std::string {
    const auto number = [&](std::string_view column) { return row.number(header.find(column)); };
    const std::string type = row.text(header.find("optype"));
    const std::string engine = row.text(header.find("coretype"));
    const int calls = to_count(number("count"), 0);
    if (calls == 0 || !is_time(number("totaltimeus"))) return "the count or the total time is not a number";
    if (row.bare(header.find("coretype")).empty()) return "the row names no core type";
    Run& summary = capture.summary(input.path(), to_count(number("deviceid"), kNoId));
    summary.type_totals.push_back({{.name = type, .type = type, .engine = parse_engine(engine)},
                                   static_cast<std::size_t>(calls),
                                   number("totaltimeus"),
                                   number("mintimeus"),
                                   number("maxtimeus"),
                                   line});
    return "";
  });
}

void read_step_trace(const Input& input, Capture& capture) {
  const CsvHeader& header = input.header;
  read_rows(input, capture, [&](const CsvRow& row, std::uint32_t /*line*/) -> std::string {
    const auto number = [&](std::string_view column) { return row.number(header.find(column)); };
    StepSplit step = {.step = to_count(number("step"), kNoId),
                      .compute_us = number("computing"),
                      .exposed_communication_us = number(kExposed),
                      .hidden_communication_us = number("overlapped"),
                      .idle_us = number("free")};
    if (!is_time(step.compute_us) || !is_time(step.exposed_communication_us) || !is_time(step.idle_us)) {
      return "a time is not a number";
    }
    // The Stage column leaves out pipeline bubbles.
    step.wall_us = step.compute_us + step.exposed_communication_us + step.idle_us;
    capture.summary(input.path(), to_count(number("deviceid"), kNoId)).recorded_steps.push_back(step);
    return "";
  });
}

}  // namespace

const Format kOpStatistic = {
    .has_header =
        [](const CsvHeader& header) {
          return header.has("optype") && header.has("coretype") && header.has("count") &&
                 header.has("totaltimeus");
        },
    .read = read_op_statistic,
};

const Format kStepTrace = {
    // The cluster analyser's table of the same name has an Index column and rows of several ranks.
    .has_header =
        [](const CsvHeader& header) {
          return header.has("computing") && header.has(kExposed) && !header.has("index");
        },
    .read = read_step_trace,
};

}  // namespace opsmith
