// The host's part in following uninitialised data. The device's mutex must be held.
#pragma once

#include <cstdint>

#include "machine/instruction.h"

namespace opsmith::machine {

/// Before the bytes move. A `from` of 0 is a constant.
void follow_host_copy(Address to, Address from, std::uint64_t bytes, Site site);

/// For memory that is freed.
void forget_contents(Span span);

}  // namespace opsmith::machine
