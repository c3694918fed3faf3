// Races in shared memory, within a core and between cores, and what the scalar unit's cache adds to them.
// Each core notes its accesses during a window, and they are compared between windows.

#include <cstring>
#include <map>

#include "machine/checks/checks.h"
#include "machine/checks/read_log.h"

namespace opsmith::machine {
namespace {

using Mode = SharedAccess::Mode;
using SharedClock = std::shared_ptr<const Clock>;

/// A write of more is data, and hands on no clock.
constexpr std::uint64_t kFlagBytes = 64;

bool is_zero(const Region& region) {
  bool zero = *pointer_to<char>(region.address) == 0;
  if (!zero) return false;
  for_each_span(region, [&](Span span) {
    zero = zero && *pointer_to<char>(span.start) == 0 &&
           std::memcmp(pointer_to(span.start), pointer_to(span.start + 1), span.bytes() - 1) == 0;
  });
  return zero;
}

/// Copies the clock only if it has changed. The lane of loads always has, and is left out.
const SharedClock& renew(SharedClock& kept, Clock clock) {
  clock.own[kPromptLane] = 0;
  if (!kept || kept->own != clock.own || kept->others != clock.others)
    kept = std::make_shared<const Clock>(std::move(clock));
  return kept;
}

struct Shared {
  explicit Shared(Stage& stage) : history(stage) {}

  SharedHistory history;
  std::map<Allocation*, std::vector<std::shared_ptr<ReadLog>>> unwritten;
  std::vector<Allocation*> written;
};

class SharedRaces : public Observer {
 public:
  SharedRaces(Engine& core, Shared& shared) : core_(core), shared_(shared) {}

  void begin_block() override {
    logs_.clear();
    flags_written_ = 0;
  }

  void after(const Turn& turn) override {
    for (std::size_t i = 0; i < turn.footprints.size(); ++i) {
      if (turn.footprints[i].memory == Footprint::kShared && !turn.footprints[i].hull.empty()) note(turn, i);
    }
  }

  void on_flush(Span lines, const Stamp& stamp) override {
    const bool all = lines.empty();
    if (all) cache_.clear();
    for (Address line = lines.start; line < lines.end && !cache_.empty(); line += kLineBytes) {
      if (slot_of(line).address == line) slot_of(line) = {};
    }
    if (dirty_.empty()) return;
    const auto clock = std::make_shared<const Clock>(core_.clock(kScalar));
    for (const Span span : all ? std::exchange(dirty_, {}) : std::vector{lines})
      notes_.push_back({{span.start, span.bytes()}, {.stamp = stamp, .release = clock}});
    ++flags_written_;
  }

  void settle() override {
    // A poller's first look was noted as any other read.
    if (core_.polling().has_polled()) {
      std::erase_if(notes_, [&](const Note& note) { return core_.polling().is_poll(note.access.site); });
      std::erase_if(new_logs_,
                    [&](const auto& entry) { return core_.polling().is_poll(entry.second->site()); });
    }
    for (auto& [allocation, log] : new_logs_) shared_.unwritten[allocation].push_back(std::move(log));
    new_logs_.clear();
  }

  /// Once every core has handed in its logs.
  void compare() {
    for (Allocation* allocation : std::exchange(newly_written_, {})) {
      if (std::exchange(allocation->written, true)) continue;
      shared_.written.push_back(allocation);
      for (const auto& log : std::exchange(shared_.unwritten[allocation], {})) log->replay(shared_.history);
    }
    for (const Note& note : notes_) {
      if (note.access.site.return_address == 0) {
        shared_.history.write_back(hull_of(note.region), note.access.stamp, note.access.release);
      } else {
        shared_.history.add(note.region, note.access, note.clock, note.cached_since.get());
      }
    }
    notes_.clear();
  }

 private:
  /// One without a site is a write-back.
  struct Note {
    Region region;
    SharedAccess access;
    Clock clock = {};
    SharedClock cached_since = {};
  };

  struct CachedLine {
    Address address = 0;
    SharedClock filled;
  };

  CachedLine& slot_of(Address line) { return cache_[line / kLineBytes % cache_.size()]; }

  /// Whether two accesses meet is seen only later, so here the compiler's events are taken to be everywhere.
  [[nodiscard]] Clock clock_of(Pipe pipe) const {
    Clock clock = core_.clock(pipe);
    const unsigned ordered = core_.kind().scalar_ordered_pipes;
    if ((ordered >> pipe & 1) != 0) clock.own[kScalar] = core_.issued()[kScalar];
    for (Pipe other = 0; pipe == kScalar && other < kMaxPipes; ++other) {
      if ((ordered >> other & 1) != 0) clock.own[other] = core_.issued()[other];
    }
    return clock;
  }

  /// Calls `visit(part, filled)` for stretches of lines that entered the cache at one time.
  template <typename Visit>
  void through_cache(Span span, const Visit& visit) {
    if (cache_.empty()) cache_.resize(core_.architecture().cache_lines);
    renew(now_, clock_of(kScalar));
    SharedClock filled;
    Address start = span.start;
    for (Address line = span.start - span.start % kLineBytes; line < span.end; line += kLineBytes) {
      CachedLine& slot = slot_of(line);
      if (slot.address != line) slot.address = line, slot.filled = now_;
      if (slot.filled == filled) continue;
      if (filled) visit(Span{std::exchange(start, line), line}, filled);
      filled = slot.filled;
    }
    visit(Span{start, span.end}, filled);
  }

  void note_cached_store(Span span, SharedAccess access, const Clock& clock) {
    through_cache(span, [](Span, const SharedClock&) {});
    const Span lines = {span.start - span.start % kLineBytes,
                        (span.end + kLineBytes - 1) / kLineBytes * kLineBytes};
    access.unflushed = true;
    for (Address at = span.start; at < span.end;) {
      const Address line = at - at % kLineBytes;
      const bool whole = at == line && span.end - at >= kLineBytes;
      const Address end = whole ? span.end - span.end % kLineBytes : std::min(span.end, line + kLineBytes);
      access.mode = whole ? Mode::write : Mode::line;
      access.bytes_in_line = bytes_in_line({std::exchange(at, end), end});
      notes_.push_back({{line, whole ? end - line : kLineBytes}, access, clock});
    }
    if (!dirty_.empty() && lines.start <= dirty_.back().end && dirty_.back().start <= lines.end) {
      dirty_.back() = {std::min(dirty_.back().start, lines.start), std::max(dirty_.back().end, lines.end)};
    } else {
      dirty_.push_back(lines);
    }
    if (dirty_.size() >= compact_dirty_at_) compact_dirty();
  }

  void compact_dirty() {
    std::ranges::sort(dirty_, {}, &Span::start);
    std::size_t kept = 0;
    for (const Span span : dirty_) {
      if (span.start > dirty_[kept].end) dirty_[++kept] = span;
      dirty_[kept].end = std::max(dirty_[kept].end, span.end);
    }
    dirty_.resize(kept + 1);
    compact_dirty_at_ = 2 * dirty_.size() + 1024;
  }

  ReadLog& log_for(Allocation* allocation, const SharedAccess& access) {
    for (const auto& log : logs_) {
      if (log->is_for(allocation, access.site)) return *log;
    }
    new_logs_.emplace_back(allocation, logs_.emplace_back(std::make_shared<ReadLog>(allocation, access)));
    return *logs_.back();
  }

  /// Those that have landed in an earlier window need no spin.
  [[nodiscard]] bool copies_flags(const Instruction& instruction, Span span) const {
    return instruction.flag_role != FlagRole::none &&
           (core_.polling().is_poll(instruction.site) ||
            shared_.history.has_new_flags(span, core_.clock(instruction.pipe), core_.place().agent));
  }

  void note(const Turn& turn, std::size_t index) {
    const Instruction& instruction = turn.instruction;
    const Region& region = instruction.operands[index].region;
    const auto [hull, allocation, memory] = turn.footprints[index];
    SharedAccess access = {
        .stamp = turn.stamp, .site = instruction.site, .epoch = core_.signals_sent() + flags_written_};
    const bool is_written = allocation->written || std::ranges::count(newly_written_, allocation) > 0;
    if (instruction.operands[index].use != Use::read) {
      if (!is_written) newly_written_.push_back(allocation);
      access.mode = instruction.atomic.mode != Atomic::Mode::none    ? Mode::atomic
                    : instruction.pipe != kScalar && is_zero(region) ? Mode::clear
                                                                     : Mode::write;
      if (turn.route == Route::cache) {
        access.release = renew(last_release_, core_.clock(kScalar));
      } else if (region.bytes <= kFlagBytes) {
        access.release = std::make_shared<const Clock>(core_.clock(instruction.pipe));
      }
      access.is_flag = instruction.flag_role == FlagRole::write;
      if (turn.route == Route::cache) return note_cached_store(hull, access, clock_of(kScalar));
      if (instruction.pipe == kScalar || access.is_flag) ++flags_written_;
      notes_.push_back({region, std::move(access), clock_of(instruction.pipe)});
    } else if (turn.reads_flag || copies_flags(instruction, hull)) {
      core_.acquire(instruction.pipe, shared_.history.released(hull));
      if (turn.route == Route::cache) through_cache(hull, [](Span, const SharedClock&) {});
    } else if (!is_written) {
      if (turn.route == Route::cache) through_cache(hull, [](Span, const SharedClock&) {});
      log_for(allocation, access).add(region, access.stamp.tick, access.epoch);
    } else if (turn.route == Route::cache) {
      through_cache(hull, [&](Span part, const SharedClock& filled) {
        notes_.push_back({{part.start, part.bytes()}, access, clock_of(kScalar), filled});
      });
    } else {
      notes_.push_back({region, access, clock_of(instruction.pipe)});
    }
  }

  Engine& core_;
  Shared& shared_;
  std::vector<Note> notes_;
  std::vector<Allocation*> newly_written_;
  std::vector<std::shared_ptr<ReadLog>> logs_;
  std::vector<std::pair<Allocation*, std::shared_ptr<ReadLog>>> new_logs_;
  std::uint32_t flags_written_ = 0;

  std::vector<CachedLine> cache_;
  SharedClock now_;
  SharedClock last_release_;
  std::vector<Span> dirty_;
  std::size_t compact_dirty_at_ = 1024;
};

class SharedWatch : public Watch {
 public:
  explicit SharedWatch(Stage& stage) : shared_(stage) {}

  void observe(Engine& engine, Observers& observers) override {
    cores_.push_back(&observers.add<SharedRaces>(engine, shared_));
  }

  void end_window() override { std::ranges::for_each(cores_, &SharedRaces::compare); }

  void end_launch() override {
    for (Allocation* allocation : shared_.written) allocation->written = false;
  }

 private:
  Shared shared_;
  std::vector<SharedRaces*> cores_;
};

}  // namespace

std::unique_ptr<Watch> watch_shared_races(Stage& stage) { return std::make_unique<SharedWatch>(stage); }

}  // namespace opsmith::machine
