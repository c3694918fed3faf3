#pragma once

#include "runtime/call.h"

namespace opsmith::ascendc {

inline constexpr std::uint8_t kUserSignals = 16;

// Of the launch in progress.
const machine::Launch& current_launch();
const abi::Kernel& current_kernel();

}  // namespace opsmith::ascendc
