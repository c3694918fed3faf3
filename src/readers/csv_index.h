#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/big_vector.h"

namespace opsmith {

/// Which separators of a line to record. The others count as text, so that the columns between two
/// recorded ones become one cell. By default all are recorded.
struct CsvProjection {
  /// Bit i of entry n says whether to record the line's separator n + i. The last entry is 0.
  std::vector<std::uint64_t> windows;

  CsvProjection() = default;
  explicit CsvProjection(const std::vector<bool>& recorded);
};

/// Where cells and lines end. The vectors only grow, so that an index can be reused.
struct CsvIndex {
  struct Line {
    std::uint32_t end;      ///< Position in `cell_ends`.
    std::uint32_t columns;  ///< Whatever the projection.
  };

  /// Offsets of separators and line ends, after a first entry that stands for offset -1.
  BigVector<std::uint32_t> cell_ends;
  /// From entry 1.
  BigVector<Line> lines;
  std::size_t line_count = 0;
};

inline constexpr std::size_t kCsvPadding = 64;

/// `text` ends in `newline`, and kCsvPadding bytes after it can be read.
/// Quotes hide separators but never a line end: profilers write no line breaks inside cells, and this
/// way a stray quote costs one row and a file can be cut up for threads at any line.
void index_csv(std::string_view text, char separator, char newline, const CsvProjection& projection,
               CsvIndex& index);

}  // namespace opsmith
