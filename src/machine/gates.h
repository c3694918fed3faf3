#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "machine/address_space.h"
#include "machine/clock.h"

namespace opsmith::machine {

/// One core's full/empty bits. Each unit carries the clock of the instruction that last flipped it.
class Gates {
 public:
  Gates(Address first_memory, std::uint32_t unit_bytes)
      : first_memory_(first_memory), unit_bytes_(unit_bytes) {}

  /// If every unit is as the operand needs it, `clock` learns theirs.
  bool pass(const Operand& operand, Clock& clock);
  void flip(const Operand& operand, const Clock& clock, Site site);

  /// Who filled a unit that nobody has drained.
  [[nodiscard]] std::optional<Site> left_full() const;
  void clear();

 private:
  struct Unit {
    bool full = false;
    Site site;
    std::shared_ptr<const Clock> clock;
  };

  template <typename Visit>
  void for_each_unit(const Region& region, const Visit& visit);

  Address first_memory_;
  std::uint32_t unit_bytes_;
  std::array<std::vector<Unit>, kMaxMemories> units_;
};

}  // namespace opsmith::machine
