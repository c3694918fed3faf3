// What the build files beside a source say about it.
#pragma once

#include <string>
#include <vector>

#include "toolchain/build.h"

namespace opsmith::toolchain {

struct Project {
  std::string chip;  ///< "dav-2201" or "Ascend910B3". Empty if they name none.
  std::string chip_source;
  bool auto_sync = true;
  std::string auto_sync_source;  ///< Empty for the default.
  std::vector<std::string> definitions;
  std::vector<std::string> include_folders;
};

/// The request's definitions also serve as CMake's variables, as they would on its command line.
Project read_project(const BuildRequest& request);

}  // namespace opsmith::toolchain
