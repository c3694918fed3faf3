// Where the kernels, the device functions and the launches are among the tokens.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "toolchain/sources.h"

namespace opsmith::toolchain {

/// A unit's macros without parameters, by name. One that has several definitions is listed with its last.
using Macros = std::map<std::string_view, const Tokens*>;

Macros plain_macros(const Unit& unit);

/// `__aicore__`, `__global__` and their kin.
bool is_device_marker(const Token& token);

struct Parameter {
  std::string name;
  std::string type;
  bool is_pack = false;
};

/// A function that is marked for the device. The numbers are indices of tokens.
struct DeviceFunction {
  std::size_t start = 0;
  std::size_t name = 0;                 ///< Its last token.
  std::size_t body = kNoToken;          ///< The opening brace. None for a declaration.
  std::size_t end = kNoToken;           ///< The closing brace.
  std::vector<std::string> specifiers;  ///< What precedes the name, with macros of markers expanded.
  std::vector<Parameter> parameters;

  [[nodiscard]] bool has(std::string_view specifier) const;
  [[nodiscard]] bool is_kernel() const { return has("__global__"); }
};

std::vector<DeviceFunction> device_functions(const Tokens& tokens, const Macros& macros);

/// `callee<<<configuration>>>`
struct LaunchSyntax {
  std::size_t callee = 0;
  std::size_t open = 0;   ///< The first `<`.
  std::size_t close = 0;  ///< The first `>`.
};

std::vector<LaunchSyntax> launches(const Tokens& tokens);

/// Where the body of a macro begins among the tokens of its `#define`.
std::size_t macro_body(const Tokens& tokens);

}  // namespace opsmith::toolchain
