#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "model/report.h"
#include "model/run_log.h"

namespace opsmith {

/// The launches of one kernel with one number of blocks.
struct LaunchGroup {
  LaunchRecord launch;  ///< Instructions and time are summed over the calls.
  std::size_t calls = 0;
};

/// What came of building and running a program on the virtual device.
struct Execution {
  ChipChoice chip;
  bool auto_sync = true;
  std::string auto_sync_source;  ///< How it was learnt.

  bool ran = false;
  std::optional<int> exit_status;  ///< None if the program did not end by itself.
  std::vector<LaunchGroup> launches;
  std::vector<Finding> findings;  ///< Errors first, then in the order in which they arose.
  std::size_t suppressed = 0;
  /// Why opsmith could not do the job, such as an API that it lacks. Empty if it could.
  std::string obstacle;
  std::string kept_program;

  [[nodiscard]] std::size_t count(Severity severity) const {
    return std::ranges::count(findings, severity, &Finding::severity);
  }
  [[nodiscard]] bool passed() const {
    return obstacle.empty() && exit_status == 0 && count(Severity::error) == 0;
  }
};

}  // namespace opsmith
