#include "tool.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/subprocess.h"

namespace opsmith::test {

namespace fs = std::filesystem;

Folder::Folder() : path_(fs::canonical(fs::temp_directory_path()) / "opsmith-test-XXXXXX") {
  EXPECT_NE(mkdtemp(path_.data()), nullptr);
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void Folder::write(const std::string& name, const std::string& text) const {
  fs::create_directories(fs::path(path(name)).parent_path());
  std::ofstream(path(name), std::ios::binary) << text;
}

std::string Folder::read(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream(path(name), std::ios::binary).rdbuf();
  return text.str();
}

Words Verdict::findings() const {
  Words lines;
  if (report.is_null()) return lines;
  for (const nlohmann::json& finding : report["findings"]) {
    std::string line = finding["severity"].get<std::string>() + " " + finding["rule"].get<std::string>();
    if (!finding["file"].is_null())
      line +=
          fmt::format(" {}:{}", fs::path(finding["file"]).filename().string(), finding["line"].get<int>());
    lines.push_back(line);
  }
  return lines;
}

Verdict run_in(const Folder& folder, const Words& command) {
  // The leaks of a program under test are its own affair.
  Words words = {"sh",
                 "-c",
                 R"(cd "$0" && env "$@" >.out 2>.err; echo $?)",
                 folder.path(),
                 std::string("OPSMITH_CACHE=") + OPSMITH_TEST_CACHE,
                 "ASAN_OPTIONS=detect_leaks=0"};
  words.insert(words.end(), command.begin(), command.end());
  const std::string status = run_tool(words).output;
  return {std::stoi(status), folder.read(".out"), folder.read(".err")};
}

Verdict run_program(const Folder& folder, Words arguments, Words environment) {
  fs::remove(folder.path(".report.json"));
  arguments.insert(arguments.begin(), {OPSMITH_PROGRAM, "run", "-o", ".report.json"});
  arguments.insert(arguments.begin(), environment.begin(), environment.end());
  Verdict verdict = run_in(folder, arguments);
  if (fs::exists(folder.path(".report.json")))
    verdict.report = nlohmann::json::parse(folder.read(".report.json"));
  return verdict;
}

}  // namespace opsmith::test
