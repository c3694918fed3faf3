// Builds a program, runs it on the virtual device, and says what came of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "chips/table.h"
#include "model/execution.h"
#include "toolchain/build.h"

namespace opsmith {

struct ExecuteOptions {
  toolchain::BuildRequest build;
  std::vector<std::string> arguments;
  // Without these two, the project's build files decide.
  std::string chip;
  std::optional<bool> auto_sync;
  int threads = 1;
  double time_limit_s = 60;
  double memory_limit_gib = 8;
  bool keep = false;
  std::string report_path;  ///< Must not be among the sources.
};

Execution execute(ExecuteOptions options, const ChipTable& chips);

}  // namespace opsmith
