#include "readers/merge_runs.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "readers/discover.h"

namespace opsmith {
namespace {

namespace fs = std::filesystem;

bool may_be_equal(int a, int b) { return a == b || a == kNoId || b == kNoId; }

/// The task of `run` that is `task` of `other`, if any. Older exporters pass start times through a double.
const Task* twin_of(const Run& run, const Task& task, const Run& other) {
  constexpr std::int64_t kStartSlackNs = 500;
  constexpr int kMaxCandidates = 64;
  auto twin = std::ranges::lower_bound(run.tasks, task.start_ns - kStartSlackNs, {}, &Task::start_ns);
  for (int i = 0;
       i < kMaxCandidates && twin != run.tasks.end() && twin->start_ns - kStartSlackNs <= task.start_ns;
       ++i, ++twin) {
    if (std::abs(twin->duration_ns - task.duration_ns) <= 1 &&
        run.kernels[twin->kernel].name == other.kernels[task.kernel].name) {
      return &*twin;
    }
  }
  return nullptr;
}

/// Whether most of the tasks that `b` has in the time that both cover are in `a`, judged by a few.
bool shares_tasks(const Run& a, const Run& b) {
  constexpr std::ptrdiff_t kProbes = 16;
  const auto first = std::ranges::lower_bound(b.tasks, a.tasks.front().start_ns, {}, &Task::start_ns);
  const std::ptrdiff_t count =
      std::ranges::upper_bound(b.tasks, a.tasks.back().start_ns, {}, &Task::start_ns) - first;
  const std::ptrdiff_t probes = std::min(count, kProbes);
  std::ptrdiff_t found = 0;
  for (std::ptrdiff_t i = 0; i < probes; ++i) found += twin_of(a, first[i * count / probes], b) ? 1 : 0;
  return found * 2 > probes;
}

/// Without a clock: the same durations in the same order.
bool same_durations(const Run& a, const Run& b) {
  return std::ranges::equal(a.tasks, b.tasks, {}, &Task::duration_ns, &Task::duration_ns) &&
         a.kernels[a.tasks[0].kernel].name == b.kernels[b.tasks[0].kernel].name;
}

/// msprof cuts a table after a million rows. Renamed slices show by one going on where the other stops,
/// which two captures cannot: starting the profiler takes longer.
bool are_slices(const Run& a, const Run& b) {
  const fs::path path_a = a.sources.back().path;
  const fs::path path_b = b.sources[0].path;
  if (a.device != b.device || path_a.parent_path() != path_b.parent_path()) return false;
  if (contains(path_a.filename().string(), "_slice_") && contains(path_b.filename().string(), "_slice_"))
    return true;
  const auto goes_on = [](const Run& early, const Run& late) {
    const std::int64_t gap_ns = late.tasks.front().start_ns - early.tasks.back().start_ns;
    return gap_ns >= 0 && gap_ns - early.tasks.back().duration_ns < 1'000'000'000;
  };
  return a.clock == Clock::exact && b.clock == Clock::exact && (goes_on(a, b) || goes_on(b, a));
}

void absorb(Run& run, Run other) {
  if (run.sources.size() + other.sources.size() > UINT16_MAX)
    fail("{}: too many files for one rank", other.sources[0].path);
  const bool timed = run.clock == Clock::exact && other.clock == Clock::exact;
  const std::size_t listed = other.tasks.size();
  if (timed && other.tasks.front().start_ns <= run.tasks.back().end_ns()) {
    std::erase_if(other.tasks, [&](const Task& task) {
      const Task* twin = twin_of(run, task, other);
      if (twin && known(other.kernels[task.kernel].recorded_flops)) {
        run.tasks[twin - run.tasks.data()].kernel = run.kernels.size();
        run.kernels.push_back(other.kernels[task.kernel]);
      }
      return twin != nullptr;
    });
  }
  run.repeated_tasks += other.repeated_tasks + listed - other.tasks.size();
  if (other.tasks.empty()) other.repeated_rows.clear();
  const auto renumber = [&](Task& task) {
    task.kernel += run.kernels.size();
    task.source += run.sources.size();
  };
  std::ranges::for_each(other.tasks, renumber);
  std::ranges::for_each(other.repeated_rows, renumber);
  const auto append = [](auto& to, auto& from) {
    to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
  };
  const std::ptrdiff_t own = std::ssize(run.tasks);
  append(run.tasks, other.tasks);
  append(run.repeated_rows, other.repeated_rows);
  append(run.kernels, other.kernels);
  append(run.sources, other.sources);
  append(run.damage, other.damage);
  if (timed && !std::ranges::is_sorted(run.tasks.begin() + own - 1, run.tasks.end(), {}, &Task::start_ns)) {
    std::ranges::inplace_merge(run.tasks, run.tasks.begin() + own, {}, &Task::start_ns);
  }
  if (other.clock != Clock::exact) run.clock = other.clock;
  if (run.rank == kNoId) run.rank = other.rank;
  if (run.device == kNoId) run.device = other.device;
  add_chip_record(run.chip, other.chip);
}

/// False if `other` is a run of its own, and is left as it was.
bool merge(Run& run, Run& other) {
  if (run.tasks.empty() || other.tasks.empty()) return false;
  if (!may_be_equal(run.rank, other.rank) || !may_be_equal(run.device, other.device)) return false;
  const bool timed = run.clock == Clock::exact && other.clock == Clock::exact;
  if (!timed && same_durations(run, other)) {
    if (other.clock == Clock::exact) std::swap(run, other);
    run.repeated_tasks += other.tasks.size();
    return true;
  }
  if (!are_slices(run, other) && !(timed && (shares_tasks(run, other) || shares_tasks(other, run))))
    return false;
  absorb(run, std::move(other));
  return true;
}

void add_or_merge(Run run, std::vector<Run>& runs) {
  for (Run& earlier : runs) {
    if (merge(earlier, run)) return;
  }
  runs.push_back(std::move(run));
}

/// Gives a summary to the run that it sums up. Without tasks it is a run of its own.
void add_summary(Run summary, std::vector<Run>& runs) {
  const auto same_total = [](const TypeTotal& a, const TypeTotal& b) { return a.total_us == b.total_us; };
  const auto fits = [&](const Run& run) {
    const bool other_sums = run.tasks.empty() && !run.type_totals.empty() && !summary.type_totals.empty() &&
                            !std::ranges::equal(run.type_totals, summary.type_totals, same_total);
    return may_be_equal(run.device, summary.device) && !other_sums;
  };
  const auto count = std::ranges::count_if(runs, fits);
  if (count > 1) return;
  if (count == 0) {
    runs.push_back(std::move(summary));
    return;
  }
  Run& run = *std::ranges::find_if(runs, fits);
  if (run.recorded_steps.empty()) run.recorded_steps = std::move(summary.recorded_steps);
  if (!run.type_totals.empty() || summary.type_totals.empty()) return;
  run.type_totals = std::move(summary.type_totals);
  if (run.tasks.empty()) run.sources = std::move(summary.sources);
}

}  // namespace

void add_runs(Capture capture, const std::string& folder, std::vector<Run>& runs) {
  // In order of time, so that each slice meets its neighbour, but coarsely, so that two
  // listings of the same tasks keep their order.
  std::ranges::stable_sort(capture.tables, {},
                           [](const Run& table) { return table.tasks[0].start_ns / 1'000'000; });
  std::vector<Run> own;
  for (Run& table : capture.tables) {
    table.rank = rank_in_path(fs::path(table.sources[0].path).filename().string());
    add_or_merge(std::move(table), own);
  }
  for (Run& summary : capture.summaries) add_summary(std::move(summary), own);
  std::map<int, Run> by_device;
  for (const auto& [launch_folder, launch] : capture.launches) {
    Run& run = by_device[launch.device];
    run.device = launch.device;
    add_chip_record(run.chip, launch.chip);
    add_launch(launch, run);
  }
  for (auto& [device, run] : by_device) own.push_back(std::move(run));

  for (Run& run : own) {
    run.folder = folder;
    if (run.rank == kNoId && own.size() == 1) {
      run.rank = capture.rank != kNoId ? capture.rank : rank_in_path(fs::path(folder).filename().string());
    }
    ChipRecord chip = capture.chip;
    add_chip_record(chip, run.chip);
    run.chip = std::move(chip);
    for (Damage& damage : std::exchange(capture.damage, {})) run.damage.push_back(std::move(damage));
    add_or_merge(std::move(run), runs);
  }
}

}  // namespace opsmith
