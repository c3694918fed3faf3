// A core's own loads and stores.

#include <algorithm>
#include <cstring>

#include "machine/engine.h"
#include "machine/image.h"

namespace opsmith::machine {
namespace {

constexpr Operation kScalarAccess = {Kind::scalar, nullptr};

/// How many lines count as freshly invalidated at one time. A loop over the flags of all cores fits.
constexpr std::size_t kFreshLines = 128;

constexpr std::uint64_t kMaxStrideBytes = 1 << 20;

bool touches(const Pending& pending, Span span, bool write) {
  return std::ranges::any_of(pending.operands, [&](const Operand& operand) {
    return (write || operand.use != Use::read) && hull_of(operand.region).overlaps(span);
  });
}

}  // namespace

void Engine::show(const Run& run, Route route, Look look) {
  Operand operand = {{run.span.start, run.span.bytes()}, run.write ? Use::write : Use::read};
  if (run.stride_bytes > 0) {
    const auto count =
        static_cast<std::uint32_t>((run.span.bytes() - run.piece_bytes) / run.stride_bytes + 1);
    // Any two loads are evenly spaced.
    if (count == 2) {
      for (const Address start : {run.span.start, run.span.start + run.stride_bytes})
        show({{start, start + run.piece_bytes}, run.tensor, run.site}, route, look);
      return;
    }
    operand.region = {run.span.start, run.piece_bytes, {Step{count, run.stride_bytes}}};
  }
  operand.tensor = run.tensor;
  fuel_ -= 128;  // Observers keep notes until the window ends.
  if (on_chip(run.span.start)) route = Route::direct;
  const Lane lane = run.write && route == Route::direct ? kScalar : kPromptLane;
  take_turn({&kScalarAccess, kScalar, run.site, {&operand, 1}}, lane, route, look);
  clocks_[kScalar].own[kPromptLane] = issued_[kPromptLane];
  scalar_learnt();
  if (run.write) ++progress_;
}

/// Loads go first. One that follows a store to the same bytes never joins a run, so no order is lost.
void Engine::close_runs() {
  const std::span runs(runs_.data(), std::exchange(open_runs_, 0));
  for (const bool write : {false, true}) {
    for (Run& run : runs) {
      run.free_until = 0;
      if (run.write == write) show(run, Route::cache, Look::plain);
    }
  }
}

bool Engine::is_fresh(Address address) {
  const Address line = address - address % kLineBytes;
  const bool named = std::erase(invalidated_lines_, line) > 0;
  if (!all_invalidated_ || std::ranges::count(lines_since_flush_, line) > 0) return named;
  lines_since_flush_.push_back(line);
  all_invalidated_ = lines_since_flush_.size() < kFreshLines;
  return true;
}

/// A flag is read while all cores stand still, so what it shows does not depend on threads.
void Engine::read_flag(const Run& run, Route route, Look look) {
  const auto value = [&] {
    std::uint64_t bits = 0;
    std::memcpy(&bits, pointer_to(run.span.start), std::min(run.span.bytes(), sizeof bits));
    return bits;
  };
  close_runs();
  if (flags_seen_at_ != progress_) flags_seen_.clear();
  // Nothing can change before the next window, so a second look waits for it.
  if (flags_seen_.contains(run.span.start)) pause(State::peeking, run.site);
  while (!peeking_) pause(State::peeking, run.site);
  const auto [seen, is_new] = flags_seen_.try_emplace(run.span.start, value());
  if (is_new || std::exchange(seen->second, value()) != value()) ++progress_;
  flags_seen_at_ = progress_;
  show(run, route, look);
}

/// Returns whether it has dealt with the access.
bool Engine::rare_scalar_access(const Run& run, Caching caching, bool is_global) {
  if (run.write && peeking_) pause(State::ready, run.site);
  // The event that the compiler puts here would wait for queued work on the same bytes.
  for (Pipe pipe = 0; pipe < kMaxPipes && queued_ > 0; ++pipe) {
    const auto conflicts = [&](const Pending& pending) { return touches(pending, run.span, run.write); };
    while ((kind().scalar_ordered_pipes >> pipe & 1) != 0 && std::ranges::any_of(queues_[pipe], conflicts))
      pause(State::blocked, run.site);
  }
  const bool is_shared = is_global || in_shared_memory(run.span.start);
  const Route route = caching == Caching::uncached ? Route::direct : Route::cache;
  if (is_shared && !run.write && (is_fresh(run.span.start) || caching != Caching::cached)) {
    read_flag(run, route, caching == Caching::cached ? Look::after_flush : Look::declared);
    return true;
  }
  if (caching != Caching::uncached && on_device(run.span.start)) return false;
  close_runs();
  show(run, route, Look::plain);
  return true;
}

/// A load must not grow into what has been stored, nor a store past the end of a load.
void Engine::set_free_range(Run& run) {
  run.free_until = device_start + kDeviceBytes;
  for (const Run& other : std::span(runs_.data(), open_runs_)) {
    if (other.write == run.write || other.span.end + (run.write ? 1 : 0) <= run.span.end) continue;
    run.free_until = std::min(run.free_until, run.write ? other.span.end : other.span.start);
  }
  run_of(run.site.return_address) = &run - runs_.data();
}

bool Engine::new_scalar_access(const Run& access, Caching caching) {
  const Span span = access.span;
  // Plain loads of globals are mostly of constants, and are not watched.
  const bool is_global = !on_device(span.start) && in_device_image(span);
  if (is_global && !access.write && caching == Caching::cached) return true;
  const bool may_be_flag =
      caching != Caching::cached || (!access.write && (all_invalidated_ || !invalidated_lines_.empty()));
  const bool is_rare = (may_be_flag && !on_chip(span.start)) || (access.write && peeking_) || queued_ > 0 ||
                       !on_device(span.start);
  if (is_rare && rare_scalar_access(access, caching, is_global)) return is_global || on_device(span.start);
  // Cores store for the first time in different windows. A reader that does not wait for them then comes too
  // early.
  if (access.write && !on_chip(span.start) && !std::exchange(has_stored_, true)) {
    for (std::uint32_t i = 0; i < place_.agent % 3; ++i) pause(State::ready, access.site);
  }
  Run* own = nullptr;
  Run* spaced = nullptr;
  for (Run& run : std::span(runs_.data(), open_runs_)) {
    if (!access.write && run.write && run.span.overlaps(span)) {
      // The store's own check covers a load of what it stored.
      if (run.span.covers(span)) return true;
      close_runs();
      own = spaced = nullptr;
      break;
    }
    if (run.site.return_address != access.site.return_address || run.write != access.write ||
        run.tensor.start != access.tensor.start)
      continue;
    if (run.goes_on_with(span.start, span.end) || (run.stride_bytes == 0 && span.end == run.span.start))
      own = &run;
    // The guess is the line's last run.
    if (&run == &runs_[run_of(run.site.return_address)] && !run.write && run.span.bytes() == span.bytes() &&
        run.piece_bytes == span.bytes() && span.start > run.span.end &&
        span.start - run.span.end < kMaxStrideBytes) {
      spaced = &run;
    }
  }
  for (Run& run : std::span(runs_.data(), open_runs_)) {
    if (run.write != access.write && span.end >= run.span.end)
      run.free_until = std::min(run.free_until, access.write ? span.start : span.end);
  }
  if (!own && spaced) {
    own = spaced;
    own->stride_bytes = span.start - own->span.start;
  } else if (!own) {
    if (open_runs_ == runs_.size()) close_runs();
    own = &(runs_[open_runs_++] = access);
    own->piece_bytes = span.bytes();
  }
  own->span.start = std::min(own->span.start, span.start);
  own->span.end = std::max(own->span.end, span.end);
  if (!is_rare) set_free_range(*own);
  return true;
}

void Engine::flush_cache(Span span, Site site) {
  fuel_ -= 16;
  last_site_ = site;
  close_runs();
  if (span.empty()) {
    all_invalidated_ = true;
    lines_since_flush_.clear();
    invalidated_lines_.clear();
  } else {
    span = whole_lines(span);
    for (Address line = span.start; line < span.end; line += kLineBytes) {
      std::erase(invalidated_lines_, line);
      if (invalidated_lines_.size() == kFreshLines) invalidated_lines_.erase(invalidated_lines_.begin());
      invalidated_lines_.push_back(line);
    }
  }
  clocks_[kScalar].own[kPromptLane] = ++issued_[kPromptLane];
  scalar_learnt();
  for (const auto& observer : observers.all)
    observer->on_flush(span, {issued_[kPromptLane], place_.agent, kPromptLane});
}

}  // namespace opsmith::machine
