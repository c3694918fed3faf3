// A core's pipes: what runs at once, what has to queue, and what each is sure to follow.

#include <cstring>

#include "machine/engine.h"
#include "machine/image.h"

namespace opsmith::machine {
namespace {

using Type = Pending::Type;

/// Above any chip's, so that a wait which is issued well before its set is never called a deadlock wrongly.
constexpr std::size_t kQueueDepth = 1024;

bool runs_between_windows(const Instruction& instruction) {
  return instruction.atomic.mode != Atomic::Mode::none || instruction.flag_role == FlagRole::write;
}

}  // namespace

template <typename Condition>
void Engine::block_until(Site site, const Condition& condition) {
  while (!condition()) pause(State::blocked, site);
}

Clock Engine::completion(Pipe pipe) const {
  Clock clock = clocks_[pipe];
  clock.own[pipe] = issued_[pipe];
  return clock;
}

void Engine::locate(const Operand& operand, Footprint& footprint) {
  footprint.hull = hull_of(operand.region);
  footprint.allocation = nullptr;
  const Address anchor = on_device(operand.tensor.start) ? operand.tensor.start : operand.region.address;
  const std::uint64_t memory = (anchor - memories_[0].start) / kSlotBytes;
  footprint.memory = memory;
  if (memory < architecture().memories.size()) return;
  footprint.allocation = find_allocation(anchor);
  if (!footprint.allocation) footprint.allocation = find_allocation(footprint.hull.start);
  if (!footprint.allocation && in_device_image(footprint.hull)) footprint.allocation = &image_allocation();
  footprint.memory = footprint.allocation ? Footprint::kShared : Footprint::kNowhere;
}

void Engine::take_turn(const Instruction& instruction, Lane lane, Route route, Look look) {
  std::uint64_t bytes = 0;
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
    locate(instruction.operands[i], footprints_.at(i));
    bytes = std::max(bytes, instruction.operands[i].region.total_bytes());
  }
  const Turn turn = {instruction,
                     {footprints_.data(), instruction.operands.size()},
                     {++issued_[lane], place_.agent, lane},
                     route,
                     look};
  for (Observer* observer : observers.admits) {
    if (!observer->admits(turn)) return;
  }
  fuel_ -= static_cast<std::int64_t>(std::max(bytes / 64, instruction.multiply_adds / 4096));
  for (Observer* observer : observers.before) observer->before(turn);
  if (instruction.operation->execute) perform(instruction);
  if (turn.footprints.size() > 1 && footprints_[1].allocation && instruction.operands[1].region.bytes >= 1024)
    read_ahead_.saw_copy(instruction.site.return_address, footprints_[1].hull);
  for (Observer* observer : observers.after) observer->after(turn);
}

bool Engine::try_work(const Instruction& instruction) {
  if (runs_between_windows(instruction) != settling_) return false;
  if (instruction.flag_role == FlagRole::write && !stage_.anyone_polls &&
      std::exchange(stage_.flag_has_landed, true)) {
    return false;
  }
  const Pipe pipe = instruction.pipe;
  Clock& clock = clocks_[pipe];
  for (const Operand& operand : instruction.operands) {
    if (operand.gate != Gate::none && !gates_.pass(operand, clock)) return false;
  }
  if (instruction.after_previous || (kind().self_ordered_pipes >> pipe & 1) != 0)
    clock.own[pipe] = issued_[pipe];
  if (instruction.operation->locate) instruction.operation->locate(instruction.operands, instruction);
  take_turn(instruction, pipe);
  for (const Operand& operand : instruction.operands) {
    if (operand.gate != Gate::none) gates_.flip(operand, completion(pipe), instruction.site);
  }
  if (instruction.flag_role != FlagRole::spin) ++progress_;
  return true;
}

bool Engine::try_sync(Pipe pipe, Type type, Site site, Event event, const Signal& signal) {
  Clock& clock = clocks_[pipe];
  if (type == Type::set) {
    flags_[event.from][event.to][event.id].emplace_back(clock).own[pipe] = issued_[pipe];
    ++flags_set_;
    return true;
  }
  if (type == Type::send) {
    outbox.push_back({signal, completion(pipe).exported(place_.agent), site});
    ++signals_sent_;
    ++progress_;
    return true;
  }
  if (type == Type::wait) {
    std::vector<Clock>& sets = flags_[event.from][event.to][event.id];
    if (sets.empty()) return false;
    clock.join(sets.front());
    sets.erase(sets.begin());
    --flags_set_;
  } else if (type == Type::receive) {
    std::vector<Knowledge>& arrived = (*inbox_)[signal.id];
    if (arrived.empty()) return false;
    clock.acquire(arrived.front(), place_.agent);
    arrived.erase(arrived.begin());
  } else {
    clock.own[pipe] = issued_[pipe];
  }
  if (pipe == kScalar) scalar_learnt();
  return true;
}

void Engine::advance() {
  for (bool moved = true; moved && queued_ > 0;) {
    moved = false;
    for (Pipe pipe = 0; pipe < kMaxPipes; ++pipe) {
      for (std::list<Pending>& queue = queues_[pipe]; !queue.empty(); queue.pop_front(), --queued_) {
        const Pending& next = queue.front();
        if (next.type == Type::learn) {
          clocks_[pipe].join(next.clock);
        } else if (next.type == Type::work
                       ? !try_work(next.instruction)
                       : settling_ || !try_sync(pipe, next.type, next.site, next.event, next.signal)) {
          break;
        }
        moved = true;
      }
    }
  }
}

void Engine::settle() {
  const std::size_t queued = queued_;
  settling_ = true;
  advance();
  settling_ = false;
  if (queued_ < queued) wake();
  stage_.anyone_polls = stage_.anyone_polls || polling_.has_polled();
  for (const auto& observer : observers.all) observer->settle();
}

void Engine::enqueue(Pipe pipe, Pending pending) {
  const Site site = pending.site;
  queues_[pipe].push_back(std::move(pending));
  ++queued_;
  // The scalar unit issues nothing while it waits.
  block_until(site, [&] { return queues_[pipe].size() < (pipe == kScalar ? 1 : kQueueDepth); });
}

void Engine::inform(Pipe pipe, Site site) {
  if ((uninformed_ >> pipe & 1) == 0 || pipe == kScalar) return;
  uninformed_ &= ~(1U << pipe);
  if (queues_[pipe].empty()) return clocks_[pipe].join(clocks_[kScalar]);
  enqueue(pipe, {.type = Type::learn, .site = site, .clock = clocks_[kScalar]});
}

void Engine::submit(Pipe pipe, Type type, Site site, Event event, const Signal& signal) {
  inform(pipe, site);
  if (!queues_[pipe].empty() || !try_sync(pipe, type, site, event, signal))
    return enqueue(pipe, {type, site, event, signal});
  if (queued_ > 0) advance();
}

void Engine::issue(Instruction instruction) {
  const Pipe pipe = instruction.pipe;
  begin_call(instruction.site, 16);
  if (!in_shared_memory(instruction.operands[0].region.address)) instruction.atomic = {};
  instruction.flag_role = polling_.role_of(instruction, issued_[kPromptLane], stage_.anyone_polls);
  if (instruction.flag_role == FlagRole::spin) pause(State::spinning, instruction.site);
  ++instructions_;
  all_invalidated_ = false;
  inform(pipe, instruction.site);
  if (queues_[pipe].empty() && try_work(instruction)) {
    if (queued_ > 0) advance();
    return;
  }
  Pending pending = {.type = Type::work, .site = instruction.site, .instruction = instruction};
  pending.operands.assign(instruction.operands.begin(), instruction.operands.end());
  pending.instruction.operands = pending.operands;
  if (const std::size_t bytes = instruction.parameters.bytes; bytes > 0) {
    pending.parameters.resize(bytes / sizeof(std::max_align_t) + 1);
    pending.instruction.parameters.data =
        std::memcpy(pending.parameters.data(), instruction.parameters.data, bytes);
  }
  enqueue(pipe, std::move(pending));
  // Whatever came next would only queue behind it.
  if (instruction.atomic.mode != Atomic::Mode::none) pause(State::ready, instruction.site);
}

void Engine::set_event(Event event, Site site) {
  begin_call(site, 4);
  for (Observer* observer : observers.on_event) observer->on_event(event, true, site);
  submit(event.from, Type::set, site, event);
}

void Engine::wait_event(Event event, Site site) {
  begin_call(site, 4);
  for (Observer* observer : observers.on_event) observer->on_event(event, false, site);
  submit(event.to, Type::wait, site, event);
}

void Engine::order(Pipe earlier, Pipe later, Site site) {
  begin_call(site, 4);
  const Event event = {earlier, later, kEventIds};
  if (earlier == later) {
    for (const auto& observer : observers.all) observer->on_barrier(earlier, site);
    return submit(earlier, Type::barrier, site, event);
  }
  submit(earlier, Type::set, site, event);
  submit(later, Type::wait, site, event);
}

void Engine::await(Pipe pipe, Site site) {
  begin_call(site, 4);
  block_until(site, [&] { return queues_[pipe].empty(); });
  compiler_orders(pipe, kScalar);
}

void Engine::drain(Site site) {
  begin_call(site, 16);
  block_until(site, [&] { return queued_ == 0; });
  for (const Clock& clock : clocks_) clocks_[kScalar].join(clock);
  clocks_[kScalar].own = issued_;
  scalar_learnt();
}

void Engine::send(const Signal& signal, Pipe pipe, Site site) {
  begin_call(site, 16);
  submit(pipe, Type::send, site, {}, signal);
}

void Engine::receive(std::uint8_t id, Pipe pipe, Site site) {
  begin_call(site, 16);
  submit(pipe, Type::receive, site, {}, {.id = id});
}

bool Engine::compiler_orders(Lane earlier, Pipe later) {
  if (is_scalar(earlier) == (later == kScalar)) return false;
  const Pipe other = later == kScalar ? earlier : later;
  if ((kind().scalar_ordered_pipes >> other & 1) == 0) return false;
  clocks_[later].join(completion(pipe_of(earlier)));
  if (later == kScalar) scalar_learnt();
  return true;
}

void Engine::acquire(Pipe pipe, const Knowledge& knowledge) {
  clocks_[pipe].acquire(knowledge, place_.agent);
  if (pipe == kScalar) scalar_learnt();
}

}  // namespace opsmith::machine
