#include "toolchain/sources.h"

#include <filesystem>

#include "base/input_file.h"
#include "base/text.h"

namespace opsmith::toolchain {
namespace {

namespace fs = std::filesystem;

/// Empty if it is not the user's.
std::string find_header(const std::string& name, const std::vector<std::string>& folders) {
  for (const std::string& folder : folders) {
    std::error_code absent;
    const fs::path path = fs::path(folder) / name;
    if (fs::is_regular_file(path, absent)) return full_path(path);
  }
  return "";
}

}  // namespace

SourceFile::SourceFile(std::string file_path, std::string bytes)
    : path(std::move(file_path)), text(std::move(bytes)) {
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  tokens = tokenize(text);
}

std::vector<const Tokens*> SourceFile::streams() const {
  std::vector<const Tokens*> all = {&tokens.code};
  for (const Directive& directive : tokens.directives) {
    if (directive.name == "define") all.push_back(&directive.tokens);
  }
  return all;
}

std::string full_path(const std::string& path) {
  std::error_code absent;
  const fs::path absolute = fs::absolute(path, absent);
  return fs::weakly_canonical(absolute.parent_path(), absent) / absolute.filename();
}

std::string read_source(const std::string& path) {
  constexpr std::uint64_t kMaxBytes = 64 << 20;
  return InputFile(path).whole(kMaxBytes);
}

Unit read_unit(const std::string& path, const std::vector<std::string>& include_folders) {
  Unit unit;
  unit.files.emplace_back(full_path(path), read_source(path));
  std::map<std::string, std::size_t> numbers = {{unit.files[0].path, 0}};
  for (std::size_t next = 0; next < unit.files.size(); ++next) {
    SourceFile& file = unit.files[next];
    for (std::size_t i = 0; i < file.tokens.directives.size(); ++i) {
      const auto& [keyword, tokens] = file.tokens.directives[i];
      const bool quoted = tokens.text(0).starts_with('"');
      if (keyword != "include" || (!quoted && tokens.text(0) != "<")) continue;
      const std::string name(trim(tokens.spell(0, tokens.size()), "\"<>"));
      std::string found = quoted ? find_header(name, {fs::path(file.path).parent_path()}) : "";
      if (found.empty()) found = find_header(name, include_folders);
      if (found.empty()) {
        unit.other_includes.push_back(name);
        continue;
      }
      const auto [entry, is_new] = numbers.emplace(found, unit.files.size());
      if (is_new) unit.files.emplace_back(found, read_source(found));
      file.includes[i] = entry->second;
    }
  }
  return unit;
}

}  // namespace opsmith::toolchain
