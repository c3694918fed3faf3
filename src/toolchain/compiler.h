// The user's own C++ compiler, and how each pass drives it.
#pragma once

#include <string>
#include <vector>

#include "toolchain/rewrite.h"

namespace opsmith::toolchain {

using Words = std::vector<std::string>;

inline Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

struct Compiler {
  Words command;         ///< With a launcher or options, as $CXX may have them.
  std::string identity;  ///< Changes when the compiler does.
  int version = 0;       ///< The major one.
  bool is_clang = false;
};

class Cache;

/// The one named, else $CXX, else the best that is installed. An Error if it is missing or too old.
Compiler find_compiler(const std::string& name, const Cache& cache);

/// `debuggable` gives up optimisation and keeps variables.
Words compile_options(const Compiler& compiler, Pass pass, bool debuggable);

}  // namespace opsmith::toolchain
