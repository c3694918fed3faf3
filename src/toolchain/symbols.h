// From addresses in a built program to the user's lines.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace opsmith::toolchain {

struct CodeAddress {
  std::string module;         ///< An executable or a library.
  std::uint64_t address = 0;  ///< As linked.

  auto operator<=>(const CodeAddress&) const = default;
};

struct SourceLine {
  std::string file;
  std::uint32_t line = 0;
};

/// For each address its line, then those of the calls that it was inlined at. Only lines in `files` count.
std::map<CodeAddress, std::vector<SourceLine>> find_lines(const std::set<CodeAddress>& addresses,
                                                          const std::set<std::string>& files);

}  // namespace opsmith::toolchain
