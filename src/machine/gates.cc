#include "machine/gates.h"

namespace opsmith::machine {

template <typename Visit>
void Gates::for_each_unit(const Region& region, const Visit& visit) {
  const Span hull = hull_of(region);
  const std::size_t memory = (hull.start - first_memory_) / kSlotBytes;
  const Address start = first_memory_ + memory * kSlotBytes;
  if (memory >= kMaxMemories || hull.end > start + kSlotBytes) return;  // The check of bounds will refuse it.
  std::vector<Unit>& units = units_[memory];
  units.resize(std::max(units.size(), (hull.end - start) / unit_bytes_ + 1));
  for_each_span(region, [&](Span span) {
    for (std::size_t i = (span.start - start) / unit_bytes_; i * unit_bytes_ < span.end - start; ++i)
      visit(units[i]);
  });
}

bool Gates::pass(const Operand& operand, Clock& clock) {
  if (operand.gate == Gate::reset) return true;
  const bool needs_full = operand.gate == Gate::when_full || operand.gate == Gate::drain;
  bool open = true;
  for_each_unit(operand.region, [&](const Unit& unit) { open = open && unit.full == needs_full; });
  if (!open) return false;
  const Clock* last = nullptr;
  for_each_unit(operand.region, [&](const Unit& unit) {
    if (unit.clock && unit.clock.get() != last) clock.join(*unit.clock);
    last = unit.clock.get();
  });
  return true;
}

void Gates::flip(const Operand& operand, const Clock& clock, Site site) {
  if (operand.gate == Gate::when_empty || operand.gate == Gate::when_full) return;
  const Unit flipped = {operand.gate == Gate::fill, site, std::make_shared<const Clock>(clock)};
  if (operand.gate == Gate::reset) {
    std::ranges::fill(units_.at((operand.region.address - first_memory_) / kSlotBytes), flipped);
    return;
  }
  for_each_unit(operand.region, [&](Unit& unit) { unit = flipped; });
}

std::optional<Site> Gates::left_full() const {
  for (const std::vector<Unit>& units : units_) {
    const auto found = std::ranges::find(units, true, &Unit::full);
    if (found != units.end()) return found->site;
  }
  return std::nullopt;
}

void Gates::clear() {
  for (std::vector<Unit>& units : units_) units.clear();
}

}  // namespace opsmith::machine
