#include "toolchain/cmake_script.h"

#include <regex.h>

#include <algorithm>
#include <cctype>

#include "base/number.h"
#include "base/text.h"

namespace opsmith::toolchain {
namespace {

// A script can double a variable on each line.
constexpr std::size_t kMaxValueBytes = 1 << 16;

struct Word {
  std::string text;
  bool quoted = false;
};

using WordList = std::vector<Word>;

/// Parentheses are words of their own.
WordList words_of(std::string_view script) {
  WordList words;
  for (std::size_t at = 0; at < script.size();) {
    const std::string_view rest = script.substr(at);
    std::size_t length = 1;
    if (rest[0] == '#') {
      length = rest.find(rest.starts_with("#[[") ? "]]" : "\n");
    } else if (rest[0] == '"') {
      Word& word = words.emplace_back(Word{.quoted = true});
      for (; length < rest.size() && rest[length] != '"'; ++length)
        word.text += rest[length] == '\\' && length + 1 < rest.size() ? rest[++length] : rest[length];
      ++length;
    } else if (!contains(" \t\r\n", rest.substr(0, 1))) {
      if (rest[0] != '(' && rest[0] != ')') length = rest.find_first_of(" \t\r\n()#");
      words.push_back({std::string(rest.substr(0, length))});
    }
    at += std::min(length, rest.size());
  }
  return words;
}

std::string expand(std::string text, const CMakeVariables& variables) {
  for (std::size_t open = text.rfind("${"); open != std::string::npos && text.size() < kMaxValueBytes;
       open = open == 0 ? std::string::npos : text.rfind("${", open - 1)) {
    const std::size_t close = text.find('}', open);
    if (close == std::string::npos) continue;
    const auto value = variables.find(text.substr(open + 2, close - open - 2));
    text.replace(open, close + 1 - open, value == variables.end() ? "" : value->second);
  }
  return text.substr(0, kMaxValueBytes);
}

bool is_false(std::string_view value) {
  return fold(value).empty() || is_one_of(fold(value), "0 off no false n ignore") ||
         value.ends_with("NOTFOUND");
}

/// Alternatives of plain text, each perhaps anchored: what build files match a chip's name with.
bool matches(std::string_view text, std::string_view pattern) {
  return std::ranges::any_of(split(pattern, '|'), [&](std::string_view choice) {
    const std::string_view core = trim(choice, "^$().*");
    return pattern.starts_with('^') && pattern.ends_with('$') ? text == core : contains(text, core);
  });
}

/// The arguments of an `if`. What it cannot judge is false.
class Condition {
 public:
  Condition(const WordList& words, const CMakeVariables& variables) : words_(words), variables_(variables) {}

  bool evaluate(int depth = 0) {
    bool value = operand(depth);
    while (is_one_of(peek(), "AND OR")) {
      const bool is_and = take().text == "AND";
      const bool other = operand(depth);
      value = is_and ? value && other : value || other;
    }
    return value;
  }

 private:
  [[nodiscard]] std::string_view peek() const {
    return at_ < words_.size() ? std::string_view(words_[at_].text) : "";
  }
  Word take() { return at_ < words_.size() ? words_[at_++] : Word(); }

  [[nodiscard]] std::string value_of(const Word& word) const {
    const auto found = variables_.find(word.text);
    return word.quoted || found == variables_.end() ? word.text : found->second;
  }

  bool operand(int depth) {
    constexpr int kMaxDepth = 64;
    const Word word = take();
    if (depth > kMaxDepth) return false;
    if (word.text == "NOT") return !operand(depth + 1);
    if (word.text == "DEFINED") return variables_.contains(take().text);
    if (is_one_of(word.text, "EXISTS TARGET COMMAND POLICY IS_DIRECTORY")) return take(), false;
    if (word.text == "(") {
      const bool value = evaluate(depth + 1);
      return take(), value;
    }
    if (peek().empty() || is_one_of(peek(), "AND OR )")) {
      const bool is_constant = is_one_of(fold(word.text), "on yes true y") || known(parse_number(word.text));
      return (is_constant || variables_.contains(word.text)) && !is_false(value_of(word));
    }
    const std::string test = take().text;
    return compare(value_of(word), test, value_of(take()));
  }

  static bool compare(const std::string& left, const std::string& test, const std::string& right) {
    if (test == "STREQUAL") return left == right;
    if (test == "MATCHES") return matches(left, right);
    if (test == "IN_LIST") return std::ranges::count(split(right, ';'), left) > 0;
    const double difference = parse_number(left) - parse_number(right);
    return (test.ends_with("EQUAL") && difference == 0) || (test.starts_with("LESS") && difference < 0) ||
           (test.starts_with("GREATER") && difference > 0);
  }

  const WordList& words_;
  const CMakeVariables& variables_;
  std::size_t at_ = 0;
};

/// Empty if there is none. Patterns whose compiled form could be huge match nothing.
std::string first_match(const std::string& pattern, const std::string& text) {
  regex_t compiled;
  if (pattern.size() > 100 || std::ranges::count(pattern, '+') > 6 || contains(pattern, "{") ||
      regcomp(&compiled, pattern.c_str(), REG_EXTENDED) != 0) {
    return "";
  }
  regmatch_t match;
  const bool found = regexec(&compiled, text.c_str(), 1, &match, 0) == 0;
  regfree(&compiled);
  return found ? text.substr(match.rm_so, match.rm_eo - match.rm_so) : "";
}

void assign(const CMakeCall& call, CMakeVariables& variables) {
  const std::vector<std::string>& words = call.arguments;
  if (words.empty()) return;
  if (call.name == "set") {
    const auto cache = std::find(words.begin() + 1, words.end(), "CACHE");
    if (cache == words.end() || words.back() == "FORCE" || !variables.contains(words[0]))
      variables[words[0]] = join({words.begin() + 1, cache}, ";");
  } else if (call.name == "option") {
    variables.try_emplace(words[0], words.size() > 2 ? words[2] : "OFF");
  } else if (words.size() > 4 && call.name == "string" && words[0] == "REGEX" && words[1] == "MATCH") {
    variables[words[3]] = first_match(words[2], join({words.begin() + 4, words.end()}, ""));
  } else if (words.size() > 2 && is_one_of(call.name, "list string") && words[0] == "APPEND") {
    std::string& value = variables[words[1]];
    value +=
        (value.empty() || call.name == "string" ? "" : ";") + join({words.begin() + 2, words.end()}, ";");
  }
}

/// Takes the arguments from the parenthesis at `at`, and leaves `at` on its partner.
WordList read_arguments(const WordList& words, std::size_t& at, const CMakeVariables& variables) {
  WordList arguments;
  for (int depth = 1; ++at < words.size();) {
    const Word& word = words[at];
    if (!word.quoted) depth += word.text == "(" ? 1 : word.text == ")" ? -1 : 0;
    if (depth == 0) break;
    const std::string text = expand(word.text, variables);
    if (word.quoted) arguments.push_back({text, true});
    for (const std::string_view item : split(text, ';')) {
      if (!word.quoted && !item.empty()) arguments.push_back({std::string(item)});
    }
  }
  return arguments;
}

}  // namespace

std::vector<CMakeCall> follow_cmake(
    std::string_view script, CMakeVariables& variables,
    const std::function<std::vector<CMakeCall>(const std::string&)>& include) {
  enum class Block : std::uint8_t { active, waiting, done };
  std::vector<Block> blocks = {Block::active};
  std::vector<CMakeCall> calls;
  const WordList words = words_of(script);
  for (std::size_t at = 1; at < words.size(); ++at) {
    if (words[at].text != "(") continue;
    CMakeCall call = {words[at - 1].text};
    for (char& c : call.name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    const WordList arguments = read_arguments(words, at, variables);
    const auto judge = [&] {
      return call.name == "else" || Condition(arguments, variables).evaluate() ? Block::active
                                                                               : Block::waiting;
    };
    if (is_one_of(call.name, "if function macro foreach while")) {
      blocks.push_back(call.name == "if" && blocks.back() == Block::active ? judge() : Block::done);
    } else if (is_one_of(call.name, "else elseif") && blocks.size() > 1) {
      blocks.back() = blocks.back() == Block::waiting ? judge() : Block::done;
    } else if (call.name.starts_with("end") && blocks.size() > 1) {
      blocks.pop_back();
    } else if (blocks.back() == Block::active) {
      for (const Word& argument : arguments) call.arguments.push_back(argument.text);
      assign(call, variables);
      if (call.name == "include" && !call.arguments.empty())
        std::ranges::move(include(call.arguments[0]), std::back_inserter(calls));
      calls.push_back(std::move(call));
    }
  }
  return calls;
}

}  // namespace opsmith::toolchain
