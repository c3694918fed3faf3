#include "app/output.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/output_file.h"
#include "base/text.h"
#include "base/units.h"

namespace opsmith {
namespace {

void write_view(const View& view, const std::string& format, const Terminal& terminal, std::ostream& out) {
  if (format == "json") write_json(view.json_head, view.json_lists, out);
  if (format == "csv") write_csv(view.csv, out);
  if (format == "sarif") write_sarif(view, OPSMITH_VERSION, out);
  if (format == "md") write_markdown(view.document(false), out);
  if (format == "text") write_text(view.document(true), terminal, out);
}

}  // namespace

Destination::Destination(const Arguments& arguments, const Console& console)
    : console_(console), path_(arguments.text("output")) {
  if (path_ == "-") path_.clear();
  const bool named = arguments.has("format");
  format_ = fold(named ? arguments.text("format") : std::filesystem::path(path_).extension().string());
  if (format_ == "markdown") format_ = "md";
  if (is_one_of(format_, "txt log") || (format_.empty() && !named)) format_ = "text";
  if (!is_one_of(format_, "text json md csv sarif")) {
    if (!named)
      fail("-o {}: the extension names no format; use .txt, .json, .md, .csv or .sarif, or add --format",
           path_);
    fail("--format '{}' is not supported; use text, json, md, csv or sarif", arguments.text("format"));
  }
  std::error_code absent;
  const auto is_output = [&](const std::string& input) {
    return std::filesystem::equivalent(input, path_, absent);
  };
  if (is_profile_file(path_) || std::ranges::any_of(arguments.all("paths"), is_output) ||
      is_output(arguments.text("chip-file"))) {
    fail("-o {}: that is a profile or an input, and would be lost; choose another name", path_);
  }
}

void Destination::write(const View& view) const {
  if (!path_.empty()) {
    write_atomically(path_, [&](std::ostream& out) { write_view(view, format_, Terminal(), out); });
    return;
  }
  write_view(view, format_, console_.terminal, console_.out);
  if (!console_.out.flush()) fail("cannot write to standard output");
}

void ProgressLine::update(std::uint64_t done_bytes, std::uint64_t total_bytes) {
  if (Clock::now() < next_ || done_bytes >= total_bytes) return;
  next_ = Clock::now() + std::chrono::milliseconds(console_.err_is_terminal ? 100 : 5000);
  const auto total = static_cast<double>(total_bytes);
  const std::string line = fmt::format(
      "opsmith: read {} of {}", format_share(static_cast<double>(done_bytes) / total), format_bytes(total));
  drawn_ = console_.err_is_terminal;
  console_.err << (drawn_ ? "\r\x1b[K" + line : line + "\n") << std::flush;
}

void ProgressLine::clear() {
  if (std::exchange(drawn_, false)) console_.err << "\r\x1b[K" << std::flush;
}

}  // namespace opsmith
