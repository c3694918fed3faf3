#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace opsmith {

/// Writes one record as a JSON object or a CSV row, so that both have the same fields by construction.
/// Unknown numbers and empty texts are `null`, or an empty cell.
class Record {
 public:
  enum class Form : std::uint8_t { json, csv_row, csv_header };

  Record(Form form, std::string& out) : form_(form), out_(out) {}

  void number(std::string_view key, double value);
  /// To six decimals, for what was stored as a float.
  void rounded(std::string_view key, double value);
  void count(std::string_view key, std::size_t value) { number(key, static_cast<double>(value)); }
  /// Negative for none.
  void id(std::string_view key, int value);
  void flag(std::string_view key, bool value);
  void text(std::string_view key, std::string_view value);

  // These are left out of CSV.
  void null(std::string_view key);
  void object(std::string_view key, const std::function<void(Record&)>& fill);
  void objects(std::string_view key, std::size_t size, const std::function<void(std::size_t, Record&)>& fill);
  void texts(std::string_view key, const std::vector<std::string>& values);

 private:
  /// False if no value is wanted.
  bool begin(std::string_view key);

  Form form_;
  std::string& out_;
  bool first_ = true;
};

/// A list that may have millions of entries; it is made by all threads and written piece by piece.
struct RecordList {
  std::string_view key;
  std::size_t size = 0;
  std::function<void(std::size_t, Record&)> fill;
};

/// One object: `schema`, the fields of `head`, then the lists with a record on each line.
void write_json(const std::function<void(Record&)>& head, const std::vector<RecordList>& lists,
                std::ostream& out);

void write_csv(const RecordList& list, std::ostream& out);

}  // namespace opsmith
