#include "machine/checks/scalar_cache.h"

namespace opsmith::machine {

const SharedClock& renew(SharedClock& kept, Clock clock) {
  clock.own[kPromptLane] = 0;
  if (!kept || kept->own != clock.own || kept->others != clock.others)
    kept = std::make_shared<const Clock>(std::move(clock));
  return kept;
}

void ScalarCache::fetch(const Region& region, Clock now) {
  lines_.resize(capacity_);
  renew(now_, std::move(now));
  for_each_span(region, [&](Span span) {
    for (Address address = whole_lines(span).start; address < span.end; address += kLineBytes) bring(address);
  });
}

void ScalarCache::store(Span span, Clock now) {
  fetch({span.start, span.bytes()}, std::move(now));
  const Span lines = whole_lines(span);
  if (!dirty_.empty() && dirty_.back().start <= lines.start && lines.start <= dirty_.back().end) {
    dirty_.back().end = std::max(dirty_.back().end, lines.end);
    return;
  }
  dirty_.push_back(lines);
  if (dirty_.size() < compact_at_) return;
  std::ranges::sort(dirty_, {}, &Span::start);
  std::size_t kept = 0;
  for (const Span next : dirty_) {
    if (next.start > dirty_[kept].end) dirty_[++kept] = next;
    dirty_[kept].end = std::max(dirty_[kept].end, next.end);
  }
  dirty_.resize(kept + 1);
  compact_at_ = 2 * dirty_.size() + 1024;
}

std::vector<Span> ScalarCache::flush(Span lines) {
  if (lines.empty()) {
    lines_.clear();
    return std::exchange(dirty_, {});
  }
  for (Address address = lines.start; address < lines.end && !lines_.empty(); address += kLineBytes) {
    if (line_at(address).address == address) line_at(address) = {};
  }
  return dirty_.empty() ? std::vector<Span>() : std::vector{lines};
}

}  // namespace opsmith::machine
