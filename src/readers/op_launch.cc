#include "readers/op_launch.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"

namespace opsmith {
namespace {

/// In mixed kernels before the 950, ratios and bandwidths are per task duration, not per the block's time.
double base_us(const OpLaunch& launch, Metric metric, double block_us) {
  const bool mixed = launch.kernel.engine == Engine::mix_cube || launch.kernel.engine == Engine::mix_vector;
  if (!mixed || launch.is_950 || metric == Metric::icache_miss_rate || metric == Metric::l2_hit_rate)
    return block_us;
  const bool is_ratio = static_cast<std::size_t>(metric) < kPipeCount || metric == Metric::bank_conflicts;
  return is_ratio ? std::max(std::floor(launch.duration_us), 1.0) : launch.duration_us;
}

bool is_count(Metric metric) {
  using enum Metric;
  return metric == cycles || metric == loaded_bytes || metric == stored_bytes || metric == load_instructions;
}

/// Counts are summed and the rest is weighted by each block's time, so idle blocks hardly count.
CoreCounters sum_blocks(const OpLaunch& launch, const std::map<SubCore, CoreCells>& cores, Side side,
                        bool own_base) {
  CoreCounters counters;
  std::array<double, kMetricCount> sums = {};
  std::array<double, kMetricCount> weights = {};
  double hits = 0;
  double misses = 0;
  for (const auto& [core, cells] : cores) {
    const double time_us = cells.values[Metric::time_us];
    if (core.side != side || !is_launch_duration(time_us)) continue;
    counters.block_us.push_back(static_cast<float>(time_us));
    hits += cells.l2_hits;
    misses += cells.l2_misses;
    for (std::size_t i = 0; i < kMetricCount; ++i) {
      const double busy_us = i < kPipeCount ? cells.busy_us[Metric(i)] : kUnknown;
      const double base = is_count(Metric(i)) ? 1 : own_base ? time_us : base_us(launch, Metric(i), time_us);
      const double amount = value_or(busy_us, cells.value(Metric(i)) * base);
      if (!known(amount)) continue;
      sums[i] += amount;
      weights[i] += time_us;
    }
  }
  for (std::size_t i = 0; i < kMetricCount; ++i) {
    if (weights[i] > 0) counters.set(Metric(i), is_count(Metric(i)) ? sums[i] : sums[i] / weights[i]);
  }
  if (hits + misses > 0) counters.set(Metric::l2_hit_rate, hits / (hits + misses));
  // The 310P has one row for all blocks.
  const bool one_row =
      counters.block_us.size() == 1 && launch.kernel.blocks > 1 && launch.chip.archs == std::vector{2002};
  counters.set(Metric::time_us, one_row ? counters.block_us[0] : kUnknown);
  if (one_row) counters.block_us.clear();
  counters.set(Metric::cube_flops, kUnknown);  // Here it counts instructions, whatever their size.
  return counters;
}

CoreCounters side_counters(const OpLaunch& launch, Side side) {
  CoreCounters counters = sum_blocks(launch, launch.from_tables, side, false);
  const CoreCounters more = sum_blocks(launch, launch.from_binary, side, true);
  counters.fill_from(more);
  if (counters.block_us.empty() && !known(counters[Metric::time_us])) counters.block_us = more.block_us;
  return counters;
}

/// With blocks missing, sums and block counts would be too low.
void keep_shares_only(CoreCounters& counters) {
  if (!counters.block_us.empty()) counters.set(Metric::time_us, std::ranges::max(counters.block_us));
  counters.block_us.clear();
  for (std::size_t i = 0; i < kMetricCount; ++i) {
    if (is_count(Metric(i))) counters.set(Metric(i), kUnknown);
  }
}

/// Without OpBasicInfo, the tables have to give the name, the duration and the kind of kernel.
OpLaunch completed(OpLaunch launch) {
  if (launch.kernel.name.empty()) {
    launch.kernel.name = std::filesystem::absolute(launch.location.file).parent_path().filename().string();
  }
  if (known(launch.duration_us)) return launch;
  std::array<int, 2> counts = {};
  for (const auto& [core, cells] : launch.from_tables) {
    launch.duration_us = std::fmax(launch.duration_us, cells.values[Metric::time_us]);
    ++counts[static_cast<int>(core.side)];
  }
  if (!is_launch_duration(launch.duration_us)) {
    fail("{}: has no times, and OpBasicInfo.csv is not beside it", launch.location.file);
  }
  launch.kernel.engine = counts[0] == 0   ? Engine::vector
                         : counts[1] == 0 ? Engine::ai_core
                                          : Engine::mix_cube;
  launch.kernel.blocks = counts[0] > 0 ? counts[0] : counts[1];
  return launch;
}

}  // namespace

void add_launch(const OpLaunch& launch, Run& run) {
  if (run.sources.size() > UINT16_MAX)
    fail("{}: more than 65536 launches in one capture", launch.location.file);
  if (!known(launch.duration_us)) {
    run.damage.push_back(
        {launch.location,
         "OpBasicInfo.csv is missing, so the slowest block's time stands in for the duration"});
  }
  const OpLaunch whole = completed(launch);
  Counters counters = {.cube = side_counters(whole, Side::cube),
                       .vector = side_counters(whole, Side::vector),
                       .current_mhz = whole.current_mhz};
  const std::size_t cores = std::size_t{0} + whole.kernel.blocks + whole.kernel.mix_blocks;
  for (const auto& [file, rows] : whole.table_rows) {
    if (rows >= cores) continue;
    run.damage.push_back(
        {{file},
         fmt::format("it has rows for {} of the launch's {} cores, so only their shares are used", rows,
                     cores)});
    keep_shares_only(counters.cube);
    keep_shares_only(counters.vector);
  }
  run.tasks.push_back({.duration_ns = std::llround(whole.duration_us * 1000),
                       .kernel = static_cast<std::uint32_t>(run.kernels.size()),
                       .line = std::max(whole.location.line, 1U),
                       .source = static_cast<std::uint16_t>(run.sources.size())});
  run.kernels.push_back(whole.kernel);
  Source& source = run.sources.emplace_back(Source{whole.location.file, whole.location.line > 0});
  for (std::uint32_t line = 1; line < whole.location.line; ++line) source.lines_without_data.push_back(line);
  source.open_counters = [counters] { return CounterLookup([counters](std::uint64_t) { return counters; }); };
}

}  // namespace opsmith
