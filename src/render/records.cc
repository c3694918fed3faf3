#include "render/records.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/number.h"
#include "base/parallel.h"
#include "base/round.h"
#include "base/text.h"

namespace opsmith {
namespace {

constexpr int kSchema = 1;

bool is_plain(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
}

void append_json_text(std::string& out, std::string_view text) {
  if (is_plain(text)) {
    out.append(1, '"').append(text).append(1, '"');
  } else {
    out += nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  }
}

void append_csv_text(std::string& out, std::string_view text) {
  const std::string safe = printable(text);
  const bool quoted = safe.find_first_of(",;\"") != std::string::npos;
  if (quoted) out += '"';
  // A spreadsheet would run these as a formula.
  if (const std::string_view start = trim(safe).substr(0, 1); !start.empty() && contains("=+-@", start))
    out += '\'';
  for (const char c : safe) out.append(c == '"' ? 2 : 1, c);
  if (quoted) out += '"';
}

/// Writes the records in order, each between a prefix and the suffix.
void write_records(const RecordList& list, Record::Form form, std::string_view first_prefix,
                   std::string_view prefix, std::string_view suffix, std::ostream& out) {
  constexpr std::size_t kPieceSize = 512;
  std::array<std::string, 32> pieces;
  for (std::size_t done = 0; done < list.size; done += kPieceSize * pieces.size()) {
    const std::size_t count = std::min(pieces.size(), divide_up(list.size - done, kPieceSize));
    parallel_for(count, [&](std::size_t number, std::size_t /*worker*/) {
      std::string piece = std::move(pieces[number]);
      piece.clear();
      const std::size_t begin = done + number * kPieceSize;
      for (std::size_t i = begin; i < std::min(list.size, begin + kPieceSize); ++i) {
        Record record(form, piece += i == 0 ? first_prefix : prefix);
        list.fill(i, record);
        piece += suffix;
      }
      pieces[number] = std::move(piece);
    });
    for (std::size_t number = 0; number < count; ++number) out << pieces[number];
  }
}

}  // namespace

bool Record::begin(std::string_view key) {
  if (!std::exchange(first_, false)) out_ += ',';
  if (form_ == Form::json) out_.append(1, '"').append(key).append("\":");
  if (form_ == Form::csv_header) out_ += key;
  return form_ != Form::csv_header;
}

void Record::number(std::string_view key, double value) {
  if (!begin(key)) return;
  if (!known(value)) {
    if (form_ == Form::json) out_ += "null";
    return;
  }
  std::array<char, 32> digits;
  const bool whole = std::abs(value) < 1e18 && value == std::trunc(value);
  out_.append(digits.data(),
              whole ? fmt::format_to(digits.data(), FMT_COMPILE("{}"), static_cast<std::int64_t>(value))
                    : fmt::format_to(digits.data(), FMT_COMPILE("{}"), value));
}

void Record::rounded(std::string_view key, double value) {
  number(key, std::abs(value) < 1e6 ? std::round(value * 1e6) / 1e6 : value);
}

void Record::id(std::string_view key, int value) { number(key, value < 0 ? kUnknown : value); }

void Record::flag(std::string_view key, bool value) {
  if (begin(key)) out_ += value ? "true" : "false";
}

void Record::text(std::string_view key, std::string_view value) {
  if (value.empty()) return number(key, kUnknown);
  if (begin(key)) form_ == Form::json ? append_json_text(out_, value) : append_csv_text(out_, value);
}

void Record::null(std::string_view key) {
  if (form_ == Form::json) number(key, kUnknown);
}

void Record::object(std::string_view key, const std::function<void(Record&)>& fill) {
  if (form_ != Form::json) return;
  begin(key);
  Record inner(form_, out_ += '{');
  fill(inner);
  out_ += '}';
}

void Record::objects(std::string_view key, std::size_t size,
                     const std::function<void(std::size_t, Record&)>& fill) {
  if (form_ != Form::json) return;
  begin(key);
  out_ += '[';
  for (std::size_t i = 0; i < size; ++i) {
    Record inner(form_, out_ += i == 0 ? "{" : ",{");
    fill(i, inner);
    out_ += '}';
  }
  out_ += ']';
}

void Record::texts(std::string_view key, const std::vector<std::string>& values) {
  if (form_ != Form::json) return;
  begin(key);
  out_ += '[';
  for (const std::string& value : values) append_json_text(out_ += &value == values.data() ? "" : ",", value);
  out_ += ']';
}

void write_json(const std::function<void(Record&)>& head, const std::vector<RecordList>& lists,
                std::ostream& out) {
  std::string text = "{";
  Record record(Record::Form::json, text);
  record.id("schema", kSchema);
  head(record);
  out << text;
  for (const RecordList& list : lists) {
    out << ",\n\"" << list.key << "\":[";
    write_records(list, Record::Form::json, "\n{", ",\n{", "}", out);
    out << ']';
  }
  out << "}\n";
}

void write_csv(const RecordList& list, std::ostream& out) {
  write_records({list.key, std::min<std::size_t>(list.size, 1), list.fill}, Record::Form::csv_header, "", "",
                "\n", out);
  write_records(list, Record::Form::csv_row, "", "", "\n", out);
}

}  // namespace opsmith
