#include "analysis/operators.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "base/digest.h"
#include "base/parallel.h"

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
  numbers = {static_cast<int>(kernel.engine), kernel.blocks, kernel.mix_blocks, kernel.hf32 ? 1 : 0,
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

struct Group {
  std::uint32_t first_task = UINT32_MAX;
  std::uint32_t calls = 0;
  double total_ns = 0;
};

struct Launch {
  std::int64_t duration_ns;
  std::uint32_t task;
  bool corrupt;
};

/// Returns the fastest and the slowest launch.
std::pair<const Task*, const Task*> time_operator(std::span<Launch> launches, const Run& run, Operator& op) {
  const auto middle = launches.begin() + std::ssize(launches) / 2;
  std::ranges::nth_element(launches, middle, {}, &Launch::duration_ns);
  const std::int64_t upper_ns = middle->duration_ns;
  std::int64_t lower_ns = launches.size() % 2 == 1 ? upper_ns : 0;
  const Launch* fastest = launches.data();
  const Launch* slowest = launches.data();
  for (const Launch& launch : launches) {
    if (&launch < &*middle) lower_ns = std::max(lower_ns, launch.duration_ns);
    if (launch.duration_ns < fastest->duration_ns) fastest = &launch;
    if (launch.duration_ns > slowest->duration_ns) slowest = &launch;
    op.corrupt_calls += launch.corrupt ? 1 : 0;
  }
  // Of two middle launches the faster, as the slower may be the cold first one.
  const Launch& sample = *std::ranges::min_element(launches, {}, [&](const Launch& launch) {
    return std::pair(std::abs(launch.duration_ns - lower_ns) + (launch.corrupt ? std::int64_t{1} << 60 : 0),
                     launch.task);
  });
  op.sample = run.tasks[sample.task];
  op.call_us = op.median_us = static_cast<double>(lower_ns + upper_ns) / 2000;
  op.min_us = static_cast<double>(fastest->duration_ns) / 1000;
  op.max_us = static_cast<double>(slowest->duration_ns) / 1000;
  return {&run.tasks[fastest->task], &run.tasks[slowest->task]};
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
    table.total_us += type.total_us;
  }
  std::ranges::stable_sort(table.operators, std::greater(), &Operator::total_us);
  if (table.operators.empty()) table.total_us = kUnknown;
  return table;
}

}  // namespace

OperatorTable group_operators(const Run& run) {
  if (run.tasks.empty()) return from_type_totals(run);
  std::vector<Digest> keys(run.kernels.size());
  parallel_for_each(keys.size(),
                    [&](std::size_t kernel) { keys[kernel] = operator_key(run.kernels[kernel]); });
  DigestMap group_ids;
  std::vector<std::uint32_t> group_of;
  group_of.reserve(keys.size());
  for (const Digest& key : keys) group_of.push_back(group_ids.insert(key, group_ids.size()));

  std::vector<Group> groups(group_ids.size());
  for (std::uint32_t task = 0; task < run.tasks.size(); ++task) {
    Group& group = groups[group_of[run.tasks[task].kernel]];
    if (group.calls++ == 0) group.first_task = task;
    group.total_ns += static_cast<double>(run.tasks[task].duration_ns);
  }

  // Kernel numbers depend on which thread met a kernel first; this order does not.
  std::vector<std::uint32_t> order(groups.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::uint32_t group) { return groups[group].calls == 0; });
  std::ranges::sort(order, {}, [&](std::uint32_t group) {
    return std::pair(-groups[group].total_ns, groups[group].first_task);
  });
  const auto kernel_of = [&](std::uint32_t group) -> const Kernel& {
    return run.kernels[run.tasks[groups[group].first_task].kernel];
  };

  OperatorTable table;
  std::vector<std::uint32_t> cursors(groups.size());
  std::uint32_t launch_count = 0;
  for (const std::uint32_t group : order) {
    cursors[group] = std::exchange(launch_count, launch_count + groups[group].calls);
    table.total_us += groups[group].total_ns;
  }
  table.total_us /= 1000;
  BigVector<Launch> launches(launch_count);
  for (std::uint32_t index = 0; index < run.tasks.size(); ++index) {
    const Task& task = run.tasks[index];
    launches[cursors[group_of[task.kernel]]++] = {task.duration_ns, index, task.corrupt_counters};
  }

  std::erase_if(order, [&](std::uint32_t group) { return kernel_of(group).engine == Engine::placeholder; });
  std::vector<std::uint32_t> operator_of(groups.size(), OperatorTable::kNone);
  table.operators.resize(order.size());
  table.extremes.resize(order.size());
  parallel_for_each(order.size(), [&](std::size_t index) {
    const Group& group = groups[order[index]];
    Operator& op = table.operators[index];
    operator_of[order[index]] = index;
    op.kernel = &kernel_of(order[index]);
    op.name = name_without_serial(*op.kernel);
    op.calls = group.calls;
    op.total_us = group.total_ns / 1000;
    table.extremes[index] =
        time_operator({&launches[cursors[order[index]] - group.calls], group.calls}, run, op);
  });
  table.of_kernel = std::move(group_of);
  for (std::uint32_t& entry : table.of_kernel) entry = operator_of[entry];
  return table;
}

CounterReader::CounterReader(const Run& run) {
  for (const Source& source : run.sources)
    lookups_.push_back(source.open_counters ? source.open_counters() : nullptr);
}

Counters CounterReader::read(const Task& task) const {
  if (task.corrupt_counters || !lookups_[task.source]) return {};
  return lookups_[task.source](task.record);
}

}  // namespace opsmith
