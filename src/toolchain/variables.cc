#include "toolchain/variables.h"

#include <algorithm>
#include <optional>

#include "base/text.h"

namespace opsmith::toolchain {
namespace {

constexpr std::string_view kNumberTypes = "float half int long short unsigned char bool";

bool is_number_type(std::string_view word) { return is_one_of(word, kNumberTypes) || word.ends_with("_t"); }

/// What stands before a declarator's name, `*` and `&`.
std::size_t type_before(const Tokens& tokens, std::size_t name) {
  std::size_t at = name - 1;
  while (is_one_of(tokens.text(at), "* & const volatile __restrict __restrict__")) --at;
  return at;
}

/// The first name of a list such as `double a, b`, for any of them.
std::size_t first_of_list(const Tokens& tokens, std::size_t name) {
  while (tokens.text(name - 1) == "," && tokens.peek(name - 2).is_word()) name -= 2;
  return name;
}

/// Errs towards yes, since that only keeps a name from being reported.
bool may_declare(const Tokens& tokens, std::size_t name) {
  const std::string_view after = tokens.text(name + 1);
  if (!is_one_of(after, "; , = ) ( [ ] { : >")) return false;
  const std::size_t first = first_of_list(tokens, name);
  if (tokens.text(first - 1) == "," && is_one_of(after, "; =")) return true;
  const std::size_t type = type_before(tokens, first);
  const std::string_view text = tokens.text(type);
  if (text == "[") return tokens.text(type_before(tokens, type)) == "auto";
  if (text == ">") return tokens.opening_angle(type) != kNoToken;
  if (!tokens.peek(type).is_word() || is_one_of(text, "return else case")) return false;
  // `a * b` is a product unless it begins a statement or `a` is plainly a type.
  return type == first - 1 || is_number_type(text) || is_one_of(text, "double auto void") ||
         is_one_of(tokens.text(type - 1), "; { } const __gm__ __ubuf__");
}

/// Whether the declared name holds many doubles. Nothing if it is of another type.
std::optional<bool> declared_double(const Tokens& tokens, std::size_t name) {
  if (tokens.text(name + 1) == "(") return std::nullopt;
  const std::size_t first = first_of_list(tokens, name);
  const std::size_t type = type_before(tokens, first);
  if (tokens.text(type) == ">" && tokens.text(type - 1) == "double" &&
      is_one_of(tokens.text(type - 3), "GlobalTensor LocalTensor"))
    return true;
  if (tokens.text(type) != "double") return std::nullopt;
  const bool is_constant = is_one_of(tokens.text(type - 1), "const constexpr static");
  const bool is_pointer = first == name && contains(tokens.spell(type, name), "*");
  if (is_constant && !is_pointer && !is_one_of(tokens.text(name + 1), ", ) ;")) return std::nullopt;
  return is_pointer || tokens.text(name + 1) == "[";
}

void drop_namesakes(const Tokens& tokens, std::size_t begin, std::size_t end, Doubles& doubles) {
  for (std::size_t i = begin; i < end && !doubles.empty(); ++i) {
    const auto known = doubles.find(tokens.text(i));
    if (known != doubles.end() && may_declare(tokens, i) && declared_double(tokens, i) != known->second)
      doubles.erase(known);
  }
}

/// Whether it has constants, whose members the compiler folds.
bool has_constants(const Unit& unit, std::string_view type) {
  return std::ranges::any_of(unit.files, [&](const SourceFile& file) {
    const Tokens& tokens = file.tokens.code;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (tokens.text(i) == type && tokens.text(i - 1) == "constexpr") return true;
    }
    return false;
  });
}

void add_members(const Unit& unit, const Tokens& tokens, Doubles& members) {
  for (std::size_t head = 0; head < tokens.size(); ++head) {
    if (!is_one_of(tokens.text(head), "struct class") || tokens.text(head + 2) != "{") continue;
    for (std::size_t i = head + 3; i < std::min(tokens[head + 2].partner, tokens.size());
         i = tokens.skip(i)) {
      const std::optional<bool> is_many = tokens[i].is_word() ? declared_double(tokens, i) : std::nullopt;
      if (is_many && !has_constants(unit, tokens.text(head + 1))) members[tokens.text(i)] = *is_many;
    }
  }
}

/// Variables at namespace scope that are not marked for the device.
void add_globals(const Tokens& tokens, std::set<std::string_view>& globals) {
  bool is_plain = true;
  for (std::size_t start = 0, i = 0; i < tokens.size();) {
    const std::string_view text = tokens.text(i);
    is_plain &= !text.starts_with("__") && !is_one_of(text, "constexpr using typedef template GM_ADDR (");
    if (is_plain && tokens[i].is_word() && is_one_of(tokens.text(i + 1), "= ; [") && may_declare(tokens, i))
      globals.insert(text);
    i = text == "{" && tokens.text(start) == "namespace" ? i + 1 : tokens.skip(i);
    if (!is_one_of(text, "; { }")) continue;
    start = i;
    is_plain = true;
  }
}

bool is_member_access(const Tokens& tokens, std::size_t name) {
  return is_one_of(tokens.text(name - 1), ". ->");
}

bool is_assigned(const Tokens& tokens, std::size_t name) {
  std::size_t at = name + 1;
  while (is_one_of(tokens.text(at), "[ .")) at = tokens.text(at) == "." ? at + 2 : tokens.skip(at);
  if (is_one_of(tokens.text(at), "+ - * / |")) ++at;
  return tokens.text(at) == "=" && tokens.text(at + 1) != "=";
}

std::set<std::string_view> host_globals(const Unit& unit, const Macros& macros) {
  std::set<std::string_view> globals;
  for (const SourceFile& file : unit.files) add_globals(file.tokens.code, globals);
  if (globals.empty()) return globals;
  std::map<std::string_view, int> declarations;
  std::set<std::string_view> assigned;
  for (const SourceFile& file : unit.files) {
    const Tokens& tokens = file.tokens.code;
    const std::vector<DeviceFunction> functions = device_functions(tokens, macros);
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (!globals.contains(tokens.text(i)) || is_member_access(tokens, i)) continue;
      const auto holds_it = [&](const DeviceFunction& each) { return each.body < i && i < each.end; };
      if (may_declare(tokens, i)) {
        ++declarations[tokens.text(i)];
      } else if (is_assigned(tokens, i) && std::ranges::none_of(functions, holds_it)) {
        assigned.insert(tokens.text(i));
      }
    }
  }
  std::erase_if(assigned, [&](std::string_view name) { return declarations[name] != 1; });
  return assigned;
}

/// Whether the double that this name leads to is an operand or is converted. To copy one is no computation.
bool is_computed_with(const Tokens& tokens, std::size_t name, bool is_many) {
  std::size_t before = name - 1;
  while (is_member_access(tokens, before + 1) && tokens.peek(before - 1).is_word()) before -= 2;
  std::size_t after = name + 1;
  if (is_many) {
    if (tokens.text(after) == "." && tokens.text(after + 1) == "GetValue") after += 2;
    // Brackets give a tensor's view, which something other than an operator follows or takes.
    if (is_one_of(tokens.text(after), "[ (")) {
      after = tokens.skip(after);
    } else if (tokens.text(before) == "*" && is_one_of(tokens.text(before - 1), "= ( + - * / ; {")) {
      --before;
    } else {
      return false;
    }
  }
  if (is_one_of(tokens.text(after), ". -> [ (") || tokens.text(before) == "&") return false;
  if (is_one_of(tokens.text(after), "+ - * / < >") || is_one_of(tokens.text(before), "+ - * / < >"))
    return true;
  const auto is_type_at = [&](std::size_t back) { return is_number_type(tokens.text(before - back)); };
  if (tokens.text(before) == "=")
    return is_one_of(tokens.text(before - 1), "+ - * / < >") ||
           (tokens.peek(before - 1).is_word() && is_type_at(2));
  if (tokens.text(before) == ")") return is_type_at(1) && tokens.text(before - 2) == "(";
  return tokens.text(before) == "(" &&
         (is_type_at(1) || (tokens.text(before - 4) == "static_cast" && is_type_at(2)));
}

}  // namespace

Variables variables_of(const Unit& unit, const Macros& macros) {
  Variables variables = {.host_globals = host_globals(unit, macros)};
  for (const SourceFile& file : unit.files) add_members(unit, file.tokens.code, variables.double_members);
  for (const SourceFile& file : unit.files) {
    for (const Tokens* tokens : file.streams())
      drop_namesakes(*tokens, 0, tokens->size(), variables.double_members);
  }
  return variables;
}

Doubles doubles_of(const Tokens& tokens, const DeviceFunction& function) {
  Doubles doubles;
  for (std::size_t i = function.name + 1; i < function.end; ++i) {
    const std::optional<bool> is_many = tokens[i].is_word() ? declared_double(tokens, i) : std::nullopt;
    if (is_many && (*is_many || i < function.body)) doubles[tokens.text(i)] = *is_many;
    // auto p = (__gm__ double*)address, or with a named cast.
    if (tokens.text(i) != "=" || tokens.text(type_before(tokens, i - 1)) != "auto") continue;
    std::size_t type = i + (tokens.text(i + 1) == "(" ? 2 : tokens.text(i + 1).ends_with("_cast") ? 3 : 0);
    while (is_one_of(tokens.text(type), "const __gm__ __ubuf__")) ++type;
    if (tokens.text(type) == "double" && tokens.text(type + 1) == "*") doubles[tokens.text(i - 1)] = true;
  }
  std::erase_if(doubles, [&](const auto& each) {
    int declarations = 0;
    for (std::size_t i = function.name + 1; i < function.end; ++i)
      declarations += tokens.text(i) == each.first && may_declare(tokens, i);
    return declarations != 1;
  });
  return doubles;
}

std::string_view host_only_variable(const Tokens& tokens, std::size_t begin, std::size_t end,
                                    const Variables& variables) {
  for (std::size_t i = begin; i < end; ++i) {
    const std::string_view word = tokens.text(i);
    if (is_one_of(word, "sizeof decltype") && tokens.text(i + 1) == "(") i = tokens.skip(i + 1) - 1;
    const bool is_member = is_member_access(tokens, i);
    const Doubles& doubles =
        !is_member && variables.own_doubles.contains(word) ? variables.own_doubles : variables.double_members;
    const auto known = doubles.find(word);
    if (known != doubles.end() && tokens.text(i - 1) != "::" && !may_declare(tokens, i) &&
        is_computed_with(tokens, i, known->second))
      return "double";
    if (!is_member && variables.host_globals.contains(word)) return "host_global";
  }
  return "";
}

}  // namespace opsmith::toolchain
