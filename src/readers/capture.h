#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/input_file.h"
#include "model/profile.h"
#include "readers/csv.h"
#include "readers/op_launch.h"
#include "readers/task_order.h"

namespace opsmith {

/// A file on its way to a reader.
struct Input {
  std::shared_ptr<const InputFile> file;
  std::string head;
  CsvHeader header;  ///< If it is a table.

  /// Thread-safe. Takes the bytes read since the last call.
  std::function<void(std::uint64_t)> advance = [](std::uint64_t) {};

  [[nodiscard]] const std::string& path() const { return file->path(); }
};

/// What the files of one profiler session add up to. Readers fill it; runs_of() makes sense of it.
struct Capture {
  std::vector<Run> tables;                   ///< One per file and device, with tasks.
  std::vector<Run> summaries;                ///< One per file and device, with the profiler's sums alone.
  std::map<std::string, OpLaunch> launches;  ///< Of `msprof op`, by folder.
  ChipRecord chip;
  int rank = kNoId;
  std::vector<Damage> damage;

  /// Splits a file's tasks by device, puts them in order and drops repeats.
  void add_table(Run table, const TaskSurvey& starts);

  /// The summary that `path` gives for a device.
  Run& summary(const std::string& path, int device);

  /// The launch that a file of `msprof op` belongs to.
  OpLaunch& launch(const std::string& path);
};

/// Up to a day.
inline bool is_task_duration(std::int64_t ns) { return ns >= 0 && ns <= 86'400'000'000'000; }

inline std::uint8_t task_device(std::int64_t id) {
  return id >= 0 && id < Task::kNoDevice ? static_cast<std::uint8_t>(id) : Task::kNoDevice;
}

/// Fills in what `chip` does not know yet.
void add_chip_record(ChipRecord& chip, const ChipRecord& more);

/// For small tables. `use` returns why a row is of no use, or nothing; such rows are counted in
/// `capture.damage`. A table without a usable row is an Error.
void read_rows(const Input& input, Capture& capture,
               const std::function<std::string(const CsvRow&, std::uint32_t line)>& use);

}  // namespace opsmith
