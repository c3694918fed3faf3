#include "execute/findings.h"

#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "execute/rules.h"

namespace opsmith {
namespace {

namespace fs = std::filesystem;

std::string_view line_of(const toolchain::SourceFile& file, std::uint32_t line) {
  const std::vector<std::string_view> lines = split(file.text, '\n');
  return line >= 1 && line <= lines.size() ? lines[line - 1] : "";
}

/// Whether it says "opsmith: ignore", and then names the rule before any other word.
bool ignores(std::string_view comment, const std::string& rule) {
  constexpr std::string_view kLead = "opsmith: ignore ";
  const std::size_t lead = comment.find(kLead);
  if (lead == std::string_view::npos) return false;
  for (const std::string_view item : split(comment.substr(lead + kLead.size()), ',')) {
    const std::string_view words = trim(item);
    const std::size_t end = words.find_first_not_of("abcdefghijklmnopqrstuvwxyz-");
    if (words.substr(0, end) == rule) return true;
    if (end != std::string_view::npos) break;
  }
  return false;
}

/// The last line of the calls that begin on this one. One that holds a block does not count.
std::uint32_t end_of_calls(const toolchain::Tokens& tokens, std::uint32_t line) {
  std::uint32_t end = line;
  for (const toolchain::Token& token : tokens) {
    if (token.line != line || token.text != "(" || token.partner == toolchain::kNoToken) continue;
    const toolchain::Token* close = &tokens[token.partner];
    if (std::none_of(&token, close, [](const toolchain::Token& each) { return each.text == ";"; }))
      end = std::max(end, close->line);
  }
  return end;
}

std::string cores_of(const Fault& fault) {
  if (fault.launch_cores < 2 || fault.cores == 0) return "";
  return fault.cores >= fault.launch_cores
             ? fmt::format(" (all {} cores)", fault.launch_cores)
             : fmt::format(" ({} of {} cores)", fault.cores, fault.launch_cores);
}

}  // namespace

FindingList::FindingList(Execution& execution, const std::vector<std::string>& sources)
    : execution_(execution) {
  for (const std::string& source : sources) spellings_[toolchain::full_path(source)] = source;
}

std::string FindingList::shown_path(const std::string& path) const {
  if (const auto given = spellings_.find(path); given != spellings_.end()) return given->second;
  const std::string relative = fs::path(path).lexically_relative(fs::current_path());
  return relative.empty() || relative.size() > path.size() || relative.starts_with("../../") ? path
                                                                                             : relative;
}

std::string FindingList::describe(const toolchain::SourceLine& line) const {
  return fmt::format("{}:{}", shown_path(line.file), line.line);
}

const toolchain::SourceFile& FindingList::file_of(const std::string& path) {
  std::unique_ptr<toolchain::SourceFile>& file = files_[path];
  std::error_code gone;
  if (!file) {
    file = std::make_unique<toolchain::SourceFile>(
        path, fs::is_regular_file(path, gone) ? toolchain::read_source(path) : "");
  }
  return *file;
}

Location FindingList::location_of(const CallChain& chain, const std::string& label) {
  const toolchain::SourceFile& file = file_of(chain[0].file);
  std::string_view code = line_of(file, chain[0].line);
  for (const toolchain::Token& comment : file.tokens.comments) {
    if (comment.line == chain[0].line && comment.text.starts_with("//"))
      code = code.substr(0, comment.text.data() - code.data());
  }
  return {.file = shown_path(chain[0].file),
          .line = chain[0].line,
          .code = std::string(trim(code)),
          .label = label,
          .caller = chain.size() > 1 ? describe(chain[1]) : ""};
}

bool FindingList::is_suppressed(const std::string& rule, const toolchain::SourceLine& line) {
  const toolchain::SourceFile& file = file_of(line.file);
  const std::uint32_t end_line = end_of_calls(file.tokens.code, line.line);
  return std::ranges::any_of(file.tokens.comments, [&](const toolchain::Token& comment) {
    if (!ignores(comment.text, rule)) return false;
    const bool stands_alone = trim(line_of(file, comment.line)).data() == comment.text.data();
    const std::size_t last_line = comment.line + std::ranges::count(comment.text, '\n');
    if (stands_alone && last_line + 1 == line.line) return true;
    return last_line == line.line || (line.line < comment.line && comment.line <= end_line);
  });
}

void FindingList::add(const Fault& fault, const std::vector<CallChain>& chains) {
  const RuleText& rule = fault_rule(fault.rule);
  std::set<std::string> places;
  bool suppressed = false;
  for (const CallChain& chain : chains) {
    if (!chain.empty()) places.insert(describe(chain[0]));
    for (const toolchain::SourceLine& line : chain) suppressed |= is_suppressed(fault.rule, line);
  }
  const std::string identity =
      fmt::format("{} {} {}", fault.rule, name_of(fault.severity),
                  places.empty() ? fault.evidence : join({places.begin(), places.end()}, " "));
  if (suppressed && can_be_suppressed(rule)) {
    execution_.suppressed += suppressed_.insert(identity).second ? 1 : 0;
    return;
  }
  if (!seen_.insert(identity).second) return;

  Finding finding = {.rule = &rule,
                     .severity = fault.severity,
                     .priority = static_cast<int>(fault.severity),
                     .operator_name = fault.kernel,
                     .evidence = fault.evidence + cores_of(fault),
                     .fix = fault.fix.empty() ? std::string(rule.fix) : fault.fix};
  for (std::size_t i = 0; i < chains.size(); ++i) {
    if (!chains[i].empty()) finding.locations.push_back(location_of(chains[i], fault.sites[i].label));
  }
  std::vector<Finding>& findings = execution_.findings;
  findings.insert(std::ranges::upper_bound(findings, finding.severity, {}, &Finding::severity),
                  std::move(finding));
}

}  // namespace opsmith
