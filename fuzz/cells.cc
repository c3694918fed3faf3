// The SIMD splitter against a plain loop, and the fast number paths against the general one.

#include <cstdlib>
#include <string>
#include <vector>

#include "readers/fast_cells.h"

namespace {

using namespace opsmith;

void require(bool holds) {
  if (!holds) std::abort();
}

std::vector<std::vector<std::string>> split_plainly(std::string_view text) {
  std::vector<std::vector<std::string>> lines = {{""}};
  bool quoted = false;
  for (const char c : text) {
    quoted = c != '\n' && quoted != (c == '"');
    if (c == '\n') {
      lines.push_back({""});
    } else if (c == ',' && !quoted) {
      lines.back().emplace_back();
    } else {
      lines.back().back() += c;
    }
  }
  return lines;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const auto expected = split_plainly({data, size});
  CsvLines lines;
  lines.assign({data, size}, CsvHeader());
  require(lines.size() == expected.size());
  StartCell start;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    const CsvRow row = lines[line];
    require(row.cells == std::ssize(expected[line]));
    for (int cell = 0; cell < row.cells; ++cell) {
      require(row.raw(cell) == expected[line][cell]);
      require(time_ns(row, cell) == row.nanoseconds(cell));
      require(start.read(row, cell) == row.nanoseconds(cell));
    }
  }
  return 0;
}
