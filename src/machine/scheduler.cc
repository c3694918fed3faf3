// Runs a launch in windows. Within one, cores run side by side and cannot affect each other unless they race.
// Everything that they share changes between windows, on one thread, in a fixed order.

#include <algorithm>
#include <chrono>

#include "machine/checks/checks.h"
#include "machine/checks/stuck.h"
#include "machine/crew.h"
#include "machine/process.h"
#include "machine/signals.h"

namespace opsmith::machine {
namespace {

using State = Engine::State;

/// Windows in which every core only rereads unchanged flags, before that is called a deadlock.
constexpr std::uint64_t kFruitlessWindows = 20'000;

std::atomic<Stage*> active_stage = nullptr;

/// Cores that take a block together.
struct Group {
  std::vector<Engine*> cores;
  std::uint32_t next_block = 0;
};

class Scheduler {
 public:
  explicit Scheduler(Stage& stage);

  /// False if the program cannot go on.
  bool run();
  [[nodiscard]] std::uint64_t instructions() const;

 private:
  void start_blocks();
  void run_all(bool (Engine::*wants)() const, void (Engine::*step)());
  void settle();
  [[nodiscard]] bool any(State state) const {
    return std::ranges::any_of(cores_, [&](const auto& core) { return core->state() == state; });
  }

  Stage& stage_;
  Signals signals_;
  std::vector<std::unique_ptr<Watch>> watches_ = make_checks(stage_);
  std::vector<std::unique_ptr<Engine>> cores_;  ///< Kind by kind, so that each thread gets its share of both.
  std::vector<Group> groups_;
  std::vector<bool> wanted_;
  std::vector<Engine*> in_order_;
};

Scheduler::Scheduler(Stage& stage) : stage_(stage), signals_(stage) {
  const Launch& launch = stage.launch;
  std::uint32_t groups = launch.blocks;
  for (std::size_t kind = 0; kind < kCoreKinds; ++kind) {
    if (launch.cores_per_block[kind] == 0) continue;
    const std::uint32_t cores =
        std::min<std::uint32_t>(stage.architecture.cores[kind].count, kMaxCores / kCoreKinds);
    groups = std::min(groups, std::max(1U, cores / launch.cores_per_block[kind]));
  }
  for (std::uint32_t i = 0; i < groups; ++i) groups_.push_back({.next_block = i});
  for (std::size_t kind = 0; kind < kCoreKinds; ++kind) {
    for (std::uint32_t i = 0; i < groups * launch.cores_per_block[kind]; ++i) {
      Engine& core = *cores_.emplace_back(std::make_unique<Engine>(stage, cores_.size(), kind));
      for (const auto& watch : watches_) watch->observe(core, core.observers);
      groups_[i / launch.cores_per_block[kind]].cores.push_back(&core);
    }
  }
  wanted_.resize(std::clamp<std::size_t>(run_settings().threads, 1, cores_.size()));
}

void Scheduler::start_blocks() {
  const Launch& launch = stage_.launch;
  for (Group& group : groups_) {
    if (group.next_block >= launch.blocks) continue;
    if (std::ranges::any_of(group.cores, [](const Engine* core) { return core->state() != State::idle; }))
      continue;
    std::array<std::uint8_t, kCoreKinds> ranks = {};
    for (Engine* core : group.cores) {
      if (group.next_block >= groups_.size()) signals_.forget(core->place().agent);
      const std::uint8_t kind = core->place().kind;
      const std::uint32_t agent = agents_of(launch, kind, group.next_block).first + ranks[kind];
      core->assign({agent, group.next_block, kind, ranks[kind]++}, signals_.inbox(agent));
    }
    group.next_block += groups_.size();
  }
}

void Scheduler::run_all(bool (Engine::*wants)() const, void (Engine::*step)()) {
  static Crew* const crew = new Crew();  // Its threads outlive the program's destructors.
  if (std::ranges::none_of(cores_, wants)) return;
  const std::size_t threads = wanted_.size();
  wanted_.assign(threads, false);
  for (std::size_t i = 0; i < cores_.size(); ++i)
    wanted_[i % threads] = wanted_[i % threads] || std::invoke(wants, cores_[i]);
  crew->run(wanted_, [&](std::size_t thread) {
    for (std::size_t i = thread; i < cores_.size(); i += threads) {
      if (std::invoke(wants, cores_[i])) (cores_[i].get()->*step)();
    }
  });
}

void Scheduler::settle() {
  in_order_.clear();
  for (const auto& core : cores_) in_order_.push_back(core.get());
  std::ranges::sort(in_order_, {},
                    [](const Engine* core) { return std::pair(core->cycles(), core->place().agent); });
  bool arrived = false;
  stage_.flag_has_landed = false;
  for (Engine* core : in_order_) {
    core->settle();
    arrived = signals_.collect(*core) || arrived;
  }
  for (const auto& watch : watches_) watch->end_window();
  if (arrived) std::ranges::for_each(cores_, &Engine::wake);
  stage_.findings.flush_output();
  ++stage_.window;
}

bool Scheduler::run() {
  std::uint64_t last_progress = 0;
  std::uint64_t fruitless_windows = 0;
  for (start_blocks();;) {
    run_all(&Engine::can_run, &Engine::run_window);
    const bool only_polling = !any(State::ready);
    settle();
    if (any(State::halted)) return false;
    run_all(&Engine::wants_peek, &Engine::run_peek);
    std::uint64_t progress = 0;
    for (const auto& core : cores_) progress += core->progress();
    fruitless_windows =
        std::exchange(last_progress, progress) == progress && only_polling ? fruitless_windows + 1 : 0;
    start_blocks();
    if (std::ranges::all_of(cores_, [](const auto& core) { return core->state() == State::idle; })) break;
    if ((std::ranges::none_of(cores_, &Engine::can_run) && !any(State::peeking)) ||
        fruitless_windows > kFruitlessWindows) {
      stage_.findings.add(describe_deadlock(cores_, signals_), 0, stage_.window);
      return false;
    }
    if (out_of_time()) {
      stage_.findings.add(describe_timeout(cores_), 0, stage_.window);
      return false;
    }
  }
  for (const auto& watch : watches_) watch->end_launch();
  return true;
}

std::uint64_t Scheduler::instructions() const {
  std::uint64_t sum = 0;
  for (const auto& core : cores_) sum += core->instructions();
  return sum;
}

}  // namespace

Agents agents_of(const Launch& launch, std::size_t kind, std::optional<std::uint32_t> block) {
  const std::uint32_t first = kind == 0 ? 0 : launch.blocks * launch.cores_per_block[0];
  const std::uint32_t each = launch.cores_per_block[kind];
  return block ? Agents{first + *block * each, each} : Agents{first, launch.blocks * each};
}

void run_launch(const Architecture& architecture, const Launch& launch) {
  const std::scoped_lock lock(device_mutex());
  const auto start = std::chrono::steady_clock::now();
  prepare_thread_for_crashes();
  const Opened shared_memory;
  LaunchRecord record = {launch.kernel, launch.blocks, agents_of(launch, 0).count,
                         agents_of(launch, 1).count};
  Stage stage = {architecture, launch, Findings(launch.kernel, record.cube_cores + record.vector_cores)};
  Scheduler scheduler(stage);
  active_stage = &stage;
  const bool finished = scheduler.run();
  active_stage = nullptr;
  stage.findings.flush_all();
  record.instructions = scheduler.instructions();
  record.host_us =
      std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  log_launch(record);
  if (!finished) stop_program();
}

const char* running_kernel() {
  const Stage* stage = active_stage;
  return running_core && stage ? stage->launch.kernel.c_str() : nullptr;
}

void salvage_launch() {
  if (Stage* stage = active_stage) stage->findings.flush_all();
}

}  // namespace opsmith::machine
