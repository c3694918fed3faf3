// Folders, ranks, steps and chips, on synthetic captures.

#include "op_folder.h"

namespace opsmith::test {
namespace {

std::vector<Launch> four_launches() {
  return {{.type = "A", .us = 10}, {.type = "B", .us = 20}, collective(30), {.type = "A", .us = 40}};
}

/// The header and the data rows from `first` to `last`, counted from 1.
std::string rows(const std::string& table, int first, int last) {
  std::istringstream in(table);
  std::string text;
  int row = 0;
  for (std::string line; std::getline(in, line); ++row)
    text += row == 0 || (row >= first && row <= last) ? line + "\n" : "";
  return text;
}

std::string device_info(int platform, int cores, int mhz) {
  return json{{"platform_version", std::to_string(platform)},
              {"hostname", "secret-host"},
              {"DeviceInfo",
               {{{"ai_core_num", cores}, {"aiv_num", 2 * cores}, {"aic_frequency", std::to_string(mhz)}}}}}
      .dump();
}

TEST(Captures, TasksListedTwiceCountOnce) {
  const std::string table = table_of(four_launches());
  write("x_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv", rows(table, 1, 3));
  write("x_ascend_pt/PROF_1/mindstudio_profiler_output/op_summary_1.csv", table);
  const json both = diagnose(scratch("x_ascend_pt"));
  EXPECT_EQ(both["total_us"], 100);
  EXPECT_EQ(both["repeated_tasks"], 3);

  const json twice =
      diagnose(write("twice.csv", table + replaced(rows(table, 3, 3), "hcom_allReduce__1_1_1", "AivKernel")),
               {"--tasks"});
  EXPECT_EQ(twice["total_us"], 100);
  ASSERT_EQ(twice["tasks"].size(), 5);
  EXPECT_EQ(twice["tasks"][4]["repeat"], true);
}

TEST(Captures, RepeatingStartTimesAreNoRepeats) {
  std::vector<Launch> slower = four_launches();
  slower[3].us = 41;
  const json report = diagnose(write("pasted.csv", table_of(four_launches()) + table_of(slower)));
  EXPECT_EQ(report["total_us"], 201);
  EXPECT_THAT(skipped_in(report), Contains("wall-time split"));
}

TEST(Captures, SlicesAreOneRunAndSeparateCapturesAreNot) {
  const std::string table = table_of(four_launches());
  write("named/op_summary_slice_10_1.csv", rows(table, 3, 4));
  write("named/op_summary_slice_9_1.csv", rows(table, 1, 2));
  write("renamed/a.csv", rows(table, 3, 4));
  write("renamed/b.csv", rows(table, 1, 2));
  EXPECT_EQ(diagnose(scratch("named"))["wall"]["wall_us"], 100);
  EXPECT_EQ(diagnose(scratch("renamed"))["total_us"], 100);

  write("two/before.csv", table);
  write("two/after.csv", table_of({{.type = "A", .gap_us = 60e6}}));
  const json two = diagnose(scratch("two"));
  EXPECT_TRUE(two["total_us"].is_null());
  EXPECT_EQ(two["ranks"].size(), 2);
  EXPECT_TRUE(two["straggler"].is_null());
}

TEST(Captures, RanksAreNeverSummedAndTheStragglerIsNamed) {
  write("job/rank_3/kernel_details.csv", table_of({{.us = 100}, collective(320)}));
  write("job/second/kernel_details.csv", table_of({{.us = 400}, collective(20)}));
  write("job/second/profiler_info_5.json", R"({"config": {"common_config": {}}, "rank_id": 5})");
  const json report = diagnose(scratch("job"));
  EXPECT_TRUE(report["total_us"].is_null());
  EXPECT_EQ(report["ranks"][0]["rank"], 3);
  EXPECT_EQ(report["ranks"][0]["total_us"], 420);
  EXPECT_EQ(report["straggler"]["rank"], 5);
  EXPECT_EQ(finding(report, "straggler")["saving_us"], 150);

  const json one = diagnose(scratch("job"), {"--rank", "3"});
  EXPECT_EQ(one["total_us"], 420);
  EXPECT_THAT(refusal({"diagnose", scratch("job"), "--rank", "4"}), HasSubstr("it has 3, 5"));

  write("job/rank_3/kernel_details.csv", table_of({{.us = 398}, collective(22)}));
  EXPECT_THAT(rules_in(diagnose(scratch("job"))), Not(Contains("straggler")));
  write("job/rank_7/kernel_details.csv", "");
  EXPECT_THAT(finding(diagnose(scratch("job")), "truncated-input")["evidence"],
              HasSubstr("rank_7/kernel_details.csv:1: the file is empty"));
}

/// A step of 420 us in which the rank computes for `compute_us` and then waits.
std::vector<Launch> steps_of(const std::map<int, double>& compute_us, double start_us = 0) {
  std::vector<Launch> launches;
  for (const auto& [step, us] : compute_us) {
    launches.push_back({.us = us, .gap_us = launches.empty() ? start_us : 0, .step = step});
    launches.push_back(collective(420 - us, 0, "hcom_allReduce__1_" + std::to_string(step)));
    launches.back().step = step;
  }
  return launches;
}

TEST(Captures, RanksAreComparedStepByStep) {
  const auto job = [](const std::vector<Launch>& first, const std::vector<Launch>& second) {
    write("job/rank_0/kernel_details.csv", table_of(first));
    write("job/rank_1/kernel_details.csv", table_of(second));
    return diagnose(scratch("job"));
  };
  EXPECT_EQ(job(steps_of({{1, 300}, {2, 300}}), steps_of({{1, 400}}))["straggler"]["rank"], 1);
  const json in_turns =
      finding(job(steps_of({{1, 400}, {2, 200}}), steps_of({{1, 200}, {2, 400}})), "straggler");
  EXPECT_EQ(in_turns["saving_us"], 100);
  EXPECT_THAT(in_turns["fix"], HasSubstr("take turns"));
  EXPECT_TRUE(job(steps_of({{1, 300}}), steps_of({{1, 400}}, 86400e6))["straggler"].is_null());

  write("job/rank_0_later/kernel_details.csv", table_of(steps_of({{9, 410}}, 5e6)));
  write("job/rank_1_later/kernel_details.csv", table_of(steps_of({{9, 100}}, 5e6)));
  EXPECT_EQ(job(steps_of({{1, 300}}), steps_of({{1, 400}}))["straggler"]["run"], "rank 0 from step 9");
}

TEST(Captures, MsprofOpTableWithBlocksMissingIsNotIdleCores) {
  const std::string folder = write_op_folder({});
  for (const char* name : {"PipeUtilization", "Memory", "L2Cache", "ResourceConflictRatio"}) {
    const std::string file = fmt::format("OPPROF_1/{}.csv", name);
    write(file, rows(read(scratch(file)), 1, 8));
  }
  const json report = diagnose(folder);
  EXPECT_THAT(finding(report, "truncated-input")["evidence"], HasSubstr("8 of the launch's 48"));
  EXPECT_THAT(rules_in(report), Not(Contains("too-few-cores")));
  EXPECT_FALSE(report["operators"][0]["vector_core"].contains("loaded_bytes"));
}

TEST(Captures, DevicesInOneFileAreRanks) {
  const json report = diagnose({{.us = 50, .device = 0}, {.us = 70, .gap_us = -50, .device = 1}});
  EXPECT_TRUE(report["total_us"].is_null());
  EXPECT_EQ(report["ranks"][1]["total_us"], 70);
}

TEST(Captures, StepsSplitWallTime) {
  const Launch matmul = {.type = "MatMul",
                         .engine = "AI_CORE",
                         .us = 500,
                         .inputs = "4096,4096;4096,4096",
                         .outputs = "4096,4096"};
  const std::vector<Launch> launches = {matmul,
                                        collective(300, -100),
                                        {.us = 200, .gap_us = 100},
                                        {.type = "Mul", .us = 50, .gap_us = 1000, .step = 2}};
  const json report = diagnose(launches, {"--chip", "910B2"});
  const json& step = report["steps"][0];
  EXPECT_EQ(step["wall_us"], 1000);
  EXPECT_EQ(step["compute_us"], 700);
  EXPECT_EQ(step["exposed_communication_us"], 200);
  EXPECT_EQ(step["hidden_communication_us"], 100);
  EXPECT_EQ(step["idle_us"], 100);
  EXPECT_NEAR(step["mfu"], 2.0 * 4096 * 4096 * 4096 / 1000e-6 / 353.894e12, 1e-5);
  EXPECT_EQ(report["wall"]["idle_us"], 1100);
  EXPECT_EQ(report["total_us"], 1050);

  EXPECT_EQ(diagnose(launches, {"--step", "2"})["total_us"], 50);
  EXPECT_EQ(diagnose(launches, {"--op", "mul"})["total_us"], 50);
  EXPECT_EQ(diagnose(launches, {"--op", "matm"})["total_us"], 500);
  EXPECT_EQ(diagnose(launches, {"--top", "2"})["operators"].size(), 2);
  EXPECT_THAT(refusal({"diagnose", scratch("synthetic.csv"), "--step", "9"}), HasSubstr("it has 1, 2"));
  EXPECT_THAT(refusal({"diagnose", scratch("synthetic.csv"), "--op", "MatMal"}),
              HasSubstr("did you mean 'MatMul'"));
}

TEST(Captures, MissingRowsAreNotTakenForIdleTime) {
  const std::string table = table_of({{.type = "A"}, {.type = "B", .us = 900}, {.type = "C"}});
  const json excerpt = diagnose(write("excerpt.csv", rows(table, 1, 1) + rows(table, 3, 3)));
  EXPECT_THAT(rules_in(excerpt), Not(Contains("host-gaps")));
  EXPECT_THAT(skipped_in(excerpt), Contains("wall-time split"));

  write("cut/kernel_details.csv", rows(table, 1, 2));
  write("cut/step_trace_time.csv",
        "Step,Computing,Communication(Not Overlapped),Overlapped,Free\n1,1100,0,0,0\n");
  EXPECT_THAT(finding(diagnose(scratch("cut")), "truncated-input")["evidence"],
              HasSubstr("step_trace_time has 1.10 ms"));
}

TEST(Captures, ChipComesFromOptionThenInfoThenCounters) {
  const std::string path = write("PROF_1/mindstudio_profiler_output/op_summary_1.csv",
                                 table_of({{.engine = "AI_CORE", .blocks = 50, .busy = {{"aic_mac", 0.8}}}}));
  json chip = diagnose(path)["chip"];
  EXPECT_EQ(chip["source"], "counters");
  EXPECT_EQ(chip["cube_cores"], 24);
  EXPECT_EQ(chip["mhz"], 1800);

  write("PROF_1/device_0/info.json.0", device_info(5, 20, 1650));
  chip = diagnose(path)["chip"];
  EXPECT_EQ(chip["source"], "info.json");
  EXPECT_EQ(chip["name"], "910B4");
  EXPECT_EQ(diagnose(path, {"--chip", "ascend910b"})["chip"]["name"], "910B4");

  const Outcome overruled =
      run({"diagnose", path, "--chip", "910B1", "--peak-memory-bw", "1.2TB/s", "--format", "json"});
  EXPECT_THAT(overruled.err, HasSubstr("the profile shows 910B4"));
  EXPECT_THAT(overruled.out, Not(HasSubstr("secret-host")));
  chip = json::parse(overruled.out)["chip"];
  EXPECT_EQ(chip["name"], "910B1");
  EXPECT_EQ(chip["memory_gbs"], 1200);

  write("PROF_1/device_0/info.json.0", device_info(5, 22, 1700));
  chip = diagnose(path)["chip"];
  EXPECT_NEAR(chip["peak_tflops"], 22 * 1700 * 8192e-6, 1e-6);
  EXPECT_TRUE(chip["memory_gbs"].is_null());
}

TEST(Captures, HalvesOfA310POperatorShareItsWork) {
  const Launch half = {.type = "Exp",
                       .engine = "AI_CORE",
                       .us = 50,
                       .blocks = 8,
                       .inputs = "1000,1000",
                       .outputs = "1000,1000"};
  const json report = diagnose(
      {half,
       {.type = "Exp", .us = 55, .blocks = 7, .inputs = half.inputs, .outputs = half.outputs, .gap_us = -49}},
      {"--chip", "310P3"});
  EXPECT_TRUE(report["operators"][0]["flops"].is_null());
  EXPECT_EQ(report["operators"][1]["flops"], 1e6);
  EXPECT_NEAR(report["operators"][1]["bandwidth_gbs"], 4e6 / 55e3, 1e-6);
}

TEST(Captures, MsprofOpLaunchesAreCallsOfOneOperator) {
  write_op_folder({}, "OPPROF_1/device0/synthetic/0");
  const std::string second =
      write_op_folder({.block_us = std::vector<double>(48, 110)}, "OPPROF_1/device0/synthetic/1");
  const json op = diagnose(scratch("OPPROF_1"))["operators"].at(0);
  EXPECT_EQ(op["calls"], 2);
  EXPECT_EQ(op["median_us"], 107);
  EXPECT_EQ(op["vector_core"]["loaded_bytes"], 48 * 640 * 1024);
  EXPECT_EQ(diagnose(second + "/Memory.csv")["total_us"], 112);

  const json alone = diagnose(write("alone/pipes.csv", read(second + "/PipeUtilization.csv")));
  EXPECT_EQ(alone["operators"][0]["bound"], "memory");
  EXPECT_THAT(finding(alone, "truncated-input")["evidence"], HasSubstr("OpBasicInfo.csv is missing"));
}

TEST(Captures, MsprofOpOnA310PHasNoBlocks) {
  write("op/OpBasicInfo.csv",
        "Op Name,Op Type,Task Duration(us),Block Dim,Device Id,Pid,Current Freq,Rated "
        "Freq,\nsynthetic,AiCore,52,8,0,1,NA,1060,\n");
  write("op/PipeUtilization.csv",
        "aic_time(us),aic_total_cycles,aic_vec_time(us),aic_vec_ratio,aic_mte2_time(us),aic_mte2_ratio,\n50,"
        "424000,45,0.9,10,0.2,\n");
  const json report = diagnose(scratch("op"), {"--chip", "310P3"});
  EXPECT_EQ(rules_in(report), Words{"vector-bound"});
}

std::string record(int type, const json& content) {
  std::string payload = content.dump();
  const std::size_t padding = (4 - payload.size() % 4) % 4;
  const std::uint64_t size = payload.size() + padding;
  return std::string(reinterpret_cast<const char*>(&size), 8) + static_cast<char>(type) +
         static_cast<char>(padding) + "ZZ" + payload + std::string(padding, '\0');
}

TEST(Captures, VisualizeDataNamesTheChip) {
  const std::string bytes =
      record(
          5,
          json::parse(
              R"({"name": "synthetic", "soc": "Ascend910B3", "op_type": "vector", "block_dim": "1", "duration": 52.0,
                                "block_detail": {"row": [{"value": ["0", "vector", "50.0"]}]}})")) +
      record(
          8,
          json::parse(
              R"({"core_memory_map": [{"core_no": "0", "Vector": {"cycle": 81000, "total_cycles": 90000}}]})")) +
      record(
          9,
          json::parse(
              R"({"table_per_block": [{"block_id": "0", "table_detail": [{"table_name": "Pipe", "row": [{"name": "MTE2", "value": ["4", "18000", "0", "20.0"]}]}]}]})"));
  const json report = diagnose(write("renamed.dat", bytes));
  EXPECT_EQ(report["chip"]["name"], "910B3");
  EXPECT_EQ(report["operators"][0]["vector_core"]["mte2"], 0.2);
  EXPECT_THAT(rules_in(report), testing::UnorderedElementsAre("vector-bound", "too-few-cores"));
  EXPECT_THAT(rules_in(diagnose(write("cut.bin", bytes.substr(0, bytes.size() - 9)))),
              Contains("truncated-input"));
  EXPECT_THAT(refusal({"diagnose", write("cut.bin", bytes.substr(0, 40))}),
              HasSubstr("byte 0 runs past the end"));
  EXPECT_THAT(refusal({"diagnose", write("simulator.bin", record(2, {{"a", 1}}))}),
              HasSubstr("simulator output"));
}

}  // namespace
}  // namespace opsmith::test
