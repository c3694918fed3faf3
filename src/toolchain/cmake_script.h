// Follows a CMakeLists.txt far enough to learn its options, without running anything.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace opsmith::toolchain {

using CMakeVariables = std::map<std::string, std::string, std::less<>>;

struct CMakeCall {
  std::string name;                    ///< In lower case.
  std::vector<std::string> arguments;  ///< With variables replaced and lists split.
};

/// The calls that CMake would make. Conditions, `set`, `option` and `list(APPEND)` are followed; functions
/// and loops are not. `include` gives the calls of a file that the script includes.
std::vector<CMakeCall> follow_cmake(std::string_view script, CMakeVariables& variables,
                                    const std::function<std::vector<CMakeCall>(const std::string&)>& include);

}  // namespace opsmith::toolchain
