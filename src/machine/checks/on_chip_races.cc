// Races among the pipes of one core, in its own memories.

#include <fmt/core.h>

#include "machine/checks/checks.h"
#include "machine/checks/shadow.h"

namespace opsmith::machine {
namespace {

struct Access {
  std::uint64_t tick;
  Site site;
  Lane lane;
  bool write;
};

class OnChipRaces : public Observer {
 public:
  explicit OnChipRaces(Engine& core) : core_(core) {}

  void begin_block() override {
    shadow_.clear();
    barriers_ = {};
  }

  void on_barrier(Pipe pipe, Site site) override { barriers_[pipe] = {core_.issued()[pipe], site}; }

  void before(const Turn& turn) override {
    // The destination goes first: a read of the same bytes would take the place of an earlier one that it
    // races with.
    for (std::size_t i = 0; i < turn.footprints.size(); ++i) {
      const std::uint8_t memory = turn.footprints[i].memory;
      if (memory >= Footprint::kShared || core_.architecture().memories[memory].is_registers) continue;
      const Operand& operand = turn.instruction.operands[i];
      const Access access = {turn.stamp.tick, turn.instruction.site, turn.stamp.lane,
                             operand.use != Use::read};
      for_each_span(operand.region, [&](Span span) { touch(span, access, memory); });
    }
  }

 private:
  struct Barrier {
    std::uint64_t tick = 0;
    Site site;
  };

  void check(const std::vector<Access>& accesses, const Access& later, std::uint64_t bytes,
             std::uint8_t memory) {
    const Pipe pipe = pipe_of(later.lane);
    for (const Access& earlier : accesses) {
      if ((!earlier.write && !later.write) || core_.clock(pipe).own[earlier.lane] >= earlier.tick) continue;
      const bool is_itself = earlier.lane == later.lane && earlier.tick == later.tick;
      if (is_itself || (pipe == kScalar && is_scalar(earlier.lane)) ||
          core_.compiler_orders(earlier.lane, pipe))
        continue;
      report(earlier, later, bytes, memory);
    }
  }

  void touch(Span span, const Access& access, std::uint8_t memory) {
    // Whatever is issued later follows a load, so only work that is already queued can race with it.
    if (access.lane == kPromptLane && !core_.has_queued())
      return shadow_.look(
          span, [&](const std::vector<Access>& accesses) { check(accesses, access, span.bytes(), memory); });
    std::uint64_t cells = 0;
    const auto first = shadow_.update(span, [&](Span part, std::vector<Access>& accesses) {
      check(accesses, access, part.bytes(), memory);
      ++cells;
      if (access.write) accesses.clear();
      const auto same = std::ranges::find_if(
          accesses, [&](const Access& old) { return old.lane == access.lane && !old.write; });
      if (same == accesses.end()) return accesses.push_back(access);
      *same = access;
    });
    // Larger cells are kept, as the next round of a loop would only cut them again.
    if (access.write && cells > 1 && span.bytes() < cells * 64) shadow_.merge(first, span.end);
  }

  [[gnu::cold]] void report(const Access& earlier, const Access& later, std::uint64_t bytes,
                            std::uint8_t memory) {
    if (core_.has_reported("race", earlier.site, later.site)) return;
    const Architecture& architecture = core_.architecture();
    const Pipe from = pipe_of(earlier.lane);
    const Pipe to = pipe_of(later.lane);
    Fault fault = race_between({earlier.site, earlier.write, architecture.pipes[from]},
                               {later.site, later.write, architecture.pipes[to]}, bytes,
                               architecture.memories[memory].name);
    fault.fix = architecture.remedies.order_pipes(from, to);
    if (const Barrier& barrier = barriers_[from]; from != to && barrier.tick >= earlier.tick) {
      fault.sites.insert(fault.sites.begin() + 1, {barrier.site.return_address,
                                                   fmt::format("orders {} alone", architecture.pipes[from])});
      fault.fix = fmt::format("{} orders one pipe only; {}", barrier.site.name, fault.fix);
    }
    core_.report(std::move(fault));
  }

  Engine& core_;
  Shadow<Access> shadow_;
  std::array<Barrier, kMaxPipes> barriers_;
};

}  // namespace

std::unique_ptr<Watch> watch_on_chip_races(Stage&) { return std::make_unique<SimpleWatch<OnChipRaces>>(); }

}  // namespace opsmith::machine
