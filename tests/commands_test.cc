// The calculator, the look-ups, the output formats and the command line itself.

#include <filesystem>

#include "app/command.h"
#include "support.h"

namespace opsmith::test {
namespace {

Words words(const std::string& line) {
  std::istringstream in(line);
  return {std::istream_iterator<std::string>(in), {}};
}

TEST(Mfu, CountsAndRates) {
  const std::vector<std::tuple<std::string, double, double, std::string>> cases = {
      {"matmul --m 4096 --n 4096 --k 1024 --time 170.08us --chip 910B4", 34359738368, 0.7473, "good"},
      {"matmul --m 4096 --n 4096 --k 1024 --time-ms 0.17008 --chip 910B4 --dtype int8", 34359738368, 0.3736,
       "below average"},
      {"matmul --batch 12 --m 256 --n 32 --k 256 --time-us 6.6 --chip Ascend910B4", 50331648, 0.0282, "low"},
      {"attention --heads 16 --kv-heads 8 --seq 4096 --head-dim 128 --causal --time 876.62µs --chip 910B4",
       68719476736, 0.2900, "below average"},
      {"attention --heads 16 --seq 4096 --head-dim 128 --causal --backward --time 2.23736ms --chip 910B4",
       171798691840, 0.2840, "below average"},
      {"attention --heads 1 --seq 2 --kv-seq 4 --head-dim 1 --sparse-mode 2 --time 1us --peak-tflops 1",
       (1 + 2) * 4, 0, "low"},
      {"attention --heads 1 --seq 2 --kv-seq 4 --head-dim 1 --sparse-mode 3 --time 1us --peak-tflops 1",
       (3 + 4) * 4, 0, "low"},
      {"conv --batch 32 --cin 64 --cout 192 --size 27 --kernel 5 --padding 2 --time 158.603us --dtype hf32 "
       "--chip 910B2",
       14332723200, 0.5107, "medium"},
      {"conv --batch 32 --cin 3 --cout 64 --size 224 --kernel 11 --stride 4 --padding 2 --time 1s "
       "--peak-tflops 0.005",
       4497715200, 0.8995, "excellent"},
      {"flops 15360 --vector --time 7.26us --chip 910B4", 15360, 0.0002504, "low"},
  };
  for (const auto& [line, flops, mfu, rating] : cases) {
    const json result = run_json(words("mfu " + line));
    EXPECT_EQ(result["flops"], flops) << line;
    EXPECT_NEAR(result["mfu"], mfu, 6e-5) << line;
    EXPECT_EQ(result["rating"], rating) << line;
  }
  const std::string text = run(words("mfu " + std::get<0>(cases[0]))).out;
  for (const char* part :
       {"2 x M x N x K", "2 x 4096 x 4096 x 1024 = 34,359,738,368", "202.02 TFLOP/s", "74.73% (good)"})
    EXPECT_THAT(text, HasSubstr(part));
}

TEST(Mfu, TimesNeedUnitsAndResultsStayBelowThePeak) {
  const std::string matmul = "mfu matmul --m 4096 --n 4096 --k 1024 ";
  EXPECT_THAT(refusal(words(matmul + "--time 170")), HasSubstr("has no unit"));
  EXPECT_THAT(refusal(words(matmul + "--time 0us")), HasSubstr("positive"));
  EXPECT_THAT(refusal(words(matmul + "--time 1us --time-ms 1")), HasSubstr("give the time once"));
  EXPECT_THAT(refusal(words("mfu matmul --m 0 --n 1 --k 1 --time 1us")), HasSubstr("--m '0'"));
  const Outcome too_fast = run(words(matmul + "--time 0.17us --chip 910B4 --format json"));
  EXPECT_THAT(too_fast.err, HasSubstr("unit is probably wrong"));
  EXPECT_TRUE(json::parse(too_fast.out)["mfu"].is_null());
  const json no_peak = run_json(words(matmul + "--time 170us"));
  EXPECT_NEAR(no_peak["tflops"], 202.116, 1e-3);
  EXPECT_TRUE(no_peak["mfu"].is_null());
}

TEST(Chips, PeaksAndNames) {
  const std::vector<std::tuple<std::string, std::string, double>> cases = {
      {"910B1", "910B1", 363.72}, {"ascend910b3", "910B3", 294.91}, {"910b4", "910B4", 270.34},
      {"910B", "910B2", 353.89},  {"Ascend910B", "910B2", 353.89},  {"910A", "910A", 262.14},
      {"A3", "910_9382", 353.89}, {"950PR", "950PR_9589", 432.54},  {"Ascend910_9599", "950PR_9599", 530.84},
      {"310B4", "310B4", 4.10},   {"310P", "310P3", 69.47}};
  for (const auto& [typed, name, tflops] : cases) {
    const json chip = run_json({"chips", typed})["chip"];
    EXPECT_EQ(chip["name"], name);
    EXPECT_NEAR(chip["peak_tflops"], tflops, 0.006) << typed;
  }
  EXPECT_NEAR(run_json({"chips", "950PR"})["chip"]["peak_tflops_by_dtype"]["fp32"], 432.54 / 16, 0.01);
  EXPECT_THAT(refusal({"chips", "910BB4"}), HasSubstr("did you mean '910B4'"));
}

TEST(Chips, EveryFigureHasEvidence) {
  const json chips = run_json({"chips"})["chips"];
  for (const json& chip : chips) {
    for (const auto& [key, value] : chip.items()) {
      EXPECT_TRUE(!value.is_number() || key == "peak_tflops" || chip["evidence"].contains(key))
          << chip["name"] << key;
    }
  }
}

TEST(Chips, UserFileChangesAndAdds) {
  const std::string path = write(
      "chips.toml",
      "[chip.910b4]\nmemory_gbs = [1250, \"measured\"]\n[chip.mine]\nlike = \"910B2\"\ncube_cores = 12\n");
  const json changed = run_json({"chips", "910B4", "--chip-file", path})["chip"];
  EXPECT_EQ(changed["memory_gbs"], 1250);
  EXPECT_EQ(changed["mhz"], 1650);
  EXPECT_EQ(changed["evidence"]["memory_gbs"], "measured");
  EXPECT_NEAR(run_json({"chips", "mine", "--chip-file", path})["chip"]["peak_tflops"], 353.89 / 2, 0.01);
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"[chip.x]\nmhzz = 1", "bad.toml:2: unknown key 'mhzz'; did you mean 'mhz'"},
           {"[chip.x]\n\nmhz = -1", "bad.toml:3: 'mhz' must be a positive number"},
           {"[chip.x]\nlike = 'y'", "bad.toml:2: unknown chip"},
           {"[a" + replaced(std::string(100000, '.'), ".", ".a") + "]", "limit of 4096 dots"},
           {"[chip", "bad.toml:1:"}}) {
    EXPECT_THAT(refusal({"chips", "--chip-file", write("bad.toml", text)}), HasSubstr(message));
  }
}

TEST(Explain, KnowsEachPublishedCheckAndMatchesTheDocs) {
  Words checks = {"K2", "K4", "K6", "K7"};
  for (int number = 1; number <= 15; ++number) checks.push_back("M" + std::to_string(number));
  for (const std::string& check : checks)
    EXPECT_THAT(run({"explain", check}).out, HasSubstr("must move")) << check;
  EXPECT_THAT(refusal({"explain", "host-gap"}), HasSubstr("did you mean 'host-gaps'"));
  EXPECT_EQ(run({"explain", "--format", "md"}).out, read(OPSMITH_SOURCE_DIR "/docs/rules.md"))
      << "run `make docs`";
}

TEST(Output, NamesStayText) {
  const std::string path =
      write("table.csv", table_of({{.type = "=cmd|<b>*x*\x1b[31m\xFF", .engine = "AI_CPU"}}));
  EXPECT_THAT(run({"diagnose", path}).out, Not(HasSubstr("\x1b")));
  EXPECT_THAT(run({"diagnose", path, "--format", "csv"}).out, HasSubstr("\n'=cmd|"));
  const std::string markdown = run({"diagnose", path, "--format", "md"}).out;
  EXPECT_THAT(markdown, HasSubstr(R"(cmd\|&lt;b&gt;\*x\*)"));
  EXPECT_THAT(markdown, Not(HasSubstr("<b>")));
  EXPECT_EQ(diagnose(path)["operators"][0]["name"], "=cmd|<b>*x*\x1b[31m\uFFFD");
}

TEST(Output, FileTakesItsFormatFromTheExtensionAndSparesProfiles) {
  const std::string table = table_of({Launch()});
  const std::string path = write("run/table.csv", table);
  EXPECT_EQ(run({"diagnose", path, "-o", scratch("report.json")}).out, "");
  EXPECT_EQ(json::parse(read(scratch("report.json")))["schema"], 1);
  for (int again = 0; again < 2; ++again)
    EXPECT_EQ(run({"diagnose", scratch("run"), "--tasks", "-o", scratch("run/tasks.csv")}).status, 0);
  EXPECT_EQ(diagnose(scratch("run"))["total_us"], 100);

  EXPECT_THAT(refusal({"diagnose", scratch("run"), "-o", path}), HasSubstr("would be lost"));
  EXPECT_THAT(refusal({"diagnose", path, "-o", scratch("report.xyz")}), HasSubstr("names no format"));
  EXPECT_THAT(refusal({"diagnose", path, "-o", scratch() + "absent/report.md"}), HasSubstr("cannot write"));
  refusal({"diagnose", scratch("absent.csv"), "-o", write("old.md", "kept")});
  EXPECT_EQ(read(scratch("old.md")), "kept");
  EXPECT_EQ(read(path), table);
}

TEST(CommandLine, SuggestsAndShowsWorkingExamples) {
  EXPECT_THAT(refusal({"diagnoze"}), HasSubstr("did you mean 'diagnose'"));
  EXPECT_THAT(refusal({"mfu", "matmull"}), HasSubstr("did you mean 'matmul'"));
  EXPECT_THAT(refusal({"diagnose", "x", "--chp", "910B2"}), HasSubstr("did you mean '--chip'"));
  EXPECT_THAT(refusal({}), HasSubstr("Usage"));
  for (const Command& command : commands()) {
    EXPECT_THAT(run(words(std::string(command.name) + " --help")).out, HasSubstr("Examples:"))
        << command.name;
    if (command.name == "diagnose" || command.name == "run")
      continue;  // Their examples name the user's files.
    std::istringstream examples{std::string(command.examples)};
    for (std::string line; std::getline(examples, line);) {
      const Outcome outcome = run(words(line.substr(line.find(' '))));
      EXPECT_EQ(outcome.status, 0) << line;
      EXPECT_EQ(outcome.err, "") << line;
    }
  }
}

TEST(Demo, FindsWhatWasBuiltIn) {
  EXPECT_THAT(rules_in(diagnose(OPSMITH_SOURCE_DIR "/examples/synthetic-training-step")),
              testing::IsSupersetOf({"straggler", "gm-round-trip", "too-few-cores", "loads-not-overlapped",
                                     "unaligned-matmul", "cpu-fallback"}));
}

}  // namespace
}  // namespace opsmith::test
