#include <cctype>

#include "base/text.h"
#include "render/document.h"

namespace opsmith {
namespace {

std::string escaped(const std::string& plain) {
  const std::string text = printable(plain);
  const auto in_word = [&](std::size_t i) {
    return i < text.size() && std::isalnum(static_cast<unsigned char>(text[i])) != 0;
  };
  std::string markdown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool opens_block = i == 0 && text.size() > 1 && contains("#+-=", {&c, 1});
    const bool emphasises = c == '_' && !(in_word(i - 1) && in_word(i + 1));
    const bool links = text.compare(i, 3, "://") == 0;
    if (opens_block || emphasises || links || contains("\\`*[]|~$", {&c, 1})) markdown += '\\';
    markdown += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
  }
  return markdown;
}

struct MarkdownWriter {
  std::ostream& out;

  void operator()(const Heading& heading) const { out << "## " << escaped(heading.text) << '\n'; }
  void operator()(const Paragraph& paragraph) const { out << escaped(paragraph.text) << '\n'; }

  void operator()(const Entry& entry) const {
    out << "### " << escaped(entry.tag) << "\n\n" << escaped(entry.headline) << '\n';
    if (!entry.lines.empty()) out << '\n';
    for (const auto& [label, text] : entry.lines) {
      out << "- " << (label.empty() ? "" : "**" + (label == "-->" ? "at" : label) + ":** ") << escaped(text)
          << '\n';
    }
  }

  void operator()(const Table& table) const {
    const auto write_row = [&](const std::vector<std::string>& row) {
      for (std::size_t i = 0; i < table.alignment.size(); ++i)
        out << "| " << (i < row.size() ? escaped(row[i]) : "") << ' ';
      out << "|\n";
    };
    write_row(table.titles);
    for (const char side : table.alignment) out << (side == 'r' ? "|--:" : "|---");
    out << "|\n";
    for (const std::vector<std::string>& row : table.rows) write_row(row);
  }
};

}  // namespace

void write_markdown(const Document& document, std::ostream& out) {
  for (const auto& block : document) {
    if (&block != document.data()) out << '\n';
    std::visit(MarkdownWriter{out}, block);
  }
}

}  // namespace opsmith
