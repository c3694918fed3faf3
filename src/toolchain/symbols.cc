#include "toolchain/symbols.h"

#include <fmt/core.h>

#include "base/number.h"
#include "base/subprocess.h"
#include "base/text.h"

namespace opsmith::toolchain {

std::map<CodeAddress, std::vector<SourceLine>> find_lines(const std::set<CodeAddress>& addresses,
                                                          const std::set<std::string>& files) {
  constexpr std::size_t kBatch = 4096;
  std::map<CodeAddress, std::vector<SourceLine>> lines;
  for (auto next = addresses.begin(); next != addresses.end();) {
    const std::string module = next->module;
    std::vector<std::string> command = {"addr2line", "--addresses", "--inlines", "--exe", module};
    for (; next != addresses.end() && next->module == module && command.size() < kBatch; ++next)
      command.push_back(fmt::format("{:#x}", next->address));
    const std::string output = run_tool(command).output;
    std::uint64_t address = 0;
    for (std::string_view row : split(output, '\n')) {
      if (row.starts_with("0x")) address = std::stoull(std::string(row), nullptr, 16);
      row = row.substr(0, row.rfind(" (discriminator"));
      const std::size_t colon = row.rfind(':');
      const std::string file(row.substr(0, colon));
      const auto line = static_cast<std::uint32_t>(parse_count(row.substr(colon + 1), 0));
      if (line > 0 && files.contains(file)) lines[{module, address}].push_back({file, line});
    }
  }
  return lines;
}

}  // namespace opsmith::toolchain
