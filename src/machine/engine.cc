// A core's life: blocks, windows and faults.

#include "machine/engine.h"

#include "machine/process.h"

namespace opsmith::machine {

constinit thread_local Core* running_core = nullptr;

std::size_t Core::next_slot() noexcept {
  static std::size_t next = 0;
  return next++;
}

void stop_outside_kernel(Site site) {
  log_fault({"host-access",
             Severity::error,
             std::string(site.name) + " is a device function, and host code calls it",
             "call it from a kernel, and start the kernel with <<<>>>",
             {{site.return_address}}});
  stop_program();
}

Engine::Engine(Stage& stage, std::size_t index, std::uint8_t kind)
    : stage_(stage), fiber_(index), gates_(slot_start(index, 0), stage.architecture.gate_bytes) {
  place_.kind = kind;
  for (std::size_t i = 0; i < stage.architecture.memories.size(); ++i)
    memories_[i] = {slot_start(index, i), slot_start(index, i) + stage.architecture.memories[i].bytes};
}

void Engine::assign(Place place, Inbox& inbox) {
  place_ = place;
  inbox_ = &inbox;
  state_ = State::ready;
  ++progress_;
}

void Engine::run_block() {
  clocks_ = {};
  issued_ = {};
  has_errors_ = all_invalidated_ = false;
  reported_.clear();
  invalidated_lines_.clear();
  gates_.clear();
  if (std::exchange(flags_set_, 0) > 0) flags_ = {};
  for (const auto& observer : observers.all) observer->begin_block();
  stage_.launch.body(*this);
  drain({last_site_.return_address, "the end of the kernel"});
  flush_cache({}, last_site_);
  for (const auto& observer : observers.all) observer->end_block();
  states_ = {};
  state_ = State::idle;
}

void Engine::resume() {
  running_core = this;
  if (stage_.launch.on_resume) stage_.launch.on_resume(*this);
  fiber_.resume();
  running_core = nullptr;
}

void Engine::run_window() {
  if (!fiber_.is_live()) fiber_.start([this] { run_block(); });
  window_end_ += kWindowCycles - fuel_;
  fuel_ = kWindowCycles;
  resume();
}

void Engine::run_peek() {
  peeking_ = true;
  resume();
  peeking_ = false;
}

void Engine::wake() {
  if (state_ == State::blocked || (state_ == State::peeking && queued_ > 0)) state_ = State::ready;
}

void Engine::pause(State state, Site site) {
  last_site_ = site;
  close_runs();
  state_ = state;
  fiber_.suspend();
  if (!peeking_) advance();
}

void Engine::report(Fault fault) {
  has_errors_ = has_errors_ || fault.severity == Severity::error;
  if (reported_.insert(Findings::key_of(fault)).second)
    stage_.findings.add(std::move(fault), place_.agent, stage_.window);
}

bool Engine::has_reported(const char* rule, Site first, Site last) const {
  const auto [low, high] = std::minmax(first.return_address, last.return_address);
  return reported_.contains({rule, Severity::error, low, high});
}

void Engine::halt() { pause(State::halted, last_site_); }

}  // namespace opsmith::machine
