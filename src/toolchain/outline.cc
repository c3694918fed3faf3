#include "toolchain/outline.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace opsmith::toolchain {
namespace {

constexpr std::string_view kMarkers =
    "__global__ __aicore__ __vector__ __cube__ __mix__ __simd_vf__ __simd_callee__ __simt_vf__ "
    "__simt_callee__";
constexpr std::string_view kSpecifiersWithArguments =
    "__mix__ __schedmode__ __launch_bounds__ __attribute__ decltype alignas noexcept";
constexpr std::string_view kQualifiers = "const volatile struct class enum typename __gm__ __ubuf__";
constexpr std::string_view kTypeWords =
    "void bool char short int long float double signed unsigned const volatile __restrict __restrict__";

/// Whether it is a marker, or a macro that stands for specifiers with a marker among them.
bool marks_device(const Token& token, const Macros& macros) {
  if (is_device_marker(token)) return true;
  const auto macro = macros.find(token.text);
  return macro != macros.end() && std::ranges::any_of(*macro->second, is_device_marker) &&
         std::ranges::none_of(*macro->second, [](const Token& each) { return is_one_of(each.text, "{ ;"); });
}

/// Splits at the commas that are outside all brackets.
std::vector<std::pair<std::size_t, std::size_t>> list_items(const Tokens& tokens, std::size_t begin,
                                                            std::size_t end) {
  std::vector<std::pair<std::size_t, std::size_t>> items;
  int angles = 0;
  for (std::size_t i = begin; i < end; i = tokens.skip(i)) {
    angles += tokens.text(i) == "<" ? 1 : tokens.text(i) == ">" && angles > 0 ? -1 : 0;
    if (tokens.text(i) == "," && angles == 0) items.emplace_back(std::exchange(begin, i + 1), i);
  }
  if (begin < end) items.emplace_back(begin, end);
  return items;
}

/// The name is empty if it has none.
Parameter parameter_of(const Tokens& tokens, std::size_t begin, std::size_t end) {
  std::size_t last = begin;
  bool has_type = false;
  for (std::size_t i = tokens.skip(begin); i < end && tokens.text(i) != "="; i = tokens.skip(i)) {
    if (tokens.peek(i).opens() || tokens.text(i) == "__attribute__") continue;
    has_type |= tokens.peek(last).is_word() && !is_one_of(tokens.text(last), kQualifiers);
    last = i;
  }
  const bool named = has_type && tokens.peek(last).is_word() && tokens.text(last - 1) != "::" &&
                     !is_one_of(tokens.text(last), kTypeWords);
  if (!named) return {.type = tokens.spell(begin, end)};
  return {std::string(tokens.text(last)), tokens.spell(begin, last), tokens.text(last - 1) == "..."};
}

void add_parameters(const Tokens& tokens, std::size_t begin, std::size_t end, const Macros& macros,
                    std::vector<Parameter>& parameters) {
  for (const auto& [first, past] : list_items(tokens, begin, end)) {
    if (past == first + 1 && tokens.text(first) == "void") continue;
    if (const auto macro = macros.find(tokens.text(first)); past == first + 1 && macro != macros.end()) {
      Macros others = macros;
      others.erase(macro->first);
      add_parameters(*macro->second, 1, macro->second->size(), others, parameters);
    } else {
      parameters.push_back(parameter_of(tokens, first, past));
    }
  }
}

/// The parenthesis that opens the parameters of the function marked at `marker`.
std::size_t find_parameters(const Tokens& tokens, std::size_t marker) {
  int angles = 0;
  for (std::size_t i = marker; i < tokens.size(); i = tokens.skip(i)) {
    const std::string_view text = tokens.text(i);
    if (text == "operator") {
      for (i += 2; i < tokens.size() && tokens.text(i) != "(";) ++i;
      return i;
    }
    if (text == ";" || text == "{" || tokens[i].closes() || (text == "=" && angles == 0)) break;
    angles += text == "<" ? 1 : text == ">" && angles > 0 ? -1 : 0;
    if (text == "(" && angles == 0 && !is_one_of(tokens.text(i - 1), kSpecifiersWithArguments) &&
        !(tokens.text(tokens.skip(i)) == "(" || tokens.text(tokens.skip(i)) == "void"))
      return i;
  }
  return kNoToken;
}

/// The opening brace, if what follows the parameters is a definition.
std::size_t find_body(const Tokens& tokens, std::size_t parameters, const Macros& macros) {
  bool initialises = false;
  for (std::size_t i = tokens.skip(parameters); i < tokens.size(); i = tokens.skip(i)) {
    if (is_one_of(tokens.text(i), "; =") || tokens[i].closes() || marks_device(tokens[i], macros)) break;
    initialises |= tokens.text(i) == ":";
    if (tokens.text(i) == "{" && (!initialises || tokens.peek(i - 1).closes()))
      return tokens[i].partner == kNoToken ? kNoToken : i;
  }
  return kNoToken;
}

bool is_triple(const Tokens& tokens, std::size_t at, std::string_view mark) {
  return tokens.text(at) == mark && tokens.text(at + 1) == mark && tokens.text(at + 2) == mark &&
         tokens[at].touches(tokens[at + 1]) && tokens[at + 1].touches(tokens[at + 2]);
}

/// Walks back over `a::b<c>`, `a##b`, `a.b[c]`, `A(b)` and `(a)`.
std::size_t start_of_callee(const Tokens& tokens, std::size_t past) {
  const auto is_name = [&](std::size_t i) {
    return tokens.peek(i).is_word() && !is_one_of(tokens.text(i), "return else do if while for switch");
  };
  for (std::size_t at = past - 1; at < tokens.size(); --at) {
    if (tokens.text(at) == ">") {
      at = tokens.opening_angle(at);
    } else if (is_one_of(tokens.text(at), ") ]")) {
      at = tokens[at].partner;
      if (!is_name(at - 1) && tokens.text(at - 1) != "]") return at;
    } else {
      if (tokens.text(at - 1) == "template") --at;
      if (!is_one_of(tokens.text(at - 1), ":: ## . ->")) return at;
      --at;
      if (tokens.text(at) == "::" && !is_name(at - 1) && tokens.text(at - 1) != ">") return at;
    }
  }
  return kNoToken;
}

}  // namespace

bool is_device_marker(const Token& token) {
  return token.text.starts_with("__") && is_one_of(token.text, kMarkers);
}

std::size_t macro_body(const Tokens& tokens) {
  return tokens.text(1) == "(" && tokens[0].touches(tokens[1]) ? tokens.skip(1) : 1;
}

Macros plain_macros(const Unit& unit) {
  Macros macros;
  for (const SourceFile& file : unit.files) {
    for (const auto& [name, tokens] : file.tokens.directives) {
      if (name == "define" && tokens.size() > 1 && macro_body(tokens) == 1) macros[tokens.text(0)] = &tokens;
    }
  }
  return macros;
}

bool DeviceFunction::has(std::string_view specifier) const {
  return std::ranges::find(specifiers, specifier) != specifiers.end();
}

std::vector<DeviceFunction> device_functions(const Tokens& tokens, const Macros& macros) {
  std::vector<DeviceFunction> functions;
  std::size_t start = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (is_one_of(tokens.text(i), "; { }")) start = i + 1;
    if (!tokens[i].is_word() || !marks_device(tokens[i], macros)) continue;
    const std::size_t open = find_parameters(tokens, i);
    if (tokens.peek(open).partner == kNoToken) continue;
    DeviceFunction function = {.start = start, .name = open - 1, .body = find_body(tokens, open, macros)};
    if (tokens.text(function.name) == ">" && tokens.opening_angle(function.name) != kNoToken)
      function.name = tokens.opening_angle(function.name) - 1;
    if (function.name <= i || function.name >= open) continue;
    for (std::size_t at = start; at < function.name; ++at) {
      const auto macro = macros.find(tokens.text(at));
      if (macro == macros.end()) function.specifiers.emplace_back(tokens.text(at));
      for (std::size_t part = 1; macro != macros.end() && part < macro->second->size(); ++part)
        function.specifiers.emplace_back(macro->second->text(part));
    }
    if (function.is_kernel())
      add_parameters(tokens, open + 1, tokens[open].partner, macros, function.parameters);
    function.end = tokens.peek(function.body).partner;
    // Not past the body: another branch of a conditional may hold another head for it.
    i = tokens[open].partner;
    start = i + 1;
    functions.push_back(std::move(function));
  }
  return functions;
}

std::vector<LaunchSyntax> launches(const Tokens& tokens) {
  std::vector<LaunchSyntax> found;
  for (std::size_t i = 1; i < tokens.size(); ++i) {
    if (!is_triple(tokens, i, "<") || tokens.text(i - 1) == "operator") continue;
    std::size_t close = i + 3;
    const auto is_close = [&] { return is_triple(tokens, close, ">") && tokens.text(close + 3) != ">"; };
    while (close < tokens.size() && tokens.text(close) != ";" && !is_close()) close = tokens.skip(close);
    const std::size_t callee = start_of_callee(tokens, i);
    if (!is_close() || callee == kNoToken) continue;
    found.push_back({callee, i, close});
    i = close + 2;
  }
  return found;
}

}  // namespace opsmith::toolchain
