#pragma once

#include <optional>
#include <string>

#include "analysis/identify_chip.h"
#include "analysis/work/user_work.h"
#include "model/report.h"

namespace opsmith {

struct DiagnoseOptions {
  ChipOptions chip;
  std::optional<int> rank;
  std::optional<int> step;
  std::string op;  ///< Part of a name or type, in any case.
  UserWork user_work;
  bool tasks = false;
};

/// An option that selects nothing is an Error.
Report diagnose(Profile profile, const ChipTable& chips, const DiagnoseOptions& options);

}  // namespace opsmith
