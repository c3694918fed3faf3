#include "analysis/skipped.h"

#include <algorithm>

#include "analysis/rules/rule.h"

namespace opsmith {
namespace {

constexpr std::string_view kUseMsprofOp = "profile the kernel with `msprof op`";

/// Which of the things that rules need any operator has.
struct Supply {
  bool kernels = false;
  bool shapes = false;
  bool pipes = false;
  bool blocks = false;
  bool block_times = false;
  bool transfers = false;
  bool conflicts = false;
  bool l2 = false;
  const Operator* uncounted = nullptr;  ///< The largest cube operator without sure FLOPs.
  const Operator* without_peak = nullptr;
};

Supply supply_of(const RunFacts& facts) {
  Supply supply;
  for (std::size_t i = 0; i < facts.table.operators.size(); ++i) {
    const Operator& op = facts.table.operators[i];
    if (!facts.in_view[i] || (facts.narrowed && op.kernel->engine == Engine::communication)) continue;
    supply.kernels = true;
    const CoreCounters& side = op.main_counters();
    supply.shapes |= !op.kernel->inputs.empty() || known(op.work.flops);
    supply.pipes |= op.load.has_pipes();
    supply.blocks |= known(op.load.cores) && (known(op.load.cores_used) || known(op.load.cores_active));
    supply.block_times |= !side.block_us.empty();
    supply.transfers |= known(side[Metric::loaded_bytes]);
    supply.conflicts |=
        known(op.counters.vector[Metric::bank_conflicts]) || known(side[Metric::bank_conflicts]);
    supply.l2 |= known(side[Metric::l2_hit_rate]);
    if (!supply.uncounted && op.uses_cube() && !op.communicates && !known(op.work.sure_flops()))
      supply.uncounted = &op;
    if (!supply.without_peak && op.work.on_cube() && known(op.work.flops) && !known(op.roofline.peak_tflops))
      supply.without_peak = &op;
  }
  return supply;
}

std::string why_untimed(const RunFacts& facts) {
  if (facts.rows_missing)
    return "rows are missing: the gaps between them are far longer than their Wait Time says";
  if (!facts.disagreement.empty()) return facts.disagreement;
  switch (facts.run->clock) {
    case Clock::rounded: return "a spreadsheet has rounded the start times";
    case Clock::repeating: return "start times repeat";
    default: return "the input has no start time for some or all tasks";
  }
}

}  // namespace

void add_skipped(const RunFacts& facts, std::vector<Skipped>& skipped) {
  const auto skip = [&](Need need, std::string analysis, std::string reason, std::string_view collect) {
    if (std::ranges::count(skipped, analysis, &Skipped::analysis) > 0) return;
    Skipped& entry =
        skipped.emplace_back(Skipped{std::move(analysis), std::move(reason), std::string(collect)});
    for (const Rule* rule : all_rules()) {
      if (need != Need::nothing && rule->need == need) entry.rules.push_back(rule->text.name);
    }
  };
  const Supply supply = supply_of(facts);
  const Chip& chip = facts.chip.chip;
  if (facts.table.operators.empty()) {
    skip(Need::nothing, "operators", "the input lists no kernel",
         "give op_summary or kernel_details of a run that launches one");
    return;
  }
  if (!supply.kernels) return;
  if (!supply.shapes) {
    skip(Need::shapes, "FLOPs, MFU and roofline", "the input has no shapes",
         facts.whole_model
             ? "profile at Level1 with record_shapes=True, and give kernel_details or op_summary"
             : "give --shape or --flops, with --dtype");
  } else if (supply.uncounted) {
    skip(Need::nothing, "MFU of " + supply.uncounted->label(), std::string(supply.uncounted->work.note),
         "give --op and --flops, or a torch_npu database recorded with with_flops and mstx");
  }
  if (supply.without_peak) {
    skip(Need::nothing, "MFU",
         fmt::format("the chip's {} peak is unknown", name_of(supply.without_peak->work.dtype)),
         "give --chip or --peak-tflops");
  }
  if (supply.shapes && !known(chip.memory_gbs)) {
    skip(Need::nothing, "memory roofline",
         facts.bandwidth_doubt.empty() ? "this chip's memory bandwidth is unknown" : facts.bandwidth_doubt,
         "give --peak-memory-bw");
  }
  if (!supply.pipes)
    skip(Need::pipes, "pipe bounds", "the input has no sound pipe counters",
         "profile at Level1 with aic_metrics=PipeUtilization, or use `msprof op`");
  if (!facts.timed_by_tasks && (facts.whole_model || facts.rows_missing)) {
    skip(Need::timeline, facts.wall.steps.empty() ? "wall-time split" : "gaps and step MFU",
         why_untimed(facts), "give op_summary or kernel_details as the profiler wrote it");
  }
  if (!supply.blocks)
    skip(Need::blocks, "core use", "the block or core count is unknown", "profile at Level1; give --chip");
  if (!known(facts.clock.shortfall))
    skip(Need::clock, "clock", "the input does not give both the rated and the actual clock", kUseMsprofOp);
  if (!supply.block_times)
    skip(Need::block_times, "core balance", "the input has no time for each block", kUseMsprofOp);
  if (!supply.transfers) skip(Need::transfers, "transfer sizes", "the input has no Memory.csv", kUseMsprofOp);
  if (!supply.conflicts)
    skip(Need::conflicts, "bank conflicts", "the input has no ResourceConflictRatio.csv", kUseMsprofOp);
  if (!supply.l2) skip(Need::l2, "L2 hits", "the input has no L2Cache.csv", kUseMsprofOp);
}

}  // namespace opsmith
