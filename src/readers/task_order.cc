#include "readers/task_order.h"

#include <algorithm>

#include "base/sort.h"

namespace opsmith {
namespace {

struct Starts {
  bool all_known = true;
  bool rising = true;
  bool any_equal = false;
};

Starts survey(const BigVector<Task>& tasks) {
  Starts starts;
  std::int64_t previous = INT64_MIN;
  for (const Task& task : tasks) {
    starts.all_known &= task.start_ns != Task::kNoStart;
    starts.rising &= task.start_ns >= previous;
    starts.any_equal |= task.start_ns == previous;
    previous = task.start_ns;
  }
  return starts;
}

/// A spreadsheet keeps 15 digits of a number at best, which leaves a time since 1970 in steps of 10 us.
bool is_rounded(const Task& task) {
  return task.start_ns >= 1'000'000'000'000'000'000 && task.start_ns % 10'000 == 0;
}

/// A launch has one duration. If it often seems to have several, start times do not tell launches apart.
/// `at(i)` is the i-th task by start.
template <typename At>
bool starts_repeat(std::size_t count, At at) {
  const std::size_t stride = count / 4096 + 1;
  std::size_t clashes = 0;
  for (std::size_t i = 1; i < count; i += stride) {
    const Task& a = at(i - 1);
    const Task& b = at(i);
    clashes += a.start_ns == b.start_ns && a.kernel == b.kernel && a.duration_ns != b.duration_ns ? 1 : 0;
  }
  return clashes * stride * 100 > count;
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
    if (!repeat) run.tasks[kept++] = task;
  }
  run.repeated_tasks += run.tasks.size() - kept;
  run.tasks.resize(kept);
}

}  // namespace

void order_tasks(Run& run) {
  BigVector<Task>& tasks = run.tasks;
  const Starts starts = survey(tasks);
  run.clock = !starts.all_known                        ? Clock::absent
              : std::ranges::all_of(tasks, is_rounded) ? Clock::rounded
                                                       : Clock::exact;
  if (run.clock != Clock::exact || (starts.rising && !starts.any_equal)) return;

  BigVector<SortKey> order(starts.rising ? 0 : tasks.size());
  for (std::size_t i = 0; i < order.size(); ++i)
    order[i] = {i, static_cast<std::uint64_t>(tasks[i].start_ns)};
  sort_keys(order);
  const auto by_start = [&](std::size_t i) -> const Task& {
    return tasks[starts.rising ? i : order[i].minor];
  };
  if (starts_repeat(tasks.size(), by_start)) {
    run.clock = Clock::repeating;
    return;
  }
  if (!starts.rising) {
    BigVector<Task> sorted;
    sorted.reserve(tasks.size());
    for (const SortKey& key : order) sorted.push_back(tasks[key.minor]);
    tasks = std::move(sorted);
  }
  drop_repeats(run);
}

}  // namespace opsmith
