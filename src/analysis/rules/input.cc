// Warnings about the profile itself.

#include <algorithm>

#include "analysis/rules/rule.h"

namespace opsmith {
namespace {

constexpr std::size_t kMaxLocations = 20;

std::vector<Hit> truncated_input(const RunFacts& facts) {
  std::vector<Hit> hits;
  for (const Damage& damage : facts.run->damage) {
    const std::string dropped = damage.dropped_rows == 0
                                    ? ""
                                    : fmt::format("{} dropped{}: ", counted(damage.dropped_rows, "row"),
                                                  damage.dropped_rows > 1 ? ", the first because" : "");
    hits.push_back({.evidence = dropped + damage.cause, .locations = {damage.location}});
  }
  if (!facts.disagreement.empty())
    hits.push_back({.evidence = facts.disagreement, .locations = {{facts.run->sources[0].path}}});
  return hits;
}

std::vector<Hit> corrupt_counters(const RunFacts& facts) {
  Hit hit;
  std::size_t too_long = 0;
  std::size_t out_of_range = 0;
  for (const Operator& op : facts.table.operators) {
    too_long += op.corrupt_calls;
    if (op.counters.discarded && ++out_of_range <= kMaxLocations)
      hit.locations.push_back(location_of(*facts.run, op.sample));
  }
  if (too_long + out_of_range == 0) return {};
  for (const Task& task : facts.run->tasks) {
    if (hit.locations.size() >= std::min(kMaxLocations, too_long + out_of_range)) break;
    if (task.counters == CounterState::corrupt) hit.locations.push_back(location_of(*facts.run, task));
  }
  std::vector<std::string> kinds;
  if (too_long > 0)
    kinds.push_back(fmt::format("in {} of {} launches a core time is over twice the duration", too_long,
                                facts.run->tasks.size()));
  if (out_of_range > 0)
    kinds.push_back(fmt::format("a ratio is out of range in {}", counted(out_of_range, "operator")));
  hit.evidence = join(kinds, "; ") + "; their durations count, their counters do not";
  return {hit};
}

std::vector<Hit> no_kernel(const RunFacts& facts) {
  if (!facts.table.operators.empty() || facts.run->tasks.empty()) return {};
  return {{.evidence = fmt::format("no kernel ran: all {} are the runtime's placeholders",
                                   counted(facts.run->tasks.size(), "task")),
           .locations = {location_of(*facts.run, facts.run->tasks[0])}}};
}

MaybeHit inconsistent_shapes(const Probe& p) {
  if (p.op.work.kind != FlopsKind::inconsistent) return {};
  return p.hit(kUnknown, [&] {
    const std::string counter = known(p.load.cube_flops) ? fmt::format(" (the counter shows {} a launch)",
                                                                       format_flops(p.load.cube_flops))
                                                         : "";
    return fmt::format("no FLOPs are given, since {}{}", p.op.work.note, counter);
  });
}

MaybeHit above_peak(const Probe& p) {
  const double least_us = p.op.work.sure_flops() / p.op.roofline.limit_tflops / 1e6;
  if (!(least_us > p.op.call_us)) return {};
  return p.hit(kUnknown, [&] {
    return fmt::format("no rate is given, since {} take {} even at {} TFLOP/s", format_flops(p.op.work.flops),
                       format_time(least_us), format_digits(p.op.roofline.limit_tflops));
  });
}

constexpr auto kRules = std::to_array<Rule>({
    {.text = {.name = "truncated-input",
              .summary = "Part of the profile could not be read, so totals are too low.",
              .when = "A row is cut off, has the wrong number of cells or no usable duration; a file in a "
                      "folder is unreadable; or the profiler's own sums show more than the tasks do.",
              .fix = "export or copy the profile again",
              .must_move = "no rows dropped",
              .severity = Severity::warning},
     .on_run = truncated_input},
    {.text = {.name = "corrupt-counters",
              .summary = "Some launches have impossible counters, which are left out of the diagnosis.",
              .when = "A core's time is more than twice the task's duration plus 2 us, or an operator's "
                      "median launch has a negative counter or a ratio well above 1.",
              .fix = "profile again; if it stays, measure these kernels alone with `msprof op`",
              .must_move = "core times no longer than durations",
              .severity = Severity::warning},
     .on_run = corrupt_counters},
    {.text = {.name = "no-kernel",
              .summary = "The profile holds no kernel.",
              .when = "Every task is a placeholder.",
              .fix = "check that the program reached its launch, and that the launch returned 0",
              .must_move = "the kernel appears in op_summary",
              .severity = Severity::warning},
     .on_run = no_kernel},
    {.text = {.name = "inconsistent-shapes",
              .summary = "An operator's shapes cannot be right, so it gets no FLOPs.",
              .when = "The shapes contradict each other, or need 5% more work than the MAC counter shows.",
              .fix = "use the file as the profiler wrote it; with --shape or --flops, describe one launch",
              .must_move = "the operator gets an MFU",
              .severity = Severity::warning},
     .across_types = true,
     .on_operator = inconsistent_shapes},
    {.text = {.name = "above-peak",
              .summary = "An operator would be faster than the chip, so it gets no rate.",
              .when = "Its FLOPs at the chip's peak take longer than its median duration.",
              .fix = "check --chip, --peak-tflops, --shape and --dtype",
              .must_move = "the operator gets an MFU",
              .severity = Severity::warning},
     .across_types = true,
     .on_operator = above_peak},
});

}  // namespace

std::span<const Rule> input_rules() { return kRules; }

}  // namespace opsmith
