#pragma once

#include <cstdint>
#include <vector>

#include "machine/instruction.h"

namespace opsmith::machine {

/// Tells flags that are written and polled by copies from data that is raced for. The two look alike, except
/// that a poller comes back. So a core's first small writes of integers are held back, and land one core to a
/// window: a poller then has to spin and is known by that, while a reader that does not is caught in its
/// race.
class Polling {
 public:
  /// `loads` counts the scalar unit's loads. `anyone_polls` is of the launch, as of the last window.
  FlagRole role_of(const Instruction& instruction, std::uint64_t loads, bool anyone_polls);

  [[nodiscard]] bool is_poll(Site site) const;
  [[nodiscard]] bool has_polled() const { return !poll_sites_.empty(); }

 private:
  struct Look {
    Address address;
    std::uint64_t loads;
    std::size_t addresses_seen;
  };

  std::vector<Look> looks_;  ///< Since the core last moved any other data to or from shared memory.
  std::vector<Address> poll_sites_;
  int held_back_ = 0;
};

}  // namespace opsmith::machine
