// The SQLite exports of msprof and torch_npu, which share their tables.

#include <algorithm>
#include <set>

#include "base/digest.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "readers/database_counters.h"
#include "readers/formats.h"
#include "readers/kernel_text.h"
#include "readers/sqlite.h"

namespace opsmith {
namespace {

/// A time span that the framework marked on the host.
template <typename T>
struct Range {
  std::int64_t start_ns;
  std::int64_t end_ns;
  T value;
};

/// The last of the sorted `ranges` to start at or before `ns`.
template <typename T>
const Range<T>* latest_started(const std::vector<Range<T>>& ranges, std::int64_t ns) {
  const auto after = std::ranges::upper_bound(ranges, ns, {}, &Range<T>::start_ns);
  return after == ranges.begin() ? nullptr : &*(after - 1);
}

class DatabaseReader {
 public:
  explicit DatabaseReader(const Input& input) : input_(input), database_(*input.file) {}

  void read(Capture& capture) {
    // Intermediate databases lie all over a PROF folder.
    if (!database_.has("STRING_IDS") || !database_.has("TASK")) return;
    read_identity(capture);
    if (!database_.has("COMPUTE_TASK_INFO") && !database_.has("COMMUNICATION_OP")) return;
    const bool has_flops = records_flops();
    if (!has_flops && repeats_tables(capture)) return;

    run_.sources = {{.path = input_.path()}};
    read_strings();
    read_compute_tasks();
    read_collectives();
    if (run_.tasks.empty()) fail("{}: no task was recorded", input_.path());
    if (dropped_rows_ > 0)
      run_.damage.push_back({{input_.path()}, "a task has no valid start and end", dropped_rows_});
    read_database_counters(input_, strings_, records_, record_kernels_.size(), run_);
    if (database_.has("STEP_TIME")) assign_steps();
    if (has_flops) assign_recorded_flops();
    const TaskSurvey starts = survey(run_.tasks);
    capture.add_table(std::move(run_), starts);
  }

 private:
  void read_identity(Capture& capture) const {
    ChipRecord chip = {.source = "the database"};
    if (database_.has("NPU_INFO"))
      database_.scan("name", "NPU_INFO", [&](SqlRow row) { chip.name = row.text(0); });
    if (database_.has("AICORE_FREQ")) {
      chip.mhz = positive_or_unknown(static_cast<double>(database_.integer("max(freq)", "AICORE_FREQ", 0)));
    }
    add_chip_record(capture.chip, chip);
    if (capture.rank == kNoId && database_.has("RANK_DEVICE_MAP")) {
      capture.rank =
          to_count(static_cast<double>(database_.integer("max(rankId)", "RANK_DEVICE_MAP", kNoId)), kNoId);
    }
  }

  /// A CSV is read ten times as fast, so one that has as many tasks and the same first one is enough.
  [[nodiscard]] bool repeats_tables(const Capture& capture) const {
    if (capture.tables.empty() || !database_.has("COMPUTE_TASK_INFO")) return false;
    const std::int64_t first_ns = database_.integer(
        "startNs", "TASK JOIN COMPUTE_TASK_INFO USING (globalTaskId) ORDER BY startNs LIMIT 1", -1);
    std::int64_t count = database_.integer("count(*)", "COMPUTE_TASK_INFO", 0);
    if (database_.has("COMMUNICATION_OP")) count += database_.integer("count(*)", "COMMUNICATION_OP", 0);
    return std::ranges::any_of(capture.tables, [&](const Run& table) {
      return table.clock == Clock::exact && std::ssize(table.tasks) >= count &&
             std::ranges::binary_search(table.tasks, first_ns, {}, &Task::start_ns);
    });
  }

  void read_strings() {
    database_.scan("id, value", "STRING_IDS", [&](SqlRow row) {
      strings_.positions.set(row.integer(0), strings_.texts.size());
      strings_.texts.emplace_back(is_missing(row.text(1)) ? "" : row.text(1));
    });
  }

  /// The columns of COMPUTE_TASK_INFO in the order of KernelField; their names vary by version.
  [[nodiscard]] std::string kernel_columns() const {
    const std::vector<std::string> present = database_.columns("COMPUTE_TASK_INFO");
    std::vector<std::string> columns;
    for (const std::string_view spellings : kKernelColumns) {
      const auto column = std::ranges::find_if(present, [&](const std::string& name) {
        return name.size() == fold(name).size() && is_one_of(fold(name), spellings);
      });
      columns.push_back(column == present.end() ? "NULL" : fold(*column));
    }
    return join(columns, ", ");
  }

  void read_kernels() {
    constexpr int kFields = kKernelColumns.size();
    const Database database(*input_.file);
    DigestMap kernel_ids;
    database.scan(kernel_columns() + ", globalTaskId", "COMPUTE_TASK_INFO", [&](SqlRow row) {
      std::array<std::int64_t, kFields> ids = {};
      for (int field = 0; field < kFields; ++field) ids[field] = row.integer(field);
      Digest key;
      key.add(ids.data(), ids.size());
      const std::uint32_t kernel = kernel_ids.insert(key, kernel_ids.size());
      if (kernel == run_.kernels.size()) {
        run_.kernels.push_back(parse_kernel([&](KernelField field) {
          const int column = static_cast<int>(field);
          if (field == KernelField::blocks || field == KernelField::mix_blocks)
            return std::to_string(ids[column]);
          return row.is_null(column) ? std::string() : strings_[ids[column]];
        }));
      }
      records_.set(row.integer(kFields), record_kernels_.size());
      record_kernels_.push_back(kernel);
    });
  }

  /// Takes the start and the end from the first two columns.
  static Task timed_task(SqlRow row) {
    const std::int64_t start_ns = row.integer(0);
    const std::int64_t end_ns = row.integer(1);
    const bool valid =
        !row.is_null(0) && start_ns >= 0 && end_ns >= start_ns && is_task_duration(end_ns - start_ns);
    return valid ? Task{start_ns, end_ns - start_ns} : Task();
  }

  void add_task(Task task) {
    task.line = run_.tasks.size() + dropped_rows_ + 1;
    if (task.start_ns == Task::kNoStart) {
      ++dropped_rows_;
    } else {
      run_.tasks.push_back(task);
    }
  }

  void read_compute_tasks() {
    BigVector<Task> all;  // With events, copies and the parts of collectives.
    const auto read_times = [&] {
      const Database database(*input_.file);
      database.scan("startNs, endNs, deviceId, globalTaskId", "TASK", [&](SqlRow row) {
        Task& task = all.emplace_back(timed_task(row));
        task.device = task_device(row.integer(2));
        task.record = row.integer(3);
      });
    };
    const bool has_kernels = database_.has("COMPUTE_TASK_INFO");
    parallel_for(has_kernels ? 2 : 1,
                 [&](std::size_t job, std::size_t) { job == 0 ? read_times() : read_kernels(); });
    if (!all.empty()) first_device_ = all[0].device;
    run_.tasks.reserve(all.size());
    for (Task task : all) {
      task.record = records_.find(static_cast<std::int64_t>(task.record));
      if (task.record == IdIndex::kAbsent) continue;
      task.kernel = record_kernels_[task.record];
      add_task(task);
    }
  }

  void read_collectives() {
    const std::vector<std::string> columns = database_.columns("COMMUNICATION_OP");
    if (columns.empty()) return;
    const bool has_device = std::ranges::count(columns, "deviceId") > 0;
    database_.scan(
        fmt::format("startNs, endNs, opName, opType, {}", has_device ? "deviceId" : "NULL"),
        "COMMUNICATION_OP", [&](SqlRow row) {
          Task task = timed_task(row);
          task.record = IdIndex::kAbsent;
          task.kernel = run_.kernels.size();
          task.device = has_device ? task_device(row.integer(4)) : first_device_;
          run_.kernels.push_back({strings_[row.integer(2)], strings_[row.integer(3)], Engine::communication});
          add_task(task);
        });
  }

  /// Calls `use(globalTaskId's record, when the framework operator that launched it began)`.
  void for_each_launch(const std::function<void(std::uint32_t, std::int64_t)>& use) const {
    if (!database_.has("PYTORCH_API") || !database_.has("CONNECTION_IDS")) return;
    database_.scan("t.globalTaskId, CAST(p.startNs AS INTEGER)",
                   "TASK t JOIN CONNECTION_IDS c ON c.connectionId = t.connectionId "
                   "JOIN PYTORCH_API p ON p.connectionId = c.id",
                   [&](SqlRow row) {
                     const std::uint32_t record = records_.find(row.integer(0));
                     if (record != IdIndex::kAbsent) use(record, row.integer(1));
                   });
  }

  /// Steps are timed on the host, which runs ahead of the device. So a task belongs to the step that
  /// launched it, and one without a known launch to that of the task before it.
  void assign_steps() {
    std::vector<Range<int>> steps;
    database_.scan("startNs, endNs, id", "STEP_TIME", [&](SqlRow row) {
      steps.push_back({row.integer(0), row.integer(1), to_count(row.number(2), kNoId)});
    });
    if (steps.empty()) return;
    std::ranges::sort(steps, {}, &Range<int>::start_ns);
    std::vector<std::int64_t> launch_ns(record_kernels_.size(), -1);
    if (steps.size() > 1)
      for_each_launch([&](std::uint32_t record, std::int64_t ns) { launch_ns[record] = ns; });
    std::vector<Range<int>> on_device;
    for (Task& task : run_.tasks) {
      if (task.record >= launch_ns.size() || launch_ns[task.record] < 0) continue;
      if (const Range<int>* step = latest_started(steps, launch_ns[task.record])) task.step = step->value;
      on_device.push_back({task.start_ns, task.end_ns(), task.step});
    }
    std::ranges::sort(on_device, {}, &Range<int>::start_ns);
    for (Task& task : run_.tasks) {
      if (task.step != kNoId) continue;
      const Range<int>* step = latest_started(on_device, task.start_ns);
      if (!step) step = latest_started(steps, task.start_ns);
      if (step) task.step = step->value;
    }
  }

  static constexpr std::string_view kFlopsRanges =
      "MSTX_EVENTS WHERE domainId IN (SELECT id FROM STRING_IDS WHERE value = 'mfu_flops')";

  [[nodiscard]] bool records_flops() const {
    return std::ranges::count(database_.columns("MSTX_EVENTS"), "domainId") > 0 &&
           database_.integer("count(*)", kFlopsRanges, 0) > 0;
  }

  /// torch_npu marks "<FLOPs>-<operator>" around an operator. The count goes to its one cube kernel;
  /// with several there is no telling who did what.
  void assign_recorded_flops() {
    std::vector<Range<double>> ranges;
    database_.scan("startNs, endNs, message", kFlopsRanges, [&](SqlRow row) {
      ranges.push_back({row.integer(0), row.integer(1),
                        positive_or_unknown(parse_number(split(strings_[row.integer(2)], '-')[0]))});
    });
    std::ranges::sort(ranges, {}, &Range<double>::start_ns);
    std::map<const Range<double>*, std::set<std::uint32_t>> cube_records;
    for_each_launch([&](std::uint32_t record, std::int64_t ns) {
      const Range<double>* range = latest_started(ranges, ns);
      const Engine engine = run_.kernels[record_kernels_[record]].engine;
      if (range && ns <= range->end_ns && (engine == Engine::ai_core || engine == Engine::mix_cube))
        cube_records[range].insert(record);
    });
    std::map<std::pair<std::uint32_t, double>, std::uint32_t> counted_kernels;
    for (const auto& [range, records] : cube_records) {
      if (records.size() != 1 || !known(range->value)) continue;
      std::uint32_t& kernel = record_kernels_[*records.begin()];
      const auto [entry, is_new] = counted_kernels.try_emplace({kernel, range->value}, run_.kernels.size());
      if (is_new) run_.kernels.emplace_back(Kernel(run_.kernels[kernel])).recorded_flops = range->value;
      kernel = entry->second;
    }
    for (Task& task : run_.tasks) {
      if (task.record < record_kernels_.size()) task.kernel = record_kernels_[task.record];
    }
  }

  const Input& input_;
  const Database database_;
  StringTable strings_;
  IdIndex records_;  ///< globalTaskId to the row of COMPUTE_TASK_INFO.
  std::vector<std::uint32_t> record_kernels_;
  std::uint8_t first_device_ = Task::kNoDevice;
  std::size_t dropped_rows_ = 0;
  Run run_;
};

}  // namespace

const Format kTaskDatabase = {
    .has_head = [](std::string_view head) { return head.starts_with("SQLite format 3"); },
    .read = [](const Input& input, Capture& capture) { DatabaseReader(input).read(capture); },
};

}  // namespace opsmith
