#pragma once

#include <array>

#include "runtime/call.h"

namespace opsmith::ascendc {

inline constexpr std::array kPipeNames = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX"};

// These do nothing on a core that lacks one of the pipes.
void set_flag(const Call& call, machine::Event event);
void wait_flag(const Call& call, machine::Event event);

}  // namespace opsmith::ascendc
