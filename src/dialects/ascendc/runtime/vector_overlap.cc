#include "runtime/vector_overlap.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "machine/ops/rows.h"

namespace opsmith::ascendc {
namespace {

using machine::Span;

/// One stream's repeats, the tail among them.
struct Footprint {
  Footprint(const Stream& stream, const Walk& walk)
      : full(rows_of(stream, walk).region),
        tail(rows_of(stream, {walk.repeat_lanes, 1, walk.tail_lanes}).region),
        full_hull(hull_of(machine::row_of(full, 0))),
        tail_hull(hull_of(machine::row_of(tail, 0))) {}

  [[nodiscard]] Region region(std::uint32_t repeat) const {
    return machine::row_of(repeat < row_count(full) ? full : tail, repeat);
  }

  [[nodiscard]] Span hull(std::uint32_t repeat) const {
    const Span first = repeat < row_count(full) ? full_hull : tail_hull;
    const std::uint64_t offset = repeat * full.steps[1].stride_bytes;
    return {first.start + offset, first.end + offset};
  }

  Region full;
  Region tail;
  Span full_hull;
  Span tail_hull;
};

/// Remembers which bytes of a window have been written.
class Written {
 public:
  explicit Written(Span window) : window_(window), bytes_(window.bytes()) {}

  void add(const Region& region) {
    for_each_span(region, [&](Span span) { std::ranges::fill(part(span), 1); });
  }

  bool touches(const Region& region) {
    bool found = false;
    for_each_span(region, [&](Span span) { found = found || std::ranges::count(part(span), 1) > 0; });
    return found;
  }

 private:
  std::span<char> part(Span span) {
    const Span inside = {std::max(span.start, window_.start), std::min(span.end, window_.end)};
    if (inside.empty()) return {};
    return {&bytes_[inside.start - window_.start], inside.bytes()};
  }

  Span window_;
  std::vector<char> bytes_;
};

/// The first repeat that reads what an earlier one wrote.
std::optional<std::uint32_t> first_stale_repeat(const Footprint& to, const Footprint& from,
                                                std::uint32_t repeats) {
  // Repeats only move forward, so hulls settle nearly all calls.
  const auto is_near = [&](std::uint32_t repeat) {
    return from.hull(repeat).overlaps({to.hull(0).start, to.hull(repeat - 1).end});
  };
  std::uint32_t repeat = 1;
  while (repeat < repeats && !is_near(repeat)) ++repeat;
  if (repeat >= repeats) return std::nullopt;
  // Columns of one matrix that lie side by side never meet.
  const std::uint64_t stride = to.full.steps[1].stride_bytes;
  if (stride == from.full.steps[1].stride_bytes &&
      std::max(to.full_hull.end, from.full_hull.end) - std::min(to.full_hull.start, from.full_hull.start) <=
          stride) {
    return std::nullopt;
  }
  Written written({to.hull(0).start, to.hull(repeats - 2).end});
  for (repeat = 1; repeat < repeats; ++repeat) {
    written.add(to.region(repeat - 1));
    if (written.touches(from.region(repeat))) return repeat;
  }
  return std::nullopt;
}

bool overlap_in_part(const Stream& destination, const Stream& source, const Footprint& to,
                     const Footprint& from) {
  if (destination.item_bytes != source.item_bytes || destination.item_shift != source.item_shift)
    return false;
  if (!to.hull(0).overlaps(from.hull(0))) return false;
  if (to.full.address == from.full.address && to.hull(0).end == from.hull(0).end) return false;
  Written written(to.hull(0));
  written.add(to.region(0));
  return written.touches(from.region(0));
}

}  // namespace

void check_shared_memory(const Call& call, const Walk& walk, const VectorWork& work, std::size_t source) {
  const Footprint to(work.streams[0], walk);
  const Footprint from(work.streams[source], walk);
  const std::uint32_t repeats = walk.repeats + (walk.tail_lanes > 0 ? 1 : 0);
  // What leaves UB is reported as such.
  if (!call.core.memory(static_cast<std::size_t>(Memory::ub))
           .covers({to.hull(0).start, to.hull(repeats - 1).end}))
    return;
  const bool stays = to.full.steps[1].stride_bytes == 0 || from.full.steps[1].stride_bytes == 0;
  if (stays && work.sharing == Sharing::accumulates && source == 2) return;
  if (const auto repeat = first_stale_repeat(to, from, repeats)) {
    // The chip is not said to pass a result on to the next repeat here, but neither is it known to fail.
    const bool accumulates = stays && to.full.address == from.full.address;
    call.report("invalid-argument", accumulates ? Severity::warning : Severity::error,
                fmt::format("reads in repeat {} what an earlier repeat of the same call wrote", *repeat),
                accumulates
                    ? "only Add, Sub, Mul, Max, Min, AddRelu and SubRelu may accumulate over repeats, "
                      "with the destination as their second source"
                    : "give the destination memory of its own");
  } else if (work.sharing != Sharing::any_lanes &&
             overlap_in_part(work.streams[0], work.streams[source], to, from)) {
    call.report("invalid-argument", Severity::warning,
                "has a destination that overlaps a source in part within one repeat",
                "only the very same elements or none may be shared; give the destination memory of its own");
  }
}

}  // namespace opsmith::ascendc
