// Each rule on a synthetic faulty case and on its nearest correct one.

#include <filesystem>

#include "op_folder.h"

namespace opsmith::test {
namespace {

using Busy = std::map<std::string, double>;
using Launches = std::vector<Launch>;

Launch vec(Busy busy, double us = 100, int blocks = 48) {
  return {.us = us, .blocks = blocks, .busy = std::move(busy)};
}

/// 400 MB of traffic: 250 us at the memory's peak.
Launch stream(double us, const char* type = "Exp") {
  return {.type = type,
          .us = us,
          .inputs = "100000,1000",
          .outputs = "100000,1000",
          .busy = {{"aiv_mte2", 0.95}, {"aiv_vec", 0.1}}};
}

/// With the defaults, 388 us at the cube's peak.
Launch matmul(double us, Busy busy, const char* inputs = "4096,4096;4096,4096",
              const char* outputs = "4096,4096") {
  return {.type = "MatMulV3",
          .engine = "AI_CORE",
          .us = us,
          .blocks = 24,
          .inputs = inputs,
          .outputs = outputs,
          .busy = std::move(busy)};
}

Launch attention(double fixpipe, const char* inputs = "1,8,4096,128;1,8,4096,128;1,8,4096,128") {
  return {.type = "FlashAttentionScore",
          .engine = "MIX_AIC",
          .us = 700,
          .blocks = 24,
          .inputs = inputs,
          .outputs = "1,8,4096,8",
          .busy = {{"aic_mac", 0.3}, {"aic_fixpipe", fixpipe}, {"aiv_vec", 0.5}}};
}

template <typename T>
Launch with(Launch launch, T Launch::* field, std::type_identity_t<T> value) {
  launch.*field = std::move(value);
  return launch;
}

Launches layers(double gap_us) {
  Launches launches;
  for (int layer = 0; layer < 6; ++layer) {
    for (const char* type : {"Cos", "Mul", "Cast"})
      launches.push_back({.type = type, .us = 8, .inputs = "4096", .outputs = "4096", .gap_us = gap_us});
    launches.push_back(matmul(450, {}));
  }
  return launches;
}

struct Case {
  const char* rule;
  Launches faulty;
  Launches correct;
  double saving_us = 0;  ///< By the rule's stated method; 0 for not checked.
};

std::vector<Case> launch_cases() {
  const Launch copy = vec({{"aiv_mte2", 0.9}});
  const Launch scalar_loop = vec({{"aiv_scalar", 0.99}, {"aiv_mte2", 0.01}});
  const Launch index_add = {
      .type = "Add", .inputs = "64;64", .outputs = "64", .dtypes = "INT8", .busy = scalar_loop.busy};
  return {
      {"corrupt-counters", {with(copy, &Launch::core_us, 9000)}, {with(copy, &Launch::core_us, 150)}},
      {"corrupt-counters", {vec({{"aiv_mte2", 78.3}})}, {vec({{"aiv_mte2", 1.002}})}},
      {"no-kernel", {{.engine = "PLACE_HOLDER_SQE"}}, {{.engine = "PLACE_HOLDER_SQE"}, copy}},
      {"inconsistent-shapes",
       {matmul(500, {}, "64,65;64,64", "64,64")},
       {matmul(500, {}, "64,65;65,64", "64,64")}},
      {"above-peak", {matmul(300, {})}, {matmul(400, {})}},
      {"exposed-communication", {copy, collective(60)}, {copy, collective(60, -80)}, 60},
      {"exposed-communication",
       {copy, collective(60), {.type = "allreduceAicpuKernel", .engine = "AI_CPU", .us = 59, .gap_us = -59}},
       {copy},
       60},
      {"communication-bound",
       {with(matmul(900, {{"aic_mac", 0.45}}), &Launch::type, "MatmulAllReduce")},
       {with(matmul(500, {{"aic_mac", 0.8}}), &Launch::type, "MatmulAllReduce")},
       900 - 0.45 * 899 / 0.8},
      {"host-gaps", {copy, with(copy, &Launch::gap_us, 50)}, {copy, with(copy, &Launch::gap_us, 2)}, 50},
      {"frequency-drop", {copy, with(copy, &Launch::mhz, 900)}, {copy, copy}, 50},
      {"dynamic-shapes",
       {with(copy, &Launch::state, "dynamic"), with(stream(300), &Launch::state, "dynamic")},
       {with(copy, &Launch::state, "dynamic"), stream(300)}},
      {"gm-round-trip",
       {stream(300, "Sub"), stream(300)},
       {stream(300, "Sub"), matmul(450, {}), stream(300)},
       300},
      {"gm-round-trip", {stream(300, "Sub"), stream(300)}, {stream(300), stream(300)}},
      {"fusible-sequence", layers(40), layers(1), 6 * 2 * 40},
      {"layout-conversions", {stream(300, "TransData")}, {stream(300, "Transpose")}, 300},
      {"cpu-fallback", {{.engine = "AI_CPU"}}, {{.type = "allreduceAicpuKernel", .engine = "AI_CPU"}}, 98},
      {"communication-bound",
       {with(copy, &Launch::type, "MoeDistributeDispatchV2")},
       {with(copy, &Launch::type, "BroadcastTo")}},
      {"too-little-work", {vec({{"aiv_mte2", 0.2}}, 4)}, {vec({{"aiv_mte2", 0.9}}, 9)}, 2},
      {"too-few-cores", {vec({{"aiv_vec", 0.9}}, 103, 12)}, {vec({{"aiv_vec", 0.9}}, 103, 48)}, 75},
      {"too-few-cores", {with(stream(900), &Launch::blocks, 8)}, {with(stream(300), &Launch::blocks, 24)}},
      {"too-few-cores", {vec({{"aiv_vec", 0.9}}, 40, 1)}, {vec({{"aiv_vec", 0.9}}, 3, 1)}},
      {"uneven-blocks",
       {vec({{"aiv_vec", 0.9}}, 101, 60)},
       {vec({{"aiv_vec", 0.9}}, 101, 96)},
       100 * 36 / 96.0},
      {"startup-overhead", {with(copy, &Launch::core_us, 50)}, {with(copy, &Launch::core_us, 90)}, 48},
      {"scalar-bound",
       {vec({{"aiv_scalar", 0.9}, {"aiv_vec", 0.3}}, 101)},
       {vec({{"aiv_scalar", 0.99}, {"aiv_vec", 0.85}})},
       60},
      {"scalar-gm-access", {scalar_loop}, {vec({{"aiv_scalar", 0.99}, {"aiv_vec", 0.3}})}},
      {"vector-underused", {index_add}, {with(index_add, &Launch::dtypes, "FLOAT16")}},
      {"scalar-overhead",
       {vec({{"aiv_scalar", 0.45}, {"aiv_vec", 0.2}})},
       {vec({{"aiv_scalar", 0.25}, {"aiv_vec", 0.2}})}},
      {"icache-misses",
       {vec({{"aiv_scalar", 0.4}, {"aiv_icache", 0.3}})},
       {vec({{"aiv_scalar", 0.4}, {"aiv_icache", 0.3}}, 5)}},
  };
}

std::vector<Case> pipe_cases() {
  const Launch tuned = matmul(450, {{"aic_mac", 0.88}, {"aic_mte2", 0.95}});
  const Busy loading = {{"aic_mac", 0.45}, {"aic_mte2", 0.97}, {"aic_fixpipe", 0.3}};
  const Launch nz = with(matmul(20, {{"aic_mac", 0.5}}, "64,256,16,16;1,64,16,16", "1,256,16,16"),
                         &Launch::formats, "FRACTAL_NZ");
  const auto converted = [&](const char* weight) {
    return Launches{
        nz,
        {.type = "TransData", .inputs = "4096,1024", .outputs = "64,256,16,16", .formats = "ND>FRACTAL_NZ"},
        {.type = "TransData", .inputs = weight, .outputs = "1,64,16,16", .formats = "ND>FRACTAL_NZ"}};
  };
  const double tuned_us = 388.361 / 0.8 + 5;
  return {
      {"low-mfu", {matmul(1600, {{"aic_mac", 0.25}, {"aic_mte2", 0.4}})}, {tuned}, 1600 - tuned_us},
      {"loads-not-overlapped",
       {vec({{"aiv_mte2", 0.45}, {"aiv_vec", 0.4}, {"aiv_mte3", 0.1}}, 101)},
       {vec({{"aiv_mte2", 0.9}, {"aiv_vec", 0.8}})},
       40},
      {"attention-headroom", {attention(0.6)}, {attention(0.8)}, 699 * 0.25},
      {"latency-bound", {vec({{"aiv_mte2", 0.2}, {"aiv_vec", 0.1}}, 101)}, {vec({{"aiv_mte2", 0.85}})}, 75},
      {"below-roofline",
       {with(stream(1000), &Launch::busy, {})},
       {with(stream(300), &Launch::busy, {})},
       1000 - 250 / 0.8 - 2},
      {"no-pipe-saturated", {vec({{"aiv_mte2", 0.6}}, 101)}, {vec({{"aiv_mte2", 0.85}})}, 25},
      {"cube-bound", {tuned}, {matmul(900, loading)}},
      {"vector-bound", {vec({{"aiv_vec", 0.9}, {"aiv_mte2", 0.3}}, 101)}, {stream(300)}, 60},
      {"padded-work", converted("1024,1"), converted("1024,16")},
      {"unaligned-matmul", {matmul(900, loading, "4096,4090;4090,4096")}, {matmul(900, loading)}},
      {"unaligned-attention", {attention(0.8, "1,8,4096,80;1,8,4096,80;1,8,4096,80")}, {attention(0.8)}},
      {"fixpipe-bound", {matmul(900, {{"aic_mac", 0.45}, {"aic_fixpipe", 0.9}})}, {matmul(900, loading)}},
      {"l1-load-bound", {matmul(900, {{"aic_mac", 0.45}, {"aic_mte1", 0.9}})}, {tuned}},
      {"operand-reloads", {matmul(900, loading)}, {tuned}, 900 - 0.45 * 899 / 0.8},
      {"inefficient-transfers", {stream(600)}, {stream(300)}, 600 - 250 / 0.8 - 2},
      {"inefficient-transfers",
       {{.type = "GatherV2",
         .us = 400,
         .inputs = "9000,4096;4096",
         .outputs = "4096,4096",
         .dtypes = "INT32",
         .busy = {{"aiv_mte2", 0.9}}}},
       {{.type = "GatherV2",
         .inputs = "9000;4096",
         .outputs = "4096",
         .dtypes = "INT32",
         .busy = {{"aiv_mte2", 0.9}}}}},
      {"memory-bound", {stream(300)}, {vec({{"aiv_vec", 0.9}})}},
      {"unaligned-output",
       {matmul(900, loading, "4096,4096;4090,4096", "4096,4090")},
       {matmul(900, loading)}},
  };
}

struct OpCase {
  const char* rule;
  OpRun faulty;
  OpRun correct;
};

std::vector<OpCase> op_cases() {
  std::vector<double> long_tail(48, 100);
  long_tail.back() = 160;
  std::vector<double> mostly_idle(48, 1);
  std::fill_n(mostly_idle.begin(), 8, 100);
  return {
      {"core-imbalance", {.block_us = long_tail}, {.block_us = mostly_idle}},
      {"too-few-cores", {.block_us = mostly_idle}, {.block_us = long_tail}},
      {"frequency-drop", {.current_mhz = 1400}, {}},
      {"bank-conflicts", {.vector = 0.9, .conflicts = 0.2}, {.vector = 0.9, .conflicts = 0.02}},
      {"small-transfers", {.load_kib = 1}, {}},
      {"small-transfers",
       {.load_kib = 1, .loaded_kib = 3000},
       {.load_kib = 1, .loaded_kib = 3000, .l2_hit_rate = 0}},
      {"slow-loads", {.path_percent = 10}, {}},
      {"l2-misses", {.l2_hit_rate = 0.2}, {}},
  };
}

void check(const std::vector<Case>& cases) {
  for (const Case& each : cases) {
    SCOPED_TRACE(each.rule);
    const json report = diagnose(each.faulty, {"--chip", "910B2"});
    EXPECT_THAT(rules_in(diagnose(each.correct, {"--chip", "910B2"})), Not(Contains(each.rule)));
    EXPECT_THAT(rules_in(report), Contains(each.rule));
    const json hit = finding(report, each.rule);
    if (hit.is_null()) continue;
    EXPECT_TRUE(hit["evidence"].is_string() && hit["fix"].is_string() && hit["must_move"].is_string()) << hit;
    if (each.saving_us == 0) continue;
    EXPECT_NEAR(hit["saving_us"], each.saving_us, 0.01);
  }
}

TEST(Rules, OnRunsAndLaunches) { check(launch_cases()); }
TEST(Rules, OnPipesAndShapes) { check(pipe_cases()); }

TEST(Rules, OnMsprofOp) {
  for (const OpCase& each : op_cases()) {
    EXPECT_THAT(rules_in(diagnose(write_op_folder(each.faulty))), Contains(each.rule));
    EXPECT_THAT(rules_in(diagnose(write_op_folder(each.correct))), Not(Contains(each.rule)));
  }
}

TEST(Rules, EveryRuleHasACase) {
  Words tested = {"truncated-input", "straggler"};  // With the readers and the ranks.
  for (const Case& each : launch_cases()) tested.emplace_back(each.rule);
  for (const Case& each : pipe_cases()) tested.emplace_back(each.rule);
  for (const OpCase& each : op_cases()) tested.emplace_back(each.rule);
  tested.emplace_back("compile-error");  // With the programs.
  std::string kernels;
  for (const auto& file :
       std::filesystem::recursive_directory_iterator(OPSMITH_SOURCE_DIR "/tests/kernels")) {
    if (file.path().extension() == ".asc") kernels += read(file.path());
  }
  const json rules = run_json({"explain"})["rules"];
  for (const json& rule : rules) {
    const std::string name = rule["rule"];
    if (kernels.find(": " + name + "\n") != std::string::npos) continue;
    EXPECT_THAT(tested, Contains(name));
  }
}

TEST(Rules, RankedBySavingWithRepeatsGrouped) {
  Launches launches(20, stream(600));
  launches.push_back(with(stream(600), &Launch::inputs, "1000,100000"));
  launches.push_back({.type = "Sort", .engine = "AI_CPU", .us = 402});
  launches.push_back({.type = "Cast", .engine = "AI_CPU", .us = 32});
  const json findings = diagnose(launches)["findings"];
  ASSERT_EQ(findings.size(), 3) << findings;
  EXPECT_EQ(findings[0]["calls"], 21);
  EXPECT_NEAR(findings[0]["saving_us"], 21 * (600 - 250 / 0.8 - 2), 0.01);
  EXPECT_EQ(findings[0]["priority"], "P0");
  EXPECT_EQ(findings[1]["priority"], "P1");
  EXPECT_EQ(findings[2]["priority"], "P2");
  EXPECT_EQ(findings[2]["locations"][0]["line"], 24);
}

TEST(Rules, NothingRestsOnCorruptCountersOrUpperBounds) {
  const Launch corrupt = with(vec({{"aiv_scalar", 0.99}}), &Launch::core_us, 9000);
  EXPECT_EQ(rules_in(diagnose({corrupt})), Words{"corrupt-counters"});
  const json mixed = diagnose({corrupt, corrupt, vec({{"aiv_vec", 0.9}}, 140)});
  EXPECT_EQ(mixed["operators"][0]["bound"], "compute");
  EXPECT_EQ(mixed["operators"][0]["median_us"], 100);

  const json grouped = diagnose(
      {with(matmul(400, {}, "4096,4096;8,4096,4096"), &Launch::type, "GroupedMatmul")}, {"--chip", "910B2"});
  EXPECT_TRUE(grouped["operators"][0]["bound"].is_null());
  EXPECT_TRUE(grouped["steps"][0]["mfu"].is_null());
  EXPECT_EQ(rules_in(grouped), Words{});
}

TEST(Rules, BandwidthThatStreamingBeatsIsNotUsed) {
  const Launch fast = {.type = "Exp", .us = 1500, .inputs = "1000000,1000", .outputs = "1000000,1000"};
  const json report = diagnose({fast}, {"--chip", "910B2"});
  EXPECT_TRUE(report["chip"]["memory_gbs"].is_null());
  EXPECT_THAT(skipped_in(report), Contains("memory roofline"));
}

}  // namespace
}  // namespace opsmith::test
