#include "machine/checks/shared_history.h"

#include <fmt/core.h>

#include <bit>

#include "machine/checks/checks.h"

namespace opsmith::machine {
namespace {

using Doubt = SharedAccess::Doubt;
using Mode = SharedAccess::Mode;

/// More than all the cores of a chip. It bounds the cost when thousands of blocks read the same bytes.
constexpr std::size_t kMaxAccessesPerCell = 160;

void record(std::vector<SharedAccess>& accesses, const SharedAccess& access) {
  if (access.mode == Mode::write) accesses.clear();
  for (SharedAccess& old : accesses) {
    if (old.stamp.agent == access.stamp.agent && old.stamp.lane == access.stamp.lane &&
        old.mode == access.mode && old.doubt == access.doubt) {
      // Stores to one line are kept apart by site, and by whether they have left the cache.
      if (access.mode == Mode::line && (old.site.return_address != access.site.return_address ||
                                        (!old.unflushed && old.bytes_in_line != access.bytes_in_line)))
        continue;
      const std::uint64_t bytes = old.bytes_in_line | access.bytes_in_line;
      old = access;
      old.bytes_in_line = bytes;
      return;
    }
  }
  if (accesses.size() == kMaxAccessesPerCell) accesses.erase(accesses.begin() + 1);
  accesses.push_back(access);
}

/// Keeps the history of a stream of tiles from growing with their number. The tile at its head keeps its own
/// tick; those behind take the oldest, which can hide a race but never invent one.
bool absorb(std::vector<SharedAccess>& later, const std::vector<SharedAccess>& earlier) {
  if (!std::ranges::equal(later, earlier, &SharedAccess::continues)) return false;
  for (std::size_t i = 0; i < later.size(); ++i) {
    if (earlier[i].stamp.tick > later[i].stamp.tick) later[i].release = earlier[i].release;
    later[i].stamp.tick = std::min(later[i].stamp.tick, earlier[i].stamp.tick);
  }
  return true;
}

}  // namespace

SharedHistory::Hazard SharedHistory::hazard_of(const SharedAccess& earlier, const SharedAccess& later,
                                               Span part, const Clock& clock, const Clock* cached_since) {
  if ((!earlier.writes() && !later.writes()) ||
      (earlier.mode == later.mode && (later.mode == Mode::atomic || later.mode == Mode::clear)))
    return Hazard::none;
  const std::uint32_t self = later.stamp.agent;
  const bool same_core = earlier.stamp.agent == self;
  if (same_core && is_scalar(earlier.stamp.lane) && is_scalar(later.stamp.lane)) return Hazard::none;
  if (same_core && earlier.stamp.lane == later.stamp.lane && earlier.stamp.tick == later.stamp.tick)
    return Hazard::none;
  const bool ordered = earlier.seen || clock.follows(earlier.stamp, self);
  if ((earlier.bytes_in_line & later.bytes_in_line & bytes_in_line(part)) == 0) {
    const bool clobbers = !same_core && earlier.writes() && later.writes();
    return clobbers && (!ordered || earlier.unflushed) ? Hazard::shared_line : Hazard::none;
  }
  // Either kind of load may find a flag already set, and one that is declared so may never find it set.
  const bool finds_flag = !ordered && !same_core && earlier.is_flag && later.doubt >= Doubt::fresh_load;
  if (finds_flag || earlier.doubt == Doubt::direct_load || earlier.doubt == Doubt::copy) return Hazard::none;
  if (later.doubt == Doubt::direct_load && (ordered || earlier.mode == Mode::clear)) return Hazard::none;
  if (!ordered) return Hazard::race;

  if (earlier.unflushed) return Hazard::unflushed;
  return cached_since && !earlier.seen && !cached_since->follows(earlier.stamp, self) ? Hazard::stale
                                                                                      : Hazard::none;
}

void SharedHistory::add(const Region& region, const SharedAccess& access, const Clock& clock,
                        const Clock* cached_since) {
  for_each_span(region, [&](Span span) {
    std::size_t cells = 0;
    auto first = shadow_.update(span, [&](Span part, std::vector<SharedAccess>& accesses) {
      for (const SharedAccess& earlier : accesses) {
        const Hazard hazard = hazard_of(earlier, access, part, clock, cached_since);
        if (hazard != Hazard::none) report(hazard, earlier, access, part, clock);
      }
      record(accesses, access);
      ++cells;
    });
    if (access.mode == Mode::write && cells > 1) return shadow_.merge(first, span.end);
    shadow_.merge_behind(first, absorb);
  });
}

void SharedHistory::write_back(Span lines, const Stamp& stamp, const std::shared_ptr<const Clock>& clock) {
  shadow_.update(lines, [&](Span, std::vector<SharedAccess>& accesses) {
    for (SharedAccess& access : accesses) {
      if (!access.unflushed || access.stamp.agent != stamp.agent) continue;
      access.unflushed = false;
      access.stamp = stamp;
      access.release = clock;
    }
  });
}

bool SharedHistory::has_new_flags(Span span, const Clock& clock, std::uint32_t self) const {
  bool flags = false;
  bool data = false;
  shadow_.look(span, [&](Span, const std::vector<SharedAccess>& accesses) {
    for (const SharedAccess& access : accesses) {
      if (access.writes() && !clock.follows(access.stamp, self))
        (access.is_flag && access.stamp.agent != self ? flags : data) = true;
    }
  });
  return flags && !data;
}

Knowledge SharedHistory::released(Span span) const {
  Knowledge knowledge;
  shadow_.look(span, [&](Span, const std::vector<SharedAccess>& accesses) {
    for (const SharedAccess& access : accesses) {
      if (access.mode == Mode::read || (access.bytes_in_line & bytes_in_line(span)) == 0) continue;
      Clock clock = access.release ? *access.release : Clock();
      if (access.stamp.lane == kPromptLane) clock.own[kPromptLane] = access.stamp.tick;
      knowledge = joined(knowledge, clock.exported(access.stamp.agent));
    }
  });
  return knowledge;
}

void SharedHistory::report(Hazard hazard, const SharedAccess& earlier, const SharedAccess& later, Span part,
                           const Clock& clock) {
  const bool same_core = earlier.stamp.agent == later.stamp.agent;
  if (!reported_
           .emplace(earlier.site.return_address, later.site.return_address, later.stamp.agent, hazard,
                    same_core)
           .second)
    return;
  const std::uint64_t common = earlier.bytes_in_line & later.bytes_in_line;
  const std::uint64_t bytes =
      common == UINT64_MAX ? part.bytes() : std::popcount(common & bytes_in_line(part));
  const Architecture& architecture = stage_.architecture;
  const char* memory = architecture.shared_memory;
  const auto party = [&](const SharedAccess& access) {
    const char* pipe = architecture.pipes[pipe_of(access.stamp.lane)];
    return Party{access.site, access.writes(),
                 same_core ? pipe : fmt::format("{} of {}", pipe, name_of_agent(stage_, access.stamp.agent))};
  };
  Fault fault = race_between(party(earlier), party(later), bytes, memory);
  const std::string what = describe_access(later.site, later.writes(), bytes, memory);
  const bool both_store = earlier.writes() && later.writes();
  if (hazard == Hazard::race && same_core) {
    fault.fix = architecture.remedies.order_pipes(pipe_of(earlier.stamp.lane), pipe_of(later.stamp.lane));
  } else if (hazard == Hazard::race) {
    fault.evidence = fmt::format("{} that {} {} on another core, in no fixed order", what, earlier.site.name,
                                 earlier.writes() ? "writes" : "reads");
    const bool cores_meet = ticks_of(clock.others, earlier.stamp.agent) != Ticks();
    fault.fix = cores_meet ? architecture.remedies.order_before_flag(pipe_of(earlier.stamp.lane))
                           : architecture.remedies.order_cores;
  } else if (hazard == Hazard::shared_line) {
    fault.rule = "lost-update";
    fault.evidence = fmt::format(
        "two cores write different bytes of one {}-byte line of {}; a scalar store writes its whole line "
        "back, and can undo the other",
        kLineBytes, memory);
    fault.fix = architecture.remedies.separate_lines;
  } else if (hazard == Hazard::unflushed) {
    if (both_store) fault.rule = "lost-update";
    fault.evidence = fmt::format("{} while a scalar store to them may still be in the cache{}", what,
                                 both_store ? ", to be written back later" : "");
    fault.fix = fmt::format("call {} on the line after the store, before the other access is let go",
                            architecture.remedies.flush_cache);
  } else {
    fault.evidence =
        fmt::format("{} from a line that this core cached before {} wrote it, so the value may be stale",
                    what, earlier.site.name);
    fault.fix = fmt::format("call {} on the line before reading it", architecture.remedies.flush_cache);
  }
  const SharedAccess& doubted = earlier.doubt != Doubt::none ? earlier : later;
  Verdict verdict = {std::move(fault), {later.stamp.agent, earlier.stamp.agent}, doubted.site.return_address};
  if (doubted.doubt == Doubt::none) return pass(verdict);
  doubts_.push_back(std::move(verdict));
}

/// Where two lines race both between cores and within one, the words for the former are kept.
void SharedHistory::pass(const Verdict& verdict) {
  const std::uint64_t window = verdict.agents[0] == verdict.agents[1] ? UINT64_MAX - 1 : stage_.window;
  stage_.findings.add(verdict.fault, verdict.agents[0], window);
  stage_.findings.add(verdict.fault, verdict.agents[1], window + 1);
}

void SharedHistory::mark_seen(Span span) {
  shadow_.update(span, [&](Span, std::vector<SharedAccess>& accesses) {
    for (SharedAccess& access : accesses) access.seen = access.writes() && access.stamp.lane != kPromptLane;
  });
}

void SharedHistory::settle_doubts(const std::set<Address>& poll_sites) {
  for (const Verdict& verdict : doubts_) {
    if (!poll_sites.contains(verdict.doubted_site)) pass(verdict);
  }
}

}  // namespace opsmith::machine
