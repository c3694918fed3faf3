// From Ascend C sources to a program that runs on the virtual device.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace opsmith::toolchain {

struct BuildRequest {
  std::vector<std::string> sources;
  std::vector<std::string> definitions;  ///< "NAME" or "NAME=value". A later one wins.
  std::vector<std::string> include_folders;
  std::string compiler;  ///< Empty for the default.
  bool debuggable = false;
};

struct Program {
  std::filesystem::path executable;  ///< In the cache. It needs the libraries beside it.
  std::vector<std::filesystem::path> device_libraries;
  std::set<std::string> user_files;  ///< Absolute.
};

/// The compiler or the linker refused the program.
struct BuildFailure {
  std::string output;
  std::set<std::string> user_files;
};

/// Throws a BuildFailure, or an Error.
Program build(const BuildRequest& request);

/// lib/opsmith, found from where this program is.
std::filesystem::path support_folder();

}  // namespace opsmith::toolchain
