// Each byte of device memory has a twin, which holds what it would if the garbage had been different.
#pragma once

#include "machine/checks/bit_map.h"

namespace opsmith::machine {

inline constexpr BitMap kInitialised(0);

/// Of bytes that are not initialised: whether they were computed from garbage, so that the twin holds their
/// other value. The rest were never written.
inline constexpr BitMap kTainted(1);

/// Twins are kept only of tainted bytes. This fills in those of the others.
void prepare_twin(Span span);

/// After a write to both: marks the bytes that differ as tainted, and the rest as initialised. Returns the
/// stretch that holds the former.
Span compare_with_twin(Span span);

}  // namespace opsmith::machine
