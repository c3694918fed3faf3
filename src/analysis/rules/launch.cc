// Where a kernel runs, and how its work is spread over the cores.

#include <algorithm>
#include <numeric>

#include "analysis/load.h"
#include "analysis/rules/rule.h"

namespace opsmith {
namespace {

/// Worked on the 910B4 for small copies.
constexpr double kBytesPerCore = 16 << 10;

MaybeHit cpu_fallback(const Probe& p) {
  if (p.op.bound != Bound::cpu) return {};
  const double call_us = p.op.typical_us();
  const double on_cores_us = launch_cost_us(p.op) + value_or(p.op.traffic.bytes / p.chip.memory_gbs / 1e3, 0);
  const auto wide = std::ranges::find_if(
      p.op.kernel->outputs, [](const Tensor& tensor) { return element_bytes(tensor.dtype) >= 8; });
  const bool has_wide_type = wide != p.op.kernel->outputs.end();
  return p.hit(
      call_us - on_cores_us,
      [&] {
        return fmt::format("runs on the AI CPU{}", has_wide_type
                                                       ? fmt::format(" and gives {}", name_of(wide->dtype))
                                                       : ", not on the AI cores");
      },
      has_wide_type ? "use int32 or fp32: the AI cores lack most 64-bit operators" : "");
}

MaybeHit communication_bound(const Probe& p) {
  if (p.op.bound != Bound::communication || p.op.kernel->engine == Engine::communication) return {};
  const double cube_us =
      std::fmax(p.busy(Metric::cube) * p.core_us(), p.op.work.sure_flops() / p.op.roofline.peak_tflops / 1e6);
  return p.hit(p.op.call_us - cube_us / kAttainable, [&] {
    const std::string range = p.op.calls > 1 ? fmt::format("; calls range from {} to {}",
                                                           format_time(p.op.min_us), format_time(p.op.max_us))
                                             : "";
    return "exchanges data with other ranks inside the kernel, so its time includes waiting for them" + range;
  });
}

double traffic_bytes(const Probe& p) {
  const CoreCounters& side = p.op.main_counters();
  return value_or(p.op.traffic.bytes, side[Metric::loaded_bytes] + side[Metric::stored_bytes]);
}

/// Whether more cores would each get enough to be worth starting.
bool has_work_to_share(const Probe& p, double cores_used) {
  if (p.core_us() >= 20) return true;
  double bytes = traffic_bytes(p);
  if (!known(bytes) && !p.op.kernel->inputs.empty()) bytes = total_bytes(p.op.kernel->inputs);
  // A cube kernel on a core or two, launched over and over, is a batch taken apart.
  const bool batch_in_a_loop = p.busy(Metric::cube) > 0.05 && cores_used <= 2 && p.op.calls >= 100;
  return batch_in_a_loop || (p.core_us() >= 5 && !(bytes < 2 * kBytesPerCore * cores_used));
}

MaybeHit too_little_work(const Probe& p) {
  if (p.op.bound != Bound::latency || !(p.core_us() < 10)) return {};
  const double bytes = traffic_bytes(p);
  const double enough_cores = std::max(std::ceil(bytes / kBytesPerCore), 1.0);
  const bool too_many_cores = 2 * enough_cores <= p.load.cores_used && !p.op.work.on_cube();
  const double fixed_us = std::fmax(launch_cost_us(p.op), p.op.call_us - p.load.core_us);
  return p.hit(
      std::min(fixed_us, p.op.call_us - p.busy(p.load.lead) * p.core_us()),
      [&] {
        std::vector<std::string> parts = {p.load.has_pipes() ? "busy: " + p.pipes()
                                                             : "about as short as a launch can be"};
        if (known(p.load.core_us))
          parts.push_back(fmt::format("the cores run for {}", format_time(p.load.core_us)));
        if (known(bytes)) parts.push_back("it moves " + format_bytes(bytes));
        if (too_many_cores)
          parts.back() += fmt::format(" on {} cores, where {} would do", p.load.cores_used, enough_cores);
        return join(parts, "; ");
      },
      too_many_cores ? "time fewer blocks, at 16 KiB or more each; or fuse or batch the launches" : "");
}

MaybeHit too_few_cores(const Probe& p) {
  const Load& load = p.load;
  // Without a block count, cycles still show how many cores were at work.
  const bool by_cycles = !known(load.cores_used);
  const double used = by_cycles ? std::ceil(load.cores_active) : load.cores_used;
  if (!(used <= (by_cycles ? 0.25 : 0.75) * load.cores) || !has_work_to_share(p, used)) return {};
  const double saving_us = p.capped((p.core_us() - 2) * (1 - used / load.cores));
  if (saving_us < 0.1 * p.op.call_us) return {};
  return p.hit(saving_us, [&] {
    const bool vector = load.on_vector_cores || p.op.kernel->engine == Engine::vector;
    const std::string cores =
        fmt::format("{}{} {} cores", known(p.chip.cube_cores) ? "" : "at least ", load.cores,
                    vector                    ? "vector"
                    : p.chip.fused_cores == 1 ? "AI"
                                              : "cube");
    if (by_cycles)
      return fmt::format("its cycles add up to {} of {}", format_digits(load.cores_active), cores);
    const auto launched = static_cast<double>(p.op.main_counters().block_us.size());
    return fmt::format(
        "works on {} of {}{}", used, cores,
        launched > used ? fmt::format("; {} more start and leave at once", launched - used) : "");
  });
}

MaybeHit uneven_blocks(const Probe& p) {
  const double blocks = p.op.kernel->blocks;
  const bool counts_main_cores = !(p.load.on_vector_cores && p.op.kernel->engine == Engine::mix_cube);
  if (!known(p.chip.cube_cores) || !counts_main_cores || !(blocks > 0.75 * p.load.cores) || p.core_us() < 10)
    return {};
  // Without a roof there is no telling whether the memory could feed more cores.
  if (p.op.bound == Bound::memory && blocks < p.load.cores && !known(p.op.roofline.ideal_us)) return {};
  const double slots = std::ceil(blocks / p.load.cores) * p.load.cores;
  const double saving_us = p.capped(p.core_us() * (1 - blocks / slots));
  if (!(saving_us >= 0.08 * p.op.call_us)) return {};
  return p.hit(saving_us, [&] {
    return fmt::format("{} blocks on {} cores leave {} idle in the last round", blocks, p.load.cores,
                       slots - blocks);
  });
}

MaybeHit core_imbalance(const Probe& p) {
  std::vector<float> times = p.op.main_counters().block_us;
  // With more blocks than cores, a block's time is not a core's.
  if (times.size() < 2 || static_cast<double>(times.size()) > p.load.cores) return {};
  const float slowest = std::ranges::max(times);
  std::erase_if(times, [&](float us) { return !block_works(us, slowest); });
  const double mean = std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size());
  if (1 - mean / slowest < 0.1 || slowest - mean < 2) return {};
  return p.hit(slowest - mean, [&] {
    return fmt::format("the {} working cores take {} to {}, {} on average", times.size(),
                       format_time(std::ranges::min(times)), format_time(slowest), format_time(mean));
  });
}

MaybeHit startup_overhead(const Probe& p) {
  const double outside_us = p.op.sample.duration_us() - p.load.core_us;
  if (!(outside_us > 0.3 * p.op.sample.duration_us()) || outside_us < 10 || p.core_us() < 10) return {};
  const bool cold = p.op.calls == 1;
  return p.hit(
      outside_us - launch_cost_us(p.op),
      [&] {
        return fmt::format(
            "the cores run for {} on average; {} of the task is start-up or waiting for the slowest",
            format_time(p.load.core_us), format_share(outside_us / p.op.sample.duration_us()));
      },
      cold ? "measure again after 10 warm-up launches: a first launch takes two to three times as long" : "");
}

constexpr auto kRules = std::to_array<Rule>({
    {.text = {.name = "cpu-fallback",
              .summary = "An operator runs on the AI CPU.",
              .when = "Its task type is AI_CPU, and it is not part of a collective.",
              .saving = "Its time, less a launch and its bytes at the memory's peak.",
              .fix =
                  "use a dtype, layout or equivalent operator that the AI cores support, or write a kernel",
              .must_move = "its task type changes",
              .origin = "advisor: AI CPU operators"},
     .role = Rule::Role::cause,
     .on_operator = cpu_fallback},
    {.text =
         {.name = "communication-bound",
          .summary = "A kernel communicates, although the profiler counts it as compute.",
          .when = "Its type is a fused collective, such as MoeDistributeDispatch or MatmulAllReduce. Its "
                  "pipes are not diagnosed, since polling keeps them busy.",
          .saving = "All of its time that its cube work does not need, as the transfer cannot be told from "
                    "the wait.",
          .fix =
              "compare the ranks: the one with the shortest call came last, so speed up what it did before",
          .must_move = "its time falls on the other ranks"},
     .role = Rule::Role::cause,
     .on_operator = communication_bound},
    {.text = {.name = "too-little-work",
              .summary = "Launches are so short that their fixed cost dominates.",
              .when = "The cores run for under 10 us and the operator is latency-bound.",
              .saving = "The fixed cost of each launch: the time outside the cores, and at least 2 us, or 5 "
                        "us with the cube.",
              .fix = "fuse or batch the launches; to tune the kernel itself, profile a larger shape",
              .must_move = "total time falls",
              .origin = "G5, K7, M11"},
     .role = Rule::Role::cause,
     .across_types = true,
     .on_operator = too_little_work},
    {.text = {.name = "too-few-cores",
              .summary = "A kernel leaves cores unused.",
              .when = "It works on three quarters of the cores or fewer, for 5 us or more and with enough "
                      "data to share; or it is a cube kernel on one or two cores that is launched 100 times "
                      "or more. Blocks that only start and leave do not count.",
              .saving = "The core time, shared among all cores.",
              .fix = "split the work over all cores (GetCoreNumAic, GetCoreNumAiv); batch repeated launches "
                     "into one",
              .must_move = "duration falls about in proportion",
              .origin = "M2, G1, K7"},
     .need = Need::blocks,
     .on_operator = too_few_cores},
    {.text = {.name = "uneven-blocks",
              .summary = "The block count is no multiple of the core count.",
              .when = "Cores that are idle in the last round cost 8% of the duration or more.",
              .saving = "The idle cores' share of the core time.",
              .fix = "launch one block a core and spread the remainder, or split the last round's tiles",
              .must_move = "duration falls",
              .origin = "G4; advisor: block count"},
     .need = Need::blocks,
     .on_operator = uneven_blocks},
    {.text = {.name = "core-imbalance",
              .summary = "Some cores take much longer than others.",
              .when = "The mean time of the working cores is 10% and 2 us or more below the slowest.",
              .saving = "The slowest core's time less the mean.",
              .fix = "give the first N mod cores one unit more, not the last core all of the tail",
              .must_move = "the slowest core nears the mean",
              .origin = "M1, G2"},
     .need = Need::block_times,
     .on_operator = core_imbalance},
    {.text = {.name = "startup-overhead",
              .summary = "Much of a task passes outside the cores.",
              .when = "The duration exceeds the mean core time by 30% and 10 us or more.",
              .saving = "That difference, less a launch.",
              .fix = "shrink the tiling data and create TPipe outside the kernel class; check the cores' "
                     "balance with `msprof op`",
              .must_move = "duration nears core time",
              .origin = "M11"},
     .need = Need::pipes,
     .on_operator = startup_overhead},
});

}  // namespace

std::span<const Rule> launch_rules() { return kRules; }

}  // namespace opsmith
