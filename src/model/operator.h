#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/finding.h"
#include "model/profile.h"

namespace opsmith {

/// How far a FLOP count can be trusted.
enum class FlopsKind : std::uint8_t {
  unknown,
  none,          ///< The operator only moves data.
  inconsistent,  ///< The shapes contradict each other or the counter.
  exact,
  padded,  ///< Of the stored shape; the logical one is or may be smaller.
  causal,
  dense,
  upper_bound,
  lower_bound,
  recorded,
  user_shape,
  user_flops,
};

enum class WorkFamily : std::uint8_t { other, matmul, conv, attention, attention_grad, vector };

/// The arithmetic of one call. A multiply-add counts two.
struct Work {
  double flops = kUnknown;
  FlopsKind kind = FlopsKind::unknown;
  WorkFamily family = WorkFamily::other;
  DType dtype = DType::unknown;
  bool skips_input = false;    ///< A stride wider than the filter.
  bool may_overstate = false;  ///< Then no bound and no saving rests on it.
  double logical_flops = kUnknown;
  std::string_view note;

  // Attention only.
  double head_dim = kUnknown;
  double query_length = kUnknown;
  double key_length = kUnknown;

  [[nodiscard]] bool on_cube() const { return family != WorkFamily::other && family != WorkFamily::vector; }
  [[nodiscard]] bool is_attention() const {
    return family == WorkFamily::attention || family == WorkFamily::attention_grad;
  }
  [[nodiscard]] double sure_flops() const { return may_overstate ? kUnknown : flops; }
};

/// The least memory traffic of one call: each byte that it needs read once, each result written once.
struct Traffic {
  double bytes = kUnknown;
  float largest_input_bytes = 0;
  float largest_output_bytes = 0;
  bool scattered = false;     ///< In pieces too small to stream, so the memory's roof does not apply.
  bool touches_part = false;  ///< Of its inputs, as a gather does.
  std::string_view note;
};

/// Both are unknown where they would exceed the chip's limit.
struct Rate {
  double tflops = kUnknown;
  double mfu = kUnknown;
};

enum class Bound : std::uint8_t { unknown, compute, memory, scalar, latency, communication, cpu };

struct Roofline {
  double peak_tflops = kUnknown;   ///< Of the unit and type that do the work.
  double limit_tflops = kUnknown;  ///< The peak; if that is unknown, what no chip in question exceeds.
  double bandwidth_gbs = kUnknown;
  double bandwidth_share = kUnknown;  ///< Of the memory's peak.
  bool from_l2 = false;               ///< Faster than memory can be, so no share is given.
  double flops_per_byte = kUnknown;
  Bound side = Bound::unknown;  ///< Which roof is lower.
  double ideal_us = kUnknown;
};

/// What the cores did in one launch, both core types taken together.
struct Load {
  MetricValues<kPipeCount> busy;  ///< Shares of `core_us`.
  Metric lead = Metric::cube;     ///< The busiest pipe other than the scalar unit.
  double core_us = kUnknown;
  bool on_vector_cores = false;  ///< Whether they, not the cube cores, set the pace.
  double cores = kUnknown;       ///< Of that type, at least.
  double cores_used = kUnknown;
  double cores_active = kUnknown;       ///< On average over the task.
  double cube_flops = kUnknown;         ///< By the MAC counter, with padding and overhead: an upper estimate.
  double counted_memory_us = kUnknown;  ///< The counted transfers that miss L2, at the memory's peak.
  double cube_share = kUnknown;         ///< Of the chip's cube cycles; the MFU cannot be higher.

  [[nodiscard]] bool has_pipes() const { return known(busy[Metric::mte2]); }
  [[nodiscard]] bool cube_is_active() const { return busy[Metric::cube] > 0.01; }
};

/// All calls of one kernel on one shape.
struct Operator {
  const Kernel* kernel = nullptr;
  std::string_view name;        ///< The kernel's, without a serial number.
  std::uint64_t type_hash = 0;  ///< Of the type, else of the name; operators that share it are alike.
  bool measured = true;
  bool communicates = false;  ///< Alone or fused with arithmetic.

  std::size_t calls = 0;
  double total_us = 0;
  double median_us = kUnknown;
  double min_us = kUnknown;
  double max_us = kUnknown;

  /// The sound launch nearest to the median. Counters are its own, so evidence has a line in the file.
  Task sample;
  Counters counters;
  std::size_t corrupt_calls = 0;
  std::size_t calls_without_counters = 0;

  /// The 310P runs one operator on both core types at once. The AI core's half stands for both.
  bool is_second_half = false;
  double call_us = kUnknown;  ///< The median, of the slower half if there are two.

  Work work;
  Traffic traffic;
  Rate rate;
  Roofline roofline;
  Load load;
  Bound bound = Bound::unknown;
  const RuleText* cause = nullptr;  ///< The rule that explains the bound.

  [[nodiscard]] double mean_us() const { return total_us / static_cast<double>(calls); }
  /// Falls back on the mean where there is no median.
  [[nodiscard]] double typical_us() const { return value_or(call_us, mean_us()); }
  /// By the type or by the counter.
  [[nodiscard]] bool uses_cube() const { return work.on_cube() || load.cube_is_active(); }
  [[nodiscard]] bool has_sure_mfu() const { return work.on_cube() && !work.may_overstate && known(rate.mfu); }
  /// The tighter of the two upper bounds, by the shapes and by the counter.
  [[nodiscard]] double mfu_ceiling() const {
    return std::fmin(work.on_cube() ? rate.mfu : kUnknown, load.cube_share);
  }
  [[nodiscard]] const CoreCounters& main_counters() const {
    return load.on_vector_cores ? counters.vector : counters.cube;
  }
  [[nodiscard]] std::string label() const { return kernel_label(kernel->type.empty() ? name : kernel->type); }
};

std::string_view name_of(FlopsKind kind);

/// Empty for unknown.
std::string_view name_of(Bound bound);

}  // namespace opsmith
