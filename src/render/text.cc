#include "base/text.h"

#include <algorithm>

#include "render/document.h"

namespace opsmith {
namespace {

/// Chinese characters and emoji, three or four bytes each, take two columns.
std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    width += byte >= 0xE3 ? 2 : (byte & 0xC0) == 0x80 ? 0 : 1;
  }
  return width;
}

struct TextWriter {
  const Terminal& terminal;
  std::ostream& out;
  bool at_start = true;
  bool after_heading = false;
  bool after_entry = false;

  [[nodiscard]] std::string styled(std::string_view code, const std::string& text) const {
    return terminal.colour ? "\x1b[" + std::string(code) + "m" + text + "\x1b[0m" : text;
  }

  void separate(bool attached) {
    if (!at_start && !after_heading && !attached) out << '\n';
    at_start = after_heading = after_entry = false;
  }

  /// Continues the line at `column`.
  void wrap(const std::string& text, std::size_t column, std::size_t indent) {
    const std::string safe = printable(text);
    bool first = true;
    for (const std::string_view word : split(safe, ' ')) {
      const bool breaks = !first && column + 1 + width_of(word) > terminal.columns;
      if (!first) out << (breaks ? "\n" + std::string(indent, ' ') : " ");
      column = (breaks ? indent : column + (first ? 0 : 1)) + width_of(word);
      out << word;
      first = false;
    }
    out << '\n';
  }

  void operator()(const Heading& heading) {
    separate(false);
    out << styled("1", printable(heading.text)) << '\n';
    after_heading = true;
  }

  void operator()(const Paragraph& paragraph) {
    separate(paragraph.attached);
    wrap(paragraph.text, 0, 2);
  }

  void operator()(const Entry& entry) {
    separate(after_entry);
    after_entry = true;
    out << styled(entry.tone == Tone::urgent    ? "1;31"
                  : entry.tone == Tone::notable ? "1;33"
                                                : "1",
                  printable(entry.tag))
        << ": ";
    wrap(entry.headline, width_of(entry.tag) + 2, 2);
    for (const auto& [label, text] : entry.lines) {
      const std::string lead = label.empty() ? "  " : "  " + label + (label.ends_with('>') ? " " : ": ");
      out << styled("36", lead);
      if (label.ends_with('>')) {
        out << printable(text) << '\n';  // A line of code stays one line.
      } else {
        wrap(text, lead.size(), std::max<std::size_t>(lead.size(), 4));
      }
    }
  }

  void operator()(const Table& table) {
    separate(false);
    std::vector<std::size_t> widths(table.alignment.size());
    const auto measure = [&](const std::vector<std::string>& row) {
      for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
    };
    measure(table.titles);
    std::ranges::for_each(table.rows, measure);
    const auto line_of = [&](const std::vector<std::string>& row) {
      std::string line;
      for (std::size_t i = 0; i < row.size(); ++i) {
        const std::string padding(widths[i] - width_of(row[i]), ' ');
        if (widths[i] > 0) line += (table.alignment[i] == 'r' ? padding + row[i] : row[i] + padding) + "  ";
      }
      line.erase(line.find_last_not_of(' ') + 1);
      return printable(width_of(line) > terminal.columns && table.alignment.back() == 'l'
                           ? shorten(line, terminal.columns)
                           : line);
    };
    if (!table.titles.empty()) out << styled("2", line_of(table.titles)) << '\n';
    for (const std::vector<std::string>& row : table.rows) out << line_of(row) << '\n';
  }
};

}  // namespace

void write_text(const Document& document, const Terminal& terminal, std::ostream& out) {
  TextWriter writer = {terminal, out};
  for (const auto& block : document) std::visit(writer, block);
}

}  // namespace opsmith
