#include "machine/checks/stuck.h"

#include <fmt/core.h>

#include "machine/checks/checks.h"
#include "machine/process.h"

namespace opsmith::machine {
namespace {

using Type = Pending::Type;

/// How likely a wait is to be the cause, and not a consequence.
enum class Blame : std::uint8_t { behind_another, other_core, never_released };

struct Wait {
  Site site;
  std::string what;
  Blame blame = Blame::behind_another;
  std::string fix = {};
  std::vector<std::uint32_t> agents = {};
};

std::string name_agents(const Stage& stage, const std::vector<std::uint32_t>& agents) {
  const std::string first = name_of_agent(stage, agents[0]);
  return agents.size() == 1 ? first : fmt::format("{} and {} more", first, agents.size() - 1);
}

Wait signal_wait(const Engine& core, const Pending& head, const Signals& signals,
                 const std::vector<std::unique_ptr<Engine>>& cores) {
  const std::vector<std::uint32_t> missing = signals.missing_senders(core.place().agent, head.signal.id);
  Wait wait = {head.site,
               fmt::format("{} waits for {}", head.site.name,
                           core.architecture().remedies.signal_name(head.signal.id)),
               Blame::other_core, "give each wait a set on every core that takes part, idle ones included"};
  if (missing.empty()) return wait;
  wait.what += fmt::format(", which {} never set{}", name_agents(core.stage(), missing),
                           missing.size() == 1 ? "s" : "");
  const Launch& launch = core.stage().launch;
  const std::size_t each = launch.cores_per_block[0] + launch.cores_per_block[1];
  if (launch.blocks * each > cores.size())
    wait.fix = fmt::format(
        "only {} of the {} blocks run at one time, so they can never all meet; launch no more than that",
        cores.size() / each, launch.blocks);
  return wait;
}

Wait pipe_wait(const Engine& core, Pipe pipe, const Pending& head) {
  const Architecture& architecture = core.architecture();
  if (head.type == Type::work) {
    const bool reads = std::ranges::any_of(head.operands, [](const Operand& operand) {
      return operand.gate == Gate::when_full || operand.gate == Gate::drain;
    });
    return {head.site,
            fmt::format("{} waits for its memory to be marked {}", architecture.pipes[pipe],
                        reads ? "full" : "empty"),
            Blame::never_released, architecture.remedies.gates};
  }
  const Event event = head.event;
  if (event.id == kEventIds)
    return {head.site,
            fmt::format("{} waits for {}", architecture.pipes[pipe], architecture.pipes[event.from])};
  const bool set_is_queued = std::ranges::any_of(core.queue(event.from), [&](const Pending& pending) {
    return pending.type == Type::set && pending.event.to == event.to && pending.event.id == event.id;
  });
  const std::string what = fmt::format("{} waits for {} {}", architecture.pipes[pipe],
                                       architecture.remedies.event_name(event.from, event.to), event.id);
  if (set_is_queued)
    return {head.site, fmt::format("{}, whose set is held up on {}", what, architecture.pipes[event.from])};
  return {head.site, what + ", which is not set", Blame::never_released};
}

void add(std::vector<Wait>& waits, Wait wait, std::uint32_t agent) {
  auto same = std::ranges::find_if(waits, [&](const Wait& old) {
    return old.site.return_address == wait.site.return_address && old.what == wait.what;
  });
  if (same == waits.end()) same = waits.insert(same, std::move(wait));
  same->agents.push_back(agent);
}

/// The likeliest cause goes last.
Fault fault_of(const char* rule, std::vector<Wait> waits, const std::vector<std::unique_ptr<Engine>>& cores) {
  std::ranges::reverse(waits);
  std::ranges::stable_sort(waits, {}, &Wait::blame);
  Fault fault = {rule, Severity::error, waits.back().what, waits.back().fix};
  for (const Wait& wait : waits)
    fault.sites.push_back({wait.site.return_address,
                           fmt::format("{}: {}", name_agents(cores[0]->stage(), wait.agents), wait.what)});
  fault.cores =
      std::ranges::count_if(cores, [](const auto& core) { return core->state() != Engine::State::idle; });
  return fault;
}

}  // namespace

Fault describe_deadlock(const std::vector<std::unique_ptr<Engine>>& cores, const Signals& signals) {
  std::vector<Wait> waits;
  for (const auto& core : cores) {
    if (core->can_run() || core->wants_peek()) {
      add(waits,
          {core->last_site(),
           fmt::format("a loop polls {} that no core will change", core->architecture().shared_memory),
           Blame::other_core,
           "make sure that another core, running at the same time, writes the value that ends the loop"},
          core->place().agent);
    }
    for (Pipe pipe = 0; pipe < kMaxPipes; ++pipe) {
      if (core->queue(pipe).empty()) continue;
      const Pending& head = core->queue(pipe).front();
      add(waits,
          head.type == Type::receive ? signal_wait(*core, head, signals, cores)
                                     : pipe_wait(*core, pipe, head),
          core->place().agent);
    }
  }
  Fault fault = fault_of("deadlock", std::move(waits), cores);
  fault.evidence = "no pipe of any core can go on: " + fault.evidence;
  return fault;
}

Fault describe_timeout(const std::vector<std::unique_ptr<Engine>>& cores) {
  std::vector<Wait> waits;
  for (const auto& core : cores) {
    if (core->state() == Engine::State::idle) continue;
    const bool runs = core->can_run();
    add(waits,
        {core->last_site(), runs ? "running" : "waiting",
         runs ? Blame::never_released : Blame::behind_another},
        core->place().agent);
  }
  Fault fault = fault_of("timeout", std::move(waits), cores);
  fault.evidence =
      fmt::format("the kernel was still running at the time limit of {} s", run_settings().time_limit_s);
  return fault;
}

}  // namespace opsmith::machine
