#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "machine/clock.h"
#include "machine/device.h"

namespace opsmith::machine {

using SharedClock = std::shared_ptr<const Clock>;

/// Copies the clock only if it has changed. The lane of loads always has, and is left out.
const SharedClock& renew(SharedClock& kept, Clock clock);

/// Which lines a scalar unit may hold, and since when. It holds no values. Clean lines make way for others;
/// dirty ones stay until they are flushed, since the hardware promises no more.
class ScalarCache {
 public:
  explicit ScalarCache(std::uint32_t lines) : capacity_(lines) {}

  /// Calls `visit(part, filled)` for stretches of lines that entered the cache at one time.
  template <typename Visit>
  void fetch(const Region& region, Clock now, const Visit& visit) {
    lines_.resize(capacity_);
    renew(now_, std::move(now));
    for_each_span(region, [&](Span span) {
      SharedClock filled;
      Address start = span.start;
      for (Address address = whole_lines(span).start; address < span.end; address += kLineBytes) {
        const Line& line = bring(address);
        if (line.filled == filled) continue;
        if (filled) visit(Span{std::exchange(start, address), address}, filled);
        filled = line.filled;
      }
      visit(Span{start, span.end}, filled);
    });
  }

  void fetch(const Region& region, Clock now);

  void store(Span span, Clock now);

  /// All lines for an empty span. Returns those that may have been dirty.
  std::vector<Span> flush(Span lines);

 private:
  struct Line {
    Address address = 0;
    SharedClock filled;
  };

  Line& line_at(Address address) { return lines_[address / kLineBytes & (capacity_ - 1)]; }

  const Line& bring(Address address) {
    Line& line = line_at(address);
    if (std::exchange(line.address, address) != address && line.filled != now_) line.filled = now_;
    return line;
  }

  std::uint32_t capacity_;  ///< A power of two.
  std::vector<Line> lines_;
  SharedClock now_;
  std::vector<Span> dirty_;
  std::size_t compact_at_ = 1024;
};

}  // namespace opsmith::machine
