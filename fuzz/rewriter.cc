// Sources and build files. Whatever the bytes, rewriting must keep each line where it is.

#include <algorithm>
#include <cstdlib>

#include "toolchain/cmake_script.h"
#include "toolchain/rewrite.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace opsmith::toolchain;
  Unit unit;
  const std::string& text = unit.files.emplace_back("a.asc", std::string(data, size)).text;
  constexpr int kAddedLines = 2;  // The #line, and an end for the last line.
  for (const std::vector<RewrittenFile>& files : rewrite(unit, 0).passes) {
    if (std::ranges::count(files[0].text, '\n') != std::ranges::count(text, '\n') + kAddedLines) std::abort();
  }
  CMakeVariables variables;
  follow_cmake(text, variables, [](const std::string&) { return std::vector<CMakeCall>(); });
  return 0;
}
