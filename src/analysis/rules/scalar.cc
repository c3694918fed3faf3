// The scalar unit and its instruction cache.

#include <algorithm>

#include "analysis/rules/rule.h"

namespace opsmith {
namespace {

double scalar_excess_us(const Probe& p) { return p.capped(p.lead_over_next_us(Metric::scalar)); }

MaybeHit scalar_bound(const Probe& p) {
  if (p.op.bound != Bound::scalar) return {};
  if (p.busy(p.load.lead) < 0.001 && !p.load.on_vector_cores && p.chip.fused_cores == 0) {
    return p.hit(
        scalar_excess_us(p),
        [&] { return fmt::format("busy: {} and nothing else, as when cores poll for work", p.pipes()); },
        "find what the cores wait for, such as a scheduler on the AI CPU; launch a plain kernel instead");
  }
  return p.hit(scalar_excess_us(p), [&] { return p.figures(); });
}

MaybeHit scalar_gm_access(const Probe& p) {
  const bool vector_kernel =
      p.load.on_vector_cores || p.op.kernel->engine == Engine::vector || p.chip.fused_cores == 1;
  if (p.op.bound != Bound::scalar || !vector_kernel || p.busy(Metric::scalar) < 0.9 ||
      p.busy(p.load.lead) > 0.05 || p.core_us() < 10)
    return {};
  return p.hit(scalar_excess_us(p), [&] {
    return fmt::format(
        "busy: {}; nearly nothing passes the transfer and vector pipes, as in a loop over single elements",
        p.pipes());
  });
}

MaybeHit vector_underused(const Probe& p) {
  const DType dtype = p.op.work.dtype;
  const bool lacks_arithmetic = dtype == DType::int8 || dtype == DType::boolean || element_bytes(dtype) >= 8;
  if (p.op.bound != Bound::scalar || p.op.work.family != WorkFamily::vector || !lacks_arithmetic ||
      p.busy(Metric::vector) >= 0.2)
    return {};
  return p.hit(scalar_excess_us(p), [&] {
    return fmt::format("computes on {}, which most vector instructions do not take; vector {}, scalar {}",
                       name_of(dtype), format_share(p.busy(Metric::vector)),
                       format_share(p.busy(Metric::scalar)));
  });
}

MaybeHit scalar_overhead(const Probe& p) {
  const double scalar = p.busy(Metric::scalar);
  if (p.op.bound != Bound::latency || p.core_us() < 3 || scalar <= 0.3 ||
      scalar < p.busy(p.load.lead) + 0.1 || p.busy(Metric::cube) >= 0.4)
    return {};
  return p.hit(scalar_excess_us(p), [&] { return "the scalar unit is the busiest: " + p.pipes(); });
}

MaybeHit icache_misses(const Probe& p) {
  const double miss_rate = p.op.main_counters()[Metric::icache_miss_rate];
  // A short kernel misses on first touch whatever its size.
  if (!(miss_rate > 0.15) || p.core_us() < 20 || p.busy(Metric::scalar) < 0.1) return {};
  return p.hit(p.capped(miss_rate * p.busy(Metric::scalar) * p.core_us()), [&] {
    return fmt::format("{} of instruction fetches miss; scalar {}", format_share(miss_rate),
                       format_share(p.busy(Metric::scalar)));
  });
}

constexpr std::string_view kScalarSaving = "The scalar unit's time beyond the next busiest pipe's.";

constexpr auto kRules = std::to_array<Rule>({
    {.text =
         {.name = "scalar-bound",
          .summary = "The scalar unit sets the pace.",
          .when = "It is busy for half of the task or 80% of the core time, and 3 us or more, and leads "
                  "every other pipe by 20 points. No other pipe reaches 60%, nor the cube 40%: a full queue "
                  "also keeps the scalar unit busy.",
          .saving = kScalarSaving,
          .fix =
              "do more per iteration with vector instructions and block copies; move invariants to the host",
          .must_move = "scalar time and duration fall",
          .origin = "M6, V11"},
     .need = Need::pipes,
     .role = Rule::Role::cause,
     .on_operator = scalar_bound},
    {.text = {.name = "scalar-gm-access",
              .summary = "A kernel seems to handle its data one element at a time.",
              .when = "A vector kernel's scalar unit is 90% busy for 10 us or more, and no other pipe "
                      "reaches 5%. Only the source can confirm it.",
              .saving = kScalarSaving,
              .fix = "replace GetValue and SetValue in loops with DataCopy into UB and vector instructions",
              .must_move = "scalar time falls; MTE2 and vector time appear",
              .origin = "K2"},
     .need = Need::pipes,
     .on_operator = scalar_gm_access},
    {.text = {.name = "vector-underused",
              .summary = "A dtype keeps the work off the vector unit.",
              .when = "A scalar-bound operator on 8-bit, boolean or 64-bit data keeps the vector unit under "
                      "20% busy.",
              .saving = kScalarSaving,
              .fix = "cast to half or int32, compute, cast back; prove first that overflow behaves the same",
              .must_move = "scalar time falls; vector time rises",
              .origin = "K6"},
     .need = Need::pipes,
     .on_operator = vector_underused},
    {.text =
         {.name = "scalar-overhead",
          .summary = "Scalar work is the largest part of a kernel that no pipe bounds.",
          .when =
              "The operator is latency-bound, and the scalar unit is over 30% busy and leads by 10 points.",
          .saving = kScalarSaving,
          .fix = "shrink the tiling data, hoist invariants, use locals for members; time fewer cores",
          .must_move = "scalar time falls",
          .origin = "M6"},
     .need = Need::pipes,
     .on_operator = scalar_overhead},
    {.text = {.name = "icache-misses",
              .summary = "The kernel's code does not fit the instruction cache.",
              .when = "Over 15% of fetches miss, in a kernel that runs 20 us or more with the scalar unit at "
                      "least 10% busy.",
              .saving = "The scalar time times the miss rate: a rough figure.",
              .fix = "unroll less, select variants by tiling key, and move cold paths out of the loop",
              .must_move = "the miss rate falls below 5%",
              .origin = "M8, C13"},
     .need = Need::pipes,
     .on_operator = icache_misses},
});

}  // namespace

std::span<const Rule> scalar_rules() { return kRules; }

}  // namespace opsmith
