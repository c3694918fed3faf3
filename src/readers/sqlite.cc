#include "readers/sqlite.h"

#include <filesystem>

#include "base/error.h"
#include "base/number.h"

namespace opsmith {
namespace {

namespace fs = std::filesystem;

std::string read_only_uri(const std::string& path) {
  std::string uri = "file:";
  for (const char c : fs::absolute(path).string())
    uri += fmt::format("%{:02X}", static_cast<unsigned char>(c));
  // An immutable database needs no lock files, but its write-ahead log would be ignored.
  std::error_code no_log;
  const bool has_log = fs::file_size(path + "-wal", no_log) > 0 && !no_log;
  return uri + (has_log ? "?mode=ro" : "?immutable=1");
}

struct Scan {
  const std::function<void(SqlRow)>& use;
  std::exception_ptr failure;
};

void scan_row(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
  auto& scan = *static_cast<Scan*>(sqlite3_user_data(context));
  try {
    scan.use({values});
  } catch (...) {
    scan.failure = std::current_exception();
    sqlite3_result_error(context, "stopped", -1);
  }
}

}  // namespace

double SqlRow::number(int column) const {
  const int type = sqlite3_value_type(values[column]);
  return type == SQLITE_INTEGER || type == SQLITE_FLOAT ? sqlite3_value_double(values[column]) : kUnknown;
}

std::string_view SqlRow::text(int column) const {
  const unsigned char* text = sqlite3_value_text(values[column]);
  return text ? reinterpret_cast<const char*>(text) : "";
}

Database::Database(const InputFile& file) : path_(file.path()) {
  if (!fs::is_regular_file(path_)) fail("{}: a database cannot be read from a pipe; give the file", path_);
  sqlite3* connection = nullptr;
  const int status = sqlite3_open_v2(read_only_uri(path_).c_str(), &connection,
                                     SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  if (status != SQLITE_OK) fail_with_cause();
  sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
}

void Database::fail_with_cause() const {
  const bool corrupt = sqlite3_errcode(connection_.get()) == SQLITE_CORRUPT;
  fail("{}: {}{}", path_, sqlite3_errmsg(connection_.get()), corrupt ? "; the file may be cut off" : "");
}

Database::Statement Database::prepare(const std::string& sql) const {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK)
    fail_with_cause();
  return {statement, sqlite3_finalize};
}

bool Database::step(const Statement& statement) const {
  const int status = sqlite3_step(statement.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) fail_with_cause();
  return status == SQLITE_ROW;
}

std::vector<std::string> Database::columns(std::string_view table) const {
  std::vector<std::string> names;
  scan("c.name",
       fmt::format("sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table' AND t.name = '{}'",
                   table),
       [&](SqlRow row) { names.emplace_back(row.text(0)); });
  return names;
}

void Database::scan(std::string_view columns, std::string_view rest,
                    const std::function<void(SqlRow)>& use) const {
  // As an aggregate function, which takes half the time of stepping through result rows.
  Scan scan = {use, nullptr};
  sqlite3_create_function(connection_.get(), "visit", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, &scan, nullptr,
                          scan_row, [](sqlite3_context*) {});
  const Statement statement = prepare(fmt::format("SELECT visit({}) FROM {}", columns, rest));
  const int status = sqlite3_step(statement.get());
  if (scan.failure) std::rethrow_exception(scan.failure);
  if (status != SQLITE_ROW) fail_with_cause();
}

std::int64_t Database::integer(std::string_view expression, std::string_view rest,
                               std::int64_t fallback) const {
  const Statement statement = prepare(fmt::format("SELECT {} FROM {}", expression, rest));
  if (!step(statement) || sqlite3_column_type(statement.get(), 0) == SQLITE_NULL) return fallback;
  return sqlite3_column_int64(statement.get(), 0);
}

}  // namespace opsmith
