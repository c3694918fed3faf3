// Statements of device code that need rewriting.
#pragma once

#include <vector>

#include "toolchain/outline.h"

namespace opsmith::toolchain {

/// `__ubuf__ float x[64], y[64];` or `extern __ubuf__ char dynamic[];`. The numbers are indices of tokens.
struct ArrayDeclaration {
  std::size_t start = 0;
  std::size_t end = 0;  ///< The semicolon.
  std::vector<std::size_t> names;
  std::string_view memory;  ///< As abi::Memory calls it.
  bool is_dynamic = false;
};

std::vector<ArrayDeclaration> on_chip_arrays(const Tokens& tokens);

/// The first token of each statement in a block of the function, in order.
std::vector<std::size_t> statement_starts(const Tokens& tokens, const DeviceFunction& function);

/// Whether it is executed at run time, and another statement may be put before it.
bool takes_mark(const Tokens& tokens, const DeviceFunction& function, std::size_t statement);

/// "double" or "new" if [begin, end) computes with the one or allocates with the other. Else empty.
std::string_view host_only_word(const Tokens& tokens, std::size_t begin, std::size_t end);

}  // namespace opsmith::toolchain
