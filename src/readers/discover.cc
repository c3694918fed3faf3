// Content says what a file is; only the folders say which files belong together.

#include "readers/discover.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "model/profile.h"

namespace opsmith {
namespace {

namespace fs = std::filesystem;
using Reason = FoundFile::Reason;

constexpr std::size_t kMaxEntries = 1'000'000;
constexpr std::string_view kOpFileNames =
    "OpBasicInfo PipeUtilization ArithmeticUtilization Memory L2Cache ResourceConflictRatio visualize_data";

bool is_inner_folder(const fs::path& folder) {
  const std::string name = folder.filename().string();
  return is_one_of(name, "ASCEND_PROFILER_OUTPUT mindstudio_profiler_output summary host") ||
         (name.starts_with("device_") && parse_count(name.substr(7), -1) >= 0);
}

fs::path capture_folder_of(fs::path folder) {
  std::error_code ignored;
  // With several launches, `msprof op` writes OPPROF_*/[device0/]kernel/launch.
  fs::path above = folder;
  for (int levels = 0; levels <= 3; ++levels, above = above.parent_path()) {
    if (above.filename().string().starts_with("OPPROF_")) return above;
  }
  while (is_inner_folder(folder)) folder = folder.parent_path();
  const bool inside_torch = folder.filename().string().starts_with("PROF_") &&
                            fs::is_directory(folder.parent_path() / "ASCEND_PROFILER_OUTPUT", ignored);
  return inside_torch ? folder.parent_path() : folder;
}

class Finder {
 public:
  void add_named(const std::string& path) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error) fail("{}: {}", path, error.message());
    if (fs::is_directory(status)) {
      walk(path);
    } else {
      add(path, Reason::named);
    }
  }

  /// The small files that describe `path`, from where the profiler puts them.
  void add_neighbours(const fs::path& path) {
    const bool is_folder = fs::is_directory(path);
    const fs::path folder = is_folder ? path : path.has_parent_path() ? path.parent_path() : ".";
    const auto of_msprof_op = [](const std::string& name) {
      return contains_one_of(name, kOpFileNames) && (name.ends_with(".csv") || name.ends_with(".bin"));
    };
    if (!is_folder && of_msprof_op(path.filename().string())) {
      for (const fs::path& file : entries(folder)) {
        if (of_msprof_op(file.filename().string())) add(file, Reason::beside);
      }
    }
    const fs::path resolved = fs::weakly_canonical(folder);
    if (is_inner_folder(resolved) || path.extension() == ".db") add_descriptions(capture_folder_of(resolved));
  }

  std::vector<FoundFile> files;

 private:
  std::vector<fs::path> entries(const fs::path& folder) {
    std::vector<fs::path> paths;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      if (++entries_seen_ > kMaxEntries)
        fail("{}: more than a million files; name the profile's own folder", folder.string());
      if (!entry->path().filename().string().starts_with('.')) paths.push_back(entry->path());
    }
    if (error) fail("{}: {}", folder.string(), error.message());
    std::ranges::sort(paths);
    return paths;
  }

  void walk(const fs::path& folder) {
    if (!seen_.insert(fs::canonical(folder)).second) return;
    std::error_code dangling;
    for (const fs::path& path : entries(folder)) {
      const std::string name = path.filename().string();
      // Thousands of raw and intermediate files, of no use here.
      const bool raw = is_inner_folder(folder) && is_one_of(name, "data sqlite");
      if (fs::is_directory(path, dangling) && !raw) walk(path);
      if (fs::is_regular_file(path, dangling)) add(path, Reason::in_folder);
    }
  }

  void add_descriptions(const fs::path& folder) {
    std::error_code dangling;
    for (const fs::path& path : entries(folder)) {
      const std::string name = path.filename().string();
      const bool torch_root = fs::is_directory(folder / "ASCEND_PROFILER_OUTPUT", dangling);
      if (fs::is_directory(path, dangling)) {
        if (name.starts_with("device_") || (torch_root && name.starts_with("PROF_"))) add_descriptions(path);
      } else if (name.starts_with("info.json") || name.starts_with("profiler_info")) {
        add(path, Reason::beside);
      }
    }
  }

  void add(const fs::path& path, Reason reason) {
    std::error_code is_pipe;
    if (reason != Reason::named && !fs::is_regular_file(path, is_pipe)) return;
    const fs::path resolved = fs::canonical(path, is_pipe);
    if (!is_pipe && !seen_.insert(resolved).second) return;
    const fs::path folder = fs::weakly_canonical(fs::absolute(path).parent_path());
    files.push_back({path.lexically_normal().string(), capture_folder_of(folder).string(), reason});
  }

  std::set<fs::path> seen_;
  std::size_t entries_seen_ = 0;
};

}  // namespace

std::vector<FoundFile> discover_files(const std::vector<std::string>& paths) {
  Finder finder;
  for (const std::string& path : paths) finder.add_named(path);
  for (const std::string& path : paths) finder.add_neighbours(path);
  return std::move(finder.files);
}

int rank_in_path(const std::string& path) {
  const std::size_t word = path.rfind("rank");
  if (word == std::string::npos) return kNoId;
  std::string_view digits = std::string_view(path).substr(word + 4);
  if (digits.starts_with('_') || digits.starts_with('-')) digits.remove_prefix(1);
  return parse_count(digits.substr(0, digits.find_first_not_of("0123456789")), kNoId);
}

}  // namespace opsmith
