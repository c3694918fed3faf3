// Kernels whose pipes wait for each other.

#include <algorithm>

#include "analysis/rules/rule.h"

namespace opsmith {
namespace {

/// What it would save if the busiest pipe were kept as busy as it can be.
double slack_us(const Probe& p) { return p.capped(p.core_us() * (1 - p.busy(p.load.lead) / kAttainable)); }

bool near_roof(const Probe& p) { return headroom_us(p.op) < 0.1 * p.op.call_us; }

/// Counters give busy times, not overlap. Times that add up to the whole are what taking turns looks like.
MaybeHit loads_not_overlapped(const Probe& p) {
  const CoreCounters& side = p.op.main_counters();
  const auto share = [&](Metric pipe) { return value_or(side[pipe], 0); };
  const double compute = std::max(share(Metric::cube), share(Metric::vector));
  const double loads = share(Metric::mte2);
  const double sum = compute + loads + share(Metric::mte3) + share(Metric::fixpipe);
  if (p.op.work.is_attention() || p.core_us() < 10 || near_roof(p)) return {};
  if (std::min(compute, loads) < 0.15 || sum < 0.75 || sum > 1.1 || p.busy(p.load.lead) >= kAttainable)
    return {};
  return p.hit(p.capped(p.core_us() * std::min({compute, loads, 1 - p.busy(p.load.lead)})), [&] {
    return fmt::format("{}; loads, compute and stores add up to {} of the core time, as if they took turns",
                       p.figures(), format_share(sum));
  });
}

MaybeHit attention_headroom(const Probe& p) {
  if (!p.op.work.is_attention() || !p.load.has_pipes() || p.busy(p.load.lead) >= 0.75) return {};
  return p.hit(slack_us(p), [&] { return p.figures(); });
}

MaybeHit low_mfu(const Probe& p) {
  const bool unexplained = p.op.bound == Bound::latency || p.op.bound == Bound::unknown;
  if (!unexplained || !p.op.work.on_cube() || p.op.work.is_attention() ||
      p.op.roofline.side != Bound::compute || near_roof(p))
    return {};
  return p.hit(headroom_us(p.op),
               [&] { return p.figures() + (p.load.has_pipes() ? ": the cores mostly wait" : ""); });
}

MaybeHit latency_bound(const Probe& p) {
  if (p.op.bound != Bound::latency || !p.load.has_pipes()) return {};
  return p.hit(slack_us(p), [&] { return p.figures(); });
}

MaybeHit below_roofline(const Probe& p) {
  if (p.op.bound != Bound::unknown || !(headroom_us(p.op) >= 0.3 * p.op.call_us)) return {};
  return p.hit(headroom_us(p.op), [&] {
    return fmt::format("{}; the roofline allows {}", p.efficiency(), format_time(p.op.roofline.ideal_us));
  });
}

MaybeHit no_pipe_saturated(const Probe& p) {
  const bool led = p.op.bound == Bound::memory || p.op.bound == Bound::compute;
  if (!led || !p.load.has_pipes() || p.op.work.is_attention() || p.op.call_us <= 20 ||
      !(slack_us(p) >= 0.1 * p.op.call_us))
    return {};
  return p.hit(slack_us(p), [&] {
    return fmt::format("its busiest work pipe idles {} of the time: {}",
                       format_share(1 - p.busy(p.load.lead)), p.pipes());
  });
}

constexpr std::string_view kSlackSaving = "What it would gain with its busiest pipe 80% busy.";
constexpr std::string_view kRoofSaving = "What it would gain at 80% of its roof.";

constexpr auto kRules = std::to_array<Rule>({
    {.text = {.name = "low-mfu",
              .summary = "A matmul or convolution is far below the cube's peak, and no pipe explains it.",
              .when =
                  "The compute roof is the lower one, no pipe reaches 50%, and 10% or more could be gained.",
              .saving = kRoofSaving,
              .fix = "its tiling suits this shape badly: try NZ operands, the other transpose, or split it "
                     "in chunks",
              .must_move = "MFU rises",
              .origin = "advisor: Matmul"},
     .need = Need::shapes,
     .role = Rule::Role::cause,
     .on_operator = low_mfu},
    {.text = {.name = "loads-not-overlapped",
              .summary = "Loading and computing seem to take turns.",
              .when = "Both are 15% busy or more, no pipe reaches 80%, and with the stores they add up to 75 "
                      "to 110% of a core time of 10 us or more.",
              .saving = "The shorter of the two, hidden under the other.",
              .fix =
                  "double-buffer the input queue, pair its calls correctly, and drop barriers between tiles",
              .must_move = "duration falls while the pipes' busy times stay",
              .origin = "M12, C3, V3"},
     .need = Need::pipes,
     .role = Rule::Role::cause,
     .on_operator = loads_not_overlapped},
    {.text = {.name = "attention-headroom",
              .summary = "An attention kernel keeps none of its pipes busy.",
              .when = "No pipe other than the scalar unit reaches 75%.",
              .saving = "What it would gain with its busiest pipe 80% busy. Softmax keeps attention well "
                        "below a matmul's MFU.",
              .fix =
                  "give it more batch x heads a call, the tightest sparse_mode, and no dropout or dense mask",
              .must_move = "duration falls",
              .origin = "advisor: FlashAttention"},
     .need = Need::pipes,
     .role = Rule::Role::cause,
     .on_operator = attention_headroom},
    {.text = {.name = "latency-bound",
              .summary = "The pipes mostly wait: for latency, for barriers or for each other.",
              .when = "No pipe other than the scalar unit reaches 50%, in a kernel that runs 10 us or more.",
              .saving = kSlackSaving,
              .fix = "larger tiles and deeper queues; fewer barriers; in mixed kernels more workspace slots",
              .must_move = "duration falls while the pipes' busy times stay",
              .origin = "M14; advisor: no bound, vector"},
     .need = Need::pipes,
     .role = Rule::Role::cause,
     .on_operator = latency_bound},
    {.text = {.name = "below-roofline",
              .summary = "An operator is far from its roof, and the profile has no pipe counters to say why.",
              .when = "It reaches under half of its roof, and 30% or more could be gained.",
              .saving = kRoofSaving,
              .fix = "profile it with aic_metrics=PipeUtilization to see the cause",
              .must_move = "duration nears the roofline's",
              .origin = "advisor: vector"},
     .need = Need::shapes,
     .role = Rule::Role::cause,
     .on_operator = below_roofline},
    {.text =
         {.name = "no-pipe-saturated",
          .summary = "One pipe leads, but idles a good part of the time.",
          .when =
              "The operator takes over 20 us, and keeping the leading pipe 80% busy would gain 10% or more.",
          .saving = kSlackSaving,
          .fix = "keep the leading pipe fed: more buffers in its queue, and fewer barriers",
          .must_move = "its share rises as the duration falls",
          .origin = "advisor: no bound"},
     .need = Need::pipes,
     .on_operator = no_pipe_saturated},
});

}  // namespace

std::span<const Rule> pipeline_rules() { return kRules; }

}  // namespace opsmith
