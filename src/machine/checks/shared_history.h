#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <tuple>

#include "machine/checks/shadow.h"
#include "machine/engine.h"

namespace opsmith::machine {

struct SharedAccess {
  enum class Mode : std::uint8_t {
    read,
    write,
    atomic,
    clear,  ///< A write of zeros. Cores may clear the same workspace at once.
    line,   ///< A store to part of a cache line. The rest is written back with whatever it held.
  };

  /// Of a read that may be of a flag. Its races count only if its line never polls.
  enum class Doubt : std::uint8_t { none, copy, fresh_load, direct_load };

  Stamp stamp;
  Site site;
  std::uint64_t bytes_in_line = UINT64_MAX;  ///< A bit for each that it touches.
  std::uint32_t epoch = 0;                   ///< How many signals and flags the core had sent.
  Mode mode = Mode::read;
  Doubt doubt = Doubt::none;
  bool is_flag = false;                  ///< A write that could be one: a scalar store, or a few integers.
  bool seen = false;                     ///< A write that was read as a flag, so it has landed.
  bool unflushed = false;                ///< Still in the scalar unit's cache.
  std::shared_ptr<const Clock> release;  ///< Of a write that is small enough to be a flag.

  [[nodiscard]] bool writes() const { return mode != Mode::read; }

  /// Whether the two differ only as rounds of a loop do, with nothing sent to another core between them.
  [[nodiscard]] bool continues(const SharedAccess& earlier) const {
    return stamp.agent == earlier.stamp.agent && site.return_address == earlier.site.return_address &&
           stamp.lane == earlier.stamp.lane && epoch == earlier.epoch && mode == earlier.mode &&
           seen == earlier.seen && doubt == earlier.doubt && bytes_in_line == earlier.bytes_in_line &&
           unflushed == earlier.unflushed;
  }
};

/// Which bytes of a line the span has, or all if it is not within one.
inline std::uint64_t bytes_in_line(Span span) {
  const std::uint64_t first = span.start % kLineBytes;
  return first + span.bytes() > kLineBytes ? UINT64_MAX : UINT64_MAX >> (kLineBytes - span.bytes()) << first;
}

/// What the cores of a launch have done to shared memory. Accesses must be added in an order that agrees with
/// their clocks.
class SharedHistory {
 public:
  explicit SharedHistory(Stage& stage) : stage_(stage) {}

  /// Reports its races with what came before. `cached_since` is the clock at which a load's line was filled.
  void add(const Region& region, const SharedAccess& access, const Clock& clock,
           const Clock* cached_since = nullptr);

  /// The agent's stores to these lines leave its cache.
  void write_back(Span lines, const Stamp& stamp, const std::shared_ptr<const Clock>& clock);

  /// Whether the clock misses writes to these bytes, and all of those are flags.
  [[nodiscard]] bool has_new_flags(Span span, const Clock& clock, std::uint32_t self) const;

  void mark_seen(Span span);

  void settle_doubts(const std::set<Address>& poll_sites);

  /// What the last writers of these bytes knew. That need not include earlier work of their pipes.
  [[nodiscard]] Knowledge released(Span span) const;

 private:
  enum class Hazard : std::uint8_t { none, race, unflushed, stale, shared_line };

  static Hazard hazard_of(const SharedAccess& earlier, const SharedAccess& later, Span part,
                          const Clock& clock, const Clock* cached_since);
  void report(Hazard hazard, const SharedAccess& earlier, const SharedAccess& later, Span part,
              const Clock& clock);

  struct Verdict {
    Fault fault;
    std::array<std::uint32_t, 2> agents;
    Address doubted_site;
  };

  void pass(const Verdict& verdict);

  Stage& stage_;
  std::vector<Verdict> doubts_;
  Shadow<SharedAccess> shadow_;
  std::set<std::tuple<Address, Address, std::uint32_t, Hazard, bool>> reported_;
};

}  // namespace opsmith::machine
