#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace opsmith {

/// Where cells and lines end. The vectors only grow, so that an index can be reused.
struct CsvIndex {
  /// Offsets of separators and line ends, after a first entry that stands for offset -1.
  std::vector<std::uint32_t> cell_ends;
  /// Positions in `cell_ends` of the line ends, after a first entry of 0.
  std::vector<std::uint32_t> line_ends;
  std::size_t lines = 0;
};

inline constexpr std::size_t kCsvPadding = 64;

/// `text` ends in `newline`, and kCsvPadding bytes after it can be read.
/// Quotes hide separators but never a line end: profilers write no line breaks inside cells, and this
/// way a stray quote costs one row and a file can be cut up for threads at any line.
void index_csv(std::string_view text, char separator, char newline, CsvIndex& index);

}  // namespace opsmith
