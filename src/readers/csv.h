#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/input_file.h"
#include "readers/csv_index.h"

namespace opsmith {

inline constexpr int kNoColumn = -1;

/// A table's columns and the way it was saved.
struct CsvHeader {
  char separator = ',';
  char newline = '\n';
  char decimal_mark = '.';
  std::vector<std::string> names;  ///< Folded; without empty ones at the end.
  std::uint32_t line = 1;
  std::uint64_t body_offset = 0;

  /// The column with one of the space-separated folded `spellings`.
  [[nodiscard]] int find(std::string_view spellings) const;
  [[nodiscard]] bool has(std::string_view spellings) const { return find(spellings) != kNoColumn; }
};

/// The first line near the top of `head` that, split at some separator, passes `accept`.
std::optional<CsvHeader> find_csv_header(std::string_view head,
                                         const std::function<bool(const CsvHeader&)>& accept);

/// Whether a cell is one of the profilers' ways to say "none".
bool is_missing(std::string_view cell);

/// A view into CsvLines.
struct CsvRow {
  const char* base;
  const std::uint32_t* ends;  ///< Cell c lies between ends[c] and ends[c + 1].
  int cells;
  char decimal_mark;

  /// Cells `first` to `last` as stored. Eight bytes after them can be read.
  [[nodiscard]] std::string_view raw(int first, int last) const {
    const std::uint32_t begin = ends[first] + 1;
    return {base + begin, ends[last + 1] - begin};
  }
  [[nodiscard]] std::string_view raw(int column) const { return raw(column, column); }
  [[nodiscard]] std::string_view whole() const { return raw(0, cells - 1); }

  /// Without surrounding quotes and blanks; empty for a column that is not there.
  [[nodiscard]] std::string_view bare(int column) const;
  /// Unquoted; empty if missing.
  [[nodiscard]] std::string text(int column) const;
  /// Unknown if missing or not a number.
  [[nodiscard]] double number(int column) const;
  /// A cell in microseconds as exact nanoseconds, which a double cannot hold. Negative if it is no time.
  [[nodiscard]] std::int64_t nanoseconds(int column) const;

  [[nodiscard]] bool empty_from(int column) const;
  /// Empty rows and repeats of the header.
  [[nodiscard]] bool holds_no_data(const CsvHeader& header) const;
  [[nodiscard]] bool fits(const CsvHeader& header) const {
    const auto columns = static_cast<int>(header.names.size());
    return cells == columns || (cells > columns && empty_from(columns));
  }
};

/// Some whole lines of a file, indexed. Reuse one to keep its buffers.
class CsvLines {
 public:
  /// Reads the lines that begin in [begin, end). `begin` is past the header.
  void read(const InputFile& file, const InputFile::Reader& reader, const CsvHeader& header,
            std::uint64_t begin, std::uint64_t end, const CsvProjection& projection = {});

  /// Takes a line without its end.
  void assign(std::string_view line, const CsvHeader& header);

  [[nodiscard]] std::size_t size() const { return index_.line_count; }
  [[nodiscard]] CsvRow operator[](std::size_t line) const {
    const std::uint32_t first = index_.lines[line].end;
    return {buffer_.data() + skipped_, index_.cell_ends.data() + first,
            static_cast<int>(index_.lines[line + 1].end - first), decimal_mark_};
  }

  /// Of a line, whatever the projection.
  [[nodiscard]] std::size_t columns(std::size_t line) const { return index_.lines[line + 1].columns; }

  [[nodiscard]] std::uint64_t offset_of(const CsvRow& row) const { return offset_ + (row.ends[0] + 1); }

  /// Why a line does not fit the header, in words.
  [[nodiscard]] std::string misfit(std::size_t line, const CsvHeader& header) const;

 private:
  std::string buffer_;
  std::size_t skipped_ = 0;
  std::uint64_t offset_ = 0;
  bool ends_mid_line_ = false;
  char decimal_mark_ = '.';
  CsvIndex index_;
};

}  // namespace opsmith
