#pragma once

#include "machine/address_space.h"

namespace opsmith::machine {

/// Whether it lies among the constants and variables of device code, which a chip keeps in shared memory.
/// Those of host code do not count.
bool in_device_image(Span span);

/// Stands for all of them. They are always initialised.
Allocation& image_allocation();

}  // namespace opsmith::machine
