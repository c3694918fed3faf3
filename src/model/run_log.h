// What opsmith and a program on the virtual device tell each other.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "chips/chip.h"
#include "model/finding.h"

namespace opsmith {

struct RunSettings {
  Chip chip;
  bool auto_sync = true;
  int threads = 1;
  double time_limit_s = kUnknown;  ///< Of the whole program.
};

struct FaultSite {
  std::uintptr_t return_address = 0;  ///< In the program's process.
  std::string label;                  ///< "writes on MTE2"
};

/// Something wrong that a launch, or the host code around it, did.
struct Fault {
  std::string rule;
  Severity severity = Severity::error;
  std::string evidence;
  std::string fix;
  std::vector<FaultSite> sites;  ///< The one to blame comes last.
  std::string kernel;            ///< Empty for host code.
  std::size_t cores = 0;         ///< How many met it.
  std::size_t launch_cores = 0;  ///< How many ran.
};

struct LaunchRecord {
  std::string kernel;
  std::size_t blocks = 0;
  std::size_t cube_cores = 0;  ///< Counted once for each block that they ran.
  std::size_t vector_cores = 0;
  std::uint64_t instructions = 0;
  double host_us = 0;  ///< What the emulation took. It says nothing about the chip.
};

}  // namespace opsmith
