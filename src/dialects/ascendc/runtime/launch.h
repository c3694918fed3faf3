#pragma once

#include "runtime/call.h"

namespace opsmith::ascendc {

inline constexpr std::uint8_t kUserSignals = 16;

/// Puts back the registers that a kernel may find changed.
void init_soc_state(const Call& call);

// Of the launch in progress.
const machine::Launch& current_launch();
const abi::Kernel& current_kernel();

}  // namespace opsmith::ascendc
