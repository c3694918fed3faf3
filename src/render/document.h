#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace opsmith {

// What a command says to people, before it becomes terminal text or Markdown. All strings are plain
// text, which each writer escapes.

struct Heading {
  std::string text;
};

struct Paragraph {
  std::string text;
  bool attached = false;  ///< To the block before it, without an empty line.
};

struct Table {
  std::string alignment;  ///< 'l' or 'r' for each column.
  std::vector<std::string> titles;
  std::vector<std::vector<std::string>> rows;
};

enum class Tone : std::uint8_t { plain, urgent, notable };

/// A headline with labelled lines below it, like a compiler's diagnostic.
struct Entry {
  std::string tag;
  Tone tone = Tone::plain;
  std::string headline;
  std::vector<std::pair<std::string, std::string>> lines;
};

using Document = std::vector<std::variant<Heading, Paragraph, Table, Entry>>;

struct Terminal {
  std::size_t columns = 110;
  bool colour = false;
};

void write_text(const Document& document, const Terminal& terminal, std::ostream& out);
void write_markdown(const Document& document, std::ostream& out);

}  // namespace opsmith
