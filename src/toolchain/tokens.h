// C++ as tokens, without preprocessing. Any bytes are accepted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace opsmith::toolchain {

inline constexpr std::size_t kNoToken = SIZE_MAX;

struct Token {
  /// A `mark` is one character, or `::`, `##`, `->` or `...`; so `>>` is two.
  enum class Kind : std::uint8_t { word, number, literal, mark, comment };

  Kind kind = Kind::mark;
  std::string_view text;           ///< Points into the source.
  std::uint32_t line = 0;          ///< From 1.
  std::size_t partner = kNoToken;  ///< For one of `()[]{}`, the index of the other.

  [[nodiscard]] bool is_word() const { return kind == Kind::word; }
  [[nodiscard]] bool opens() const { return text == "(" || text == "[" || text == "{"; }
  [[nodiscard]] bool closes() const { return text == ")" || text == "]" || text == "}"; }
  [[nodiscard]] bool touches(const Token& next) const { return text.end() == next.text.begin(); }
};

struct Tokens : std::vector<Token> {
  /// Empty outside the list, so that looking ahead and back needs no checks.
  [[nodiscard]] const Token& peek(std::size_t index) const;
  [[nodiscard]] std::string_view text(std::size_t index) const { return peek(index).text; }

  /// The next index, past a whole bracket if one opens here.
  [[nodiscard]] std::size_t skip(std::size_t index) const;
  /// The `<` that a template's `>` closes, or kNoToken.
  [[nodiscard]] std::size_t opening_angle(std::size_t index) const;
  /// [begin, end) on one line.
  [[nodiscard]] std::string spell(std::size_t begin, std::size_t end) const;
};

struct Directive {
  std::string_view name;  ///< "include"
  Tokens tokens;          ///< After the name.
};

struct TokenizedFile {
  /// All branches of conditionals except `#if 0`. Brackets are paired within each branch.
  Tokens code;
  std::vector<Directive> directives;
  Tokens comments;
};

TokenizedFile tokenize(std::string_view source);

}  // namespace opsmith::toolchain
