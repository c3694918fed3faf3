#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "chips/chip.h"

namespace opsmith {

struct ChipFamily {
  Chip shared;  ///< The figures that its chips have in common.
  std::vector<std::string> aliases;
  std::string default_chip;
};

struct ChipTable {
  std::vector<Chip> chips;
  std::vector<ChipFamily> families;
  std::map<std::string, std::string> sources;  ///< What the tags in Chip::evidence stand for.
};

ChipTable builtin_chips();

/// Applies a user's TOML. A known name changes that chip; a new one goes first, so it wins ties.
void add_chips(ChipTable& table, std::string_view toml, const std::string& path);

// Names are matched without case, punctuation or a leading "Ascend". Null if there is none.
const Chip* find_chip(const ChipTable& table, std::string_view name);
const ChipFamily* find_family(const ChipTable& table, std::string_view name);

/// The chip of that name, else the default of the family of that name, else an Error with a suggestion.
const Chip& require_chip(const ChipTable& table, std::string_view name);

}  // namespace opsmith
