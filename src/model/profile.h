#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/big_vector.h"
#include "model/counters.h"
#include "model/kernel.h"

namespace opsmith {

/// For a rank, device or step that was not recorded.
inline constexpr int kNoId = -1;

inline double to_us(std::int64_t ns) { return static_cast<double>(ns) / 1000; }

struct Location {
  std::string file;
  std::uint32_t line = 0;  ///< From 1; 0 where a file has no lines.

  // In source code only.
  std::string code;
  std::string label;   ///< What happens there.
  std::string caller;  ///< "add.asc:40", if the function was inlined.
};

enum class CounterState : std::uint8_t { sound, absent, corrupt };

/// One launch. Small, since there may be tens of millions.
struct Task {
  static constexpr std::int64_t kNoStart = -1;
  static constexpr std::uint8_t kNoDevice = 255;

  std::int64_t start_ns = kNoStart;
  std::int64_t duration_ns = 0;
  std::uint64_t record = 0;  ///< For Source::open_counters.
  std::uint32_t kernel = 0;  ///< Into Run::kernels.
  std::uint32_t line = 0;    ///< In a file without lines, the row.
  std::int32_t step = kNoId;
  std::uint16_t source = 0;  ///< Into Run::sources.
  std::uint8_t device = kNoDevice;
  CounterState counters = CounterState::sound;

  [[nodiscard]] std::int64_t end_ns() const { return start_ns + duration_ns; }
  [[nodiscard]] double duration_us() const { return to_us(duration_ns); }
};

/// Thread-safe.
using CounterLookup = std::function<Counters(std::uint64_t record)>;

/// A file that tasks came from.
struct Source {
  std::string path;
  bool has_lines = false;
  std::vector<std::uint32_t> lines_without_data;  ///< Rising: title, header and empty lines.

  /// Counters are two thirds of a table and only a few launches' are needed, so they are decoded on
  /// demand. Empty if the file has none.
  std::function<CounterLookup()> open_counters;
};

/// What a profile says about its chip, other than through counters.
struct ChipRecord {
  std::string name;        ///< A SoC or a family.
  std::vector<int> archs;  ///< Those that the format allows; empty for any.
  double cube_cores = kUnknown;
  double vector_cores = kUnknown;
  double mhz = kUnknown;
  std::string source;
};

/// Wall time, split so that compute + exposed communication + idle = wall.
struct StepSplit {
  int step = kNoId;
  double wall_us = kUnknown;
  double compute_us = kUnknown;
  double exposed_communication_us = kUnknown;
  double hidden_communication_us = kUnknown;
  double idle_us = kUnknown;
  double mfu = kUnknown;
  double mfu_coverage = kUnknown;  ///< The share of cube kernels' time whose FLOPs are in `mfu`.

  /// Adds the times; those of an empty split count as 0.
  void add(const StepSplit& other);

  /// What does not depend on the other ranks.
  [[nodiscard]] double own_us() const { return compute_us + idle_us; }
};

/// A row of op_statistic.
struct TypeTotal {
  Kernel kernel;
  std::size_t calls = 0;
  double total_us = 0;
  double min_us = kUnknown;
  double max_us = kUnknown;
  std::uint32_t line = 0;
};

/// Input that could not be used.
struct Damage {
  Location location;  ///< Of the first case.
  std::string cause;
  std::size_t dropped_rows = 0;
};

enum class Clock : std::uint8_t {
  exact,
  absent,
  rounded,    ///< By a spreadsheet.
  repeating,  ///< One kernel starts several times at the same instant.
};

/// One capture of one device: a rank.
struct Run {
  std::string folder;  ///< Of the whole capture.
  int rank = kNoId;
  int device = kNoId;
  ChipRecord chip;

  std::vector<Source> sources;
  std::vector<Kernel> kernels;
  BigVector<Task> tasks;  ///< Distinct; in order of start if the clock is exact.
  Clock clock = Clock::absent;

  // The profiler's own sums. They stand in for tasks that are absent, and show when some are missing.
  std::vector<StepSplit> recorded_steps;
  std::vector<TypeTotal> type_totals;

  std::size_t repeated_tasks = 0;
  std::vector<Task> repeated_rows;  ///< Those of them that repeat a row of their own file.
  std::vector<Damage> damage;
};

struct Profile {
  std::vector<Run> runs;
};

Location location_of(const Run& run, const Task& task);

/// The data row in its file, from 1.
std::uint32_t row_of(const Run& run, const Task& task);

}  // namespace opsmith
