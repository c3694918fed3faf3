#include "toolchain/diagnostics.h"

#include <fmt/core.h>

#include <array>
#include <optional>
#include <span>
#include <utility>

#include "base/number.h"
#include "base/text.h"
#include "toolchain/sources.h"

namespace opsmith::toolchain {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxComplaints = 5;
constexpr std::string_view kNotSupported = " is not supported yet";

constexpr std::string_view kVendorNames =
#include "vendor_names.txt.inc"
    ;

// How g++, clang and the linkers say that something is unknown. The name is the first that they quote.
constexpr std::array kUnknownPhrases = {
    "undeclared identifier", "no member named",    "no type named",      "no template named",
    "unknown type name",     "not declared in",    "is not a member of", "has not been declared",
    "does not name a",       "file not found",     "No such file",       "there are no arguments to",
    "is not a namespace",    "undefined reference"};

// What clang accepts, like the vendor's compiler, and g++ does not.
constexpr std::array kClangOnlyPhrases = {"explicit specialization in non-namespace scope",
                                          "designator order"};

bool says(std::string_view text, std::span<const char* const> phrases) {
  return std::ranges::any_of(phrases, [&](const char* phrase) { return contains(text, phrase); });
}

struct VendorName {
  std::string_view part;  ///< "the high-level API"
  bool is_exact;
};

std::optional<VendorName> find_vendor_name(std::string_view name) {
  std::string_view part;
  for (const std::string_view line : split(kVendorNames, '\n')) {
    if (line.starts_with('[')) part = trim(line, "[]");
    if (line.starts_with('[') || line.starts_with('#') || line.empty()) continue;
    for (const std::string_view listed : split(line, ' ')) {
      if (listed == name) return VendorName{part, true};
      if (listed.starts_with('*') && name.ends_with(trim(listed, "*"))) return VendorName{part, false};
      if (listed.ends_with('*') && name.starts_with(trim(listed, "*"))) return VendorName{part, false};
    }
  }
  return std::nullopt;
}

/// The words of our own headers.
std::vector<std::string> supported_names() {
  std::set<std::string> names;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(support_folder() / "include")) {
    if (!entry.is_regular_file()) continue;
    const SourceFile file(entry.path(), read_source(entry.path()));
    for (const Tokens* tokens : file.streams()) {
      for (const Token& token : *tokens) {
        if (token.is_word() && !contains(fold(token.text), "opsmith")) names.emplace(token.text);
      }
    }
  }
  return {names.begin(), names.end()};
}

/// "file:line:column: kind: text", or as much of that as there is.
struct Row {
  SourceLine place;
  std::string_view text;
  bool is_error = false;
};

Row parse_row(std::string_view line) {
  Row row = {.text = line};
  for (std::size_t colon = line.find(':'); colon != std::string_view::npos;
       colon = line.find(':', colon + 1)) {
    const std::size_t end = line.find_first_of(":,", colon + 1);
    const int number = parse_count(line.substr(colon + 1, end - colon - 1), 0);
    if (number == 0 || end == std::string_view::npos) continue;
    row = {{std::string(line.substr(0, colon)), static_cast<std::uint32_t>(number)}, line.substr(end)};
    break;
  }
  for (const std::string_view lead : {"error: ", "undefined reference", "multiple definition"}) {
    const std::size_t at = row.text.find(lead);
    if (at == std::string_view::npos || contains(row.text.substr(0, at), "note: ")) continue;
    return {row.place, row.text.substr(lead.ends_with(' ') ? at + lead.size() : at), true};
  }
  return row;
}

/// Each error with the user's lines that led to it: g++ lists those before the error, clang after.
std::vector<Complaint> errors_in(const BuildFailure& failure) {
  std::vector<Complaint> errors;
  std::vector<SourceLine> before;
  for (const std::string_view line : split(failure.output, '\n')) {
    const Row row = parse_row(line);
    const bool is_users = failure.user_files.contains(row.place.file);
    if (row.is_error) {
      if (says(row.text, std::array{"linker command failed", "ld returned", "too many errors"})) continue;
      errors.push_back({std::string(row.text), "", std::exchange(before, {})});
      if (is_users) errors.back().lines.insert(errors.back().lines.begin(), row.place);
    } else if (contains(line, ": In ")) {
      before.clear();
    } else if (is_users && contains(row.text, "required from")) {
      before.push_back(row.place);
    } else if (is_users && !errors.empty() &&
               says(row.text, std::array{"requested here", "in expansion of", "previous"})) {
      errors.back().lines.push_back(row.place);
    }
  }
  return errors;
}

/// The name that an error calls unknown. Empty for other errors.
std::string unknown_name(const std::string& text) {
  if (!says(text, kUnknownPhrases)) return "";
  if (contains(text, ": No such file")) return text.substr(0, text.find(": No such file"));
  const std::size_t member = text.find("member named");
  const std::size_t open = text.find_first_of("'`", member == std::string::npos ? 0 : member);
  const std::string name = text.substr(open + 1, text.find_first_of("'(<", open + 1) - open - 1);
  return name.substr(name.rfind(':') + 1);
}

std::string_view line_text(const std::string& source, std::uint32_t line) {
  const std::vector<std::string_view> lines = split(source, '\n');
  return line >= 1 && line <= lines.size() ? lines[line - 1] : "";
}

class Judge {
 public:
  explicit Judge(std::vector<std::string> supported) : supported_(std::move(supported)) {}

  /// What opsmith lacks, if that is the cause.
  [[nodiscard]] std::optional<std::string> gap_behind(const Complaint& error) const {
    if (const std::size_t end = error.text.find(kNotSupported); end != std::string::npos) {
      const std::size_t start = error.text.find_last_of(":\"", end) + 1;
      return std::string(trim(error.text.substr(start, end - start)));
    }
    if (auto gap = describe(unknown_name(error.text), contains(error.text, "'AscendC'"))) return gap;
    if (error.lines.empty()) return std::nullopt;

    // An unknown macro or keyword often shows only as bad syntax on its line.
    const std::string source = read_source(error.lines[0].file);
    const std::string_view line = line_text(source, error.lines[0].line);
    if (says(error.text, std::array{"redefinition of", "cannot be overloaded", "cannot be redeclared"}) &&
        contains(line, "(") && contains_one_of(line, "__gm__ __ubuf__ __cbuf__ __ca__ __cb__ __cc__"))
      return "overloading by address space alone";
    for (const Token& token : tokenize(line).code) {
      const bool is_keyword =
          token.text.starts_with("__") ||
          token.text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == std::string_view::npos;
      const std::optional<VendorName> listed = is_keyword ? find_vendor_name(token.text) : std::nullopt;
      if (listed && listed->is_exact && !is_supported(token.text))
        return describe(std::string(token.text), false);
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string note_on(const Complaint& error) const {
    const std::string name = unknown_name(error.text);
    if (name == "main") return "a program needs a host main that launches the kernel; name that file too";
    if (constexpr std::string_view kLead = "opsmith_call_"; name.starts_with(kLead))
      return fmt::format("no source defines the kernel {}; name its file too", name.substr(kLead.size()));
    if (says(error.text, kClangOnlyPhrases))
      return "the vendor's compiler and clang accept this; use --compiler clang++-19, or any from 15 on";
    if (!name.empty() && !contains(error.text, "did you mean")) {
      if (is_supported(name) && find_vendor_name(name))
        return fold(name).starts_with("acl")
                   ? "acl/acl.h has it"
                   : "kernel_operator.h has it, in the namespace AscendC or as a member";
      const std::string near = is_supported(name) || name.size() < 5 ? "" : suggestion(name, supported_);
      return near.empty() ? near : near.substr(2);
    }
    const std::size_t call = error.text.find("for call to '");
    if (call == std::string::npos || !contains(error.text, "no matching")) return "";
    const std::string callee = unknown_name("no member named" + error.text.substr(call));
    return is_supported(callee) && find_vendor_name(callee)
               ? fmt::format("if the vendor's {} takes these arguments, then opsmith lacks that overload",
                             callee)
               : "";
  }

 private:
  [[nodiscard]] bool is_supported(std::string_view name) const {
    return std::ranges::binary_search(supported_, name, std::less());
  }

  /// Nothing unless the vendor has the name and we do not.
  [[nodiscard]] std::optional<std::string> describe(const std::string& name, bool is_qualified) const {
    const std::optional<VendorName> listed = find_vendor_name(name);
    if (!listed || (is_supported(name) && !is_qualified)) return std::nullopt;
    // Within a family that is listed by its prefix, a slip of one letter is likelier than a name that we
    // lack.
    const auto is_slip_of = [&](const std::string& known) {
      const auto [here, there] = std::ranges::mismatch(name, known);
      const std::string_view rest(here, name.end());
      const std::string_view known_rest(there, known.end());
      return (!rest.empty() && rest.substr(1) == known_rest) ||
             (!known_rest.empty() && known_rest.substr(1) == rest);
    };
    if (!listed->is_exact && std::ranges::any_of(supported_, is_slip_of)) return std::nullopt;
    return fmt::format("{} (of {})", name, listed->part);
  }

  std::vector<std::string> supported_;
};

void add_once(Complaint complaint, std::vector<Complaint>& list) {
  if (list.size() < kMaxComplaints && std::ranges::count(list, complaint.text, &Complaint::text) == 0)
    list.push_back(std::move(complaint));
}

}  // namespace

Diagnosis diagnose(const BuildFailure& failure) {
  constexpr std::size_t kMaxText = 240;
  const Judge judge(supported_names());
  Diagnosis diagnosis;
  for (const Complaint& error : errors_in(failure)) {
    if (const std::optional<std::string> gap = judge.gap_behind(error)) {
      add_once({not_supported_yet(*gap), "", error.lines}, diagnosis.gaps);
    } else {
      add_once({shorten(error.text, kMaxText), judge.note_on(error), error.lines}, diagnosis.errors);
    }
  }
  if (!diagnosis.gaps.empty()) diagnosis.errors.clear();
  if (diagnosis.gaps.empty() && diagnosis.errors.empty())
    diagnosis.gaps.push_back({"the compiler failed: " + shorten(trim(failure.output), 4 * kMaxText)});
  return diagnosis;
}

std::string not_supported_yet(const std::string& what) {
  return fmt::format("{}{}; that is a gap in opsmith, not a fault of the program", what, kNotSupported);
}

}  // namespace opsmith::toolchain
