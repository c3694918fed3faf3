#include "readers/read_profile.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>

#include "base/error.h"
#include "base/text.h"
#include "readers/discover.h"
#include "readers/formats.h"
#include "readers/merge_runs.h"

namespace opsmith {
namespace {

namespace fs = std::filesystem;

struct Job {
  Input input;
  const Format* format = nullptr;
  bool named = false;
};

/// Says what is wrong with a file that no reader takes.
[[noreturn]] void refuse(const Input& input, const Format* format) {
  if (format) fail("{}: {}", input.path(), format->refusal);
  if (trim(input.head, " \t\r\n\xEF\xBB\xBF").empty()) fail("{}:1: the file is empty", input.path());
  const auto near_miss = find_csv_header(input.head, [](const CsvHeader& header) {
    return header.has("opname optype acceleratorcore taskid inputshapes taskdurationus durationus");
  });
  if (near_miss && !near_miss->has("flopskind")) {
    const bool has_name = near_miss->has("opname name");
    fail("{}:{}: the header has no {}", input.path(), near_miss->line,
         !near_miss->has("taskdurationus durationus") ? "'Task Duration(us)' or 'Duration(us)' column"
         : has_name                                   ? "start time, type or shape column"
                                                      : "'Op Name' or 'Name' column");
  }
  fail(
      "{}:1: not a profile that opsmith knows; it reads op_summary, kernel_details, op_statistic, "
      "step_trace_time, the files of `msprof op` and the profilers' databases",
      input.path());
}

/// In a folder, other files are none of our business, but one with such a name should have been readable.
bool has_profile_name(const std::string& path) {
  const std::string name = fs::path(path).filename().string();
  return (name.ends_with(".csv") &&
          contains_one_of(name, "op_summary kernel_details OpBasicInfo PipeUtilization")) ||
         name == "visualize_data.bin" ||
         (name.ends_with(".db") && contains_one_of(name, "msprof_ ascend_pytorch_profiler"));
}

class ProfileReader {
 public:
  explicit ProfileReader(Progress progress) : progress_(std::move(progress)) {}

  void add(const std::function<InputFile()>& open, const FoundFile& found) {
    const bool named = found.reason == FoundFile::Reason::named;
    const bool expected = named || has_profile_name(found.path);
    attempt(found.path, named, expected, [&] {
      Job job = {.input = {.file = std::make_shared<const InputFile>(open())}, .named = named};
      job.format = recognise(job.input);
      if (!job.format || !job.format->read) refuse(job.input, job.format);
      job.input.head.clear();
      job.input.head.shrink_to_fit();
      total_bytes_ += job.input.file->size();
      jobs_[found.capture_folder].push_back(std::move(job));
    });
  }

  Profile read(const std::string& what) {
    Profile profile;
    std::map<std::string, ChipRecord> chips;
    for (auto& [folder, jobs] : jobs_) {
      Capture capture;
      const auto order = [](const Job& job) { return std::ranges::find(formats(), job.format); };
      std::ranges::stable_sort(jobs, {}, order);
      for (Job& job : jobs) read_file(job, capture);
      // A table in a renamed folder still has its info.json one level up, which was read before it.
      add_chip_record(capture.chip, chips[fs::path(folder).parent_path().string()]);
      if (capture.tables.empty() && capture.launches.empty()) chips[folder] = capture.chip;
      attempt(folder, jobs[0].named, true,
              [&, &at = folder] { add_runs(std::move(capture), at, profile.runs); });
    }
    if (profile.runs.empty() && !damage_.empty()) throw Error(damage_[0].cause);
    if (profile.runs.empty()) {
      fail(
          "{}: no device tasks found. opsmith needs op_summary, kernel_details, op_statistic, the files of "
          "`msprof op` or a profiler database; raw PROF data needs `msprof --export=on --output=FOLDER` "
          "first",
          what);
    }
    std::ranges::stable_sort(profile.runs, {},
                             [](const Run& run) { return static_cast<unsigned>(run.rank); });
    for (Damage& damage : damage_) {
      damage.cause = "left out " + damage.cause;
      profile.runs[0].damage.push_back(std::move(damage));
    }
    return profile;
  }

 private:
  void attempt(const std::string& path, bool must_work, bool worth_noting,
               const std::function<void()>& action) {
    try {
      action();
    } catch (const Error& error) {
      if (must_work) throw;
      if (worth_noting) damage_.push_back({{path}, error.what()});
    }
  }

  void read_file(Job& job, Capture& capture) {
    const std::uint64_t done_after = done_bytes_ + job.input.file->size();
    job.input.advance = [&](std::uint64_t bytes) {
      const std::lock_guard lock(mutex_);
      done_bytes_ += bytes;
      if (progress_) progress_(done_bytes_, total_bytes_);
    };
    attempt(job.input.path(), job.named, true, [&] { job.format->read(job.input, capture); });
    job.input.advance(done_after - std::min(done_bytes_, done_after));
  }

  Progress progress_;
  std::map<std::string, std::vector<Job>> jobs_;  ///< By capture folder.
  std::vector<Damage> damage_;
  std::mutex mutex_;
  std::uint64_t done_bytes_ = 0;
  std::uint64_t total_bytes_ = 0;
};

}  // namespace

Profile read_profile(const std::vector<std::string>& paths, const Progress& progress) {
  ProfileReader reader(progress);
  for (const FoundFile& found : discover_files(paths))
    reader.add([&] { return InputFile(found.path); }, found);
  return reader.read(join(paths, ", "));
}

Profile read_profile_bytes(const std::string& name, std::string bytes) {
  ProfileReader reader({});
  reader.add([&] { return InputFile(name, std::move(bytes)); }, {name, ".", FoundFile::Reason::named});
  return reader.read(name);
}

bool is_profile_file(const std::string& path) {
  std::error_code absent;
  if (!fs::is_regular_file(path, absent)) return false;
  Input input = {.file = std::make_shared<const InputFile>(path)};
  return recognise(input) != nullptr;
}

}  // namespace opsmith
