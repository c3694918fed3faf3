#pragma once

#include <string>
#include <vector>

#include "readers/capture.h"

namespace opsmith {

/// Appends the capture's runs. Slices of a table are joined, and tasks that several files list, in this
/// capture or in `runs`, count once.
void add_runs(Capture capture, const std::string& folder, std::vector<Run>& runs);

}  // namespace opsmith
