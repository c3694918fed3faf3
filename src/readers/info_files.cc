// msprof's info.json and torch_npu's profiler_info.json. Both describe the host too; none of that is read.

#include "base/text.h"
#include "readers/formats.h"
#include "readers/json.h"

namespace opsmith {
namespace {

constexpr std::uint64_t kMaxBytes = 16 << 20;

/// The profiler has no number of its own for A3.
std::string family_of_platform(int version) {
  switch (version) {
    case 1: return "910A";
    case 4: return "310P";
    case 5: return "910B";
    case 7: return "310B";
    case 15: return "950";
    default: return "";
  }
}

void read_device_info(const Input& input, Capture& capture) {
  simdjson::dom::parser parser;
  const Json info = parse_json(parser, input.file->whole(kMaxBytes), input.path());
  const Json device = info["DeviceInfo"].at(0);
  const auto figure = [&](const char* key) {
    return positive_or_unknown(to_count(json_number(device[key]), 0));
  };
  add_chip_record(capture.chip,
                  {.name = family_of_platform(to_count(json_number(info["platform_version"]), -1)),
                   .cube_cores = figure("ai_core_num"),
                   .vector_cores = figure("aiv_num"),
                   .mhz = positive_or_unknown(json_number(device["aic_frequency"])),
                   .source = "info.json"});
  if (capture.rank == kNoId) capture.rank = to_count(json_number(info["rank_id"]), kNoId);
}

void read_profiler_info(const Input& input, Capture& capture) {
  simdjson::dom::parser parser;
  const Json info = parse_json(parser, input.file->whole(kMaxBytes), input.path());
  capture.rank = to_count(json_number(info["rank_id"]), capture.rank);
}

}  // namespace

const Format kDeviceInfo = {
    .has_head =
        [](std::string_view head) {
          return contains_one_of(head.substr(0, 4096), "\"DeviceInfo\" \"cpuCores\"");
        },
    .read = read_device_info,
};

const Format kProfilerInfo = {
    .has_head = [](std::string_view head) { return contains(head.substr(0, 4096), "\"common_config\""); },
    .read = read_profiler_info,
};

}  // namespace opsmith
