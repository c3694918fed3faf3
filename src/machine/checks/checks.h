#pragma once

#include <memory>
#include <string>
#include <vector>

#include "machine/engine.h"

namespace opsmith::machine {

/// All of them, for one launch.
std::vector<std::unique_ptr<Watch>> make_checks(Stage& stage);

// One file each.
std::unique_ptr<Watch> watch_bounds(Stage& stage);
std::unique_ptr<Watch> watch_flags(Stage& stage);
std::unique_ptr<Watch> watch_on_chip_races(Stage& stage);
std::unique_ptr<Watch> watch_shared_races(Stage& stage);
std::unique_ptr<Watch> watch_initialisation(Stage& stage);

/// "vector core 3", by its number among those of its kind in the launch.
std::string name_of_agent(const Stage& stage, std::uint32_t agent);

/// "Add reads 8192 bytes of UB".
std::string describe_access(Site site, bool write, std::uint64_t bytes, const char* memory);

/// One side of a race.
struct Party {
  Site site;
  bool write;
  std::string where;  ///< "MTE2", or "MTE3 of vector core 1"
};

/// All but the fix.
Fault race_between(const Party& earlier, const Party& later, std::uint64_t bytes, const char* memory);

}  // namespace opsmith::machine
