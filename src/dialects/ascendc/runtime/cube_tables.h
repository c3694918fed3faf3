// Copies from L1 to the cube's two small tables: the bias table and the fixpipe buffer.
#pragma once

#include <cstdint>

#include "runtime/call.h"

namespace opsmith::ascendc {

/// Takes the fields of DataCopyParams as the kernel gave them, and makes all checks. On this path `length`
/// and `dst_gap` count 64 bytes for the bias table and 128 for the fixpipe buffer; `src_gap` counts 32.
void copy_to_table(const Call& call, const Tensor& dst, const Tensor& src, std::uint32_t count,
                   std::uint32_t length, std::uint32_t src_gap, std::uint32_t dst_gap);

}  // namespace opsmith::ascendc
