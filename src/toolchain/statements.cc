#include "toolchain/statements.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace opsmith::toolchain {
namespace {

constexpr auto kMemories =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"__ubuf__", "ub"},
                                                                  {"__cbuf__", "l1"},
                                                                  {"__ca__", "l0a"},
                                                                  {"__cb__", "l0b"},
                                                                  {"__cc__", "l0c"},
                                                                  {"__biasbuf__", "bias"},
                                                                  {"__fbuf__", "fixpipe"}});

/// Nothing if the statement is anything else, such as the declaration of a pointer or a function.
std::optional<ArrayDeclaration> read_declaration(const Tokens& tokens, std::size_t start) {
  ArrayDeclaration array = {.start = start};
  int angles = 0;
  for (std::size_t i = start; i < tokens.size(); i = tokens.skip(i)) {
    const std::string_view text = tokens.text(i);
    angles += text == "<" ? 1 : text == ">" ? -1 : 0;
    if (text == ";") {
      array.end = i;
      return array.names.empty() || array.memory.empty() ? std::nullopt : std::optional(array);
    }
    if (is_one_of(text, "{ }")) break;
    if (angles > 0) continue;
    if (is_one_of(text, "* & = typedef using") ||
        (text == "(" && !is_one_of(tokens.text(i - 1), "alignas __attribute__ decltype")))
      break;
    const auto* const memory =
        std::ranges::find_if(kMemories, [&](const auto& each) { return each.first == text; });
    if (memory != kMemories.end()) array.memory = memory->second;
    array.is_dynamic |= text == "extern";
    if (tokens[i].is_word() && tokens.text(i + 1) == "[") array.names.push_back(i);
  }
  return std::nullopt;
}

/// Whether this `double` is the type of a value, and not of a pointer, a size or a template's argument.
bool is_computed(const Tokens& tokens, std::size_t at) {
  if (tokens.text(at - 1) == "<" && tokens.text(at - 2) == "static_cast")
    return tokens.peek(at + 3).kind != Token::Kind::number;
  if (is_one_of(tokens.text(at + 1), "* & > ,") || tokens.text(at - 2) == "sizeof") return false;
  if (is_one_of(tokens.text(at + 1), "( )")) return tokens.peek(at + 2).kind != Token::Kind::number;
  if (tokens.text(at - 1) != "const") return true;
  // A constant made of literals never reaches the chip as a double.
  for (std::size_t i = at + 2; i < tokens.size() && tokens.text(i) != ";"; ++i) {
    if (tokens[i].is_word()) return true;
  }
  return false;
}

}  // namespace

std::vector<ArrayDeclaration> on_chip_arrays(const Tokens& tokens) {
  std::vector<ArrayDeclaration> arrays;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (i > 0 && !is_one_of(tokens.text(i - 1), "; { }")) continue;
    if (std::optional<ArrayDeclaration> array = read_declaration(tokens, i))
      arrays.push_back(std::move(*array));
  }
  return arrays;
}

std::vector<std::size_t> statement_starts(const Tokens& tokens, const DeviceFunction& function) {
  std::vector<std::size_t> starts = {function.body + 1};
  std::vector<bool> is_block = {true};  // For each bracket that is open.
  for (std::size_t i = starts[0]; i < function.end && !is_block.empty(); ++i) {
    bool ends_statement = tokens.text(i) == ";" && is_block.back();
    if (tokens[i].opens()) {
      const std::string_view before = tokens.text(i - 1);
      ends_statement =
          tokens.text(i) == "{" && is_block.back() &&
          (i == starts.back() || is_one_of(before, ") else do") || before.starts_with("ASCEND_IS_"));
      is_block.push_back(ends_statement);
    } else if (tokens[i].closes()) {
      ends_statement = is_block.back() && tokens.peek(i + 1).is_word();
      is_block.pop_back();
    }
    if (ends_statement && !is_one_of(tokens.text(i + 1), "else while catch")) starts.push_back(i + 1);
  }
  return starts;
}

bool takes_mark(const Tokens& tokens, const DeviceFunction& function, std::size_t statement) {
  // A #pragma may stand before a loop, and nothing may come between the two.
  return !function.has("constexpr") && (tokens.peek(statement).is_word() || tokens.text(statement) == "*") &&
         tokens.text(statement + 1) != "constexpr" &&
         !is_one_of(tokens.text(statement),
                    "constexpr static static_assert using typedef struct case default for while do");
}

std::string_view host_only_word(const Tokens& tokens, std::size_t begin, std::size_t end) {
  for (std::size_t i = begin; i < end; ++i) {
    const std::string_view word = tokens.text(i);
    if (word == "new" ? tokens.text(i + 1) != "(" : word == "double" && is_computed(tokens, i)) return word;
  }
  return "";
}

}  // namespace opsmith::toolchain
