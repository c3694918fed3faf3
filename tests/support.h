#pragma once

#include <gmock/gmock.h>

#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace opsmith::test {

using nlohmann::json;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

/// Runs the command line in this process.
Outcome run(const Words& words);

/// The JSON of a command that has to succeed.
json run_json(Words words);
json diagnose(const std::string& path, Words options = {});

/// The message of a command that has to end with status 2 and print no result.
std::string refusal(const Words& words);

Words rules_in(const json& report);
/// Null if the rule did not fire.
json finding(const json& report, const std::string& rule);
Words skipped_in(const json& report);

/// A path in a folder of this test's own.
std::string scratch(const std::string& name = "");
std::string write(const std::string& name, const std::string& bytes);
std::string read(const std::string& path);
std::string replaced(std::string text, const std::string& from, const std::string& to);

/// A synthetic launch on a 24-core chip at 1800 MHz with 1600 GB/s: 353.894 TFLOP/s in fp16.
/// Cycles, waits and occupancy follow from the rest, as the profiler computes them.
struct Launch {
  std::string type = "Custom";
  std::string engine = "AI_VECTOR_CORE";
  double us = 100;
  int blocks = 48;
  std::string inputs;  ///< "4096,1024;1024"
  std::string outputs;
  std::string dtypes = "FLOAT16";      ///< One for all tensors, or the inputs' list.
  std::string formats = "ND";          ///< One for all, or "inputs>outputs".
  std::map<std::string, double> busy;  ///< By "aic_mac", "aiv_mte2", "aiv_icache" and so on.
  double core_us = -1;                 ///< By default 1 us less than the duration.
  double gap_us = 0;                   ///< After the end of the launch before; negative to overlap.
  double mhz = 1800;
  int step = 1;
  int device = 0;
  std::string name;  ///< By default the type.
  std::string state = "static";
  bool hf32 = false;
};

Launch collective(double us, double gap_us = 0, const std::string& name = "hcom_allReduce__1_1_1");

/// The text of a kernel_details.csv.
std::string table_of(const std::vector<Launch>& launches);
json diagnose(const std::vector<Launch>& launches, Words options = {});

/// For tests on real profiler output: skips without it, or fails if OPSMITH_REQUIRE_DATA is set.
class RealData : public testing::Test {
 protected:
  void SetUp() override;
  static std::string data(const std::string& path);
  static std::string profile(const std::string& path) { return data("ascend-profiles/" + path); }

  /// The rows of a simple CSV, by column name, read without the product's parser.
  static std::vector<std::map<std::string, std::string>> rows_of(const std::string& path);
};

}  // namespace opsmith::test
