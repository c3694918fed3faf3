#include "machine/clock.h"

namespace opsmith::machine {

using Entries = std::remove_const_t<Knowledge::element_type>;

Knowledge joined(const Knowledge& a, const Knowledge& b) {
  if (!a || !b || a == b) return a ? a : b;
  Entries both;
  both.reserve(std::max(a->size(), b->size()) + 1);
  auto next = b->begin();
  for (const auto& entry : *a) {
    while (next != b->end() && next->first < entry.first) both.push_back(*next++);
    both.push_back(entry);
    if (next != b->end() && next->first == entry.first) join(both.back().second, next++->second);
  }
  both.insert(both.end(), next, b->end());
  // Keeping the pointer lets later joins stop at comparing it.
  return both == *b ? b : both == *a ? a : std::make_shared<const Entries>(std::move(both));
}

Ticks ticks_of(const Knowledge& knowledge, std::uint32_t agent) {
  if (!knowledge) return {};
  const auto found = std::ranges::lower_bound(*knowledge, agent, {}, &Entries::value_type::first);
  return found != knowledge->end() && found->first == agent ? found->second : Ticks();
}

Knowledge Clock::exported(std::uint32_t self) const {
  return joined(others, std::make_shared<const Entries>(1, std::pair(self, own)));
}

void Clock::acquire(const Knowledge& knowledge, std::uint32_t self) {
  others = joined(others, knowledge);
  machine::join(own, ticks_of(knowledge, self));
}

}  // namespace opsmith::machine
