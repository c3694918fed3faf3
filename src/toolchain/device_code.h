// What a host compiler accepts in device code, but the vendor's does not.
#pragma once

#include <vector>

#include "toolchain/diagnostics.h"

namespace opsmith::toolchain {

/// Read from the calls that remain in the device libraries, so it covers just what kernels can reach.
std::vector<Complaint> host_only_uses(const Program& program);

}  // namespace opsmith::toolchain
