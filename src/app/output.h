#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "app/cli.h"
#include "app/command.h"

namespace opsmith {

inline constexpr Option kFormatOption = {
    "format", "FORMAT", "text, json, md, csv or sarif (default: text, or by the extension of -o)"};
inline constexpr Option kOutputOption = {"output,o", "FILE", "Write the result to this file"};

/// Where a result goes, and in which format.
class Destination {
 public:
  /// Checks `--format` and `-o` before any work is done.
  Destination(const Arguments& arguments, const Console& console);

  void write(const View& view) const;

 private:
  const Console& console_;
  std::string path_;
  std::string format_;
};

/// Silent for the first half second. Then a line that redraws itself, or in a log a new one now and then.
class ProgressLine {
 public:
  explicit ProgressLine(const Console& console) : console_(console) {}

  void update(std::uint64_t done_bytes, std::uint64_t total_bytes);
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  const Console& console_;
  Clock::time_point next_ = Clock::now() + std::chrono::milliseconds(500);
  bool drawn_ = false;
};

}  // namespace opsmith
