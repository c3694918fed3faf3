// Says where each core stands when a launch cannot end.
#pragma once

#include <memory>
#include <vector>

#include "machine/signals.h"

namespace opsmith::machine {

Fault describe_deadlock(const std::vector<std::unique_ptr<Engine>>& cores, const Signals& signals);
Fault describe_timeout(const std::vector<std::unique_ptr<Engine>>& cores);

}  // namespace opsmith::machine
