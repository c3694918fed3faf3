#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/profile.h"

namespace opsmith {

enum class Side : std::uint8_t { cube, vector };

/// What one counter column, under any of its names, says.
struct CounterColumn {
  enum class Form : std::uint8_t {
    value,      ///< The metric itself.
    part,       ///< To be added to the metric's other parts.
    busy_time,  ///< A pipe's time, not its share.
    hits,
    misses,
  };

  Side side;
  Metric metric;
  Form form;
  double scale;  ///< To the metric's unit.
};

/// Takes a folded name: "aicmte2ratio", "vecexetimeus", "aivtotaltime".
std::optional<CounterColumn> parse_counter_column(std::string_view name);

/// One core type's cells in one row, before they are reconciled.
struct CoreCells {
  MetricValues<kMetricCount> values;
  MetricValues<kMetricCount> parts;
  MetricValues<kPipeCount> busy_us;
  double l2_hits = 0;
  double l2_misses = 0;

  /// Ignores an unknown value.
  void add(const CounterColumn& column, double value);

  /// Takes from `other` what is unknown here.
  void fill_from(const CoreCells& other);

  /// The metric, or the sum of its parts.
  [[nodiscard]] double value(Metric metric) const { return value_or(values[metric], parts[metric]); }
};

/// For a row of a task table or a database.
CoreCounters task_counters(const CoreCells& cells);

/// A core cannot be busy for longer than its task. The profiler's estimate can be twice too high when
/// the last round of blocks is short; beyond that a cycle counter is corrupt.
inline CounterState counter_state_of(std::int64_t core_ns, std::int64_t duration_ns) {
  return core_ns < 0                        ? CounterState::absent
         : core_ns > 2 * duration_ns + 2000 ? CounterState::corrupt
                                            : CounterState::sound;
}

/// The architectures whose task tables have these folded counter names; empty if they do not tell.
std::vector<int> archs_with_columns(const std::vector<std::string>& names);

}  // namespace opsmith
