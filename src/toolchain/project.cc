#include "toolchain/project.h"

#include <unistd.h>

#include <optional>
#include <span>
#include <utility>

#include "base/text.h"
#include "toolchain/cmake_script.h"
#include "toolchain/sources.h"

namespace opsmith::toolchain {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxLevels = 6;

/// Empty if it is missing or unreadable.
std::string text_of(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent) && access(path.c_str(), R_OK) == 0 ? read_source(path) : "";
}

/// The source's folder and those above it, up to the top of its repository.
std::vector<fs::path> folders_around(const fs::path& source) {
  std::vector<fs::path> folders = {source.parent_path()};
  std::error_code absent;
  while (folders.size() < kMaxLevels && folders.back().has_relative_path() &&
         !fs::exists(folders.back() / ".git", absent))
    folders.push_back(folders.back().parent_path());
  return folders;
}

std::string shown(const fs::path& file) {
  const std::string relative = file.lexically_relative(fs::current_path());
  return relative.size() < file.native().size() ? relative : file.string();
}

/// The value inside `$<$<COMPILE_LANGUAGE:ASC>:value>`. Nothing for another condition.
std::string_view without_condition(std::string_view word) {
  if (word.starts_with("$<")) {
    const std::size_t end = word.find(">:");
    word =
        word.starts_with("$<$<COMPILE_LANGUAGE") && end != std::string_view::npos ? word.substr(end + 2) : "";
  }
  if (word.starts_with("SHELL:")) word.remove_prefix(6);
  return trim(word, ">");
}

class CMakeReader {
 public:
  CMakeReader(const BuildRequest& request, Project& project) : project_(project) {
    for (const std::string& definition : request.definitions) {
      const std::size_t equals = definition.find('=');
      variables_[definition.substr(0, equals)] =
          equals == std::string::npos ? "1" : definition.substr(equals + 1);
    }
    for (const std::string& source : request.sources) source_names_.insert(fs::path(source).filename());
  }

  void read(const fs::path& folder) {
    folder_ = folder;
    for (const char* name : {"CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR"}) variables_.try_emplace(name, folder);
    variables_["CMAKE_CURRENT_SOURCE_DIR"] = folder;
    if (top_.empty()) top_ = folder;
    const std::vector<CMakeCall> calls = follow(folder / "CMakeLists.txt");
    for (const char* name : {"ASCEND_COMPUTE_UNIT", "CMAKE_ASC_ARCHITECTURES", "SOC_VERSION"}) {
      if (variables_.contains(name)) choose_chip(variables_[name]);
    }
    for (const char* name : {"CMAKE_ASC_FLAGS", "CMAKE_CXX_FLAGS"}) take_options(variables_[name]);

    // Where the file builds several programs, only the options of those with our sources count.
    std::map<std::string, bool> is_ours;
    for (const auto& [name, words] : calls) {
      if (words.empty() || !is_one_of(name, "add_executable add_library ascendc_library target_sources"))
        continue;
      for (const std::string& word : words)
        is_ours[words[0]] |= source_names_.contains(fs::path(word).filename());
    }
    const bool has_ours = std::ranges::any_of(is_ours, [](const auto& target) { return target.second; });
    for (const CMakeCall& call : calls) {
      const bool has_target = call.name.starts_with("target_") || call.name.starts_with("ascendc_");
      if (!has_target ||
          (!call.arguments.empty() && (is_ours[call.arguments[0]] || (!has_ours && is_ours.size() == 1))))
        take(call.name, std::span(call.arguments).subspan(has_target ? 1 : 0));
    }
  }

 private:
  /// Each file once, and only the project's own: those of the vendor's toolkit are for its compiler.
  std::vector<CMakeCall> follow(const fs::path& file) {
    constexpr std::size_t kMaxFiles = 64;
    if (file.lexically_relative(top_).string().starts_with("..") || followed_.size() >= kMaxFiles ||
        !followed_.insert(file).second)
      return {};
    const std::string outer = std::exchange(variables_["CMAKE_CURRENT_LIST_DIR"], file.parent_path());
    std::vector<CMakeCall> calls = follow_cmake(text_of(file), variables_, [&](const std::string& name) {
      return follow((folder_ / name).lexically_normal());
    });
    variables_["CMAKE_CURRENT_LIST_DIR"] = outer;
    return calls;
  }

  void take(const std::string& command, std::span<const std::string> words) {
    for (const std::string& each : words) {
      const std::string word(without_condition(each));
      if (word.empty() || is_one_of(word, "PRIVATE PUBLIC INTERFACE SYSTEM BEFORE AFTER")) continue;
      if (command.ends_with("include_directories")) {
        add_folder(word);
      } else if (command.ends_with("_definitions")) {
        add_definition(word.starts_with("-D") ? word.substr(2) : word);
      } else if (command.ends_with("_options") ||
                 (contains(word, "auto-sync") && !is_one_of(command, "set list string message"))) {
        take_options(word);
      }
    }
  }

  void take_options(const std::string& options) {
    for (const std::string_view option : split(options, ' ')) {
      const std::string value(option.substr(option.find('=') + 1));
      if (option.starts_with("-D")) add_definition(std::string(option.substr(2)));
      if (option.starts_with("-I")) add_folder(std::string(option.substr(2)));
      if (option.starts_with("--npu-soc=") ||
          (option.starts_with("--npu-arch=") && !project_.chip.starts_with("Ascend")))
        choose_chip(value);
      if (option.starts_with("--cce-auto-sync")) {
        project_.auto_sync = !is_one_of(value, "off false");
        project_.auto_sync_source = shown(folder_ / "CMakeLists.txt");
      }
    }
  }

  /// A variable that the user has not set leaves "NAME=", and the source may then have a default.
  void add_definition(const std::string& definition) {
    if (!definition.empty() && !definition.ends_with('=') && !definition.starts_with('-') &&
        !contains(definition, "$"))
      project_.definitions.push_back(definition);
  }

  /// Folders of the vendor's toolkit are left out, as our headers take their place.
  void add_folder(const std::string& path) {
    std::error_code absent;
    const fs::path folder = folder_ / path;
    const bool is_vendors = fs::exists(folder / "acl/acl.h", absent) ||
                            fs::exists(folder / "kernel_operator.h", absent) ||
                            contains_one_of(path, "ascend-toolkit /Ascend/ $ENV");
    if (!is_vendors && fs::is_directory(folder, absent)) project_.include_folders.push_back(folder);
  }

  /// Of a list, one that can run if there is one.
  void choose_chip(const std::string& list) {
    const std::vector<std::string_view> names = split(list, ';');
    const auto runs = std::ranges::find_if(
        names, [](std::string_view name) { return contains_one_of(fold(name), "2201 910b 91093"); });
    const std::string_view name = runs == names.end() ? names[0] : *runs;
    if (name.empty() || contains(name, "$") || contains(fold(name), "xx") || name == project_.chip) return;
    project_.chip = name;
    project_.chip_source = shown(folder_ / "CMakeLists.txt");
  }

  Project& project_;
  CMakeVariables variables_;
  std::set<std::string> source_names_;
  fs::path folder_;
  fs::path top_;
  std::set<fs::path> followed_;
};

/// ascendc_config.json lists operators as {"name": "AddCustom", ..., "auto_sync": false}. The mode may also
/// be an object with a value for each chip.
std::optional<bool> configured_auto_sync(const std::string& json, const fs::path& source) {
  const Tokens tokens = tokenize(json).code;
  for (std::size_t entry = 1; entry < tokens.size(); entry = tokens.skip(entry)) {
    std::map<std::string, std::size_t> values;
    for (std::size_t i = entry + 1; i < tokens.skip(entry); i = tokens.skip(i)) {
      if (tokens.text(i) == ":") values[fold(tokens.text(i - 1))] = i + 1;
    }
    if (!values.contains("name") || fold(tokens.text(values["name"])) != fold(source.stem().string()) ||
        !values.contains("autosync"))
      continue;
    const std::size_t value = values["autosync"];
    for (std::size_t i = value; i < tokens.skip(value); ++i) {
      if (fold(tokens.text(i)) == "ascend910b") return tokens.text(i + 2) != "false";
    }
    return tokens.text(value) != "false";
  }
  return std::nullopt;
}

/// Whether a makefile or a shell script names the source and, outside comments, turns auto-sync off.
bool turns_auto_sync_off(const std::string& script, const fs::path& source) {
  return contains(script, source.filename().string()) &&
         std::ranges::any_of(split(script, '\n'), [](std::string_view line) {
           return contains(line.substr(0, line.find('#')), "--cce-auto-sync=off");
         });
}

}  // namespace

Project read_project(const BuildRequest& request) {
  const fs::path source = full_path(request.sources[0]);
  const std::vector<fs::path> folders = folders_around(source);
  Project project;

  // From the nearest CMakeLists.txt up to the one that starts a project, if that is a project for Ascend.
  std::vector<fs::path> listed;
  bool is_for_ascend = false;
  for (const fs::path& folder : folders) {
    const std::string script = text_of(folder / "CMakeLists.txt");
    if (!script.empty()) listed.insert(listed.begin(), folder);
    is_for_ascend |= contains_one_of(script, "ASC Ascend ascendc_ SOC_VERSION --npu- --cce- .asc") ||
                     contains(script, source.filename().string());
    if (contains_one_of(script, "project( PROJECT(")) break;
  }
  CMakeReader reader(request, project);
  for (const fs::path& folder : listed) {
    if (is_for_ascend) reader.read(folder);
  }

  for (const char* name : {"Makefile", "build.sh", "run.sh"}) {
    if (!project.auto_sync_source.empty() || !turns_auto_sync_off(text_of(folders[0] / name), source))
      continue;
    project.auto_sync = false;
    project.auto_sync_source = shown(folders[0] / name);
  }
  for (const fs::path& folder : folders) {
    for (const char* place : {"ascendc_config.json", "scripts/kernel/binary_config/ascendc_config.json"}) {
      const std::optional<bool> auto_sync = configured_auto_sync(text_of(folder / place), source);
      if (!auto_sync || !project.auto_sync_source.empty()) continue;
      project.auto_sync = *auto_sync;
      project.auto_sync_source = shown(folder / place);
    }
  }
  return project;
}

}  // namespace opsmith::toolchain
