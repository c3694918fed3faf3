// What a host compiler accepts in device code, but the vendor's does not.
#pragma once

#include <vector>

#include "toolchain/diagnostics.h"

namespace opsmith::toolchain {

/// Where a device library keeps the globals that nothing initialises there.
inline constexpr std::string_view kUnsetSection = ".opsmith_unset";

/// The sections of an object's globals that its startup code has a hand in.
std::set<std::string> sections_set_at_startup(const std::string& object);

/// Read from the calls that remain in the device libraries, so it covers just what kernels can reach.
std::vector<Complaint> host_only_uses(const Program& program);

}  // namespace opsmith::toolchain
