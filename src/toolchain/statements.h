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

struct HostOnlyWord {
  std::size_t statement;  ///< A token before which another statement can be put.
  std::string_view word;  ///< "double" or "new"
};

/// Those that take effect at run time.
std::vector<HostOnlyWord> host_only_words(const Tokens& tokens, const DeviceFunction& function);

}  // namespace opsmith::toolchain
