#include "readers/formats.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace opsmith {
namespace {

constexpr std::size_t kHeadBytes = 32 << 10;

constexpr Format kTaskTime = {
    .has_header =
        [](const CsvHeader& header) { return header.has("kernelname") && header.has("tasktimeus"); },
    .refusal = "is msprof's task_time table, which has no shapes or counters; give op_summary or its folder",
};
constexpr Format kHostCalls = {
    .has_header = [](const CsvHeader& header) { return header.has("apiname hostselfdurationus"); },
    .refusal = "lists host calls, not device tasks; give op_summary, kernel_details or their folder",
};
constexpr Format kTimeline = {
    .has_head = [](std::string_view head) { return contains_one_of(head, "\"ph\" \"traceEvents\""); },
    .refusal = "is a timeline, which is not supported; give op_summary, kernel_details or their folder",
};
constexpr Format kArchive = {
    .has_head =
        [](std::string_view head) { return head.starts_with("PK\3\4") || head.starts_with("\x1F\x8B"); },
    .refusal = "is an archive or a workbook; unpack it, or save the sheet as CSV",
};

}  // namespace

std::span<const Format* const> formats() {
  static constexpr std::array kFormats = {
      &kDeviceInfo,  &kProfilerInfo, &kOpBasicInfo, &kOpMetrics, &kVisualizeData, &kTaskTable, &kTaskDatabase,
      &kOpStatistic, &kStepTrace,    &kTaskTime,    &kHostCalls, &kTimeline,      &kArchive};
  return kFormats;
}

const Format* recognise(Input& input) {
  input.head = input.file->head(kHeadBytes);
  const Format* found = nullptr;
  const auto find = [&](auto test) {
    const auto format = std::ranges::find_if(formats(), test);
    found = format == formats().end() ? nullptr : *format;
    return found != nullptr;
  };
  const auto header_found = find_csv_header(input.head, [&](const CsvHeader& header) {
    return find([&](const Format* format) { return format->has_header && format->has_header(header); });
  });
  if (header_found)
    input.header = *header_found;
  else
    find([&](const Format* format) { return format->has_head && format->has_head(input.head); });
  return found;
}

}  // namespace opsmith
