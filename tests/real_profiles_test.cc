// Real profiler output, held against figures that were worked out without opsmith.

#include <filesystem>

#include "support.h"

namespace opsmith::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kTraining = "msinsight/910b-llm-train";
constexpr const char* kRank2 = "msinsight/910b-llm-train/rank_2_ascend_pt/ASCEND_PROFILER_OUTPUT/";

void expect_figure(const json& got, const std::string& wanted, double tolerance) {
  ASSERT_EQ(got.is_null(), wanted.empty()) << got << " against " << wanted;
  if (wanted.empty()) return;
  EXPECT_NEAR(got, std::stod(wanted), tolerance * std::stod(wanted));
}

TEST_F(RealData, ReproducesTheReferenceValues) {
  std::map<std::string, json> reports;
  for (auto& row : rows_of(profile("expected.csv"))) {
    SCOPED_TRACE(row["file"] + " row " + row["row"]);
    Words options = {"--tasks"};
    if (row["flops_kind"] == "user_shape") options.insert(options.end(), {"--shape", "12x256x256;12x256x32"});
    if (!reports.contains(row["file"])) reports[row["file"]] = diagnose(profile(row["file"]), options);
    const json& task = reports[row["file"]]["tasks"][std::stoi(row["row"]) - 1];
    ASSERT_EQ(task["row"], std::stoi(row["row"]));
    // One row is listed a second time with a count that its own counter rules out.
    if (!row["counter_flops"].empty() && !row["flops"].empty() &&
        std::stod(row["counter_flops"]) < 0.9 * std::stod(row["flops"]) && row["flops_kind"] == "dense") {
      EXPECT_EQ(task["flops_kind"], "causal");
      continue;
    }
    EXPECT_EQ(task["flops_kind"], row["flops_kind"]);
    expect_figure(task["duration_us"], row["duration_us"], 1e-9);
    expect_figure(task["flops"], row["flops"], 0);
    expect_figure(task["tflops"], row["achieved_tflops"], 1e-4);
    expect_figure(task["mfu"], row["mfu"], 2e-3);
    expect_figure(task["counter_flops"], task["corrupt_counters"] ? "" : row["counter_flops"], 5e-3);
  }
}

TEST_F(RealData, WallTimeAgreesWithTheProfilersOwn) {
  int compared = 0;
  for (const auto& entry : fs::recursive_directory_iterator(profile(""))) {
    if (entry.path().filename() != "step_trace_time.csv") continue;
    SCOPED_TRACE(entry.path());
    auto wanted = rows_of(entry.path()).at(0);
    // The table alone, so that the profiler's sums cannot stand in.
    const json step =
        diagnose(write("alone.csv", read(entry.path().parent_path() / "kernel_details.csv")))["steps"].at(0);
    EXPECT_EQ(step["step"], std::stoi(wanted["Step"]));
    for (const auto& [key, column] : {std::pair("compute_us", "Computing"),
                                      std::pair("exposed_communication_us", "Communication(Not Overlapped)"),
                                      std::pair("hidden_communication_us", "Overlapped"),
                                      std::pair("idle_us", "Free"), std::pair("wall_us", "Stage")}) {
      EXPECT_NEAR(step[key], std::stod(wanted[column]), 0.5) << key;
    }
    ++compared;
  }
  EXPECT_GE(compared, 6);
}

TEST_F(RealData, TotalsByTypeAgreeWithOpStatistic) {
  std::map<std::string, double> difference_us;
  for (auto& row : rows_of(profile(kRank2) + "op_statistic.csv"))
    difference_us[row["OP Type"]] += std::stod(row["Total Time(us)"]);
  const json report = diagnose(profile(kRank2) + "kernel_details.csv");
  for (const json& op : report["operators"]) {
    if (op["engine"] != "communication") difference_us[op["type"]] -= op["total_us"].get<double>();
  }
  for (const auto& [type, us] : difference_us) EXPECT_NEAR(us, 0, 0.01) << type;
  EXPECT_NEAR(diagnose(profile(kRank2) + "op_statistic.csv")["total_us"], 400448.26, 0.01);
}

TEST_F(RealData, TrainingStepFitsOneScreenAndLeadsWithWallTime) {
  const std::string text = run({"diagnose", profile(kTraining)}).out;
  EXPECT_LE(std::ranges::count(text, '\n'), 40) << text;
  EXPECT_LT(text.find("exposed comm."), text.find("P0["));
  const json report = diagnose(profile(kTraining));
  EXPECT_TRUE(report["total_us"].is_null());
  EXPECT_EQ(report["straggler"]["rank"], 2);
  EXPECT_NEAR(report["ranks"][1]["total_us"], 400448.26 + 277649.66, 0.01);
  const Words rules = rules_in(report);
  EXPECT_EQ(Words(rules.begin(), rules.begin() + 5),
            (Words{"exposed-communication", "host-gaps", "straggler", "gm-round-trip", "low-mfu"}));
  EXPECT_THAT(finding(report, "low-mfu")["evidence"], HasSubstr("151936"));
}

struct Sample {
  const char* path;
  int cube_cores;  ///< 0 if the files cannot tell.
  int mhz;
  Words fires;
  Words silent;
};

TEST_F(RealData, SamplesGetTheirChipAndVerdict) {
  const std::vector<Sample> samples = {
      {"msinsight/910a-alexnet-level1",
       32,
       1000,
       {"cpu-fallback", "layout-conversions", "padded-work"},
       {"communication-bound"}},
      {"msinsight/910a-alexnet-level0", 0, 0, {"exposed-communication"}, {"truncated-input"}},
      {"msinsight/910a-alexnet-db", 32, 1000, {"cpu-fallback", "host-gaps"}, {}},
      {"msinsight/910b-alexnet-level1", 24, 1800, {"too-few-cores"}, {"straggler", "inconsistent-shapes"}},
      {"msinsight/910b-alexnet-db",
       24,
       1800,
       {"exposed-communication"},
       {"inconsistent-shapes", "above-peak"}},
      {"msinsight/damaged-2023", 0, 1850, {"cpu-fallback"}, {"host-gaps"}},
      {"msinsight/visualize-bin/matmul-leakyrelu", 20, 1650, {"too-few-cores"}, {"scalar-bound"}},
      {"msinsight/visualize-bin/roofline_data.bin", 20, 1650, {"uneven-blocks"}, {"startup-overhead"}},
      {"msprof-analyze/910b-gpt-arithmetic", 24, 1850, {"cube-bound", "cpu-fallback"}, {"corrupt-counters"}},
      {"msprof-analyze/edited-shapes", 20, 1800, {"inconsistent-shapes"}, {"host-gaps"}},
      {"asc-devkit-950", 28, 1650, {"too-little-work"}, {"frequency-drop", "too-few-cores"}},
      {"contest-310b/fastgelugrad/run1",
       1,
       1250,
       {"scalar-bound", "scalar-gm-access"},
       {"startup-overhead", "too-few-cores"}},
      {"contest-310b/fastgelugrad/run2", 1, 1250, {}, {"scalar-gm-access"}},
      {"contest-310b/no-kernel", 1, 1250, {"no-kernel"}, {}},
      {"ascendc-vs-torch/bmm/ascendc", 20, 1650, {"too-few-cores", "too-little-work"}, {"host-gaps"}},
      {"ascendc-vs-torch/mul-b64/torch", 20, 1650, {"memory-bound"}, {"too-few-cores", "host-gaps"}},
      {"catlass-gemv/cm",
       0,
       1800,
       {"too-few-cores", "core-imbalance", "small-transfers", "bank-conflicts"},
       {}},
      {"catlass-gemv/rm",
       0,
       1800,
       {"small-transfers", "bank-conflicts"},
       {"too-few-cores", "core-imbalance"}},
      {"msprof-op-910b2/cube-matmul/OPPROF_001",
       24,
       1800,
       {"memory-bound"},
       {"too-few-cores", "icache-misses"}},
      {"msprof-op-2026", 0, 1800, {"too-little-work"}, {"too-few-cores"}},
      {"qwen-310p", 8, 1150, {"cpu-fallback", "vector-bound", "scalar-bound"}, {"host-gaps"}},
      {"vllm-moe-decode", 24, 1800, {"corrupt-counters", "communication-bound"}, {"host-gaps"}},
      {"vllm-superkernel", 25, 1850, {}, {"host-gaps", "above-peak"}},
  };
  for (const Sample& sample : samples) {
    SCOPED_TRACE(sample.path);
    const json report = diagnose(profile(sample.path));
    EXPECT_EQ(report["chip"]["cube_cores"], sample.cube_cores == 0 ? json() : json(sample.cube_cores));
    EXPECT_EQ(report["chip"]["mhz"], sample.mhz == 0 ? json() : json(sample.mhz));
    for (const std::string& rule : sample.fires) EXPECT_THAT(rules_in(report), Contains(rule));
    for (const std::string& rule : sample.silent) EXPECT_THAT(rules_in(report), Not(Contains(rule)));
    for (const json& op : report["operators"]) {
      EXPECT_TRUE(op["mfu"].is_null() || op["mfu"] <= 1) << op;
      EXPECT_TRUE(op["bandwidth_share"].is_null() || op["bandwidth_share"] <= 1) << op;
      EXPECT_TRUE(op["flops_may_overstate"] == false || op["ideal_us"].is_null()) << op;
    }
  }
}

TEST_F(RealData, DatabaseAndTableOfOneRunAgreeAndCountOnce) {
  const std::string folder =
      profile("ascendc-vs-torch/bmm/torch/PROF_000001_20260717000452202_00098666JPPHCHRQ/");
  const std::string database = folder + "msprof_20260717000457.db";
  const std::string table = folder + "mindstudio_profiler_output/op_summary_20260717000458.csv";
  const json from_table = diagnose(table)["operators"].at(0);
  EXPECT_EQ(from_table["median_us"], 5.42);
  for (const json& report :
       {diagnose(database), diagnose(folder), diagnose(write("renamed.csv", read(table)), {database})}) {
    const json& op = report["operators"].at(0);
    EXPECT_EQ(op["calls"], 700);
    EXPECT_NEAR(report["total_us"], from_table["total_us"], 1e-6);
    EXPECT_NEAR(op["cube_core"]["scalar"], from_table["cube_core"]["scalar"], 1e-3);
  }
}

TEST_F(RealData, CorruptRowsAreNamedAndGiveNoCounters) {
  const json report = diagnose(profile("vllm-moe-decode"));
  std::vector<int> lines;
  const json warning = finding(report, "corrupt-counters");
  for (const json& location : warning["locations"]) lines.push_back(location["line"]);
  EXPECT_EQ(lines, (std::vector{2, 5, 7}));
  for (const json& op : report["operators"]) {
    EXPECT_TRUE(op["corrupt_calls"] == 0 || (op["cube_core"].is_null() && op["vector_core"].is_null())) << op;
  }
}

TEST_F(RealData, MixedKernelsRatiosAreOfTheBlocksOwnTime) {
  double cube_us = 0;
  double block_us = 0;
  const std::string folder = profile("msprof-op-910b2/cube-matmul/OPPROF_001/");
  for (auto& row : rows_of(folder + "PipeUtilization.csv")) {
    if (row["sub_block_id"] != "cube0") continue;
    cube_us += std::stod(row["aic_cube_time(us)"]);
    block_us += std::stod(row["aic_time(us)"]);
  }
  write("ratios/OpBasicInfo.csv", read(folder + "OpBasicInfo.csv"));
  write("ratios/ArithmeticUtilization.csv", read(folder + "ArithmeticUtilization.csv"));
  for (const std::string& path : {folder, scratch("ratios")}) {
    const json op = diagnose(path)["operators"].at(0);
    EXPECT_NEAR(op["cube_core"]["cube"], cube_us / block_us, 1e-4);
    EXPECT_FALSE(op["cube_core"].contains("cube_flops"));
  }
}

TEST_F(RealData, ChipTableAgreesWithThePlatformFiles) {
  for (auto& row : rows_of(data("ascend-chips/chips.csv"))) {
    SCOPED_TRACE(row["soc"]);
    const json chip = run_json({"chips", row["soc"] == "Ascend910B" ? "910B-gen1" : row["soc"]})["chip"];
    EXPECT_EQ(chip["arch"], std::stoi(row["npu_arch"]));
    EXPECT_EQ(chip["cube_cores"], std::stoi(row["cube_cores"]));
    EXPECT_EQ(chip["vector_cores"], std::stoi(row["vector_cores"]));
    EXPECT_THAT((std::vector{chip["mhz"], chip["other_mhz"]}), Contains(std::stoi(row["cube_freq_mhz"])));
    EXPECT_EQ(chip["l2_mib"], std::stoll(row["l2_bytes"]) >> 20);
    for (const std::string buffer : {"l1", "l0a", "l0b", "l0c", "ub"})
      EXPECT_EQ(chip[buffer + "_kib"], std::stoi(row[buffer + "_bytes"]) >> 10);
  }
}

}  // namespace
}  // namespace opsmith::test
