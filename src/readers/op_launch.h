#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "model/profile.h"
#include "readers/counter_columns.h"

namespace opsmith {

struct SubCore {
  int block;
  Side side;
  int number;  ///< A mixed block has two vector cores.

  auto operator<=>(const SubCore&) const = default;
};

/// One launch under `msprof op`, gathered from up to nine files.
struct OpLaunch {
  Kernel kernel;
  double duration_us = kUnknown;
  double current_mhz = kUnknown;
  int device = kNoId;
  ChipRecord chip;
  Location location;

  std::map<SubCore, CoreCells> from_tables;
  std::map<SubCore, CoreCells> from_binary;  ///< Fills what the tables lack.
  bool is_950 = false;
  std::map<std::string, std::size_t> table_rows;  ///< By file, of the tables with a row for each core.
};

/// Appends the launch to `run` as one task.
void add_launch(const OpLaunch& launch, Run& run);

/// For the task duration in any of the launch's files.
inline bool is_launch_duration(double us) { return us > 0 && us < 1e11; }

}  // namespace opsmith
