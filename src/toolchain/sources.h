// The user's files that make up one translation unit.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "toolchain/tokens.h"

namespace opsmith::toolchain {

/// Its tokens point into it, so it stays where it is made.
struct SourceFile {
  std::string path;  ///< Absolute.
  std::string text;
  TokenizedFile tokens;
  /// From the index of an `#include` among the directives to that of the file in the unit.
  std::map<std::size_t, std::size_t> includes;

  SourceFile(std::string file_path, std::string bytes);
  SourceFile(const SourceFile&) = delete;
  SourceFile& operator=(const SourceFile&) = delete;

  /// The code, then the body of each macro.
  [[nodiscard]] std::vector<const Tokens*> streams() const;
};

struct Unit {
  std::deque<SourceFile> files;             ///< The source comes first.
  std::vector<std::string> other_includes;  ///< Headers that are not the user's, as spelt.
};

/// Follows includes in all branches of conditionals.
Unit read_unit(const std::string& path, const std::vector<std::string>& include_folders);

/// Absolute, and without links among its folders.
std::string full_path(const std::string& path);

/// An Error if it cannot be read.
std::string read_source(const std::string& path);

}  // namespace opsmith::toolchain
