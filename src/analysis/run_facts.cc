#include "analysis/run_facts.h"

#include <algorithm>
#include <map>

#include "analysis/efficiency.h"
#include "analysis/load.h"
#include "analysis/work/work.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/units.h"

namespace opsmith {
namespace {

constexpr std::size_t kOperatorsOfAModel = 4;

void keep_step(Run& run, int step) {
  std::erase_if(run.tasks, [&](const Task& task) { return task.step != step; });
  std::erase_if(run.repeated_rows, [&](const Task& task) { return task.step != step; });
  std::erase_if(run.recorded_steps, [&](const StepSplit& recorded) { return recorded.step != step; });
  run.type_totals.clear();
}

std::string shown_as(const Operator& op) { return op.label() + " " + shapes_text(op.kernel->inputs); }

/// An exact name or type wins, so that `--op Mul` leaves MatMul out.
std::vector<bool> select_operators(const BigVector<Operator>& operators, const std::string& wanted) {
  std::vector<bool> selected(operators.size(), wanted.empty());
  const std::string word = fold(wanted);
  for (const bool exact : {true, false}) {
    if (wanted.empty() || std::ranges::count(selected, true) > 0) break;
    const auto matches = [&](std::string_view text) {
      return word.empty() ? contains(text, wanted) : exact ? fold(text) == word : contains(fold(text), word);
    };
    for (std::size_t i = 0; i < operators.size(); ++i) {
      selected[i] = matches(operators[i].name) || matches(operators[i].kernel->type) ||
                    matches(operators[i].label()) ||
                    (contains(wanted, " ") && shown_as(operators[i]).starts_with(wanted));
    }
  }
  return selected;
}

/// For each operator, the cores of the half that the 310P runs beside it on its vector cores.
std::vector<double> join_halves(BigVector<Operator>& operators, const Chip& chip) {
  std::vector<double> extra_cores(operators.size());
  if (chip.fused_cores != 1) return extra_cores;
  const auto key = [](const Operator& op) {
    return fmt::format("{} {} {}", op.name, shapes_text(op.kernel->inputs), op.calls);
  };
  std::map<std::string, Operator*> second_halves;
  for (Operator& op : operators) {
    if (op.kernel->engine == Engine::vector) second_halves.emplace(key(op), &op);
  }
  for (std::size_t i = 0; i < operators.size() && !second_halves.empty(); ++i) {
    const auto half = operators[i].kernel->engine == Engine::ai_core
                          ? second_halves.extract(key(operators[i]))
                          : decltype(second_halves)::node_type();
    if (!half) continue;
    half.mapped()->is_second_half = true;
    operators[i].call_us = std::max(operators[i].call_us, half.mapped()->call_us);
    extra_cores[i] = half.mapped()->kernel->blocks;
  }
  return extra_cores;
}

void add_user_work(RunFacts& facts, const UserWork& user) {
  std::vector<Operator*> targets;
  for (std::size_t i = 0; i < facts.table.operators.size(); ++i) {
    Operator& op = facts.table.operators[i];
    const bool computes = op.kernel->engine != Engine::cpu && op.kernel->engine != Engine::communication;
    if (facts.in_view[i] && computes) targets.push_back(&op);
  }
  const auto described = [](const Operator* op) {
    return !op->kernel->inputs.empty() && known(op->work.sure_flops());
  };
  if (!std::ranges::all_of(targets, described)) std::erase_if(targets, described);
  for (Operator* op : targets) {
    if (op->name != targets[0]->name ||
        shapes_text(op->kernel->inputs) != shapes_text(targets[0]->kernel->inputs)) {
      fail(
          "--shape and --flops describe one kernel on one shape, but the profile has {}; choose with --op, "
          "such as --op '{}' or --op '{}'",
          targets.size(), trim(shown_as(*targets[0])), trim(shown_as(*op)));
    }
    const Engine engine = op->kernel->engine;
    const bool on_cube = op->load.has_pipes() ? op->load.busy[Metric::cube] > 0
                                              : engine != Engine::vector && engine != Engine::mix_vector;
    apply_user_work(user, on_cube, *op);
    check_against_counter(op->work, op->counters, facts.chip.chip);
  }
}

/// The same SoC ships with different memories. If plain streaming beats the table, the table is wrong.
void doubt_bandwidth(RunFacts& facts) {
  Chip& chip = facts.chip.chip;
  for (const Operator& op : facts.table.operators) {
    const double gbs = op.traffic.bytes / op.call_us / 1e3;
    const bool streams =
        op.work.family == WorkFamily::vector && op.work.kind == FlopsKind::exact && !op.traffic.touches_part;
    if (!streams || !(op.traffic.bytes > 8 * chip.l2_mib * 0x1p20) || !(gbs > 1.15 * chip.memory_gbs))
      continue;
    facts.bandwidth_doubt = fmt::format("{} moved {} GB/s, more than the {} GB/s listed for {}", op.label(),
                                        format_digits(gbs), chip.memory_gbs, chip.name);
    chip.memory_gbs = kUnknown;
    return;
  }
}

void assess_operators(RunFacts& facts, const CounterReader& counters, const LogicalShapes& logical,
                      const DiagnoseOptions& options) {
  BigVector<Operator>& operators = facts.table.operators;
  const Chip& chip = facts.chip.chip;
  const std::vector<double> extra_cores = join_halves(operators, chip);
  parallel_for_each(operators.size(), [&](std::size_t i) {
    Operator& op = operators[i];
    const std::string type = effective_type(*op.kernel);
    op.communicates = communicates(*op.kernel, type);
    op.load = load_of(*op.kernel, op.counters, op.sample.duration_us(), facts.chip);
    op.work = checked_work(*op.kernel, type, op.counters, logical, chip);
    op.traffic = count_traffic(*op.kernel, type, op.work);
    if (op.is_second_half) {
      op.work = {.note = "counted with the half that ran on the AI cores"};
      op.traffic = {};
    }
    if (!op.work.is_attention() || !known(op.work.flops)) return;
    // Layers with one shape may have different masks.
    for (const Task* task : {facts.table.extremes[i].first, facts.table.extremes[i].second}) {
      const Work other = task->counters == CounterState::corrupt
                             ? op.work
                             : checked_work(*op.kernel, type, counters.read(*task), logical, chip);
      if (other.kind == op.work.kind) continue;
      op.work.flops = std::fmax(op.work.flops, other.flops);
      op.work.kind = FlopsKind::upper_bound;
      op.work.may_overstate = true;
      op.work.note = "the calls differ in their masks; --tasks counts each";
    }
  });
  if (options.user_work.given()) add_user_work(facts, options.user_work);
  if (!known(options.chip.memory_gbs)) doubt_bandwidth(facts);
  parallel_for_each(operators.size(),
                    [&](std::size_t i) { place_operator(operators[i], facts.chip, extra_cores[i]); });
}

std::string compare_with_sums(const Run& run, const WallTime& wall) {
  for (const StepSplit& recorded : run.recorded_steps) {
    const auto step = std::ranges::find(wall.steps, recorded.step, &StepSplit::step);
    const double compute_us = step == wall.steps.end() ? 0 : step->compute_us;
    // op_summary has no step numbers.
    const bool comparable = !wall.steps.empty() && (wall.steps[0].step == kNoId) == (recorded.step == kNoId);
    if (comparable && compute_us < 0.98 * recorded.compute_us) {
      return fmt::format("step_trace_time has {} of compute in step {}, but the tasks add up to {}",
                         format_time(recorded.compute_us), recorded.step, format_time(compute_us));
    }
  }
  std::size_t calls = 0;
  for (const TypeTotal& type : run.type_totals) calls += type.calls;
  const bool fewer = !run.tasks.empty() && static_cast<double>(run.tasks.size() + run.repeated_tasks) <
                                               0.98 * static_cast<double>(calls);
  return fewer
             ? fmt::format("op_statistic counts {} launches, but only {} are listed", calls, run.tasks.size())
             : "";
}

void split_time(RunFacts& facts, const CounterReader& counters) {
  const Run& run = *facts.run;
  if (run.clock == Clock::exact) facts.wall = split_wall_time(run, facts.table);
  facts.rows_missing = facts.table.operators.size() > 1 && has_missing_rows(run, facts.wall, counters);
  facts.disagreement = compare_with_sums(run, facts.wall);
  facts.timed_by_tasks = !facts.wall.steps.empty() && !facts.rows_missing && facts.disagreement.empty();
  if (!facts.timed_by_tasks) facts.wall = recorded_wall_time(run.recorded_steps);
}

ClockSample sample_clock(const RunFacts& facts, const CounterReader& counters) {
  const Run& run = *facts.run;
  ClockSample clock;
  double sampled_us = 0;
  double lost_us = 0;
  for (const Task* sampled : spread_tasks(run)) {
    const Task& task = *sampled;
    const double mhz = launch_mhz(run.kernels[task.kernel], counters.read(task), facts.chip);
    if (!known(mhz / facts.chip.rated_mhz)) continue;
    ++clock.launches;
    sampled_us += task.duration_us();
    lost_us += task.duration_us() * std::max(1 - mhz / facts.chip.rated_mhz, 0.0);
    if (mhz >= clock.lowest_mhz) continue;
    clock.lowest_mhz = mhz;
    clock.slowest = &task;
  }
  clock.shortfall = ratio(lost_us, sampled_us);
  return clock;
}

BigVector<TaskRow> list_tasks(const RunFacts& facts, const CounterReader& counters,
                              const LogicalShapes& logical) {
  const Run& run = *facts.run;
  BigVector<TaskRow> rows(run.tasks.size() + run.repeated_rows.size());
  parallel_for_each(rows.size(), [&](std::size_t i) {
    const bool repeat = i >= run.tasks.size();
    const Task& task = repeat ? run.repeated_rows[i - run.tasks.size()] : run.tasks[i];
    const std::uint32_t index = facts.table.of_kernel[task.kernel];
    static const Operator kPlaceholder;
    const Operator& op = index == OperatorTable::kNone ? kPlaceholder : facts.table.operators[index];
    const Counters own = op.work.on_cube() ? counters.read(task) : Counters();
    const bool own_mask = op.work.is_attention() && op.work.kind != FlopsKind::user_flops &&
                          op.work.kind != FlopsKind::user_shape;
    const Work work =
        own_mask ? checked_work(*op.kernel, effective_type(*op.kernel), own, logical, facts.chip.chip)
                 : op.work;
    rows[i] = {row_of(run, task),
               task.kernel,
               task.source,
               work.kind,
               task.counters == CounterState::corrupt,
               repeat,
               task.duration_us(),
               work.flops,
               counter_flops(own, facts.chip.chip, work.dtype),
               rate_of(work.flops, task.duration_us(), op.roofline)};
  });
  if (facts.narrowed)
    std::erase_if(rows, [&](const TaskRow& row) {
      const std::uint32_t op = facts.table.of_kernel[row.kernel];
      return op == OperatorTable::kNone || !facts.in_view[op];
    });
  const auto place = [](const TaskRow& row) { return std::pair(row.source, row.row); };
  if (!std::ranges::is_sorted(rows, {}, place)) std::ranges::sort(rows, {}, place);
  return rows;
}

}  // namespace

RunFacts gather_facts(Run run, const ChipTable& chips, const DiagnoseOptions& options,
                      std::vector<std::string>& warnings) {
  if (options.step) keep_step(run, *options.step);
  RunFacts facts = {.run = std::make_shared<const Run>(std::move(run))};
  facts.table = group_operators(*facts.run);
  BigVector<Operator>& operators = facts.table.operators;
  const CounterReader counters(*facts.run);
  parallel_for_each(operators.size(),
                    [&](std::size_t i) { operators[i].counters = counters.read(operators[i].sample); });
  facts.chip = choose_chip(chips, options.chip, facts.run->chip, operators, warnings);
  facts.in_view = select_operators(operators, options.op);
  facts.narrowed = !options.op.empty();

  const LogicalShapes logical(facts.run->kernels);
  assess_operators(facts, counters, logical, options);
  split_time(facts, counters);
  facts.clock = sample_clock(facts, counters);
  // A benchmark may have a few more kernels that set it up.
  const bool many_kernels =
      operators.size() >= kOperatorsOfAModel && operators[0].total_us < 0.9 * facts.table.total_us;
  facts.whole_model = many_kernels || std::ranges::any_of(operators, &Operator::communicates) ||
                      (!facts.wall.steps.empty() && facts.wall.steps[0].step != kNoId) || operators.empty();
  if (options.tasks) facts.task_rows = list_tasks(facts, counters, logical);
  return facts;
}

}  // namespace opsmith
