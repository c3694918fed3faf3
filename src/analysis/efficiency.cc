#include "analysis/efficiency.h"

#include <algorithm>

#include "analysis/load.h"
#include "analysis/work/work.h"

namespace opsmith {
namespace {

/// Above any chip's ratio of peak to bandwidth, so the memory's speed does not matter.
constexpr double kSurelyComputeFlopsPerByte = 600;

constexpr double kFastestL2Gbs = 8800;

void place_bandwidth(Operator& op, const Chip& chip) {
  Roofline& roofline = op.roofline;
  roofline.bandwidth_gbs = ratio(op.traffic.bytes, op.call_us) / 1e3;
  roofline.bandwidth_share = roofline.bandwidth_gbs / chip.memory_gbs;
  const double memory_gbs = value_or(chip.memory_gbs, chip.fastest_memory_gbs);
  const double l2_gbs = value_or(chip.l2_gbs, value_or(5 * memory_gbs, kFastestL2Gbs));
  if (!(roofline.bandwidth_gbs > std::fmin(memory_gbs, l2_gbs))) return;
  roofline.bandwidth_share = kUnknown;
  // L2 can hold the inputs from the operator before, and take writes that it stores later.
  const double beyond_l2_gbs = (op.traffic.bytes - 2 * chip.l2_mib * 0x1p20) / op.call_us / 1e3;
  roofline.from_l2 = roofline.bandwidth_gbs <= l2_gbs && !(beyond_l2_gbs > chip.memory_gbs);
  if (roofline.from_l2) return;
  op.traffic = {.note = "its tensors cannot have been moved whole in this time"};
  roofline.bandwidth_gbs = kUnknown;
}

void place_on_roofline(Operator& op, const Chip& chip) {
  Roofline& roofline = op.roofline;
  const double flops = known(op.rate.tflops) ? op.work.sure_flops() : kUnknown;
  const double compute_us = flops / roofline.peak_tflops / 1e6;
  const double memory_us =
      value_or(op.traffic.bytes / chip.memory_gbs / 1e3, roofline.from_l2 ? op.call_us : kUnknown);
  roofline.flops_per_byte = flops / op.traffic.bytes;
  if (op.work.on_cube()) {
    // One roof alone may be far below the other, and would promise too much.
    if (known(compute_us + memory_us) || roofline.flops_per_byte > kSurelyComputeFlopsPerByte)
      roofline.ideal_us = known(compute_us) ? std::fmax(compute_us, memory_us) : kUnknown;
  } else if (op.work.family == WorkFamily::vector && known(memory_us) && !op.traffic.scattered) {
    roofline.ideal_us = std::fmax(compute_us, memory_us);
  }
  if (known(roofline.ideal_us))
    roofline.side = roofline.ideal_us == compute_us ? Bound::compute : Bound::memory;
  roofline.ideal_us = std::min(roofline.ideal_us, op.call_us);
}

bool is_scalar_bound(const Operator& op) {
  const Load& load = op.load;
  const double scalar = load.busy[Metric::scalar];
  // The scalar unit also counts as busy while it waits on a full queue, so it has to lead clearly.
  const bool leads = scalar > load.busy[load.lead] + 0.2 &&
                     load.busy[load.lead] < (load.cube_is_active() ? 0.5 : 0.6) &&
                     !(load.busy[Metric::cube] >= 0.4);
  const double scalar_us = scalar * value_or(load.core_us, op.call_us);
  return leads && (scalar_us >= 0.5 * op.call_us || scalar >= kAttainable) && scalar_us >= 3 &&
         op.call_us > 1.5 * launch_cost_us(op);
}

Bound bound_by_pipes(const Operator& op) {
  const Load& load = op.load;
  const double core_us = value_or(load.core_us, op.call_us);
  if (core_us < 3) return Bound::latency;
  // A matmul's loads are in flight most of the time, even when the cube never waits for them.
  if (load.busy[Metric::cube] >= 0.7 || load.busy[Metric::vector] >= kAttainable) return Bound::compute;
  if (is_scalar_bound(op)) return Bound::scalar;
  const double lead = load.busy[load.lead];
  if (lead < 0.5 || (lead < kAttainable && lead * core_us < 0.35 * op.call_us)) return Bound::latency;
  return load.lead == Metric::cube || load.lead == Metric::vector ? Bound::compute : Bound::memory;
}

Bound bound_of(const Operator& op) {
  if (op.communicates)
    return op.load.busy[Metric::cube] >= 0.7 || op.rate.mfu >= 0.7 ? Bound::compute : Bound::communication;
  if (op.kernel->engine == Engine::cpu) return Bound::cpu;
  if (op.kernel->engine == Engine::accelerator) return Bound::unknown;
  const double roof_share = op.roofline.ideal_us / op.call_us;
  const Bound by_pipes = op.load.has_pipes() ? bound_by_pipes(op) : Bound::unknown;
  // With its data in L2, an operator can pass the memory's roof and be bound by something else.
  const bool pipes_know_better =
      op.roofline.from_l2 && by_pipes != Bound::unknown && (by_pipes != Bound::latency || op.call_us < 10);
  if (roof_share >= 0.7 && !pipes_know_better) return op.roofline.side;
  if (by_pipes != Bound::unknown) return by_pipes;
  if (roof_share >= 0.5) return op.roofline.side;
  if (op.load.busy[Metric::cube] >= 0.7 || op.load.busy[Metric::vector] >= 0.7) return Bound::compute;
  return op.call_us < 5 ? Bound::latency : Bound::unknown;
}

}  // namespace

Rate rate_of(double flops, double duration_us, const Roofline& roofline) {
  const double tflops = ratio(flops, duration_us) / 1e6;
  return tflops > roofline.limit_tflops || !known(tflops) ? Rate()
                                                          : Rate{tflops, tflops / roofline.peak_tflops};
}

Work checked_work(const Kernel& kernel, const std::string& type, const Counters& counters,
                  const LogicalShapes& logical, const Chip& chip) {
  Work work = count_work({kernel, type, logical, counter_flops(counters, chip, DType::fp16)});
  const bool too_fast_for_fp32 = counter_rules_out(work.flops, counter_flops(counters, chip, DType::fp32));
  if (work.on_cube() && work.dtype == DType::fp32 && !kernel.hf32 && too_fast_for_fp32)
    work.dtype = DType::hf32;
  check_against_counter(work, counters, chip);
  return work;
}

void check_against_counter(Work& work, const Counters& counters, const Chip& chip) {
  // A ratio of three decimals is too coarse below this.
  const bool precise = !(counters.cube[Metric::cube] < 0.02);
  if (!work.on_cube() || !precise ||
      !counter_rules_out(work.sure_flops(), counter_flops(counters, chip, work.dtype)))
    return;
  const bool from_user = work.kind == FlopsKind::user_shape || work.kind == FlopsKind::user_flops;
  work.flops = kUnknown;
  work.kind = FlopsKind::inconsistent;
  work.note =
      from_user
          ? "the MAC counter shows less work in a launch than was given; one call may be several launches"
          : "the MAC counter shows less work than the shapes need";
}

void place_operator(Operator& op, const ChipChoice& choice, double extra_cores) {
  const Chip& chip = choice.chip;
  if (op.work.on_cube()) {
    op.roofline.peak_tflops = cube_peak_tflops(chip, op.work.dtype);
    op.load.cube_flops = counter_flops(op.counters, chip, op.work.dtype);
  } else if (op.work.family == WorkFamily::vector) {
    const double cores = op.kernel->engine == Engine::vector ? chip.vector_cores : vector_unit_count(chip);
    op.roofline.peak_tflops =
        positive_or_unknown(vector_peak_tflops(chip, op.work.dtype, cores + extra_cores));
  }
  // Every chip runs 16-bit types at most half as fast as its narrowest.
  op.roofline.limit_tflops = value_or(op.roofline.peak_tflops,
                                      choice.highest_tflops * (element_bytes(op.work.dtype) >= 2 ? 0.5 : 1));
  op.rate = rate_of(op.work.flops, op.call_us, op.roofline);
  place_bandwidth(op, chip);
  place_on_roofline(op, chip);
  op.bound = bound_of(op);
}

// As msmodeling charges; the fastest matmul in a public sweep took 5.1 us.
double launch_cost_us(const Operator& op) { return op.uses_cube() ? 5 : 2; }

double headroom_us(const Operator& op) {
  return std::max(op.call_us - op.roofline.ideal_us / kAttainable - launch_cost_us(op), 0.0);
}

}  // namespace opsmith
