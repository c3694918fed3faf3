#include "readers/capture.h"

#include <filesystem>

#include "base/error.h"

namespace opsmith {

void Capture::add_table(Run table, const TaskSurvey& starts) {
  for (Run& run : ordered_runs(std::move(table), starts)) tables.push_back(std::move(run));
}

Run& Capture::summary(const std::string& path, int device) {
  for (Run& run : summaries) {
    if (run.device == device && run.sources[0].path == path) return run;
  }
  if (summaries.size() >= 4096) fail("{}: more than 4096 devices' summaries in one folder", path);
  return summaries.emplace_back(Run{.device = device, .sources = {{.path = path, .has_lines = true}}});
}

OpLaunch& Capture::launch(const std::string& path) {
  return launches[std::filesystem::absolute(path).lexically_normal().parent_path().string()];
}

void add_chip_record(ChipRecord& chip, const ChipRecord& more) {
  if (chip.name.empty()) chip.name = more.name;
  if (chip.archs.empty()) chip.archs = more.archs;
  if (chip.source.empty()) chip.source = more.source;
  chip.cube_cores = value_or(chip.cube_cores, more.cube_cores);
  chip.vector_cores = value_or(chip.vector_cores, more.vector_cores);
  chip.mhz = value_or(chip.mhz, more.mhz);
}

void read_rows(const Input& input, Capture& capture,
               const std::function<std::string(const CsvRow&, std::uint32_t line)>& use) {
  constexpr std::uint64_t kChunkBytes = 1 << 16;
  const CsvHeader& header = input.header;
  const InputFile::Reader reader(*input.file);
  CsvLines lines;
  Damage damage;
  bool any_used = false;
  std::uint32_t line = header.line;
  for (std::uint64_t at = header.body_offset; at < input.file->size(); at += kChunkBytes) {
    lines.read(*input.file, reader, header, at, at + kChunkBytes);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      ++line;
      if (lines[i].holds_no_data(header)) continue;
      std::string cause = lines[i].fits(header) ? use(lines[i], line) : lines.misfit(i, header);
      any_used |= cause.empty();
      if (!cause.empty() && damage.dropped_rows++ == 0) damage = {{input.path(), line}, std::move(cause), 1};
    }
  }
  if (!any_used && damage.dropped_rows == 0) fail("{}:{}: a header, but no rows", input.path(), header.line);
  if (!any_used) fail("{}:{}: {}; no row is usable", input.path(), damage.location.line, damage.cause);
  if (damage.dropped_rows > 0) capture.damage.push_back(std::move(damage));
}

}  // namespace opsmith
