#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/number.h"

namespace opsmith {

enum class Metric : std::uint8_t {
  // Busy shares of the core's time. Pipes overlap, so they may sum above 1.
  cube,
  vector,
  scalar,
  mte1,
  mte2,
  mte3,
  fixpipe,

  time_us,     ///< The mean over the cores.
  cycles,      ///< Summed over the blocks, as are the counts below.
  cube_flops,  ///< Executed, padding included.
  icache_miss_rate,
  bank_conflicts,  ///< Share of the core's time.
  l2_hit_rate,
  loaded_bytes,
  stored_bytes,
  load_instructions,
  load_path_use,  ///< Share of one core's bandwidth from GM.

  // Per core.
  l0a_read_gbs,
  l0b_read_gbs,
  ub_read_gbs,
  ub_write_gbs,
};

inline constexpr std::size_t kPipeCount = static_cast<std::size_t>(Metric::fixpipe) + 1;
inline constexpr std::size_t kMetricCount = static_cast<std::size_t>(Metric::ub_write_gbs) + 1;

std::string_view name_of(Metric metric);

/// A value for each of the first `kCount` metrics, unknown at first.
template <std::size_t kCount>
class MetricValues {
 public:
  MetricValues() { values_.fill(static_cast<float>(kUnknown)); }
  double operator[](Metric metric) const { return values_[static_cast<std::size_t>(metric)]; }
  void set(Metric metric, double value) {
    values_[static_cast<std::size_t>(metric)] = static_cast<float>(std::abs(value) < 1e30 ? value : kUnknown);
  }
  /// Takes from `other` what is unknown here.
  void fill_from(const MetricValues& other) {
    for (std::size_t i = 0; i < kCount; ++i) {
      if (!known(values_[i])) values_[i] = other.values_[i];
    }
  }

 private:
  std::array<float, kCount> values_;
};

/// One core type's counters in one launch.
struct CoreCounters : MetricValues<kMetricCount> {
  std::vector<float> block_us;  ///< Only `msprof op` times each block.
};

struct Counters {
  CoreCounters cube;  ///< Where cube and vector are fused, the whole core.
  CoreCounters vector;
  double cube_occupancy = kUnknown;  ///< Share of all cube cores' time that was taken, busy or stalled.
  double wait_us = kUnknown;         ///< Since the end of the task before, by the profiler.
  double current_mhz = kUnknown;
  bool discarded = false;  ///< They held something impossible, and are now all unknown.
};

}  // namespace opsmith
