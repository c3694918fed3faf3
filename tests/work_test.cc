// FLOPs and bytes from synthetic shapes. Each expected value is the operator's definition, written out.

#include "support.h"

namespace opsmith::test {
namespace {

constexpr double kNone = -1;

struct Case {
  const char* what;
  std::vector<Launch> launches;  ///< The first is the one under test.
  const char* kind;
  double flops;
  double bytes = 0;  ///< 0 for not checked.
};

Launch cube(const char* type, const char* inputs, const char* outputs, const char* dtypes = "FLOAT16",
            const char* formats = "ND") {
  return {.type = type,
          .engine = "AI_CORE",
          .us = 5000,
          .blocks = 24,
          .inputs = inputs,
          .outputs = outputs,
          .dtypes = dtypes,
          .formats = formats};
}

Launch vector(const char* type, const char* inputs, const char* outputs, const char* dtypes = "FLOAT16",
              const char* formats = "ND") {
  return {
      .type = type, .us = 1000, .inputs = inputs, .outputs = outputs, .dtypes = dtypes, .formats = formats};
}

/// With a MAC counter that shows this much work.
Launch counting(Launch launch, double flops) {
  launch.us = 1 + flops / (24 * 1800 * 8192.0) / 0.25;
  launch.busy = {{"aic_mac", 0.25}, {"aic_mte2", 0.6}};
  return launch;
}

void check(const std::vector<Case>& cases) {
  for (const Case& each : cases) {
    SCOPED_TRACE(each.what);
    const json report = diagnose(each.launches, {"--chip", "910B2"});
    const auto op =
        std::ranges::find_if(report["operators"], [](const json& other) { return other["line"] == 2; });
    ASSERT_NE(op, report["operators"].end());
    EXPECT_EQ((*op)["flops_kind"], each.kind);
    EXPECT_EQ((*op)["flops"], each.flops == kNone ? json() : json(each.flops));
    if (each.bytes == 0) continue;
    EXPECT_EQ((*op)["bytes"], each.bytes == kNone ? json() : json(each.bytes));
  }
}

TEST(Work, Matmul) {
  const double mnk = 2.0 * 100 * 200 * 300;
  const Launch nz = cube("MatMul", "19,7,16,16;13,19,16,16", "13,7,16,16", "FLOAT16", "FRACTAL_NZ");
  check({
      {"plain", {cube("MatMulV2", "100,300;300,200", "100,200")}, "exact", mnk, 2 * (30000 + 60000 + 20000)},
      {"B transposed", {cube("MatMulV3", "100,300;200,300", "100,200")}, "exact", mnk},
      {"both transposed, with a bias", {cube("MatMul", "300,100;200,300;200", "100,200")}, "exact", mnk},
      {"batched", {cube("BatchMatMul", "4,3,100,300;4,3,300,200", "4,3,100,200")}, "exact", 12 * mnk},
      {"B broadcast", {cube("BatchMatMulV2", "5,100,300;300,200", "5,100,200")}, "exact", 5 * mnk},
      {"NZ weight",
       {cube("MatMulV2", "100,300;13,19,16,16", "100,200", "FLOAT16", "ND;FRACTAL_NZ>ND")},
       "exact",
       mnk},
      {"all NZ", {nz}, "padded", 2.0 * 112 * 208 * 304},
      {"NZ that TransData shows to be whole",
       {nz, vector("TransData", "112,304", "19,7,16,16", "FLOAT16", "ND>FRACTAL_NZ"),
        vector("TransData", "13,7,16,16", "112,208", "FLOAT16", "FRACTAL_NZ>ND")},
       "exact",
       2.0 * 112 * 208 * 304},
      {"int8 NZ",
       {cube("QuantBatchMatmulV3", "96,1024;8,64,16,32;256", "96,256", "INT8;INT8;FLOAT",
             "ND;FRACTAL_NZ;ND>ND")},
       "exact",
       2.0 * 96 * 256 * 1024},
      {"K differs", {cube("MatMulV2", "100,301;300,200", "100,200")}, "inconsistent", kNone, kNone},
      {"packed int4",
       {cube("WeightQuantBatchMatmulV2", "100,304;304,25", "100,200", "FLOAT16;INT32")},
       "unknown",
       kNone,
       kNone},
      {"int4 packed in both",
       {cube("QuantBatchMatmulV3", "100,64;64,200", "100,200", "INT32")},
       "unknown",
       kNone},
      {"fused with a gather", {cube("AllGatherMatmul", "25,300;300,200", "100,200")}, "exact", mnk, kNone},
      {"fused with a scatter",
       {cube("MatmulReduceScatter", "100,300;300,200", "25,200")},
       "exact",
       mnk,
       kNone},
      {"grouped",
       {cube("GroupedMatmul", "100,300;8,300,200;8", "100,200", "FLOAT16;FLOAT16;INT64")},
       "upper_bound",
       mnk,
       kNone},
      {"grouped weight gradient",
       {cube("GroupedMatmul", "300,100;300,200;8", "8,100,200", "FLOAT16;FLOAT16;INT64")},
       "upper_bound",
       mnk,
       kNone},
      {"the counter agrees",
       {counting(cube("MatMul", "4096,4096;4096,4096", "4096,4096"), 1.4e11)},
       "exact",
       2.0 * 4096 * 4096 * 4096},
      {"the counter rules it out",
       {counting(cube("MatMul", "4096,4096;4096,4096", "4096,4096"), 1e11)},
       "inconsistent",
       kNone},
      {"dynamic size", {cube("MatMul", "-1,300;300,200", "-1,200")}, "unknown", kNone},
  });
}

TEST(Work, Convolution) {
  const double flops = 2.0 * 8 * 28 * 28 * 64 * 32 * 3 * 3;
  check({
      {"plain", {cube("Conv2DV2", "8,32,56,56;64,32,3,3", "8,64,28,28", "FLOAT16", "NCHW")}, "exact", flops},
      {"grouped",
       {cube("Conv2DV2", "8,32,56,56;64,8,3,3", "8,64,28,28", "FLOAT16", "NCHW")},
       "exact",
       flops / 4},
      {"a stride that skips",
       {cube("Conv2D", "8,32,56,56;64,32,1,1", "8,64,28,28", "FLOAT16", "NCHW")},
       "exact",
       flops / 9,
       kNone},
      {"channels last",
       {cube("Conv2D", "8,56,56,32;3,3,32,64", "8,28,28,64", "FLOAT16", "NHWC;HWCN>NHWC")},
       "exact",
       flops},
      {"blocked",
       {cube("Conv2D", "8,2,56,56,16;18,4,16,16", "8,4,28,28,16", "FLOAT16", "NC1HWC0;FRACTAL_Z>NC1HWC0")},
       "padded",
       flops},
      {"input gradient",
       {cube("Conv2DBackpropInputD", "18,4,16,16;8,4,28,28,16", "8,2,56,56,16", "FLOAT16",
             "FRACTAL_Z;NC1HWC0>NC1HWC0")},
       "padded",
       flops},
      {"plain input gradient",
       {cube("Conv2DBackpropInput", "4;64,32,3,3;8,64,28,28", "8,32,56,56", "INT32;FLOAT16;FLOAT16", "NCHW")},
       "exact",
       flops},
      {"filter gradient",
       {cube("Conv2DBackpropFilter", "8,32,56,56;4;8,64,28,28", "64,32,3,3", "FLOAT16;INT32;FLOAT16",
             "NCHW")},
       "exact",
       flops},
  });
}

TEST(Work, Attention) {
  const double dense = 2.0 * 2 * 8 * 4096 * 4096 * (128 + 128);
  const char* masked = "FLOAT16;FLOAT16;FLOAT16;FLOAT16;UINT8;FLOAT16;BOOL";
  const char* out = "2,8,4096,8;2,4096,1024";
  const Launch full_mask =
      cube("FlashAttentionScore", "2,4096,1024;2,4096,1024;2,4096,1024;;;;4096,4096", out, masked);
  const Launch compressed =
      cube("FlashAttentionScore", "2,4096,1024;2,4096,1024;2,4096,1024;;;;2048,2048", out, masked);
  const Launch long_keys =
      cube("FlashAttentionScore", "2,1024,1024;2,4096,1024;2,4096,1024;;;;2048,2048", "2,8,1024,8", masked);
  const double per_pair = 2.0 * 2 * 8 * 256;
  const double triangle = 1024 * 1025 / 2.0;
  check({
      {"BSH", {cube("FlashAttentionScore", "2,4096,1024;2,4096,1024;2,4096,1024", out)}, "dense", dense},
      {"SBH with GQA",
       {cube("FlashAttentionScore", "4096,2,1024;4096,2,256;4096,2,256", out)},
       "dense",
       dense},
      {"BNSD",
       {cube("FlashAttentionScore", "2,8,4096,128;2,2,1024,128;2,2,1024,128", out)},
       "dense",
       dense / 4},
      {"BSND, narrower values",
       {cube("FlashAttentionScore", "2,4096,8,192;2,4096,8,192;2,4096,8,64", out)},
       "dense",
       dense},
      {"full mask, all computed", {counting(full_mask, 1.1 * dense)}, "dense", dense},
      {"full mask, half computed", {counting(full_mask, 0.56 * dense)}, "causal", dense / 2},
      {"compressed mask", {counting(compressed, 0.56 * dense)}, "causal", dense / 2},
      {"band", {counting(compressed, 0.2 * dense)}, "upper_bound", dense / 2},
      {"layers that differ",
       {counting(full_mask, 0.56 * dense), counting(full_mask, 1.1 * dense)},
       "upper_bound",
       dense},
      {"bottom right", {counting(long_keys, 0.25 * dense)}, "causal", per_pair * (triangle + 3072 * 1024)},
      {"top left", {counting(long_keys, 0.04 * dense)}, "causal", per_pair * triangle},
      {"gradient",
       {cube("FlashAttentionScoreGrad", "2,4096,1024;2,4096,1024;2,4096,1024;2,4096,1024;2,8,4096,8",
             "2,4096,1024", "FLOAT16;FLOAT16;FLOAT16;FLOAT16;FLOAT")},
       "dense",
       2.5 * dense},
      {"TND",
       {cube("FlashAttentionScore", "8192,8,128;8192,8,128;8192,8,128;;;;;;4;4", "8192,8,8",
             "FLOAT16;FLOAT16;FLOAT16;;;;;;INT64;INT64")},
       "upper_bound",
       2 * dense,
       kNone},
      {"heads that do not divide",
       {cube("FlashAttentionScore", "2,4096,1024;2,4096,1024;2,4096,1024", "2,7,4096,8")},
       "inconsistent",
       kNone},
      {"inference, BSH",
       {cube("FusedInferAttentionScore", "2,4096,1024;2,4096,256;2,4096,256", "2,4096,1024")},
       "dense",
       dense},
      {"inference, BNSD or BSND",
       {cube("PromptFlashAttention", "2,8,4096,128;2,8,4096,128;2,8,4096,128", "2,8,4096,128")},
       "unknown",
       kNone},
      {"inference, settled by the counter",
       {counting(cube("PromptFlashAttention", "2,8,4096,128;2,8,4096,128;2,8,4096,128", "2,8,4096,128"),
                 1.1 * dense)},
       "dense",
       dense},
      {"another library's",
       {cube("UnpadFlashAttentionKernel", "4096,32,128;4096,8,128;4096,8,128", "4096,32,128")},
       "unknown",
       kNone,
       kNone},
      {"paged",
       {cube("IncreFlashAttention", "4,1,1024;900,128,1024;900,128,1024;4,64", "4,1,1024",
             "FLOAT16;FLOAT16;FLOAT16;INT32")},
       "unknown",
       kNone,
       kNone},
  });
}

TEST(Work, VectorOperatorsAndTouchedBytes) {
  check({
      {"broadcast add",
       {vector("Add", "64,1000;1000", "64,1000")},
       "exact",
       64000,
       2 * (64000 + 1000 + 64000)},
      {"reduction", {vector("ReduceSum", "64,1000;1", "64", "FLOAT;INT64")}, "exact", 64000, 4 * 64064 + 8},
      {"custom elementwise", {vector("MyGelu", "64,1000", "64,1000")}, "lower_bound", 64000, 4 * 64000},
      {"fill reads nothing", {vector("ZerosLike", "1000", "1000")}, "none", kNone, 2000},
      {"gather",
       {vector("GatherV2", "50000,64;100;1", "100,64", "FLOAT16;INT32;INT32")},
       "none",
       kNone,
       2 * 12800 + 404},
      {"slice", {vector("StridedSliceD", "1000,64", "10,64")}, "none", kNone, 2 * 1280},
      {"scatter",
       {vector("ScatterNdUpdate", "50000,64;100,1;100,64", "50000,64", "FLOAT16;INT32;FLOAT16")},
       "none",
       kNone,
       2 * 12800 + 400},
      {"index add", {vector("IndexAdd", "32,128;120;120,128", "32,128", "INT8;INT32;INT8")}, "exact", 15360},
      {"paged cache",
       {vector("ReshapeAndCache", "4,8,128;900,128,8,128;4", "900,128,8,128", "FLOAT16;FLOAT16;INT32")},
       "unknown",
       kNone,
       kNone},
      {"custom with an index",
       {vector("MyLookup", "50000,64;100", "100,64", "FLOAT16;INT32")},
       "unknown",
       kNone,
       kNone},
      {"custom that may pick", {vector("MyDiagonal", "1000,1000", "1000")}, "unknown", kNone, kNone},
      {"more bytes than time allows",
       {vector("Transpose", "100000,100000", "100000,100000")},
       "none",
       kNone,
       kNone},
  });
}

TEST(Work, PeakFollowsTheTypeAndTheUnit) {
  const auto peak = [](const Launch& launch) {
    return diagnose({launch}, {"--chip", "910B2"})["operators"][0]["peak_tflops"].get<double>();
  };
  Launch hf32 = cube("MatMul", "64,64;64,64", "64,64", "FLOAT");
  hf32.hf32 = true;
  EXPECT_NEAR(peak(cube("MatMul", "64,64;64,64", "64,64", "DT_BF16")), 353.894, 1e-3);
  EXPECT_NEAR(peak(cube("MatMul", "64,64;64,64", "64,64", "INT8")), 707.789, 1e-3);
  EXPECT_NEAR(peak(cube("MatMul", "64,64;64,64", "64,64", "FLOAT")), 88.474, 1e-3);
  EXPECT_NEAR(peak(hf32), 176.947, 1e-3);
  EXPECT_NEAR(peak(vector("Add", "64;64", "64", "FLOAT")), 48 * 64 * 1800e-6, 1e-6);
}

TEST(Work, NoRateAboveThePeakAndNoMfuWithoutOne) {
  Launch launch = cube("MatMul", "4096,4096;4096,4096", "4096,4096");
  launch.us = 100;
  const json too_fast = diagnose({launch}, {"--chip", "910B2"});
  EXPECT_TRUE(too_fast["operators"][0]["tflops"].is_null());
  EXPECT_THAT(rules_in(too_fast), Contains("above-peak"));
  launch.us = 1000;
  const json no_chip = diagnose({launch});
  EXPECT_NEAR(no_chip["operators"][0]["tflops"], 137.439, 1e-3);
  EXPECT_TRUE(no_chip["operators"][0]["mfu"].is_null());
  EXPECT_THAT(skipped_in(no_chip), Contains("MFU"));
  EXPECT_NEAR(diagnose({launch}, {"--peak-tflops", "200"})["operators"][0]["mfu"], 0.687, 1e-3);
}

TEST(Work, UserSuppliesWhatADirectLaunchLacks) {
  const Launch direct = counting({.type = "my_kernel", .engine = "AI_CORE", .blocks = 24}, 4e9);
  for (const char* shape :
       {"m=1024,n=512,k=768,batch=4", "4x1024x512x768", "4x1024x768;4x768x512", "4,1024,768;512,768"}) {
    const json op = diagnose({direct}, {"--shape", shape})["operators"][0];
    EXPECT_EQ(op["flops"], 2.0 * 4 * 1024 * 512 * 768) << shape;
    EXPECT_EQ(op["flops_kind"], "user_shape");
  }
  EXPECT_EQ(diagnose({direct}, {"--flops", "3G"})["operators"][0]["flops"], 3e9);
  EXPECT_THAT(rules_in(diagnose({direct}, {"--flops", "30G"})), Contains("inconsistent-shapes"));
  EXPECT_EQ(diagnose({Launch{.busy = {{"aiv_mte2", 0.9}}}},
                     {"--shape", "64x100;64x100->64x100", "--dtype", "fp32"})["operators"][0]["bytes"],
            3 * 4 * 6400);

  const Launch grouped = cube("GroupedMatmul", "768,2048;16,2048,1536", "768,1536");
  const json one_shape = diagnose({grouped, cube("GroupedMatmul", "768,768;16,768,2048", "768,2048")},
                                  {"--op", "GroupedMatmul 768x2048", "--flops", "1G"});
  EXPECT_EQ(one_shape["operators"].size(), 1);
  EXPECT_EQ(one_shape["operators"][0]["flops"], 1e9);
  EXPECT_THAT(rules_in(diagnose({Launch()}, {"--flops", "1000T"})), Contains("above-peak"));

  const std::string two = write("two.csv", table_of({direct, Launch{.type = "other_kernel"}}));
  EXPECT_THAT(refusal({"diagnose", two, "--flops", "3G"}), HasSubstr("choose with --op"));
  EXPECT_THAT(refusal({"diagnose", two, "--op", "my_kernel", "--shape", "m=4,n=4"}),
              HasSubstr("missing or 0"));
}

}  // namespace
}  // namespace opsmith::test
