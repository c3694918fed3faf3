#pragma once

#include "model/profile.h"

namespace opsmith {

/// Judges the run's clock. If it is exact, sorts the tasks by start and drops those listed twice.
void order_tasks(Run& run);

}  // namespace opsmith
