#include "readers/task_order.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "base/sort.h"

namespace opsmith {
namespace {

/// A spreadsheet keeps 15 digits of a number at best, which leaves a time since 1970 in steps of 10 us.
bool is_rounded(const Task& task) {
  return task.start_ns >= 1'000'000'000'000'000'000 && task.start_ns % 10'000 == 0;
}

/// A launch has one duration. If it often seems to have several, start times do not tell launches apart.
bool starts_repeat(const BigVector<Task>& tasks) {
  // A sample of the instants, each with all of its tasks.
  const std::uint64_t threshold = UINT64_MAX / (tasks.size() / 16384 + 1);
  std::vector<std::tuple<std::int64_t, std::uint32_t, std::int64_t>> sample;
  for (const Task& task : tasks) {
    if (static_cast<std::uint64_t>(task.start_ns) * 0x9E3779B97F4A7C15 <= threshold)
      sample.emplace_back(task.start_ns, task.kernel, task.duration_ns);
  }
  std::ranges::sort(sample);
  std::size_t clashes = 0;
  for (std::size_t i = 1; i < sample.size(); ++i) {
    const auto& [start_ns, kernel, duration_ns] = sample[i];
    clashes += sample[i - 1] > std::tuple(start_ns, kernel, -1) && sample[i - 1] != sample[i] ? 1 : 0;
  }
  return clashes * 100 > sample.size();
}

BigVector<Task> sorted_by_start(const BigVector<Task>& tasks) {
  BigVector<SortKey> order(tasks.size());
  for (std::size_t i = 0; i < order.size(); ++i)
    order[i] = {i, static_cast<std::uint64_t>(tasks[i].start_ns)};
  sort_keys(order);
  BigVector<Task> sorted;
  sorted.reserve(tasks.size());
  for (const SortKey& key : order) sorted.push_back(tasks[key.minor]);
  return sorted;
}

void drop_repeats(Run& run) {
  constexpr std::size_t kLookBack = 16;
  const auto communicates = [&](const Task& task) {
    return run.kernels[task.kernel].engine == Engine::communication;
  };
  std::size_t kept = 0;
  for (const Task& task : run.tasks) {
    bool repeat = false;
    for (std::size_t i = kept; i > 0 && kept - i < kLookBack && run.tasks[i - 1].start_ns == task.start_ns;
         --i) {
      const Task& other = run.tasks[i - 1];
      // The second listing of a collective may carry the name of the kernel that ran it.
      repeat |= other.duration_ns == task.duration_ns &&
                (other.kernel == task.kernel || (communicates(other) && communicates(task)));
    }
    if (repeat) {
      run.repeated_rows.push_back(task);
    } else {
      run.tasks[kept++] = task;
    }
  }
  run.repeated_tasks += run.tasks.size() - kept;
  run.tasks.resize(kept);
}

void order_tasks(Run& run, const TaskSurvey& starts) {
  BigVector<Task>& tasks = run.tasks;
  run.device = tasks[0].device == Task::kNoDevice ? kNoId : tasks[0].device;
  run.clock = !starts.all_timed                        ? Clock::absent
              : std::ranges::all_of(tasks, is_rounded) ? Clock::rounded
                                                       : Clock::exact;
  if (run.clock != Clock::exact || (starts.rising && !starts.any_equal)) return;

  if (starts_repeat(tasks)) {
    run.clock = Clock::repeating;
    return;
  }
  if (!starts.rising) tasks = sorted_by_start(tasks);
  drop_repeats(run);
}

std::vector<Run> split_by_device(Run table) {
  std::map<std::uint8_t, BigVector<Task>> by_device;
  for (const Task& task : std::exchange(table.tasks, {})) by_device[task.device].push_back(task);
  std::vector<Run> runs;
  for (auto& [device, tasks] : by_device) {
    runs.emplace_back(table).tasks = std::move(tasks);
    table.damage.clear();
  }
  return runs;
}

}  // namespace

TaskSurvey survey(const BigVector<Task>& tasks) {
  TaskSurvey starts;
  for (const Task& task : tasks) starts.add(task);
  return starts;
}

std::vector<Run> ordered_runs(Run table, const TaskSurvey& starts) {
  std::vector<Run> runs;
  if (starts.one_device) {
    order_tasks(runs.emplace_back(std::move(table)), starts);
    return runs;
  }
  runs = split_by_device(std::move(table));
  for (Run& run : runs) order_tasks(run, survey(run.tasks));
  return runs;
}

}  // namespace opsmith
