#include "model/wire.h"

#include <fmt/format.h>

#include "base/text.h"

namespace opsmith::wire {

using fmt::to_string;

std::string to_line(const Fields& fields) {
  std::string line;
  for (const std::string& field : fields) {
    if (&field != fields.data()) line += '\t';
    for (const char c : field) line += c == '\t' || c == '\n' ? ' ' : c;
  }
  return line + '\n';
}

Fields from_line(std::string_view line) {
  const std::vector<std::string_view> fields = split(trim(line, "\n"), '\t');
  return {fields.begin(), fields.end()};
}

std::string text_at(const Fields& fields, std::size_t index) {
  return index < fields.size() ? fields[index] : "";
}

std::uint64_t number_at(const Fields& fields, std::size_t index) {
  return std::strtoull(text_at(fields, index).c_str(), nullptr, 10);
}

Fields fields_of(const RunSettings& settings) {
  Fields fields = {settings.auto_sync ? "1" : "0", to_string(settings.threads),
                   to_string(settings.time_limit_s), settings.chip.name, settings.chip.family};
  for (const ChipFigure& figure : chip_figures()) fields.push_back(to_string(settings.chip.*figure.value));
  return fields;
}

RunSettings settings_from(const Fields& fields) {
  RunSettings settings = {.chip = {text_at(fields, 3), text_at(fields, 4)},
                          .auto_sync = number_at(fields, 0) != 0,
                          .threads = std::max(parse_count(text_at(fields, 1), 1), 1),
                          .time_limit_s = parse_number(text_at(fields, 2))};
  std::size_t next = 5;
  for (const ChipFigure& figure : chip_figures())
    settings.chip.*figure.value = parse_number(text_at(fields, next++));
  return settings;
}

Fields fields_of(const Fault& fault) {
  Fields fields = {std::string(kFault),
                   fault.rule,
                   std::string(name_of(fault.severity)),
                   fault.evidence,
                   fault.fix,
                   fault.kernel,
                   to_string(fault.cores),
                   to_string(fault.launch_cores)};
  for (const FaultSite& site : fault.sites)
    fields.insert(fields.end(), {to_string(site.return_address), site.label});
  return fields;
}

Fault fault_from(const Fields& fields) {
  Fault fault = {.rule = text_at(fields, 1),
                 .evidence = text_at(fields, 3),
                 .fix = text_at(fields, 4),
                 .kernel = text_at(fields, 5),
                 .cores = number_at(fields, 6),
                 .launch_cores = number_at(fields, 7)};
  for (const Severity severity : {Severity::warning, Severity::advice}) {
    if (text_at(fields, 2) == name_of(severity)) fault.severity = severity;
  }
  for (std::size_t i = 8; i < fields.size(); i += 2)
    fault.sites.push_back({number_at(fields, i), text_at(fields, i + 1)});
  return fault;
}

Fields fields_of(const LaunchRecord& launch) {
  return {std::string(kLaunch),           launch.kernel,
          to_string(launch.blocks),       to_string(launch.cube_cores),
          to_string(launch.vector_cores), to_string(launch.instructions),
          to_string(launch.host_us)};
}

LaunchRecord launch_from(const Fields& fields) {
  return {text_at(fields, 1),   number_at(fields, 2), number_at(fields, 3),
          number_at(fields, 4), number_at(fields, 5), parse_number(text_at(fields, 6))};
}

}  // namespace opsmith::wire
