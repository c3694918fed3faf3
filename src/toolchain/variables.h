// Variables that device code cannot compute with, found by name. A name that may mean anything else is left
// out.
#pragma once

#include <map>
#include <set>
#include <string_view>

#include "toolchain/outline.h"

namespace opsmith::toolchain {

/// By name, whether it holds many doubles, as a pointer, an array or a tensor does.
using Doubles = std::map<std::string_view, bool>;

struct Variables {
  Doubles double_members;
  Doubles own_doubles;                      ///< Of the function at hand.
  std::set<std::string_view> host_globals;  ///< Host code assigns to them, which a core does not see.
};

Variables variables_of(const Unit& unit, const Macros& macros);

/// Its parameters, pointers and tensors. A local value is reported where it is declared.
Doubles doubles_of(const Tokens& tokens, const DeviceFunction& function);

/// "double" or "host_global" if [begin, end) computes with the one or uses the other. Else empty.
std::string_view host_only_variable(const Tokens& tokens, std::size_t begin, std::size_t end,
                                    const Variables& variables);

}  // namespace opsmith::toolchain
