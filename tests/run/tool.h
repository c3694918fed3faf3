// Runs the built opsmith as a user would, since a program under test shares its standard streams.
#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace opsmith::test {

using Words = std::vector<std::string>;

/// A new folder, removed afterwards.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  [[nodiscard]] std::string path(const std::string& name = "") const { return path_ + "/" + name; }
  void write(const std::string& name, const std::string& text) const;
  [[nodiscard]] std::string read(const std::string& name) const;

 private:
  std::string path_;
};

struct Verdict {
  int status = -1;
  std::string out;
  std::string err;
  nlohmann::json report;  ///< Null unless it was asked for and written.

  /// Each as "error race add.asc:31", by the line to blame.
  [[nodiscard]] Words findings() const;
};

/// In `folder`, with the tests' cache. `command` may start with settings such as "CXX=g++".
Verdict run_in(const Folder& folder, const Words& command);

/// `opsmith run`, with a JSON report.
Verdict run_program(const Folder& folder, Words arguments, Words environment = {});

}  // namespace opsmith::test
