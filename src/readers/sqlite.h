#pragma once

#include <sqlite3.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/input_file.h"

namespace opsmith {

struct SqlRow {
  sqlite3_value** values;

  [[nodiscard]] bool is_null(int column) const { return sqlite3_value_type(values[column]) == SQLITE_NULL; }
  [[nodiscard]] std::int64_t integer(int column) const { return sqlite3_value_int64(values[column]); }
  /// Unknown unless the cell is a number.
  [[nodiscard]] double number(int column) const;
  [[nodiscard]] std::string_view text(int column) const;
};

/// One thread's connection. It changes nothing on disk, not even a lock or journal file.
class Database {
 public:
  explicit Database(const InputFile& file);

  /// The table's column names; none if there is no such table. A view is no table.
  [[nodiscard]] std::vector<std::string> columns(std::string_view table) const;
  [[nodiscard]] bool has(std::string_view table) const { return !columns(table).empty(); }

  /// Calls `use` for each row of `SELECT columns FROM rest`. Neither may hold text from the file.
  void scan(std::string_view columns, std::string_view rest, const std::function<void(SqlRow)>& use) const;

  /// `SELECT expression FROM rest`, or `fallback` if that gives no row or NULL.
  [[nodiscard]] std::int64_t integer(std::string_view expression, std::string_view rest,
                                     std::int64_t fallback) const;

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;
  [[nodiscard]] Statement prepare(const std::string& sql) const;
  [[nodiscard]] bool step(const Statement& statement) const;
  [[noreturn]] void fail_with_cause() const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_ = {nullptr, sqlite3_close_v2};
};

}  // namespace opsmith
