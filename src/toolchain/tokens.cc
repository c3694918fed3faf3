#include "toolchain/tokens.h"

#include <algorithm>
#include <optional>

#include "base/text.h"

namespace opsmith::toolchain {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word_character(char c) {
  return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$' || (c & 0x80) != 0;
}

class Scanner {
 public:
  explicit Scanner(std::string_view source) : source_(source) {}

  /// A line's end is the mark "\n". Nothing at the end of the source.
  std::optional<Token> next() {
    while (at_ < source_.size() && (splice_at(at_) > 0 || contains(" \t\r\f\v", source_.substr(at_, 1))))
      advance_to(at_ + std::max<std::size_t>(splice_at(at_), 1));
    if (at_ == source_.size()) return std::nullopt;
    const auto [kind, end] = measure();
    const Token token = {kind, source_.substr(at_, end - at_), line_};
    advance_to(at_ + token.text.size());
    return token;
  }

 private:
  [[nodiscard]] char peek(std::size_t at) const { return at < source_.size() ? source_[at] : '\0'; }

  /// The length of a backslash and line end.
  [[nodiscard]] std::size_t splice_at(std::size_t at) const {
    if (peek(at) != '\\') return 0;
    const std::size_t end = source_.find_first_not_of(" \t\r", at + 1);
    return peek(end) == '\n' ? end + 1 - at : 0;
  }

  void advance_to(std::size_t end) {
    line_ += std::ranges::count(source_.substr(at_, end - at_), '\n');
    at_ = end;
  }

  [[nodiscard]] std::size_t past(std::string_view closer, std::size_t from) const {
    const std::size_t found = source_.find(closer, from);
    return found == std::string_view::npos ? source_.size() : found + closer.size();
  }

  /// Of a line comment, or with a `quote` of a literal.
  [[nodiscard]] std::size_t end_in_line(std::size_t at, std::optional<char> quote) const {
    while (at < source_.size() && source_[at] != '\n') {
      if (source_[at] == quote) return at + 1;
      at += splice_at(at) > 0 ? splice_at(at) : quote && source_[at] == '\\' ? 2 : 1;
    }
    return at;
  }

  [[nodiscard]] std::size_t end_of_number(std::size_t at) const {
    while (is_word_character(peek(at)) || peek(at) == '.' ||
           (peek(at) == '\'' && is_word_character(peek(at + 1))) ||
           ((peek(at) == '+' || peek(at) == '-') && contains("eEpP", source_.substr(at - 1, 1))))
      ++at;
    return at;
  }

  [[nodiscard]] std::pair<Token::Kind, std::size_t> measure() const {
    using enum Token::Kind;
    const std::string_view rest = source_.substr(at_);
    if (rest.starts_with("//")) return {comment, end_in_line(at_, std::nullopt)};
    if (rest.starts_with("/*")) return {comment, past("*/", at_ + 2)};
    if (rest[0] == '"' || rest[0] == '\'') return {literal, end_in_line(at_ + 1, rest[0])};
    if (is_digit(rest[0]) || (rest[0] == '.' && is_digit(peek(at_ + 1)))) return {number, end_of_number(at_)};
    if (is_word_character(rest[0])) {
      std::size_t end = at_;
      while (is_word_character(peek(end))) ++end;
      if (peek(end) != '"' || !is_one_of(rest.substr(0, end - at_), "R LR uR UR u8R")) return {word, end};
      const std::string_view tag = source_.substr(end + 1, 17);
      return {literal, past(")" + std::string(tag.substr(0, tag.find('('))) + "\"", end)};
    }
    for (const std::string_view joined : {"::", "##", "->", "..."}) {
      if (rest.starts_with(joined)) return {mark, at_ + joined.size()};
    }
    return {mark, at_ + 1};
  }

  std::string_view source_;
  std::size_t at_ = 0;
  std::uint32_t line_ = 1;
};

/// Pairs brackets as tokens arrive. Branches of a conditional may each open a bracket that is closed once.
class Pairer {
 public:
  void add(Tokens& tokens, const Token& token) {
    tokens.push_back(token);
    if (token.opens()) open_.push_back({tokens.size() - 1});
    if (!token.closes() || open_.empty()) return;
    if (!is_one_of(std::string(tokens[open_.back()[0]].text).append(token.text), "() [] {}")) return;
    for (const std::size_t opener : open_.back()) tokens[opener].partner = tokens.size() - 1;
    tokens.back().partner = open_.back()[0];
    open_.pop_back();
  }

  void follow(const Directive& directive) {
    if (directive.name.starts_with("if")) {
      const bool never = directive.tokens.size() == 1 && directive.tokens.text(0) == "0";
      conditionals_.push_back(
          {.before = open_, .skipped = never || skipping(), .inside_skipped = skipping()});
    } else if (!conditionals_.empty() && (directive.name.starts_with("el") || directive.name == "endif")) {
      Conditional& conditional = conditionals_.back();
      if (conditional.after && conditional.after->size() == open_.size()) merge(*conditional.after);
      if (directive.name == "endif") return conditionals_.pop_back();
      if (!conditional.skipped) conditional.after = open_;
      conditional.skipped = conditional.inside_skipped;
      open_ = conditional.before;
    }
  }

  [[nodiscard]] bool skipping() const { return !conditionals_.empty() && conditionals_.back().skipped; }

 private:
  using Stack = std::vector<std::vector<std::size_t>>;

  struct Conditional {
    Stack before;
    std::optional<Stack> after;  ///< The branches so far.
    bool skipped = false;
    bool inside_skipped = false;
  };

  void merge(const Stack& other) {
    for (std::size_t depth = 0; depth < open_.size(); ++depth) {
      for (const std::size_t opener : other[depth]) {
        if (std::ranges::count(open_[depth], opener) == 0) open_[depth].push_back(opener);
      }
    }
  }

  Stack open_;
  std::vector<Conditional> conditionals_;
};

Directive read_directive(Scanner& scanner, Tokens& comments) {
  Directive directive;
  Pairer pairer;
  for (auto token = scanner.next(); token && token->text != "\n"; token = scanner.next()) {
    if (token->kind == Token::Kind::comment) {
      comments.push_back(*token);
    } else if (directive.name.empty()) {
      directive.name = token->text;
    } else {
      pairer.add(directive.tokens, *token);
    }
  }
  return directive;
}

}  // namespace

const Token& Tokens::peek(std::size_t index) const {
  static const Token none;
  return index < size() ? (*this)[index] : none;
}

std::size_t Tokens::skip(std::size_t index) const {
  return (peek(index).opens() && peek(index).partner != kNoToken ? peek(index).partner : index) + 1;
}

std::size_t Tokens::opening_angle(std::size_t index) const {
  for (int depth = 0; index < size() && text(index) != ";" && !peek(index).opens(); --index) {
    depth += text(index) == ">" ? 1 : text(index) == "<" ? -1 : 0;
    if (depth == 0) return index;
    if (peek(index).closes()) index = peek(index).partner;
  }
  return kNoToken;
}

std::string Tokens::spell(std::size_t begin, std::size_t end) const {
  std::string line;
  for (std::size_t i = begin; i < std::min(end, size()); ++i) {
    if (i > begin && !peek(i - 1).touches(peek(i))) line += ' ';
    line += text(i);
  }
  std::ranges::replace(line, '\n', ' ');
  return line;
}

TokenizedFile tokenize(std::string_view source) {
  TokenizedFile file;
  Scanner scanner(source);
  Pairer pairer;
  bool starts_line = true;
  while (const std::optional<Token> token = scanner.next()) {
    if (token->kind == Token::Kind::comment) {
      file.comments.push_back(*token);
    } else if (starts_line && token->text == "#") {
      Directive directive = read_directive(scanner, file.comments);
      pairer.follow(directive);
      if (!pairer.skipping()) file.directives.push_back(std::move(directive));
    } else {
      starts_line = token->text == "\n";
      if (!starts_line && !pairer.skipping()) pairer.add(file.code, *token);
    }
  }
  return file;
}

}  // namespace opsmith::toolchain
