// TASK_PMU_INFO has a row per task and counter and no index, so it is scanned once, in slices.

#include "readers/database_counters.h"

#include <atomic>
#include <mutex>

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "readers/counter_columns.h"
#include "readers/sqlite.h"

namespace opsmith {
namespace {

struct CounterValues {
  CounterColumn column;
  BigVector<float> by_record;
};

using CounterTable = std::vector<std::unique_ptr<CounterValues>>;

class CounterScan {
 public:
  CounterScan(const StringTable& strings, std::size_t record_count)
      : strings_(strings), record_count_(record_count) {}

  /// Null for a counter that we do not use. Thread-safe.
  CounterValues* values_of(std::int64_t name_id) {
    const std::string name = fold(strings_[name_id]);
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] = by_name_.try_emplace(name);
    if (!is_new) return entry->second;
    std::optional<CounterColumn> column = parse_counter_column(name);
    // The ratios are not rounded here, so the pipes' times add nothing.
    if (!column || column->form == CounterColumn::Form::busy_time) return nullptr;
    if (column->metric == Metric::time_us) column->scale = 1e-3;
    table.push_back(
        std::make_unique<CounterValues>(CounterValues{*column, BigVector<float>(record_count_, NAN)}));
    return entry->second = table.back().get();
  }

  CounterTable table;

 private:
  const StringTable& strings_;
  std::size_t record_count_;
  std::mutex mutex_;
  std::map<std::string, CounterValues*> by_name_;
};

void scan_slice(const Database& database, std::int64_t first, std::int64_t last, const IdIndex& records,
                CounterScan& scan) {
  IdIndex positions;
  std::vector<CounterValues*> counters;
  database.scan("globalTaskId, name, value",
                fmt::format("TASK_PMU_INFO WHERE rowid BETWEEN {} AND {}", first, last), [&](SqlRow row) {
                  const std::int64_t name = row.integer(1);
                  if (positions.find(name) == IdIndex::kAbsent) {
                    positions.set(name, counters.size());
                    counters.push_back(scan.values_of(name));
                  }
                  CounterValues* values = counters[positions.find(name)];
                  const std::uint32_t record = values ? records.find(row.integer(0)) : IdIndex::kAbsent;
                  if (record == IdIndex::kAbsent) return;
                  // Two slices meet in one cell if a task is listed twice.
                  const double value = row.number(2);
                  std::atomic_ref(values->by_record[record])
                      .store(std::abs(value) < 1e30 ? static_cast<float>(value) : NAN,
                             std::memory_order_relaxed);
                });
}

}  // namespace

void read_database_counters(const Input& input, const StringTable& strings, const IdIndex& records,
                            std::size_t record_count, Run& run) {
  const Database database(*input.file);
  if (!database.has("TASK_PMU_INFO")) return;
  const std::int64_t last_row = database.integer("max(rowid)", "TASK_PMU_INFO", 0);
  const std::int64_t slices = std::clamp<std::int64_t>(last_row / 50'000, 1, 64);
  const std::int64_t slice_rows = last_row / slices;
  CounterScan scan(strings, record_count);
  parallel_for(slices, [&](std::size_t number, std::size_t /*worker*/) {
    const auto slice = static_cast<std::int64_t>(number);
    scan_slice(Database(*input.file), slice * slice_rows + 1,
               slice + 1 == slices ? last_row : (slice + 1) * slice_rows, records, scan);
    input.advance(input.file->size() / slices);
  });

  const auto table = std::make_shared<const CounterTable>(std::move(scan.table));
  std::vector<const float*> core_times;
  for (const auto& counter : *table) {
    if (counter->column.metric == Metric::time_us) core_times.push_back(counter->by_record.data());
  }
  for (Task& task : run.tasks) {
    double core_ns = -1;
    for (const float* times : core_times)
      core_ns = std::fmax(core_ns, task.record < record_count ? times[task.record] : -1);
    task.counters = counter_state_of(std::llround(std::min(core_ns, 1e18)), task.duration_ns);
  }
  run.sources[0].open_counters = [table, record_count] {
    return CounterLookup([table, record_count](std::uint64_t record) {
      std::array<CoreCells, 2> cells;
      for (const auto& counter : *table) {
        if (record < record_count)
          cells[static_cast<int>(counter->column.side)].add(counter->column, counter->by_record[record]);
      }
      return Counters{task_counters(cells[0]), task_counters(cells[1])};
    });
  };
}

}  // namespace opsmith
