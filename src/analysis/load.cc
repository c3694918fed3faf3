#include "analysis/load.h"

#include <algorithm>
#include <climits>

namespace opsmith {
namespace {

double side_time_us(const CoreCounters& side, double cores) {
  if (side.block_us.empty()) return side[Metric::time_us];
  // Blocks beyond the core count go round the cores again.
  std::vector<double> core_us(std::clamp<std::size_t>(to_count(cores, INT_MAX), 1, side.block_us.size()));
  for (std::size_t block = 0; block < side.block_us.size(); ++block)
    core_us[block % core_us.size()] += side.block_us[block];
  return std::ranges::max(core_us);
}

double working_blocks(const std::vector<float>& block_us) {
  const float slowest_us = std::ranges::max(block_us);
  return static_cast<double>(
      std::ranges::count_if(block_us, [&](float us) { return block_works(us, slowest_us); }));
}

}  // namespace

bool block_works(double block_us, double slowest_us) { return block_us >= 0.1 * slowest_us; }

Load load_of(const Kernel& kernel, const Counters& counters, double duration_us, const ChipChoice& choice) {
  const double cube_us = side_time_us(counters.cube, choice.fewest_cube_cores);
  const double vector_us = side_time_us(counters.vector, choice.fewest_vector_cores);
  const double longest_us = std::fmax(cube_us, vector_us);
  // Without times, by cycles: two vector cores go with each cube core.
  const double cube_length = value_or(known(longest_us) ? cube_us : counters.cube[Metric::cycles], 0);
  const double vector_length =
      value_or(known(longest_us) ? vector_us : counters.vector[Metric::cycles] / 2, 0);
  const double length = std::max(cube_length, vector_length);

  Load load;
  load.core_us = std::min(longest_us * value_or(choice.rated_mhz / choice.slower_mhz, 1), duration_us);
  for (std::size_t i = 0; i < kPipeCount; ++i) {
    const Metric pipe{static_cast<std::uint8_t>(i)};
    load.busy.set(pipe, std::fmax(counters.cube[pipe] * value_or(ratio(cube_length, length), 1),
                                  counters.vector[pipe] * value_or(ratio(vector_length, length), 1)));
    if (pipe != Metric::scalar && load.busy[pipe] > value_or(load.busy[load.lead], -1)) load.lead = pipe;
  }

  const bool cube_sets_pace = counters.cube[Metric::cube] > 0.01 && cube_length >= 0.5 * length;
  load.on_vector_cores = !cube_sets_pace && vector_length > cube_length;
  const CoreCounters& side = load.on_vector_cores ? counters.vector : counters.cube;
  const bool vector_kernel = kernel.engine == Engine::vector || kernel.engine == Engine::mix_vector;
  // Without counters, AI_CORE alone does not say which cores ran.
  const bool cores_known = length > 0 || kernel.engine != Engine::ai_core || choice.chip.fused_cores == 1;
  if (cores_known)
    load.cores =
        load.on_vector_cores || vector_kernel ? choice.fewest_vector_cores : choice.fewest_cube_cores;
  const int blocks =
      load.on_vector_cores && kernel.engine == Engine::mix_cube ? kernel.mix_blocks : kernel.blocks;
  load.cores_used = std::min(
      side.block_us.empty() ? positive_or_unknown(blocks) : working_blocks(side.block_us), load.cores);
  const double missed_bytes = side[Metric::loaded_bytes] * (1 - side[Metric::l2_hit_rate]);
  load.counted_memory_us = missed_bytes / choice.chip.memory_gbs / 1e3;
  const double cycles_per_core = choice.rated_mhz * duration_us;
  load.cores_active = ratio(side[Metric::cycles], cycles_per_core);
  const double cube_share = ratio(counters.cube[Metric::cube] * counters.cube[Metric::cycles],
                                  cycles_per_core * choice.chip.cube_cores);
  if (cube_share >= 0.001 && cube_share <= 1) load.cube_share = cube_share;
  return load;
}

double counter_flops(const Counters& counters, const Chip& chip, DType dtype) {
  const double busy_cycles = counters.cube[Metric::cube] * counters.cube[Metric::cycles];
  return positive_or_unknown(value_or(positive_or_unknown(counters.cube[Metric::cube_flops]),
                                      busy_cycles * cube_ops_per_cycle(chip, dtype)));
}

}  // namespace opsmith
