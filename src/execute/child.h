// Runs a built program under limits, and reads its log.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/execution.h"

namespace opsmith {

struct Module {
  std::uint64_t load_bias = 0;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::string path;
  bool is_runtime = false;
};

/// A signal that ended the program.
struct FatalSignal {
  int number = 0;
  std::uint64_t address = 0;
  bool in_device_memory = false;
  std::string kernel;
  std::vector<std::uint64_t> stack;  ///< Return addresses, innermost first. Empty if it was not caught.
};

struct ChildResult {
  enum class Limit : std::uint8_t { none, time, memory };

  std::vector<Module> modules;
  std::vector<Fault> faults;  ///< Without exact repeats.
  std::vector<LaunchGroup> launches;
  std::optional<FaultSite> unsupported;  ///< The label says what.
  std::optional<FatalSignal> signal;
  Limit exceeded = Limit::none;
  std::optional<int> exit_status;  ///< If it ended by itself.

  /// Null if it is in none.
  [[nodiscard]] const Module* module_at(std::uint64_t address) const;
};

/// The program shares opsmith's standard streams and folder, and dies with it.
ChildResult run_child(const std::vector<std::string>& command, const RunSettings& settings,
                      double memory_limit_bytes);

}  // namespace opsmith
