#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace opsmith {

struct FoundFile {
  enum class Reason : std::uint8_t {
    named,      ///< By the user, so it has to be readable.
    in_folder,  ///< Below a folder that the user named.
    beside,     ///< Describes a named file or folder, like info.json.
  };

  std::string path;
  std::string capture_folder;  ///< Shared by the files of one profiler session.
  Reason reason;
};

/// Every file to look at, once, in an order that does not depend on the file system.
std::vector<FoundFile> discover_files(const std::vector<std::string>& paths);

/// The number in the last "rank_3" or "rank3" of a path, or kNoId.
int rank_in_path(const std::string& path);

}  // namespace opsmith
