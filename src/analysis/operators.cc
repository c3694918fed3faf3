#include "analysis/operators.h"

#include <algorithm>
#include <bit>
#include <span>

#include "base/digest.h"
#include "base/parallel.h"
#include "base/sort.h"

namespace opsmith {
namespace {

/// Graph compilers and collectives number their launches: "MatMul123", "hcom_allReduce__534_6_1".
std::string_view name_without_serial(const Kernel& kernel) {
  const std::string_view name = kernel.name;
  if (const std::size_t end = name.find("__");
      kernel.engine == Engine::communication && end != std::string_view::npos) {
    return name.substr(0, end + 1);
  }
  const std::size_t type_at =
      kernel.type.empty() || kernel.inputs.empty() ? std::string_view::npos : name.rfind(kernel.type);
  if (type_at == std::string_view::npos) return name;
  const std::size_t end = type_at + kernel.type.size();
  return name.find_first_not_of("0123456789_", end) == std::string_view::npos ? name.substr(0, end) : name;
}

Digest operator_key(const Kernel& kernel) {
  thread_local std::vector<std::int64_t> numbers;
  numbers = {static_cast<int>(kernel.engine), kernel.blocks, kernel.mix_blocks, kernel.hf32 == true ? 1 : 0,
             std::ssize(kernel.inputs)};
  for (const std::vector<Tensor>* tensors : {&kernel.inputs, &kernel.outputs}) {
    for (const Tensor& tensor : *tensors) {
      numbers.push_back(-1 - static_cast<int>(tensor.dtype) * 256 - static_cast<int>(tensor.layout));
      numbers.insert(numbers.end(), tensor.dims.begin(), tensor.dims.end());
    }
  }
  const double recorded_flops = value_or(kernel.recorded_flops, 0);
  Digest key;
  key.add(name_without_serial(kernel));
  key.add(kernel.type);
  key.add(numbers.data(), numbers.size());
  key.add(&recorded_flops, 1);
  return key;
}

std::uint64_t type_hash(const Operator& op) {
  Digest digest;
  digest.add(op.kernel->type.empty() ? op.name : op.kernel->type);
  return digest.value;
}

/// A launch as one number that sorts by duration: from the top, its duration, its counters' state and
/// its place in the run.
class LaunchKeys {
 public:
  LaunchKeys(const BigVector<Task>& tasks, std::int64_t longest_ns)
      : tasks_(tasks),
        index_bits_(static_cast<int>(std::bit_width(tasks.size()))),
        // Only a task of minutes among millions makes the order coarser than a nanosecond.
        lost_bits_(std::max(
            static_cast<int>(std::bit_width(static_cast<std::uint64_t>(longest_ns))) + 2 + index_bits_ - 64,
            0)) {}

  [[nodiscard]] std::uint64_t key(std::uint32_t index, const Task& task) const {
    return (static_cast<std::uint64_t>(task.duration_ns >> lost_bits_) * 4 + static_cast<int>(task.counters))
               << index_bits_ |
           index;
  }
  [[nodiscard]] const Task& task(std::uint64_t key) const {
    return tasks_[key & ((std::uint64_t{1} << index_bits_) - 1)];
  }
  [[nodiscard]] CounterState state(std::uint64_t key) const {
    return static_cast<CounterState>(key >> index_bits_ & 3);
  }

 private:
  const BigVector<Task>& tasks_;
  int index_bits_;
  int lost_bits_;
};

/// One thread's stretch of the tasks, seen from one group.
struct Share {
  std::uint32_t first_task = UINT32_MAX;
  std::uint32_t calls = 0;
  double total_ns = 0;
  std::int64_t longest_ns = 0;
};

/// Returns the fastest and the slowest launch.
std::pair<const Task*, const Task*> time_operator(std::span<std::uint64_t> keys, const LaunchKeys& launches,
                                                  Operator& op) {
  sort_keys(keys);
  // Of two middle launches the faster, as the slower may be the cold first one.
  op.sample = launches.task(keys[(keys.size() - 1) / 2]);
  op.call_us = op.median_us =
      to_us(op.sample.duration_ns + launches.task(keys[keys.size() / 2]).duration_ns) / 2;
  op.min_us = launches.task(keys.front()).duration_us();
  op.max_us = launches.task(keys.back()).duration_us();
  for (const std::uint64_t key : keys) {
    op.corrupt_calls += launches.state(key) == CounterState::corrupt ? 1 : 0;
    op.calls_without_counters += launches.state(key) == CounterState::absent ? 1 : 0;
  }
  if (op.sample.counters != CounterState::sound &&
      op.corrupt_calls + op.calls_without_counters < keys.size()) {
    op.sample = launches.task(std::ranges::min(keys, {}, [&](std::uint64_t key) {
      return std::pair(launches.state(key) != CounterState::sound,
                       std::abs(launches.task(key).duration_us() - op.median_us));
    }));
  }
  return {&launches.task(keys.front()), &launches.task(keys.back())};
}

/// Sorts a run's launches into groups, each pass over the tasks on all threads.
class Grouping {
 public:
  explicit Grouping(const Run& run)
      : run_(run), stretches_(run.tasks.size() < 50'000 ? 1 : std::min<std::size_t>(worker_count(), 4)) {}

  OperatorTable table() {
    number_groups();
    count_calls();
    const std::vector<std::uint32_t> order = largest_first();
    OperatorTable table;
    for (const std::uint32_t group : order) table.total_us += totals_[group].total_ns;
    table.total_us /= 1000;

    std::vector<std::uint32_t> operator_of(totals_.size(), OperatorTable::kNone);
    std::vector<std::uint32_t> group_of_operator;
    for (const std::uint32_t group : order) {
      if (kernel_of(group).engine == Engine::placeholder) continue;
      operator_of[group] = group_of_operator.size();
      group_of_operator.push_back(group);
    }
    const LaunchKeys launches(run_.tasks, std::ranges::max(totals_, {}, &Share::longest_ns).longest_ns);
    BigVector<std::uint64_t> keys = keys_by_group(launches);
    table.extremes.resize(group_of_operator.size());
    table.operators.resize(group_of_operator.size());
    parallel_for_each(table.operators.size(), [&](std::size_t index) {
      const std::uint32_t group = group_of_operator[index];
      Operator& op = table.operators[index];
      op.kernel = &kernel_of(group);
      op.name = name_without_serial(*op.kernel);
      op.type_hash = type_hash(op);
      op.calls = totals_[group].calls;
      op.total_us = totals_[group].total_ns / 1000;
      table.extremes[index] = time_operator({&keys[starts_[group]], op.calls}, launches, op);
    });
    table.of_kernel = std::move(group_of_);
    for (std::uint32_t& entry : table.of_kernel) entry = operator_of[entry];
    return table;
  }

 private:
  /// Calls `visit(stretch, index, task, group)` for every task.
  template <typename Visit>
  void for_each_task(Visit visit) const {
    parallel_for(stretches_, [&](std::size_t stretch, std::size_t /*worker*/) {
      const std::size_t end = run_.tasks.size() * (stretch + 1) / stretches_;
      for (std::size_t index = run_.tasks.size() * stretch / stretches_; index < end; ++index) {
        visit(stretch, static_cast<std::uint32_t>(index), run_.tasks[index],
              group_of_[run_.tasks[index].kernel]);
      }
    });
  }

  [[nodiscard]] const Kernel& kernel_of(std::uint32_t group) const {
    return run_.kernels[run_.tasks[totals_[group].first_task].kernel];
  }

  void number_groups() {
    std::vector<Digest> keys(run_.kernels.size());
    parallel_for_each(keys.size(),
                      [&](std::size_t kernel) { keys[kernel] = operator_key(run_.kernels[kernel]); });
    DigestMap ids(keys.size());
    group_of_.reserve(keys.size());
    for (const Digest& key : keys) group_of_.push_back(ids.insert(key, ids.size()));
    totals_.resize(ids.size());
  }

  void count_calls() {
    shares_.assign(stretches_, totals_);
    for_each_task([&](std::size_t stretch, std::uint32_t index, const Task& task, std::uint32_t group) {
      Share& share = shares_[stretch][group];
      if (share.calls++ == 0) share.first_task = index;
      share.total_ns += static_cast<double>(task.duration_ns);
      share.longest_ns = std::max(share.longest_ns, task.duration_ns);
    });
    for (const std::vector<Share>& shares : shares_) {
      for (std::size_t group = 0; group < totals_.size(); ++group) {
        Share& total = totals_[group];
        total = {std::min(total.first_task, shares[group].first_task), total.calls + shares[group].calls,
                 total.total_ns + shares[group].total_ns,
                 std::max(total.longest_ns, shares[group].longest_ns)};
      }
    }
  }

  /// Kernel numbers depend on which thread met a kernel first; this order does not.
  [[nodiscard]] std::vector<std::uint32_t> largest_first() const {
    std::vector<SortKey> keys;
    for (const Share& total : totals_) {
      if (total.calls > 0) keys.push_back({total.first_task, ~std::bit_cast<std::uint64_t>(total.total_ns)});
    }
    sort_keys(keys);
    std::vector<std::uint32_t> order;
    order.reserve(keys.size());
    for (const SortKey& key : keys) order.push_back(group_of_[run_.tasks[key.minor].kernel]);
    return order;
  }

  BigVector<std::uint64_t> keys_by_group(const LaunchKeys& launches) {
    std::vector<std::vector<std::uint32_t>> cursors(stretches_, std::vector<std::uint32_t>(totals_.size()));
    std::uint32_t next = 0;
    for (std::size_t group = 0; group < totals_.size(); ++group) {
      starts_.push_back(next);
      for (std::size_t stretch = 0; stretch < stretches_; ++stretch) {
        cursors[stretch][group] = std::exchange(next, next + shares_[stretch][group].calls);
      }
    }
    BigVector<std::uint64_t> keys(next);
    for_each_task([&](std::size_t stretch, std::uint32_t index, const Task& task, std::uint32_t group) {
      keys[cursors[stretch][group]++] = launches.key(index, task);
    });
    return keys;
  }

  const Run& run_;
  const std::size_t stretches_;
  std::vector<std::uint32_t> group_of_;  ///< By kernel.
  std::vector<std::vector<Share>> shares_;
  std::vector<Share> totals_;
  std::vector<std::uint32_t> starts_;  ///< Of each group's sort keys.
};

/// Readers check every row's core time. This catches the rest, in the launches that are looked at.
bool is_impossible(const Counters& counters) {
  for (const CoreCounters* side : {&counters.cube, &counters.vector}) {
    for (std::size_t i = 0; i < kMetricCount; ++i) {
      if ((*side)[Metric(i)] < 0 || (i < kPipeCount && (*side)[Metric(i)] > 1.1)) return true;
    }
  }
  return counters.cube_occupancy > 2.5;
}

OperatorTable from_type_totals(const Run& run) {
  OperatorTable table;
  for (const TypeTotal& type : run.type_totals) {
    table.operators.push_back({.kernel = &type.kernel,
                               .name = type.kernel.name,
                               .calls = type.calls,
                               .total_us = type.total_us,
                               .min_us = type.min_us,
                               .max_us = type.max_us,
                               .sample = {.line = type.line}});
    table.operators.back().type_hash = type_hash(table.operators.back());
    table.total_us += type.total_us;
  }
  std::ranges::stable_sort(table.operators, std::greater(), &Operator::total_us);
  if (table.operators.empty()) table.total_us = kUnknown;
  return table;
}

}  // namespace

OperatorTable group_operators(const Run& run) {
  return run.tasks.empty() ? from_type_totals(run) : Grouping(run).table();
}

std::vector<const Task*> spread_tasks(const Run& run) {
  std::vector<const Task*> tasks(std::min<std::size_t>(run.tasks.size(), 500));
  for (std::size_t i = 0; i < tasks.size(); ++i) tasks[i] = &run.tasks[i * run.tasks.size() / tasks.size()];
  return tasks;
}

CounterReader::CounterReader(const Run& run) {
  for (const Source& source : run.sources)
    lookups_.push_back(source.open_counters ? source.open_counters() : nullptr);
}

Counters CounterReader::read(const Task& task) const {
  if (task.counters == CounterState::corrupt || !lookups_[task.source]) return {};
  Counters counters = lookups_[task.source](task.record);
  return is_impossible(counters) ? Counters{.discarded = true} : std::move(counters);
}

}  // namespace opsmith
