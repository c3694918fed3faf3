#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "model/profile.h"

namespace opsmith {

/// May be called from several threads, one at a time.
using Progress = std::function<void(std::uint64_t done_bytes, std::uint64_t total_bytes)>;

/// Reads whatever profilers left in `paths`. A named file that cannot be used is an Error. So is one in
/// a folder if nothing else is there; otherwise it is recorded as damage.
Profile read_profile(const std::vector<std::string>& paths, const Progress& progress = {});

/// The same for one file's bytes.
Profile read_profile_bytes(const std::string& name, std::string bytes);

/// Whether `path` is a file that a profiler wrote.
bool is_profile_file(const std::string& path);

}  // namespace opsmith
