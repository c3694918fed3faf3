#include "readers/csv.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"

namespace opsmith {
namespace {

constexpr std::uint32_t kMaxLinesAboveHeader = 50;
constexpr std::size_t kMaxLineBytes = 1 << 20;
/// As a decimal mark: both are one, and neither groups thousands. No cell holds it, so fast paths give up.
constexpr char kEitherMark = '\n';
constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kGroupMarks = ".,' \xC2\xA0\xE2\x80\xAF";  // The last two are no-break spaces.

/// Whether `cell` is a number in which `mark` can only be the decimal mark.
bool shows_decimal_mark(std::string_view cell, char mark) {
  const std::size_t at = cell.find(mark);
  if (at == 0 || at == std::string_view::npos || cell.find_first_not_of(kDigits, at + 1) < cell.size())
    return false;
  const std::string_view whole = cell.substr(0, at);
  if (whole.find_first_not_of("0123456789.,") != std::string_view::npos) return false;
  const bool could_group = cell.size() - at == 4 && whole.size() <= 3 && whole != "0";
  return !could_group;
}

/// A spreadsheet in many locales saves 1.5 as 1,5, but leaves the columns alone that it took for text.
char find_decimal_mark(std::string_view body, const CsvHeader& header) {
  bool commas = false;
  bool points = false;
  CsvLines lines;
  lines.assign(body.substr(0, body.rfind(header.newline, 8192)), header);
  for (std::size_t line = 0; line < lines.size(); ++line) {
    if (!lines[line].fits(header)) continue;
    for (int column = 0; column < std::ssize(header.names); ++column) {
      // A start time ends in a tab so that spreadsheets leave it alone, and is too long to be misread.
      if (contains_one_of(header.names[column], "shapes name starttime")) continue;
      const std::string_view cell = lines[line].bare(column);
      commas |= shows_decimal_mark(cell, ',');
      points |= shows_decimal_mark(cell, '.');
    }
  }
  return !commas ? '.' : points ? kEitherMark : ',';
}

/// With a point for the decimal mark and no grouping. Marks that do not group by three stay in, so that
/// the text fails to parse.
std::string plain_number(std::string_view cell, char decimal_mark) {
  const std::size_t mark =
      std::min(decimal_mark == kEitherMark ? cell.find_last_of(".,") : cell.find(decimal_mark), cell.size());
  std::string_view whole = cell.substr(0, mark);
  std::string groups;
  while (whole.size() > 4 && whole.find_last_not_of(kDigits) == whole.size() - 4 &&
         contains(kGroupMarks, whole.substr(whole.size() - 4, 1))) {
    groups.insert(0, whole.substr(whole.size() - 3));
    whole = trim(whole.substr(0, whole.size() - 3), kGroupMarks);
  }
  if (!groups.empty() && (whole.size() > 3 || whole.starts_with('0'))) return std::string(cell);
  return std::string(whole) + groups + (mark < cell.size() ? "." + std::string(cell.substr(mark + 1)) : "");
}

}  // namespace

int CsvHeader::find(std::string_view spellings) const {
  const auto name =
      std::ranges::find_if(names, [&](const std::string& each) { return is_one_of(each, spellings); });
  return name == names.end() ? kNoColumn : static_cast<int>(name - names.begin());
}

std::optional<CsvHeader> find_csv_header(std::string_view head,
                                         const std::function<bool(const CsvHeader&)>& accept) {
  CsvHeader header;
  header.newline = std::ranges::count(head, '\r') > 2 * std::ranges::count(head, '\n') ? '\r' : '\n';
  CsvLines lines;
  for (; header.line <= kMaxLinesAboveHeader && header.body_offset < head.size(); ++header.line) {
    std::string_view line = head.substr(header.body_offset);
    line = line.substr(0, line.find(header.newline));
    header.body_offset += line.size() + 1;
    if (contains(line, std::string_view("\0", 1))) break;
    for (const char separator : std::string_view(",;\t|")) {
      if (line.find(separator) == std::string_view::npos && separator != ',') continue;
      header.separator = separator;
      lines.assign(line, header);
      header.names.clear();
      for (int column = 0; column < lines[0].cells; ++column)
        header.names.push_back(fold(lines[0].raw(column)));
      while (!header.names.empty() && header.names.back().empty()) header.names.pop_back();
      if (!accept(header)) continue;
      header.body_offset = std::min<std::uint64_t>(header.body_offset, head.size());
      header.decimal_mark = find_decimal_mark(head.substr(header.body_offset), header);
      return header;
    }
  }
  return std::nullopt;
}

bool is_missing(std::string_view cell) {
  return cell.empty() || (cell.size() <= 4 && (cell[0] < '0' || cell[0] > '9') &&
                          is_one_of(cell, "N/A NA NULL n/a na null #N/A nan NaN None -"));
}

std::string_view CsvRow::bare(int column) const {
  return column == kNoColumn || column >= cells ? "" : trim(raw(column), " \t\r\"");
}

std::string CsvRow::text(int column) const {
  if (is_missing(bare(column))) return "";
  const std::string_view cell = trim(raw(column));
  if (cell.size() < 2 || cell.front() != '"' || cell.back() != '"') return std::string(cell);
  std::string text(trim(cell.substr(1, cell.size() - 2)));
  std::size_t length = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    text[length++] = text[i];
    if (text[i] == '"') ++i;
  }
  text.resize(length);
  return text;
}

double CsvRow::number(int column) const {
  // Half of a task table's counters are those of the unused core type.
  if (column != kNoColumn && column < cells && raw(column) == "0.0") return 0;
  const std::string_view cell = bare(column);
  const double value = decimal_mark == '.' ? parse_number(cell) : kUnknown;
  return known(value) || is_missing(cell) ? value : parse_number(plain_number(cell, decimal_mark));
}

std::int64_t CsvRow::nanoseconds(int column) const {
  if (is_missing(bare(column))) return -1;
  const std::string cell = plain_number(bare(column), decimal_mark);
  const double us = parse_number(cell);
  if (!(us >= 0 && us < 4e15)) return -1;
  // Whole microseconds are exact in a double; the fraction has to be parsed apart from them.
  const std::size_t point = cell.find('.');
  const bool plain = point != std::string::npos && point > 0 && cell.find_first_of("eE") == std::string::npos;
  const double whole = plain ? value_or(parse_number(cell.substr(0, point)), 0) : std::floor(us);
  const double fraction = plain ? value_or(parse_number(cell.substr(point)), 0) : us - whole;
  return std::llround(whole) * 1000 + std::llround(fraction * 1000);
}

bool CsvRow::empty_from(int column) const {
  while (column < cells && bare(column).empty()) ++column;
  return column >= cells;
}

bool CsvRow::holds_no_data(const CsvHeader& header) const {
  if (empty_from(0)) return true;
  for (int column = 0; column < std::ssize(header.names); ++column) {
    if (fold(bare(column)) != header.names[column]) return false;
  }
  return true;
}

void CsvLines::read(const InputFile& file, const InputFile::Reader& reader, const CsvHeader& header,
                    std::uint64_t begin, std::uint64_t end, const CsvProjection& projection) {
  // From one byte early, to see whether `begin` starts a line, and on to the end of the last line.
  const std::size_t span = std::min(end, file.size()) - begin;
  std::size_t filled = 0;
  std::size_t last_newline = std::string_view::npos;
  ends_mid_line_ = false;
  for (std::size_t extra = 512; last_newline == std::string_view::npos; extra *= 2) {
    if (extra > kMaxLineBytes)
      fail("{}: byte {}: a line is longer than the limit of 1 MiB", file.path(), end);
    if (buffer_.size() < span + extra + kCsvPadding + 1) buffer_.resize(span + extra + kCsvPadding + 1);
    filled += reader.read(begin - 1 + filled, buffer_.data() + filled, span + extra - filled);
    last_newline = std::string_view(buffer_.data(), filled).find(header.newline, span);
    if (last_newline == std::string_view::npos && begin - 1 + filled == file.size()) {
      buffer_[last_newline = filled] = header.newline;
      ends_mid_line_ = true;
    }
  }

  skipped_ = buffer_.find(header.newline) + 1;
  offset_ = begin - 1 + skipped_;
  decimal_mark_ = header.decimal_mark;
  index_csv({buffer_.data() + skipped_, last_newline + 1 - skipped_}, header.separator, header.newline,
            projection, index_);
}

void CsvLines::assign(std::string_view line, const CsvHeader& header) {
  buffer_.assign(line).append(1, header.newline).append(kCsvPadding, '\0');
  skipped_ = 0;
  decimal_mark_ = header.decimal_mark;
  index_csv({buffer_.data(), line.size() + 1}, header.separator, header.newline, {}, index_);
}

std::string CsvLines::misfit(std::size_t line, const CsvHeader& header) const {
  if (ends_mid_line_ && line + 1 == size() && columns(line) < header.names.size()) {
    return "the file ends in the middle of a row";
  }
  if (std::ranges::count((*this)[line].whole(), '"') % 2 != 0) return "a quote is not closed on its line";
  return fmt::format("the row has {}, but the header has {}", counted(columns(line), "cell"),
                     header.names.size());
}

}  // namespace opsmith
