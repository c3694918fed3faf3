#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>

#include "toolchain/tokens.h"

namespace opsmith::toolchain {

/// Changes to the tokens of one source. They add and remove no line.
class Edits {
 public:
  void replace(const Token& token, std::string text) { edit_of(token).text = std::move(text); }
  void prepend(const Token& token, const std::string& text) { edit_of(token).before += text; }
  void append(const Token& token, const std::string& text) { edit_of(token).after += text; }

  /// Whatever other edits say about these tokens. The spaces between them go too, so that most
  /// changes there cost no compilation.
  void remove(const Tokens& tokens, std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) edit_of(tokens[i]).removed = true;
  }

  void restore(const Tokens& tokens, std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) edit_of(tokens[i]).removed = false;
  }

  [[nodiscard]] std::string apply(std::string_view source) const {
    std::string result;
    const char* done = source.data();
    for (const auto& [start, edit] : edits_) {
      const std::string_view gap(done, start);
      if (!edit.removed || gap.find_first_not_of(' ') != std::string_view::npos) result += gap;
      if (!edit.removed) result += edit.before + edit.text + edit.after;
      if (edit.removed || edit.text != edit.original)
        result.append(std::ranges::count(edit.original, '\n'), '\n');
      done = edit.original.end();
    }
    return result.append(done, source.end());
  }

 private:
  struct Edit {
    std::string_view original;
    std::string text;
    std::string before;
    std::string after;
    bool removed = false;
  };

  Edit& edit_of(const Token& token) {
    return edits_.try_emplace(token.text.data(), Edit{token.text, std::string(token.text)}).first->second;
  }

  std::map<const char*, Edit> edits_;
};

}  // namespace opsmith::toolchain
