#pragma once

#include <string>
#include <vector>

namespace opsmith {

struct ToolResult {
  bool succeeded = false;
  std::string output;  ///< Both streams.
};

/// Runs a program to its end, with no input and with messages in English. An Error if it cannot start.
ToolResult run_tool(const std::vector<std::string>& command);

/// The path that a shell would run for this name. Empty if there is none.
std::string find_program(const std::string& name);

/// This process's environment, in which each of `settings` ("NAME=value") replaces its namesake.
std::vector<std::string> environment_with(std::vector<std::string> settings);

/// As exec wants them. They point into `words`.
std::vector<char*> c_strings(const std::vector<std::string>& words);

}  // namespace opsmith
