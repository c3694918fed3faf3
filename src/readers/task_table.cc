// op_summary and kernel_details: one table under two sets of column names, a row per device task.

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>

#include "base/digest.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "readers/counter_columns.h"
#include "readers/decimal.h"
#include "readers/formats.h"
#include "readers/kernel_text.h"

namespace opsmith {
namespace {

// With its index, a chunk stays in a core's L2 cache.
constexpr std::uint64_t kChunkBytes = 192 << 10;
constexpr std::string_view kDuration = "taskdurationus durationus";
constexpr std::string_view kStart = "taskstarttimeus starttimeus";

struct Columns {
  int duration, start, wait, step, device, cube_occupancy;
  std::array<int, kKernelColumns.size()> kernel;
  std::vector<std::pair<int, int>> kernel_spans;  ///< The same columns, as runs of neighbours.
  std::vector<int> core_times;
  std::vector<std::pair<int, CounterColumn>> counters;
};

Columns find_columns(const CsvHeader& header) {
  Columns columns = {
      header.find(kDuration), header.find(kStart),     header.find("taskwaittimeus waittimeus"),
      header.find("stepid"),  header.find("deviceid"), header.find("cubeutilization")};
  std::ranges::transform(kKernelColumns, columns.kernel.begin(),
                         [&](auto names) { return header.find(names); });
  for (int column = 0; column < std::ssize(header.names); ++column) {
    if (std::ranges::count(columns.kernel, column) > 0) {
      auto& spans = columns.kernel_spans;
      if (spans.empty() || spans.back().second != column - 1) spans.emplace_back(column, column);
      spans.back().second = column;
    } else if (const auto counter = parse_counter_column(header.names[column])) {
      columns.counters.emplace_back(column, *counter);
      if (counter->metric == Metric::time_us) columns.core_times.push_back(column);
    }
  }
  return columns;
}

inline std::int64_t time_ns(const CsvRow& row, int column) {
  if (column == kNoColumn) return -1;
  const std::string_view cell = row.raw(column);
  const std::int64_t ns = plain_nanoseconds(cell, row.decimal_mark);
  return ns >= 0 || cell == "N/A" ? ns : row.nanoseconds(column);
}

inline int id_in(const CsvRow& row, int column) {
  if (column == kNoColumn) return kNoId;
  const std::string_view cell = row.raw(column);
  const Digits digits = leading_digits(cell.data());
  return digits.count == cell.size() && !cell.empty() ? static_cast<int>(digits.value)
                                                      : to_count(row.number(column), kNoId);
}

inline bool has_corrupt_counters(const CsvRow& row, const Columns& columns, std::int64_t duration_ns) {
  std::int64_t core_ns = -1;
  for (const int column : columns.core_times) core_ns = std::max(core_ns, time_ns(row, column));
  return outlasts_task(core_ns, duration_ns);
}

/// The rows of one piece of the file, with lines counted from its start.
struct Chunk {
  std::vector<Task> tasks;
  std::vector<std::uint32_t> lines_without_data;
  std::uint32_t lines = 0;
  double wait_ns = 0;
  Damage damage;
};

class TableReader {
 public:
  explicit TableReader(const Input& input)
      : input_(input), header_(input.header.value()), columns_(find_columns(header_)), reader_(*input.file) {}

  Run read() {
    run_.sources = {{.path = input_.path(), .has_lines = true}};
    for (lines_ = 0; lines_ < header_.line;) run_.sources[0].lines_without_data.push_back(++lines_);
    const std::uint64_t body_bytes = input_.file->size() - header_.body_offset;
    chunk_count_ = (body_bytes + kChunkBytes - 1) / kChunkBytes;
    std::vector<Worker> workers(worker_count());
    parallel_for(chunk_count_, [&](std::size_t chunk, std::size_t worker) {
      parse_chunk(chunk, workers[worker]);
      input_.advance(std::min(kChunkBytes, body_bytes - chunk * kChunkBytes));
    });

    if (run_.tasks.size() < damage_.dropped_rows) {
      fail("{}:{}: {}; {} of {} rows are unusable", input_.path(), damage_.location.line, damage_.cause,
           damage_.dropped_rows, damage_.dropped_rows + run_.tasks.size());
    }
    if (run_.tasks.empty())
      fail("{}:{}: a header, but no rows: no task was recorded", input_.path(), header_.line);
    if (damage_.dropped_rows > 0) run_.damage.push_back(damage_);
    run_.kernels.resize(kernel_ids_.size());
    for (Worker& worker : workers) {
      for (auto& [id, kernel] : worker.new_kernels) run_.kernels[id] = std::move(kernel);
    }
    run_.recorded_wait_us = positive_or_unknown(wait_ns_ / 1000);
    run_.chip.archs = archs_with_columns(header_.names);
    return std::move(run_);
  }

  [[nodiscard]] const Columns& columns() const { return columns_; }

 private:
  struct alignas(64) Worker {
    CsvLines lines;
    DigestMap kernel_ids;
    std::deque<std::pair<std::uint32_t, Kernel>> new_kernels;
  };

  /// A kernel's cells are hashed as they stand, and parsed only the first time they are seen.
  std::uint32_t kernel_id(const CsvRow& row, Worker& worker) {
    Digest key;
    for (const auto& [first, last] : columns_.kernel_spans) key.add(row.raw(first, last));
    const std::uint32_t id = worker.kernel_ids.find(key);
    return id != DigestMap::kAbsent ? id : worker.kernel_ids.insert(key, shared_kernel_id(key, row, worker));
  }

  std::uint32_t shared_kernel_id(const Digest& key, const CsvRow& row, Worker& worker) {
    std::unique_lock lock(kernel_mutex_);
    const std::uint32_t unused = kernel_ids_.size();
    const std::uint32_t id = kernel_ids_.insert(key, unused);
    lock.unlock();
    if (id == unused) {
      const auto text_of = [&](KernelField field) {
        return row.text(columns_.kernel[static_cast<int>(field)]);
      };
      worker.new_kernels.emplace_back(id, parse_kernel(text_of));
    }
    return id;
  }

  /// False if the row is no task.
  bool parse_row(const CsvRow& row, Worker& worker, Chunk& chunk) {
    if (!row.fits(header_)) return false;
    const std::int64_t duration_ns = time_ns(row, columns_.duration);
    if (!is_task_duration(duration_ns)) return false;
    const std::int64_t start_ns = time_ns(row, columns_.start);
    if (start_ns < 0 && is_totals_row(row)) return false;
    chunk.wait_ns += static_cast<double>(std::max<std::int64_t>(time_ns(row, columns_.wait), 0));
    chunk.tasks.push_back({
        .start_ns = std::max(start_ns, Task::kNoStart),
        .duration_ns = duration_ns,
        .record = worker.lines.offset_of(row),
        .kernel = kernel_id(row, worker),
        .line = chunk.lines,
        .step = id_in(row, columns_.step),
        .device = task_device(id_in(row, columns_.device)),
        .corrupt_counters = has_corrupt_counters(row, columns_, duration_ns),
    });
    return true;
  }

  /// A sum that someone added below the table: a duration, but nothing that says what ran.
  [[nodiscard]] bool is_totals_row(const CsvRow& row) const {
    const auto named = [&](int column) {
      const std::string_view cell = row.bare(column);
      return !cell.empty() && !is_one_of(fold(cell), "total totals sum average mean");
    };
    return std::none_of(columns_.kernel.begin(), columns_.kernel.begin() + 3, named);
  }

  [[nodiscard]] std::string why_unusable(const CsvLines& lines, std::size_t line) const {
    const CsvRow row = lines[line];
    if (!row.fits(header_)) return lines.misfit(line, header_);
    if (is_totals_row(row)) return "the row names no task";
    return fmt::format("the duration '{}' is not a number of microseconds from 0 to a day",
                       shorten(row.bare(columns_.duration), 40));
  }

  void parse_chunk(std::size_t number, Worker& worker) {
    const std::uint64_t begin = header_.body_offset + number * kChunkBytes;
    worker.lines.read(*input_.file, reader_, header_, begin, begin + kChunkBytes);
    Chunk chunk;
    chunk.tasks.reserve(worker.lines.size());
    for (std::size_t line = 0; line < worker.lines.size(); ++line) {
      ++chunk.lines;
      const CsvRow row = worker.lines[line];
      if (parse_row(row, worker, chunk)) continue;
      if (row.holds_no_data(header_)) {
        chunk.lines_without_data.push_back(chunk.lines);
      } else if (chunk.damage.dropped_rows++ == 0) {
        chunk.damage = {{input_.path(), chunk.lines}, why_unusable(worker.lines, line), 1};
      }
    }
    // Chunks join the run in the file's order, while they are still in the cache.
    const std::lock_guard lock(run_mutex_);
    waiting_.emplace(number, std::move(chunk));
    while (const auto next = waiting_.extract(chunks_joined_)) join(next.mapped());
  }

  void join(Chunk& chunk) {
    if (chunk.lines > UINT32_MAX - lines_) fail("{}: more than 4 billion lines", input_.path());
    // Untouched pages cost nothing, so guess high and spare a copy.
    if (chunks_joined_++ == 0)
      run_.tasks.reserve(std::min<std::size_t>(chunk.tasks.size() * chunk_count_ * 3 / 2, 1 << 26));
    for (Task& task : chunk.tasks) task.line += lines_;
    run_.tasks.insert(run_.tasks.end(), chunk.tasks.begin(), chunk.tasks.end());
    for (const std::uint32_t line : chunk.lines_without_data)
      run_.sources[0].lines_without_data.push_back(lines_ + line);
    chunk.damage.location.line += lines_;
    const std::size_t dropped_rows = damage_.dropped_rows + chunk.damage.dropped_rows;
    if (damage_.dropped_rows == 0) damage_ = chunk.damage;
    damage_.dropped_rows = dropped_rows;
    wait_ns_ += chunk.wait_ns;
    lines_ += chunk.lines;
  }

  const Input& input_;
  const CsvHeader& header_;
  const Columns columns_;
  const InputFile::Reader reader_;
  std::size_t chunk_count_ = 0;

  alignas(64) std::mutex kernel_mutex_;
  DigestMap kernel_ids_;

  alignas(64) std::mutex run_mutex_;
  std::map<std::size_t, Chunk> waiting_;
  std::size_t chunks_joined_ = 0;
  std::uint32_t lines_ = 0;
  double wait_ns_ = 0;
  Damage damage_;
  Run run_;
};

Counters counters_in(const CsvRow& row, const Columns& columns) {
  std::array<CoreCells, 2> cells;
  for (const auto& [column, counter] : columns.counters) {
    cells[static_cast<int>(counter.side)].add(counter, row.number(column));
  }
  // The exporter writes 0 for the occupancy whenever the cube did nothing.
  return {task_counters(cells[0]), task_counters(cells[1]),
          positive_or_unknown(row.number(columns.cube_occupancy) / 100)};
}

void read_task_table(const Input& input, Capture& capture) {
  TableReader reader(input);
  Run run = reader.read();
  if (!reader.columns().counters.empty()) {
    run.sources[0].open_counters = [file = input.file, header = input.header.value(),
                                    columns = reader.columns()] {
      return CounterLookup([=, open_file = std::make_shared<InputFile::Reader>(*file)](std::uint64_t offset) {
        thread_local CsvLines line;
        line.read(*file, *open_file, header, offset, offset + 1);
        if (line.size() == 0) fail("{}: the file changed while it was being read", file->path());
        return counters_in(line[0], columns);
      });
    };
  }
  capture.add_table(std::move(run));
}

bool is_task_table(const CsvHeader& header) {
  // Other tables have a name and a duration too: torch_npu's memory records, and our own output.
  return header.has(kDuration) && header.has("opname name") && !header.has("flopskind") &&
         (header.has(kStart) || header.has("optype type tasktype acceleratorcore inputshapes"));
}

}  // namespace

const Format kTaskTable = {.has_header = is_task_table, .read = read_task_table};

}  // namespace opsmith
