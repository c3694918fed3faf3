#pragma once

#include <functional>
#include <ostream>
#include <string>

namespace opsmith {

/// Replaces `path` in one step once `write` has finished, so a failure leaves the old file whole.
/// Devices and pipes are written in place.
void write_atomically(const std::string& path, const std::function<void(std::ostream&)>& write);

}  // namespace opsmith
