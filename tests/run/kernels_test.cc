// Each tests/kernels/FAMILY/NAME.asc is a test. Its findings must be just those that its comments announce:
//
//   // run: OPTIONS -- ARGUMENTS   One run. Without such lines there is one, with no options.
//   // error: RULE                 On the line to blame. Likewise `warning`.
//   // with: RULE                  On another of a finding's lines.
//   // error(WORD): RULE           Only in the runs that have this word on their line. Such a run is of one
//                                  case, and need not come to the findings that name no word.
//   // unsupported: TEXT           The run ends with status 2, and this text names what opsmith lacks.
//
// The program has to exit with 0, unless an announced error stops it.

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "base/text.h"
#include "tool.h"
#include "toolchain/sources.h"

namespace opsmith::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kKernels = OPSMITH_SOURCE_DIR "/tests/kernels";

struct Annotation {
  std::string kind;
  std::string only_in;
  std::string text;
  std::uint32_t line;
};

std::vector<Annotation> annotations_of(const std::string& path) {
  const toolchain::SourceFile file(path, toolchain::read_source(path));
  std::vector<Annotation> annotations;
  for (const toolchain::Token& comment : file.tokens.comments) {
    // A line may have several, each after its own `//`.
    for (std::string_view rest = comment.text; rest.starts_with("//");) {
      const std::size_t next = std::min(rest.find(" //"), rest.size());
      const std::string_view part = trim(rest.substr(2, next - 2));
      rest = trim(rest.substr(next));
      const std::string_view head = part.substr(0, part.find(':'));
      const std::string_view kind = head.substr(0, head.find('('));
      if (head == part || !is_one_of(kind, "run error warning with unsupported")) continue;
      annotations.push_back({std::string(kind), std::string(trim(head.substr(kind.size()), "()")),
                             std::string(trim(part.substr(head.size() + 1))), comment.line});
    }
  }
  return annotations;
}

bool mentions_line(const nlohmann::json& report, const Annotation& annotation) {
  for (const nlohmann::json& finding : report["findings"]) {
    for (const nlohmann::json& location : finding["locations"]) {
      if (finding["rule"] == annotation.text && location["line"] == annotation.line) return true;
    }
  }
  return false;
}

void check_run(const fs::path& path, const std::vector<Annotation>& annotations, const std::string& options) {
  Words arguments = {path, "-I", kKernels};
  for (const std::string_view word : split(options, ' ')) {
    if (!word.empty()) arguments.emplace_back(word);
  }
  const Folder folder;
  const Verdict verdict = run_program(folder, arguments);
  std::string told = fmt::format("run: {}\n{}{}", options, verdict.out, verdict.err);
  ASSERT_FALSE(verdict.report.is_null()) << told;
  for (const nlohmann::json& finding : verdict.report["findings"])
    told += fmt::format("{} at {}: {}\n", finding["rule"].dump(), finding["line"].dump(),
                        finding["evidence"].dump());
  SCOPED_TRACE(told);

  const auto is_own = [&](const Annotation& each) {
    return !each.only_in.empty() && is_one_of(each.only_in, options);
  };
  const bool is_one_case = std::ranges::any_of(annotations, is_own);
  const Words findings = verdict.findings();
  Words expected;
  int status = 0;
  for (const Annotation& annotation : annotations) {
    const auto& [kind, only_in, text, line] = annotation;
    const std::string finding = fmt::format("{} {} {}:{}", kind, text, path.filename().string(), line);
    const bool applies =
        only_in.empty() ? !is_one_case || std::ranges::count(findings, finding) > 0 : is_own(annotation);
    if (kind == "run" || !applies) continue;
    if (kind == "with") {
      EXPECT_TRUE(mentions_line(verdict.report, annotation)) << "no " << text << " names line " << line;
    } else if (kind == "unsupported") {
      EXPECT_THAT(verdict.err, testing::HasSubstr(text));
    } else {
      expected.push_back(finding);
    }
    status = std::max(status, kind == "unsupported" ? 2 : kind == "error" ? 1 : 0);
  }
  // Several findings may blame one line.
  const auto distinct = [](const Words& words) { return std::set(words.begin(), words.end()); };
  EXPECT_THAT(distinct(findings), testing::ContainerEq(distinct(expected)));
  EXPECT_EQ(verdict.status, status);
  EXPECT_TRUE(verdict.report["exit_status"] == 0 || verdict.report["exit_status"].is_null());
}

class Kernels : public testing::TestWithParam<std::string> {};

TEST_P(Kernels, GiveTheAnnouncedFindings) {
  const fs::path path = fs::path(kKernels) / GetParam();
  const std::vector<Annotation> annotations = annotations_of(path);
  if (std::ranges::count(annotations, "run", &Annotation::kind) == 0) check_run(path, annotations, "");
  for (const Annotation& annotation : annotations) {
    if (annotation.kind == "run") check_run(path, annotations, annotation.text);
  }
}

Words kernel_files() {
  Words files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(kKernels)) {
    if (entry.path().extension() == ".asc") files.push_back(entry.path().lexically_relative(kKernels));
  }
  std::ranges::sort(files);
  return files;
}

INSTANTIATE_TEST_SUITE_P(, Kernels, testing::ValuesIn(kernel_files()), [](const auto& test) {
  std::string name = fs::path(test.param).replace_extension();
  std::ranges::replace_if(name, [](char c) { return c == '/' || c == '-'; }, '_');
  return name;
});

}  // namespace
}  // namespace opsmith::test
