// Loads, stores and the caches between them and memory.

#include <algorithm>

#include "analysis/rules/rule.h"

namespace opsmith {
namespace {

constexpr double kEfficientTransferBytes = 16 << 10;

/// Faster transfers help only until the arithmetic or the roof takes over. Unknown without a roof.
double transfer_headroom_us(const Probe& p) {
  const double compute_us = std::max(p.busy(Metric::cube), p.busy(Metric::vector)) * p.core_us();
  return std::min(headroom_us(p.op), p.op.call_us - compute_us / kAttainable);
}

double mean_load_bytes(const Probe& p) {
  const CoreCounters& side = p.op.main_counters();
  return side[Metric::loaded_bytes] / side[Metric::load_instructions];
}

/// Whether loads matter, and the memory itself is not what limits them.
bool loads_could_be_faster(const Probe& p) {
  return p.busy(Metric::mte2) >= 0.3 && p.core_us() >= 5 && p.capped(p.op.call_us) >= 0.1 * p.op.call_us;
}

MaybeHit fixpipe_bound(const Probe& p) {
  if (p.op.bound != Bound::memory || p.load.lead != Metric::fixpipe) return {};
  return p.hit(
      p.capped(p.lead_over_next_us(Metric::fixpipe)), [&] { return p.figures(); },
      p.op.work.is_attention()
          ? "scores pass through GM on their way to softmax: use the tightest sparse_mode"
          : "");
}

MaybeHit l1_load_bound(const Probe& p) {
  if (p.op.bound != Bound::memory || p.load.lead != Metric::mte1) return {};
  return p.hit(p.capped(p.lead_over_next_us(Metric::mte1)), [&] { return p.figures(); });
}

MaybeHit operand_reloads(const Probe& p) {
  if (p.op.bound != Bound::memory || !p.op.work.on_cube() || p.op.roofline.side != Bound::compute) return {};
  const std::string_view fix =
      p.op.work.is_attention()
          ? "keys and scores pass through GM many times: use the tightest sparse_mode, and no dense mask"
      : p.load.lead == Metric::mte3 ? "stores lead: keep the output in NZ, or fuse its consumer"
                                    : "";
  return p.hit(
      transfer_headroom_us(p),
      [&] {
        const double once_us = p.op.traffic.bytes / p.chip.memory_gbs / 1e3;
        return p.figures() +
               (known(once_us) ? fmt::format("; moving each operand once would take {}", format_time(once_us))
                               : "");
      },
      fix);
}

MaybeHit inefficient_transfers(const Probe& p) {
  if (p.op.bound != Bound::memory || !(transfer_headroom_us(p) >= 0.1 * p.op.call_us)) return {};
  return p.hit(
      transfer_headroom_us(p), [&] { return p.figures(); },
      p.op.work.on_cube() ? "store the weights as NZ, or batch more rows for each pass over them" : "");
}

MaybeHit memory_bound(const Probe& p) {
  if (p.op.bound != Bound::memory) return {};
  const bool has_roof = known(p.op.roofline.ideal_us);
  return p.hit(
      kUnknown, [&] { return p.figures(); },
      has_roof ? ""
               : "move fewer bytes, in transfers of 16 KiB or more; the distance to the memory's limit is "
                 "unknown");
}

MaybeHit small_transfers(const Probe& p) {
  const CoreCounters& side = p.op.main_counters();
  const double mean_bytes = mean_load_bytes(p);
  if (!(mean_bytes < kEfficientTransferBytes) || !loads_could_be_faster(p)) return {};
  // A cost per transfer shrinks with their number.
  const double saving_us = p.busy(Metric::mte2) * p.core_us() * (1 - mean_bytes / kEfficientTransferBytes);
  return p.hit(p.capped(std::min(saving_us, p.lead_over_next_us(Metric::mte2))), [&] {
    return fmt::format("{} loads of {} on average; MTE2 {}", format_count(side[Metric::load_instructions]),
                       format_bytes(mean_bytes), format_share(p.busy(Metric::mte2)));
  });
}

MaybeHit slow_loads(const Probe& p) {
  const double use_while_active = p.op.main_counters()[Metric::load_path_use] / p.busy(Metric::mte2);
  if (!(use_while_active < 0.3) || mean_load_bytes(p) < kEfficientTransferBytes || !loads_could_be_faster(p))
    return {};
  return p.hit(p.capped(std::min(p.busy(Metric::mte2) * p.core_us() * (1 - use_while_active / 0.6),
                                 p.lead_over_next_us(Metric::mte2))),
               [&] {
                 return fmt::format("while MTE2 works ({}), it uses {} of a core's bandwidth",
                                    format_share(p.busy(Metric::mte2)), format_share(use_while_active));
               });
}

MaybeHit l2_misses(const Probe& p) {
  const CoreCounters& side = p.op.main_counters();
  // Data that is read once has to miss.
  const bool reads_once = side[Metric::loaded_bytes] < 1.5 * p.op.traffic.bytes;
  if (!(side[Metric::l2_hit_rate] < 0.5) || reads_once || p.load.lead != Metric::mte2 ||
      p.busy(Metric::mte2) < 0.5)
    return {};
  return p.hit(kUnknown, [&] {
    return fmt::format("{} of reads hit L2, which matters if data is read more than once",
                       format_share(side[Metric::l2_hit_rate]));
  });
}

MaybeHit unaligned_output(const Probe& p) {
  if (p.busy(Metric::fixpipe) <= 0.15 || p.op.work.family != WorkFamily::matmul ||
      p.op.bound == Bound::compute || p.op.kernel->outputs.empty())
    return {};
  const Tensor& output = p.op.kernel->outputs[0];
  const double row_bytes =
      output.dims.empty() ? 0 : static_cast<double>(output.dims.back()) * element_bytes(output.dtype);
  if (output.layout != Layout::plain || row_bytes < 512 || !(std::fmod(row_bytes, 512) > 0)) return {};
  return p.hit(p.capped((p.busy(Metric::fixpipe) - 0.15) * p.core_us() / 2), [&] {
    return fmt::format("output rows of {} bytes are no multiple of 512; fixpipe {}", row_bytes,
                       format_share(p.busy(Metric::fixpipe)));
  });
}

constexpr std::string_view kTransferSaving =
    "What it would gain at 80% of its roof, or until its arithmetic is 80% busy.";

constexpr auto kRules = std::to_array<Rule>({
    {.text = {.name = "fixpipe-bound",
              .summary = "Draining the cube's results sets the pace.",
              .when = "The fixpipe leads at 50% or more.",
              .saving = "Its time beyond the next busiest pipe's.",
              .fix = "use UnitFlag or two L0C buffers; write a narrower dtype, at 512-byte boundaries",
              .must_move = "the cube's share rises",
              .origin = "M7, C9, C10"},
     .need = Need::pipes,
     .role = Rule::Role::cause,
     .on_operator = fixpipe_bound},
    {.text = {.name = "l1-load-bound",
              .summary = "Moving operands from L1 to L0 sets the pace.",
              .when = "MTE1 leads at 50% or more.",
              .saving = "Its time beyond the next busiest pipe's.",
              .fix = "use larger base tiles, and double-buffer L0A and L0B",
              .must_move = "MTE1 time falls",
              .origin = "C8"},
     .need = Need::pipes,
     .role = Rule::Role::cause,
     .on_operator = l1_load_bound},
    {.text = {.name = "operand-reloads",
              .summary = "Loads hold back a cube operator that has enough arithmetic per byte.",
              .when = "The compute roof is the lower one, yet transfers lead and the cube is under 70% busy.",
              .saving = kTransferSaving,
              .fix = "reload less: larger tiles, a tile order that reuses L2, the smaller operand kept in "
                     "L1, NZ operands",
              .must_move = "MTE2 time falls and MFU rises",
              .origin = "M4, C6, C7; advisor: Matmul"},
     .need = Need::pipes,
     .role = Rule::Role::cause,
     .on_operator = operand_reloads},
    {.text = {.name = "inefficient-transfers",
              .summary = "Transfers set the pace, yet move far less than the memory could.",
              .when = "The operator is memory-bound, and 10% or more could be gained.",
              .saving = kTransferSaving,
              .fix = "move 16 KiB or more at a time, contiguous and 512-byte aligned, with two buffers",
              .must_move = "effective bandwidth rises",
              .origin = "M4, M13, K4; advisor: vector"},
     .need = Need::shapes,
     .role = Rule::Role::cause,
     .on_operator = inefficient_transfers},
    {.text = {.name = "memory-bound",
              .summary = "Memory sets the pace.",
              .when = "The operator reaches 70% of the memory roof, or a transfer pipe leads at 50% or more.",
              .saving = "None by tuning at the roof; unknown without shapes or a bandwidth.",
              .fix = "only fewer bytes help: fuse it with its neighbours, or use a narrower dtype",
              .must_move = "bytes moved fall",
              .origin = "M4; advisor: vector"},
     .role = Rule::Role::cause,
     .on_operator = memory_bound},
    {.text =
         {.name = "small-transfers",
          .summary = "Loads are too small to be efficient.",
          .when = "They average under 16 KiB, MTE2 is 30% busy or more, and the memory is not at its limit.",
          .saving =
              "The load time in proportion to the transfers spared, up to MTE2's lead over the next pipe.",
          .fix = "load several rows with one 2-D DataCopy, as many as fit UB",
          .must_move = "the number of loads and MTE2 time fall",
          .origin = "M4, K4, V5, C4"},
     .need = Need::transfers,
     .on_operator = small_transfers},
    {.text = {.name = "slow-loads",
              .summary = "Loads use little of the path from memory while they run.",
              .when = "Under 30% of a core's bandwidth is used while MTE2 works, although loads are not "
                      "small and the memory is not at its limit.",
              .saving = "The load time at 60% of the path, up to MTE2's lead over the next pipe.",
              .fix = "align addresses and rows to 512 bytes; keep cores from reading the same lines at once",
              .must_move = "MTE2 time falls",
              .origin = "M13"},
     .need = Need::transfers,
     .on_operator = slow_loads},
    {.text = {.name = "l2-misses",
              .summary = "Most reads miss L2.",
              .when = "Under half of the reads hit, MTE2 leads at 50% or more, and the data is not known to "
                      "be read only once.",
              .fix = "tile so that reused data stays in L2; let data that is read once bypass it",
              .must_move = "the hit rate rises and MTE2 time falls",
              .origin = "M10"},
     .need = Need::l2,
     .on_operator = l2_misses},
    {.text = {.name = "unaligned-output",
              .summary = "A matmul's output rows are not aligned for storing.",
              .when = "The fixpipe is over 15% busy, the matmul is not cube-bound, and its plain output rows "
                      "are longer than 512 bytes but no multiple of it.",
              .saving = "Half of the fixpipe's time beyond 15%: a rough figure.",
              .fix = "pad N to a multiple of 512 bytes, or write NZ",
              .must_move = "fixpipe time falls",
              .origin = "M7"},
     .need = Need::shapes,
     .on_operator = unaligned_output},
});

}  // namespace

std::span<const Rule> memory_rules() { return kRules; }

}  // namespace opsmith
