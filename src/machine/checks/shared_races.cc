// Races in shared memory, within a core and between cores, and what the scalar unit's cache adds to them.
// Each core notes its accesses during a window, and they are compared between windows.

#include <cstring>
#include <map>
#include <unordered_map>

#include "machine/checks/checks.h"
#include "machine/checks/read_log.h"
#include "machine/checks/scalar_cache.h"

namespace opsmith::machine {
namespace {

using Doubt = SharedAccess::Doubt;
using Mode = SharedAccess::Mode;

/// A write of more is data, and hands on no clock.
constexpr std::uint64_t kFlagBytes = 64;

bool is_integer(Element element) { return element >= Element::i4 && element <= Element::u64; }

bool is_zero(const Region& region) {
  bool zero = *pointer_to<char>(region.address) == 0;
  if (!zero) return false;
  for_each_span(region, [&](Span span) {
    zero = zero && *pointer_to<char>(span.start) == 0 &&
           std::memcmp(pointer_to(span.start), pointer_to(span.start + 1), span.bytes() - 1) == 0;
  });
  return zero;
}

struct Shared {
  explicit Shared(Stage& stage) : history(stage) {}

  SharedHistory history;
  std::map<Allocation*, std::vector<std::shared_ptr<ReadLog>>> unwritten;
  std::vector<Allocation*> written;
};

class SharedRaces : public Observer {
 public:
  SharedRaces(Engine& core, Shared& shared)
      : core_(core), shared_(shared), cache_(core.architecture().cache_lines) {}

  void begin_block() override {
    logs_.clear();
    flags_written_ = 0;
    writes_at_last_look_.clear();
  }

  void after(const Turn& turn) override {
    if (unexamined_copy_ != 0 && turn.stamp.lane == kPromptLane &&
        turn.footprints[0].memory != Footprint::kShared)
      poll_sites_.insert(std::exchange(unexamined_copy_, 0));
    for (std::size_t i = 0; i < turn.footprints.size(); ++i) {
      if (turn.footprints[i].memory == Footprint::kShared && !turn.footprints[i].hull.empty()) note(turn, i);
    }
  }

  void on_flush(Span lines, const Stamp& stamp) override {
    const std::vector<Span> dirty = cache_.flush(lines);
    if (dirty.empty()) return;
    const auto clock = std::make_shared<const Clock>(core_.clock(kScalar));
    for (const Span span : dirty)
      notes_.push_back({.region = {span.start, span.bytes()},
                        .access = {.stamp = stamp, .release = clock},
                        .type = Note::Type::write_back});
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

  [[nodiscard]] const std::set<Address>& poll_sites() const { return poll_sites_; }

  /// Once every core has handed in its logs.
  void compare() {
    for (Allocation* allocation : std::exchange(newly_written_, {})) {
      if (std::exchange(allocation->written, true)) continue;
      shared_.written.push_back(allocation);
      for (const auto& log : std::exchange(shared_.unwritten[allocation], {})) log->replay(shared_.history);
    }
    for (const Note& note : notes_) {
      if (note.type == Note::Type::flags_seen) {
        shared_.history.mark_seen(hull_of(note.region));
      } else if (note.type == Note::Type::write_back) {
        shared_.history.write_back(hull_of(note.region), note.access.stamp, note.access.release);
      } else {
        shared_.history.add(note.region, note.access, note.clock, note.cached_since.get());
      }
    }
    notes_.clear();
  }

 private:
  struct Note {
    enum class Type : std::uint8_t { access, write_back, flags_seen };

    Region region;
    SharedAccess access = {};
    Clock clock = {};
    SharedClock cached_since = {};
    Type type = Type::access;
  };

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

  void note_cached_store(Span span, SharedAccess access, const Clock& clock) {
    cache_.store(span, clock);
    access.unflushed = true;
    for (Address at = span.start; at < span.end;) {
      const Address line = at - at % kLineBytes;
      const bool whole = at == line && span.end - at >= kLineBytes;
      const Address end = whole ? span.end - span.end % kLineBytes : std::min(span.end, line + kLineBytes);
      access.mode = whole ? Mode::write : Mode::line;
      access.bytes_in_line = bytes_in_line({std::exchange(at, end), end});
      notes_.push_back({{line, whole ? end - line : kLineBytes}, access, clock});
    }
  }

  ReadLog& log_for(Allocation* allocation, const SharedAccess& access) {
    for (const auto& log : logs_) {
      if (log->is_for(allocation, access.site)) return *log;
    }
    new_logs_.emplace_back(allocation, logs_.emplace_back(std::make_shared<ReadLog>(allocation, access)));
    return *logs_.back();
  }

  void note_write(const Turn& turn, const Operand& operand, Span hull, SharedAccess access) {
    const Instruction& instruction = turn.instruction;
    const bool is_scalar = instruction.pipe == kScalar;
    const bool is_small = operand.region.bytes <= kFlagBytes;
    ++writes_;
    access.mode = instruction.atomic.mode != Atomic::Mode::none ? Mode::atomic
                  : !is_scalar && is_zero(operand.region)       ? Mode::clear
                                                                : Mode::write;
    access.is_flag = is_scalar || (is_small && is_integer(operand.element));
    if (turn.route == Route::cache) {
      access.release = renew(last_release_, core_.clock(kScalar));
      return note_cached_store(hull, access, clock_of(kScalar));
    }
    if (is_small) access.release = std::make_shared<const Clock>(core_.clock(instruction.pipe));
    if (is_scalar || instruction.flag_role == FlagRole::write) ++flags_written_;
    notes_.push_back({operand.region, std::move(access), clock_of(instruction.pipe)});
  }

  /// It acquires, but unless its line proves to poll, it is checked as well.
  void note_flag_read(const Turn& turn, const Region& region, Span hull, SharedAccess access) {
    const Pipe pipe = turn.instruction.pipe;
    const auto [last, is_first] = writes_at_last_look_.try_emplace(hull.start, writes_);
    if ((!is_first && std::exchange(last->second, writes_) == writes_) ||
        core_.polling().is_poll(access.site)) {
      poll_sites_.insert(access.site.return_address);
    } else if (!poll_sites_.contains(access.site.return_address)) {
      access.doubt = pipe != kScalar                  ? Doubt::copy
                     : turn.look == Look::after_flush ? Doubt::fresh_load
                                                      : Doubt::direct_load;
      notes_.push_back({region, access, clock_of(pipe)});
    }
    if (pipe != kScalar) unexamined_copy_ = access.site.return_address;
    core_.acquire(pipe, shared_.history.released(hull));
    notes_.push_back({.region = {hull.start, hull.bytes()}, .type = Note::Type::flags_seen});
    if (turn.route == Route::cache) cache_.fetch(region, clock_of(kScalar));
  }

  /// Flags that have landed in an earlier window need no spin.
  [[nodiscard]] bool copies_flags(const Instruction& instruction, Span span) const {
    return instruction.flag_role != FlagRole::none &&
           (core_.polling().is_poll(instruction.site) ||
            shared_.history.has_new_flags(span, core_.clock(instruction.pipe), core_.place().agent));
  }

  void note(const Turn& turn, std::size_t index) {
    const Instruction& instruction = turn.instruction;
    const Operand& operand = instruction.operands[index];
    const auto [hull, allocation, memory] = turn.footprints[index];
    const SharedAccess access = {
        .stamp = turn.stamp, .site = instruction.site, .epoch = core_.signals_sent() + flags_written_};
    const bool is_written = allocation->written || std::ranges::count(newly_written_, allocation) > 0;
    unexamined_copy_ = 0;
    if (operand.use != Use::read) {
      if (!is_written) newly_written_.push_back(allocation);
      note_write(turn, operand, hull, access);
    } else if (turn.look != Look::plain || copies_flags(instruction, hull)) {
      note_flag_read(turn, operand.region, hull, access);
    } else if (!is_written) {
      if (turn.route == Route::cache) cache_.fetch(operand.region, clock_of(kScalar));
      log_for(allocation, access).add(operand.region, access.stamp.tick, access.epoch);
    } else if (turn.route == Route::cache) {
      cache_.fetch(operand.region, clock_of(kScalar), [&](Span part, const SharedClock& filled) {
        notes_.push_back({{part.start, part.bytes()}, access, clock_of(kScalar), filled});
      });
    } else {
      notes_.push_back({operand.region, access, clock_of(instruction.pipe)});
    }
  }

  Engine& core_;
  Shared& shared_;
  std::vector<Note> notes_;
  std::vector<Allocation*> newly_written_;
  std::vector<std::shared_ptr<ReadLog>> logs_;
  std::vector<std::pair<Allocation*, std::shared_ptr<ReadLog>>> new_logs_;
  std::uint32_t flags_written_ = 0;

  ScalarCache cache_;
  SharedClock last_release_;

  std::uint64_t writes_ = 0;
  std::unordered_map<Address, std::uint64_t> writes_at_last_look_;
  std::set<Address> poll_sites_;
  Address unexamined_copy_ = 0;  ///< Of possible flags, until the scalar unit looks at them.
};

class SharedWatch : public Watch {
 public:
  explicit SharedWatch(Stage& stage) : shared_(stage) {}

  void observe(Engine& engine, Observers& observers) override {
    cores_.push_back(&observers.add<SharedRaces>(engine, shared_));
  }

  void end_window() override { std::ranges::for_each(cores_, &SharedRaces::compare); }

  void end_launch() override {
    std::set<Address> poll_sites;
    for (const SharedRaces* core : cores_)
      poll_sites.insert(core->poll_sites().begin(), core->poll_sites().end());
    shared_.history.settle_doubts(poll_sites);
    for (Allocation* allocation : shared_.written) allocation->written = false;
  }

 private:
  Shared shared_;
  std::vector<SharedRaces*> cores_;
};

}  // namespace

std::unique_ptr<Watch> watch_shared_races(Stage& stage) { return std::make_unique<SharedWatch>(stage); }

}  // namespace opsmith::machine
