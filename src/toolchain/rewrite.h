// Turns Ascend C into C++ that a host compiler accepts, with every token on the line where it was.
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "toolchain/sources.h"

namespace opsmith::toolchain {

/// A unit is compiled once for the host and once for each kind of core.
enum class Pass : std::uint8_t { host, cube, vector };

inline constexpr std::array kPasses = {Pass::host, Pass::cube, Pass::vector};

inline const char* name_of(Pass pass) {
  return pass == Pass::host ? "host" : pass == Pass::cube ? "cube" : "vector";
}

struct RewrittenFile {
  std::string name;  ///< They include each other by these, from one folder.
  std::string text;
};

struct RewrittenUnit {
  std::array<std::vector<RewrittenFile>, kPasses.size()> passes;  ///< The source comes first.
  std::array<bool, kPasses.size()> has_kernels = {};
  bool has_device_functions = false;
  bool has_launches = false;
};

struct RewriteOptions {
  std::set<std::string> launched_by_name;  ///< By any unit of the program.
  bool debuggable = false;
};

/// `number` tells this unit's kernels from their namesakes in the program's other units.
RewrittenUnit rewrite(const Unit& unit, std::size_t number, const RewriteOptions& options = {});

/// The kernels whose generated header, aclrtlaunch_NAME.h, the unit includes.
std::set<std::string> named_launches(const Unit& unit);

/// As a C++ string literal.
std::string string_literal(std::string_view text);

}  // namespace opsmith::toolchain
