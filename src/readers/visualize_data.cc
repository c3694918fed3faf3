// visualize_data.bin of `msprof op`: records of a 12-byte header and JSON. It alone names the SoC.

#include <cstring>

#include "base/error.h"
#include "base/text.h"
#include "readers/formats.h"
#include "readers/json.h"
#include "readers/kernel_text.h"

namespace opsmith {
namespace {

constexpr std::size_t kHeaderBytes = 12;
constexpr std::uint64_t kMaxRecordBytes = 1 << 30;
constexpr std::uint8_t kBasicInfo = 5;
constexpr std::uint8_t kComputeTable = 7;
constexpr std::uint8_t kMemoryMap = 8;
constexpr std::uint8_t kMemoryTables = 9;

struct RecordHeader {
  std::uint64_t bytes = 0;  ///< Padding included.
  std::uint8_t type = 0;
  std::uint8_t padding = 0;
};

RecordHeader parse_header(std::string_view bytes) {
  RecordHeader header = {0, static_cast<std::uint8_t>(bytes[8]), static_cast<std::uint8_t>(bytes[9])};
  std::memcpy(&header.bytes, bytes.data(), sizeof header.bytes);
  return header;
}

/// Gathers the records' figures as shares of each core's own time.
struct LaunchBuilder {
  OpLaunch launch;

  /// The core that a table or field is about: "Pipe Vector Core1", "vector0", "UB". Null if it did not run.
  CoreCells* core(Json block, std::string_view label) {
    const std::string word = fold(label);
    const bool vector =
        contains(word, "vector") || (!contains(word, "cube") && launch.kernel.engine == Engine::vector);
    const SubCore key = {to_count(json_number(block), 0),
                         vector && launch.kernel.engine != Engine::ai_core ? Side::vector : Side::cube,
                         word.ends_with('1') ? 1 : 0};
    const auto found = launch.from_binary.find(key);
    return found == launch.from_binary.end() ? nullptr : &found->second;
  }

  void add_basic_info(Json info) {
    launch.kernel = {.name = std::string(json_text(info["name"])),
                     .engine = parse_engine(json_text(info["op_type"])),
                     .blocks = to_count(json_number(info["block_dim"]), 0),
                     .mix_blocks = to_count(json_number(info["mix_block_dim"]), 0)};
    launch.duration_us = json_number(info["duration"]);
    launch.device = to_count(json_number(info["device_id"]), kNoId);
    launch.current_mhz = positive_or_unknown(json_number(info["cur_freq"]));
    launch.chip = {.name = std::string(json_text(info["soc"])),
                   .mhz = positive_or_unknown(json_number(info["rated_freq"])),
                   .source = "visualize_data.bin"};
    const auto set_time = [&](SubCore key, Json time_us) {
      if (known(json_number(time_us)))
        launch.from_binary[key].values.set(Metric::time_us, json_number(time_us));
    };
    for (const Json& row : json_items(info["mix_block_detail"]["row"])) {
      const int block = to_count(json_number(row["value"].at(0)), 0);
      set_time({block, Side::cube, 0}, row["value"].at(1));
      set_time({block, Side::vector, 0}, row["value"].at(2));
      set_time({block, Side::vector, 1}, row["value"].at(3));
    }
    // Block, core type and time; the 310P leaves the block out.
    for (const Json& row : json_items(info["block_detail"]["row"])) {
      const std::vector<Json> cells = json_items(row["value"]);
      const Side side = launch.kernel.engine == Engine::vector ? Side::vector : Side::cube;
      if (cells.size() == 2) launch.chip.archs = {2002};
      if (!cells.empty()) set_time({to_count(json_number(cells[0]), 0), side, 0}, cells.back());
    }
  }

  void add_memory_map(Json map) {
    for (const Json& block : json_items(map["core_memory_map"])) {
      for (const std::string_view unit : {"Cube", "Vector", "Vector1"}) {
        CoreCells* cells = core(block["core_no"], unit);
        const double cycles = json_number(block[unit]["total_cycles"]);
        if (!cells || !known(cycles)) continue;
        cells->values.set(Metric::cycles, cycles);
        cells->values.set(unit == "Cube" ? Metric::cube : Metric::vector,
                          ratio(json_number(block[unit]["cycle"]), cycles));
      }
    }
  }

  void add_compute_table(Json table) {
    for (const Json& entry : json_items(table["subblock_detail"])) {
      CoreCells* cells = core(entry["block_id"], json_text(entry["block_type"]));
      if (cells && json_text(entry["name"]) == "Vector All Block") {
        conflict_cycles.emplace_back(cells, json_number(entry["value"]));
      }
    }
  }

  void add_memory_row(CoreCells& cells, const std::string& table, const std::string& name,
                      Json values) const {
    static const std::map<std::string, Metric> kPipes = {{"mte1", Metric::mte1},
                                                         {"mte2", Metric::mte2},
                                                         {"mte3", Metric::mte3},
                                                         {"fixp", Metric::fixpipe},
                                                         {"scalar", Metric::scalar}};
    const auto value = [&](std::size_t column) { return json_number(values.at(column)); };
    if (const auto pipe = kPipes.find(name); table.starts_with("pipe") && pipe != kPipes.end()) {
      cells.values.set(pipe->second, value(3) / 100);
      if (pipe->second == Metric::mte2) cells.values.set(Metric::load_instructions, value(0));
    } else if (name.ends_with("mainmemory")) {
      const double bytes = value(1) * 0x1p30 * launch.duration_us / 1e6;
      cells.values.set(name.starts_with("read") ? Metric::loaded_bytes : Metric::stored_bytes, bytes);
    } else if (name == "l2cacheread") {
      cells.values.set(Metric::l2_hit_rate, value(3) / 100);
    } else if (name == "icachetotal") {
      cells.values.set(Metric::icache_miss_rate, ratio(value(1), value(2)));
    }
  }

  void add_memory_tables(Json tables) {
    for (const Json& block : json_items(tables["table_per_block"])) {
      for (const Json& table : json_items(block["table_detail"])) {
        const std::string title = fold(json_text(table["table_name"]));
        CoreCells* cells = core(block["block_id"], title);
        if (!cells) continue;
        for (const Json& row : json_items(table["row"]))
          add_memory_row(*cells, title, fold(json_text(row["name"])), row["value"]);
      }
    }
  }

  /// The cycles that they are a share of come in a later record.
  std::vector<std::pair<CoreCells*, double>> conflict_cycles;
};

void read_visualize_data(const Input& input, Capture& capture) {
  const InputFile::Reader reader(*input.file);
  const std::uint64_t size = input.file->size();
  simdjson::dom::parser parser;
  LaunchBuilder builder;
  std::string bytes;
  std::string cut_off;
  for (std::uint64_t at = 0; at < size;) {
    bytes.assign(kHeaderBytes, '\0');
    const bool whole_header = reader.read(at, bytes.data(), kHeaderBytes) == kHeaderBytes;
    const RecordHeader header = parse_header(bytes);
    if (!whole_header || header.bytes > size - at - kHeaderBytes || header.padding > header.bytes) {
      cut_off = fmt::format("the record at byte {} runs past the end of the file", at);
      break;
    }
    const std::string place = fmt::format("{}: record at byte {}", input.path(), at);
    const auto payload = [&] {
      if (header.bytes > kMaxRecordBytes) fail("{}: larger than the limit of 1 GiB", place);
      bytes.resize(header.bytes - header.padding);
      reader.read(at + kHeaderBytes, bytes.data(), bytes.size());
      return parse_json(parser, bytes, place);
    };
    if (header.type == kBasicInfo) builder.add_basic_info(payload());
    if (header.type == kComputeTable) builder.add_compute_table(payload());
    if (header.type == kMemoryMap) builder.add_memory_map(payload());
    if (header.type == kMemoryTables) builder.add_memory_tables(payload());
    at += kHeaderBytes + header.bytes;
  }
  if (!is_launch_duration(builder.launch.duration_us)) {
    fail("{}: {}", input.path(),
         cut_off.empty() ? "has no device timing; simulator output is not supported" : cut_off);
  }
  if (!cut_off.empty()) capture.damage.push_back({{input.path()}, cut_off});
  for (const auto& [cells, cycles] : builder.conflict_cycles) {
    cells->values.set(Metric::bank_conflicts, ratio(cycles, cells->values[Metric::cycles]));
  }

  OpLaunch& launch = capture.launch(input.path());
  add_chip_record(builder.launch.chip, launch.chip);
  if (known(launch.duration_us)) {
    launch.chip = builder.launch.chip;
    launch.from_binary = std::move(builder.launch.from_binary);
    return;
  }
  builder.launch.location = {input.path()};
  builder.launch.from_tables = std::move(launch.from_tables);
  builder.launch.is_950 = launch.is_950;
  builder.launch.table_rows = std::move(launch.table_rows);
  launch = std::move(builder.launch);
}

bool is_visualize_data(std::string_view head) {
  if (head.size() <= kHeaderBytes) return false;
  const RecordHeader header = parse_header(head);
  const bool plausible = header.bytes > 0 && header.bytes < (std::uint64_t{1} << 36) &&
                         header.bytes % 4 == 0 && header.padding < 4;
  // A source record, type 1, starts with a path.
  return plausible && header.type >= 1 && header.type <= 31 &&
         head[kHeaderBytes] == (header.type == 1 ? '/' : '{');
}

}  // namespace

const Format kVisualizeData = {.has_head = is_visualize_data, .read = read_visualize_data};

}  // namespace opsmith
