// Where a whole run's wall time goes.

#include <algorithm>

#include "analysis/rules/rule.h"

namespace opsmith {
namespace {

/// Of the wall time; less is not worth a finding.
constexpr double kWorthShare = 0.03;

std::string part_of_wall(double us, const StepSplit& wall) {
  return fmt::format("{} ({})", format_time(us), format_share(us / wall.wall_us));
}

std::vector<Hit> exposed_communication(const RunFacts& facts) {
  const StepSplit& wall = facts.wall.whole;
  const double exposed_us = wall.exposed_communication_us;
  Hit hit;
  std::vector<std::string> collectives;
  double total_us = 0;
  for (const Operator& op : facts.table.operators) {
    if (op.kernel->engine != Engine::communication) continue;
    total_us += op.total_us;
    if (collectives.size() == 2) continue;
    const std::string label = op.label();
    collectives.push_back(fmt::format(
        "{} {}", trim(label.starts_with("hcom_") ? label.substr(5) : label, "_"), format_time(op.total_us)));
    hit.locations.push_back(location_of(*facts.run, op.sample));
  }
  if (known(exposed_us) ? exposed_us < kWorthShare * wall.wall_us
                        : !(total_us >= kWorthShare * facts.table.total_us))
    return {};
  hit.saving_us = value_or(exposed_us, total_us);
  if (known(exposed_us)) {
    const double hidden = wall.hidden_communication_us / (wall.hidden_communication_us + exposed_us);
    hit.evidence = (hidden > 0 ? format_share(hidden) : "none") + " overlaps compute";
  } else {
    hit.evidence = "its overlap with compute is unknown";
  }
  if (!collectives.empty()) hit.evidence = fmt::format("{}; {}", join(collectives, ", "), hit.evidence);
  if (facts.standing.waiting_us >= 0.1 * total_us && total_us > 0) {
    hit.evidence += fmt::format("; {} is waiting for other ranks", format_time(facts.standing.waiting_us));
  }
  if (exposed_us > 2 * wall.compute_us)
    hit.fix =
        "too little compute to hide it: look for a late rank or slow link, sync less often, raise the batch";
  return {hit};
}

std::vector<Hit> host_gaps(const RunFacts& facts) {
  const StepSplit& wall = facts.wall.whole;
  const Gaps& gaps = facts.wall.gaps;
  if (!facts.whole_model || !(wall.idle_us >= kWorthShare * wall.wall_us) || wall.idle_us == 0) return {};
  Hit hit = {.saving_us = wall.idle_us, .evidence = "the device idles " + part_of_wall(wall.idle_us, wall)};
  if (!gaps.after_longest) return {hit};
  std::vector<std::string> kinds;
  if (gaps.count > 0)
    kinds.push_back(
        fmt::format("{} in {} under 1 ms", format_time(to_us(gaps.total_ns)), counted(gaps.count, "gap")));
  if (gaps.stalls > 0)
    kinds.push_back(fmt::format("{} in {} up to {}", format_time(to_us(gaps.stall_ns)),
                                counted(gaps.stalls, "stall"), format_time(to_us(gaps.longest_ns))));
  hit.evidence += ": " + join(kinds, ", ");
  hit.locations = {location_of(*facts.run, *gaps.after_longest)};
  if (to_us(gaps.stall_ns) > wall.idle_us / 2)
    hit.fix =
        "find the host's stalls: .item() and other syncs, data loading, garbage collection, compilation";
  return {hit};
}

std::vector<Hit> straggler(const RunFacts& facts) {
  const Standing& standing = facts.standing;
  const StepSplit& wall = standing.own;
  const double excess_us = standing.excess_us;
  if (!standing.is_straggler || !(excess_us >= kWorthShare * wall.wall_us)) return {};
  const bool takes_turns = wall.own_us() - standing.quickest.own_us() < standing.lead_us / 2;
  const bool by_compute =
      wall.compute_us - standing.quickest.compute_us >= wall.idle_us - standing.quickest.idle_us;
  return {{.saving_us = excess_us,
           .evidence = fmt::format("it computes for {} and idles {}, against {} and {} on {}",
                                   format_time(wall.compute_us), format_time(wall.idle_us),
                                   format_time(standing.quickest.compute_us),
                                   format_time(standing.quickest.idle_us), standing.quickest_label),
           .fix = takes_turns  ? "the ranks take turns at being late: even out each step's batches, sequence "
                                 "lengths or experts"
                  : by_compute ? ""
                               : "its host is late: check its data loading, CPU binding and other processes",
           .locations = {{facts.run->sources[0].path}}}};
}

std::vector<Hit> frequency_drop(const RunFacts& facts) {
  const ClockSample& clock = facts.clock;
  if (!(clock.shortfall >= 0.05)) return {};
  double on_cores_us = 0;
  for (const Operator& op : facts.table.operators) on_cores_us += known(op.load.core_us) ? op.total_us : 0;
  return {{.saving_us = on_cores_us * clock.shortfall,
           .evidence = fmt::format("the cores ran {} below the rated {} MHz, down to {:.0f} MHz ({} sampled)",
                                   format_share(clock.shortfall), facts.chip.rated_mhz, clock.lowest_mhz,
                                   counted(clock.launches, "launch")),
           .locations = {location_of(*facts.run, *clock.slowest)}}};
}

std::vector<Hit> dynamic_shapes(const RunFacts& facts) {
  const auto count = [&](bool state) {
    return std::ranges::count_if(facts.table.operators,
                                 [&](const Operator& op) { return op.kernel->static_shape == state; });
  };
  if (!facts.whole_model || count(true) > 0 || count(false) < 2) return {};
  return {
      {.evidence = fmt::format(
           "all {} operators that say so have dynamic shapes, so the host tiles each launch", count(false)),
       .locations = {{facts.run->sources[0].path}}}};
}

constexpr auto kRules = std::to_array<Rule>({
    {.text = {.name = "exposed-communication",
              .summary = "The device waits for collectives with nothing to compute.",
              .when = "Communication that no kernel overlaps takes 3% of the wall time or more.",
              .saving = "All of the exposed time. Where ranks are compared, the part spent waiting for "
                        "another rank is named; only that rank can shorten it.",
              .fix = "overlap it with compute (async collectives, gradient buckets, more micro-batches), or "
                     "send less",
              .must_move = "exposed communication falls"},
     .need = Need::timeline,
     .on_run = exposed_communication},
    {.text = {.name = "host-gaps",
              .summary = "The device idles because the host does not feed it.",
              .when = "In a whole model, no task runs for 3% of the wall time or more. Gaps in a benchmark "
                      "of a few kernels belong to its harness.",
              .saving = "All of the idle time. The profiler itself slows the host, so confirm it with the "
                        "step time of an unprofiled run.",
              .fix = "launch less or earlier: graph mode, fused operators, TASK_QUEUE_ENABLE=2, CPU binding",
              .must_move = "idle time falls"},
     .need = Need::timeline,
     .on_run = host_gaps},
    {.text = {.name = "straggler",
              .summary = "One rank has more to do, and the others wait for it.",
              .when = "In the steps that all ranks have, one's compute and idle time exceed the ranks' mean "
                      "by 3% of the wall time or more.",
              .saving = "Its excess over that mean.",
              .fix = "move work off this rank: rebalance pipeline stages, experts or sequence lengths",
              .must_move = "the other ranks' waiting falls",
              .origin = "advisor: slow rank"},
     .need = Need::timeline,
     .on_run = straggler},
    {.text = {.name = "frequency-drop",
              .summary = "The cores ran below their rated clock.",
              .when = "Over up to 500 launches spread through the run, the clock is 5% or more below the "
                      "rated one, weighted by time.",
              .saving = "The kernels' time times the shortfall.",
              .fix = "warm up with 10 launches before measuring; check cooling and the power limit",
              .must_move = "cycles per microsecond reach the rated clock",
              .origin = "M15; advisor: frequency drop"},
     .need = Need::clock,
     .on_run = frequency_drop},
    {.text = {.name = "dynamic-shapes",
              .summary = "No operator is compiled for a static shape.",
              .when = "In a whole model, every operator that records its state is dynamic.",
              .fix = "if shapes repeat, capture a graph; in eager mode set jit_compile=False so that nothing "
                     "compiles online",
              .must_move = "idle time falls",
              .origin = "advisor: dynamic shape"},
     .on_run = dynamic_shapes},
});

}  // namespace

std::span<const Rule> step_rules() { return kRules; }

}  // namespace opsmith
