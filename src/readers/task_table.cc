// op_summary and kernel_details: one table under two sets of column names, a row per device task.
// Threads take chunks of the file. Each row yields a Task; its kernel's cells are hashed as they stand and
// parsed only the first time they are seen, and its counters are left in the file.

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <span>

#include "base/digest.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "readers/fast_cells.h"
#include "readers/formats.h"
#include "readers/task_columns.h"

namespace opsmith {
namespace {

// With its index, a chunk stays in a core's L2 cache.
constexpr std::uint64_t kChunkBytes = 192 << 10;

/// The rows of one piece of the file, with lines counted from its start.
struct Chunk {
  std::vector<Task> tasks;
  std::vector<std::uint32_t> lines_without_data;
  std::uint32_t lines = 0;
  Damage damage;
};

class TableReader {
 public:
  TableReader(const Input& input, const TaskColumns& columns)
      : input_(input), header_(input.header), columns_(columns), reader_(*input.file) {}

  Run read() {
    run_.sources = {{.path = input_.path(), .has_lines = true}};
    while (lines_ < header_.line) run_.sources[0].lines_without_data.push_back(++lines_);
    const std::uint64_t body_bytes = input_.file->size() - header_.body_offset;
    chunk_count_ = (body_bytes + kChunkBytes - 1) / kChunkBytes;
    std::vector<Worker> workers(worker_count());
    parallel_for(chunk_count_, [&](std::size_t chunk, std::size_t worker) {
      hand_in(chunk, parse_chunk(header_.body_offset + chunk * kChunkBytes, workers[worker]));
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
    run_.chip.archs = archs_with_columns(header_.names);
    return std::move(run_);
  }

  [[nodiscard]] const TaskSurvey& starts() const { return starts_; }

 private:
  struct alignas(64) Worker {
    CsvLines lines;
    CsvLines one_line;
    IdCell step, device;
    StartCell start;
    std::vector<Digest> keys;  ///< Of the chunk's tasks.
    DigestMap kernel_ids;
    std::deque<std::pair<std::uint32_t, Kernel>> new_kernels;
  };

  CsvRow all_cells(std::size_t line, Worker& worker) const {
    worker.one_line.assign(worker.lines[line].whole(), header_);
    return worker.one_line[0];
  }

  /// A sum that someone added below the table: a duration, but nothing that says what ran.
  [[nodiscard]] bool is_totals_row(const CsvRow& row) const {
    const auto named = [&](int column) {
      const std::string_view cell = row.bare(column);
      return !cell.empty() && !is_one_of(fold(cell), "total totals sum average mean");
    };
    return std::none_of(columns_.kernel.begin(), columns_.kernel.begin() + 3, named);
  }

  /// False if the line is no task.
  [[gnu::always_inline]] bool parse_row(std::size_t line, const RowCells& cells, Worker& worker,
                                        Chunk& chunk) const {
    if (worker.lines.columns(line) != cells.columns && !all_cells(line, worker).fits(header_)) return false;
    const CsvRow row = worker.lines[line];

    const std::int64_t duration_ns = time_ns(row, cells.duration);
    const std::int64_t start_ns = worker.start.read(row, cells.start);
    if (!is_task_duration(duration_ns) || (start_ns < 0 && is_totals_row(all_cells(line, worker))))
      return false;

    Digest key;
    for (const auto& [first, last] : cells.kernel_spans) key.add(row.raw(first, last));
    worker.kernel_ids.prefetch(worker.keys.emplace_back(key));
    const std::int64_t core_us =
        std::max(whole_us(row, cells.core_times[0]), whole_us(row, cells.core_times[1]));
    Task& task = chunk.tasks.emplace_back();
    task.start_ns = start_ns;
    task.duration_ns = duration_ns;
    task.record = worker.lines.offset_of(row);
    task.line = line + 1;
    task.step = worker.step.read(row, cells.step);
    task.device = task_device(worker.device.read(row, cells.device));
    task.counters = counter_state_of(core_us * 1000, duration_ns);
    return true;
  }

  void reject_line(std::size_t line, Worker& worker, Chunk& chunk) const {
    const CsvRow row = all_cells(line, worker);
    const auto number = static_cast<std::uint32_t>(line + 1);
    if (row.holds_no_data(header_)) {
      chunk.lines_without_data.push_back(number);
    } else if (chunk.damage.dropped_rows++ == 0) {
      chunk.damage.location = {input_.path(), number};
      chunk.damage.cause =
          !row.fits(header_) ? worker.lines.misfit(line, header_)
          : is_totals_row(row)
              ? "the row names no task"
              : fmt::format("the duration '{}' is not a number of microseconds from 0 to a day",
                            shorten(row.bare(columns_.row.duration), 40));
    }
  }

  std::uint32_t shared_kernel_id(const Digest& key, std::size_t line, Worker& worker) {
    std::unique_lock lock(kernel_mutex_);
    const std::uint32_t unused = kernel_ids_.size();
    const std::uint32_t id = kernel_ids_.insert(key, unused);
    lock.unlock();
    if (id == unused) {
      const CsvRow row = all_cells(line, worker);
      worker.new_kernels.emplace_back(id, parse_kernel([&](KernelField field) {
                                        return row.text(columns_.kernel[static_cast<int>(field)]);
                                      }));
    }
    return id;
  }

  Chunk parse_chunk(std::uint64_t begin, Worker& worker) {
    worker.lines.read(*input_.file, reader_, header_, begin, begin + kChunkBytes, columns_.projection);
    Chunk chunk = {.lines = static_cast<std::uint32_t>(worker.lines.size())};
    chunk.tasks.reserve(chunk.lines);
    worker.keys.clear();
    const RowCells cells = columns_.projected_row;
    for (std::size_t line = 0; line < chunk.lines; ++line) {
      if (!parse_row(line, cells, worker, chunk)) reject_line(line, worker, chunk);
    }
    // Apart from the rows, so that the slots have been fetched by now.
    for (std::size_t i = 0; i < chunk.tasks.size(); ++i) {
      Task& task = chunk.tasks[i];
      task.kernel = worker.kernel_ids.find(worker.keys[i]);
      if (task.kernel != DigestMap::kAbsent) continue;
      task.kernel =
          worker.kernel_ids.insert(worker.keys[i], shared_kernel_id(worker.keys[i], task.line - 1, worker));
    }
    return chunk;
  }

  /// Chunks join the run in the file's order. Whoever finds no one at it does that for all.
  void hand_in(std::size_t number, Chunk chunk) {
    std::unique_lock lock(queue_mutex_);
    waiting_.emplace(number, std::move(chunk));
    if (std::exchange(joining_, true)) return;
    while (const auto next = waiting_.extract(chunks_joined_)) {
      lock.unlock();
      join(next.mapped());
      lock.lock();
    }
    joining_ = false;
  }

  void join(Chunk& chunk) {
    if (chunk.lines > UINT32_MAX - lines_) fail("{}: more than 4 billion lines", input_.path());
    // Untouched pages cost nothing, so guess high and spare a copy.
    if (chunks_joined_++ == 0)
      run_.tasks.reserve(std::min<std::size_t>(chunk.tasks.size() * chunk_count_ * 3 / 2, 1 << 26));
    TaskSurvey starts = starts_;
    for (const Task& task : chunk.tasks) starts.add(task);
    starts_ = starts;
    const std::size_t first = run_.tasks.size();
    run_.tasks.insert(run_.tasks.end(), chunk.tasks.begin(), chunk.tasks.end());
    for (Task& task : std::span(run_.tasks).subspan(first)) task.line += lines_;
    for (const std::uint32_t line : chunk.lines_without_data)
      run_.sources[0].lines_without_data.push_back(lines_ + line);
    chunk.damage.location.line += lines_;
    const std::size_t dropped_rows = damage_.dropped_rows + chunk.damage.dropped_rows;
    if (damage_.dropped_rows == 0) damage_ = chunk.damage;
    damage_.dropped_rows = dropped_rows;
    lines_ += chunk.lines;
  }

  const Input& input_;
  const CsvHeader& header_;
  const TaskColumns& columns_;
  const InputFile::Reader reader_;
  std::size_t chunk_count_ = 0;

  alignas(64) std::mutex kernel_mutex_;
  DigestMap kernel_ids_;

  alignas(64) std::mutex queue_mutex_;
  std::map<std::size_t, Chunk> waiting_;
  bool joining_ = false;

  // Only for the thread that is joining.
  std::size_t chunks_joined_ = 0;
  std::uint32_t lines_ = 0;
  TaskSurvey starts_;
  Damage damage_;
  Run run_;
};

Counters counters_in(const CsvRow& row, const TaskColumns& columns) {
  std::array<CoreCells, 2> cells;
  for (const auto& [column, counter] : columns.counters)
    cells[static_cast<int>(counter.side)].add(counter, row.number(column));
  // The exporter writes 0 for the occupancy whenever the cube did nothing.
  return {task_counters(cells[0]), task_counters(cells[1]),
          positive_or_unknown(row.number(columns.cube_occupancy) / 100), row.number(columns.wait)};
}

void read_task_table(const Input& input, Capture& capture) {
  const TaskColumns columns = find_task_columns(input.header);
  TableReader reader(input, columns);
  Run run = reader.read();
  run.sources[0].open_counters = [file = input.file, header = input.header, columns] {
    return CounterLookup([=, open_file = std::make_shared<InputFile::Reader>(*file)](std::uint64_t offset) {
      thread_local CsvLines line;
      line.read(*file, *open_file, header, offset, offset + 1);
      if (line.size() == 0) fail("{}: the file changed while it was being read", file->path());
      return counters_in(line[0], columns);
    });
  };
  capture.add_table(std::move(run), reader.starts());
}

}  // namespace

const Format kTaskTable = {.has_header = is_task_table, .read = read_task_table};

}  // namespace opsmith
