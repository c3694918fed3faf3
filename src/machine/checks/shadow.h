#pragma once

#include <array>
#include <map>
#include <vector>

#include "machine/region.h"

namespace opsmith::machine {

/// The accesses that a later one could still race with, by ranges of addresses.
template <typename Access>
class Shadow {
 public:
  struct Cell {
    Address start;
    std::vector<Access> accesses;
  };

  /// By the cell's end.
  using Cells = std::map<Address, Cell>;
  using Iterator = typename Cells::iterator;

  /// Cuts cells at the ends of the span, fills the gaps, and calls `visit(Span, accesses)` for each. Returns
  /// the first.
  template <typename Visit>
  Iterator update(Span span, const Visit& visit) {
    Hint& hint = hints_[(span.start * 0x9E3779B97F4A7C15) >> 58];
    auto cell = hint.erasures == erasures_ && hint.cell->second.start == span.start
                    ? hint.cell
                    : cells_.upper_bound(span.start);
    for (Address at = span.start;; ++cell) {
      if (cell == cells_.end() || cell->second.start > at) {
        const Address end = cell == cells_.end() ? span.end : std::min(span.end, cell->second.start);
        cell = cells_.emplace_hint(cell, end, Cell{at});
      }
      if (cell->second.start < at) split(cell, at);
      if (cell->first > span.end) cell = split(cell, span.end);
      if (at == span.start) hint = {cell, erasures_};
      visit(Span{at, cell->first}, cell->second.accesses);
      at = cell->first;
      if (at == span.end) return hint.cell;
    }
  }

  /// Changes nothing, so several threads may call it at once.
  template <typename Visit>
  void look(Span span, const Visit& visit) const {
    for (auto cell = cells_.upper_bound(span.start); cell != cells_.end() && cell->second.start < span.end;
         ++cell)
      visit(Span{std::max(span.start, cell->second.start), std::min(span.end, cell->first)},
            cell->second.accesses);
  }

  /// Makes one cell of those from `first` to `end`, which the caller has made alike.
  void merge(Iterator first, Address end) {
    const auto last = cells_.find(end);
    last->second.start = first->second.start;
    cells_.erase(first, last);
    ++erasures_;
  }

  /// Makes one cell of the two before this one, if they adjoin and `absorb(later, earlier)` agrees.
  template <typename Absorb>
  void merge_behind(Iterator cell, const Absorb& absorb) {
    if (cell == cells_.begin() || std::prev(cell) == cells_.begin()) return;
    const auto later = std::prev(cell);
    const auto earlier = std::prev(later);
    if (earlier->first != later->second.start || !absorb(later->second.accesses, earlier->second.accesses))
      return;
    later->second.start = earlier->second.start;
    cells_.erase(earlier);
    ++erasures_;
  }

  void clear() {
    cells_.clear();
    ++erasures_;
  }

 private:
  /// Loops come back to the same few addresses.
  struct Hint {
    Iterator cell;
    std::uint64_t erasures = 0;
  };

  /// Returns the lower part.
  Iterator split(Iterator cell, Address at) {
    const auto lower = cells_.emplace_hint(cell, at, cell->second);
    cell->second.start = at;
    return lower;
  }

  Cells cells_;
  std::array<Hint, 64> hints_ = {};
  std::uint64_t erasures_ = 1;
};

}  // namespace opsmith::machine
