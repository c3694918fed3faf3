#include "support.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "app/cli.h"

namespace opsmith::test {
namespace {

namespace fs = std::filesystem;

/// Removes the scratch folders when the process ends.
struct ScratchRoot {
  std::string path = (fs::temp_directory_path() / "opsmith-test-XXXXXX").string();
  ScratchRoot() { EXPECT_NE(mkdtemp(path.data()), nullptr); }
  ~ScratchRoot() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
};

std::string one_for_each(const std::string& value, const std::string& shapes) {
  if (shapes.empty()) return "N/A";
  if (value.find(';') != std::string::npos) return value;
  std::string list = value;
  for (auto i = std::ranges::count(shapes, ';'); i > 0; --i) list += ";" + value;
  return list;
}

std::string tensor_cells(const std::string& shapes, const std::string& dtypes, const std::string& formats) {
  return fmt::format("{},{},{}", shapes.empty() ? "N/A" : "\"\"\"" + shapes + "\"\"\"",
                     one_for_each(dtypes, shapes), one_for_each(formats, shapes));
}

std::string counter_cells(const Launch& launch) {
  const double core_us = launch.core_us < 0 ? launch.us - 1 : launch.core_us;
  std::string cells;
  double cube_cycles = 0;
  for (const auto& [side, pipes] :
       {std::pair<std::string, Words>("aic_", {"mac", "scalar", "mte1", "mte2", "fixpipe", "icache"}),
        std::pair<std::string, Words>("aiv_", {"vec", "scalar", "mte2", "mte3", "icache"})}) {
    const bool cube = side == "aic_";
    const bool ran = std::ranges::any_of(
        launch.busy, [&, &prefix = side](const auto& pipe) { return pipe.first.starts_with(prefix); });
    const double blocks = launch.blocks * (!cube && launch.engine == "MIX_AIC" ? 2 : 1);
    const double cycles =
        ran ? std::round(core_us * launch.mhz * blocks / std::ceil(blocks / (cube ? 24 : 48))) : 0;
    if (cube) cube_cycles = cycles;
    cells += launch.busy.empty() ? "N/A,N/A," : fmt::format("{:.3f},{:.0f},", ran ? core_us : 0, cycles);
    for (const std::string& pipe : pipes) {
      const auto share = launch.busy.find(side + pipe);
      cells += launch.busy.empty() ? "N/A,"
                                   : fmt::format("{:.3f},", share == launch.busy.end() ? 0 : share->second);
    }
  }
  return cells + fmt::format("{:.3f}", 100 * cube_cycles / (launch.mhz * 24 * launch.us));
}

}  // namespace

Outcome run(const Words& words) {
  std::ostringstream out;
  std::ostringstream err;
  const int status = run_cli(words, {out, err});
  return {status, out.str(), err.str()};
}

json run_json(Words words) {
  words.insert(words.end(), {"--format", "json"});
  const Outcome outcome = run(words);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return json::parse(outcome.out);
}

json diagnose(const std::string& path, Words options) {
  options.insert(options.begin(), {"diagnose", path});
  return run_json(options);
}

json diagnose(const std::vector<Launch>& launches, Words options) {
  return diagnose(write("synthetic.csv", table_of(launches)), std::move(options));
}

std::string refusal(const Words& words) {
  const Outcome outcome = run(words);
  EXPECT_EQ(outcome.status, 2) << outcome.out;
  EXPECT_EQ(outcome.out, "");
  return outcome.err;
}

Words rules_in(const json& report) {
  Words rules;
  for (const json& each : report.at("findings")) rules.push_back(each.at("rule"));
  return rules;
}

json finding(const json& report, const std::string& rule) {
  for (const json& each : report.at("findings")) {
    if (each.at("rule") == rule) return each;
  }
  return nullptr;
}

Words skipped_in(const json& report) {
  Words analyses;
  for (const json& each : report.at("skipped")) analyses.push_back(each.at("analysis"));
  return analyses;
}

std::string scratch(const std::string& name) {
  static const ScratchRoot root;
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  const fs::path path = fs::path(root.path) / test.test_suite_name() / test.name() / name;
  fs::create_directories(path.parent_path());
  return path.string();
}

std::string write(const std::string& name, const std::string& bytes) {
  std::ofstream(scratch(name), std::ios::binary) << bytes;
  return scratch(name);
}

std::string read(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  EXPECT_THAT(text, HasSubstr(from));
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

Launch collective(double us, double gap_us, const std::string& name) {
  return {.type = "hcom_allReduce_",
          .engine = "COMMUNICATION",
          .us = us,
          .blocks = 0,
          .gap_us = gap_us,
          .name = name};
}

std::string table_of(const std::vector<Launch>& launches) {
  std::string text =
      "Step Id,Device_id,Name,Type,OP State,Accelerator Core,Start Time(us),Duration(us),Wait Time(us),Block "
      "Dim,"
      "Mix Block Dim,HF32 Eligible,Input Shapes,Input Data Types,Input Formats,Output Shapes,Output Data "
      "Types,"
      "Output "
      "Formats,aicore_time(us),aic_total_cycles,aic_mac_ratio,aic_scalar_ratio,aic_mte1_ratio,aic_mte2_ratio,"
      "aic_fixpipe_ratio,aic_icache_miss_rate,aiv_time(us),aiv_total_cycles,aiv_vec_ratio,aiv_scalar_ratio,"
      "aiv_mte2_ratio,aiv_mte3_ratio,aiv_icache_miss_rate,cube_utilization(%)\n";
  std::int64_t now_ns = 1'800'000'000'000'000'123;
  for (const Launch& launch : launches) {
    now_ns += std::llround(launch.gap_us * 1000);
    const std::size_t arrow = launch.formats.find('>');
    const bool statistics_first = launch.type == "FlashAttentionScore";
    const std::string first_dtype = launch.dtypes.substr(0, launch.dtypes.find(';'));
    text += fmt::format("{},{},{},{},{},{},{}.{:03}\t,{:.3f},{:.3f},{},{},{},{},{},{}\n", launch.step,
                        launch.device, launch.name.empty() ? launch.type : launch.name, launch.type,
                        launch.state, launch.engine, now_ns / 1000, now_ns % 1000, launch.us,
                        std::max(launch.gap_us, 0.0), launch.blocks,
                        launch.engine == "MIX_AIC" ? 2 * launch.blocks : 0, launch.hf32 ? "YES" : "NO",
                        tensor_cells(launch.inputs, launch.dtypes, launch.formats.substr(0, arrow)),
                        tensor_cells(launch.outputs, statistics_first ? "FLOAT;" + first_dtype : first_dtype,
                                     launch.formats.substr(arrow + 1)),
                        counter_cells(launch));
    now_ns += std::llround(launch.us * 1000);
  }
  return text;
}

void RealData::SetUp() {
  if (fs::is_directory(data("ascend-profiles"))) return;
  ASSERT_EQ(std::getenv("OPSMITH_REQUIRE_DATA"), nullptr) << "no real profiles in " << data("");
  GTEST_SKIP() << "no real profiles; set OPSMITH_DATA";
}

std::string RealData::data(const std::string& path) {
  const char* folder = std::getenv("OPSMITH_DATA");
  return (fs::path(folder ? folder : OPSMITH_SOURCE_DIR "/../shared/data") / path).string();
}

std::vector<std::map<std::string, std::string>> RealData::rows_of(const std::string& path) {
  std::vector<std::map<std::string, std::string>> rows;
  std::ifstream file(path);
  Words header;
  for (std::string line; std::getline(file, line);) {
    Words cells = {""};
    bool quoted = false;
    for (const char c : line) {
      quoted = quoted != (c == '"');
      if (c == ',' && !quoted) {
        cells.emplace_back();
      } else if (c != '"' && c != '\r') {
        cells.back() += c;
      }
    }
    if (header.empty()) {
      header = cells;
      continue;
    }
    rows.emplace_back();
    for (std::size_t i = 0; i < header.size(); ++i) rows.back()[header[i]] = cells.at(i);
  }
  EXPECT_FALSE(rows.empty()) << path;
  return rows;
}

}  // namespace opsmith::test
