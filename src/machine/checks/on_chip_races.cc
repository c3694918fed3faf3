// Races among the pipes of one core, in its own memories.

#include <fmt/core.h>

#include <bit>

#include "machine/checks/checks.h"
#include "machine/checks/shadow.h"

namespace opsmith::machine {
namespace {

constexpr std::uint64_t kBlockBytes = 32;
constexpr std::uint32_t kWholeBlock = UINT32_MAX;

struct Access {
  std::uint64_t tick;
  Site site;
  Lane lane;
  bool write;
  mutable bool has_raced = false;              ///< With another pipe.
  std::uint32_t bytes_in_block = kWholeBlock;  ///< A bit for each of 32.
};

/// Lanes that pick the same bytes of each block, as every other element does, would cut the shadow into
/// single elements. Returns those bytes and widens the region to whole blocks; any other region is left as it
/// is.
std::uint32_t take_block_pattern(Region& region) {
  const Lanes lanes = region.lanes;
  const auto aligned = [](const Step& step) { return step.stride_bytes % kBlockBytes == 0; };
  if (region.bytes % kBlockBytes != 0 || region.address % kBlockBytes != 0 ||
      !std::ranges::all_of(region.steps, aligned))
    return kWholeBlock;
  const std::uint64_t per_block = kBlockBytes / lanes.lane_bytes;
  std::uint32_t pattern = 0;
  for (std::uint64_t lane = 0; lane < region.bytes / lanes.lane_bytes * region.steps[0].count; ++lane) {
    if (lanes.has(lane) != lanes.has(lane % per_block)) return kWholeBlock;
    if (lane < per_block && lanes.has(lane))
      pattern |= kWholeBlock >> (kBlockBytes - lanes.lane_bytes) << (lane * lanes.lane_bytes);
  }
  region.lanes = {};
  return pattern;
}

std::uint32_t bytes_in_block(Span span) {
  return span.bytes() >= kBlockBytes
             ? kWholeBlock
             : std::rotl((1U << span.bytes()) - 1, static_cast<int>(span.start % kBlockBytes));
}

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
      Access access = {turn.stamp.tick, turn.instruction.site, turn.stamp.lane, operand.use != Use::read};
      const auto visit = [&](Span span) { touch(span, access, memory); };
      if (operand.region.lanes.lane_bytes == 0) {
        for_each_span(operand.region, visit);
      } else {
        Region blocks = operand.region;
        access.bytes_in_block = take_block_pattern(blocks);
        for_each_span(blocks, visit);
      }
    }
  }

 private:
  struct Barrier {
    std::uint64_t tick = 0;
    Site site;
  };

  void check(const std::vector<Access>& accesses, const Access& later, Span part, std::uint8_t memory) {
    const Pipe pipe = pipe_of(later.lane);
    // A missing event often leaves a pipe unordered with itself too. That is no second fault.
    const Access* own = nullptr;
    std::uint64_t own_bytes = 0;
    for (const Access& earlier : accesses) {
      if ((!earlier.write && !later.write) || core_.clock(pipe).own[earlier.lane] >= earlier.tick) continue;
      const std::uint32_t common = earlier.bytes_in_block & later.bytes_in_block & bytes_in_block(part);
      if (common == 0) continue;
      const bool is_itself = earlier.lane == later.lane && earlier.tick == later.tick;
      if (is_itself || (pipe == kScalar && is_scalar(earlier.lane)) ||
          core_.compiler_orders(earlier.lane, pipe))
        continue;
      const std::uint64_t bytes = std::max(part.bytes(), kBlockBytes) * std::popcount(common) / kBlockBytes;
      if (earlier.lane == later.lane) {
        own = &earlier;
        own_bytes = bytes;
      } else {
        earlier.has_raced = later.has_raced = true;
        report(earlier, later, bytes, memory);
      }
    }
    if (own && !own->has_raced && !later.has_raced) report(*own, later, own_bytes, memory);
  }

  void touch(Span span, const Access& access, std::uint8_t memory) {
    // Whatever is issued later follows a load, so only work that is already queued can race with it.
    if (access.lane == kPromptLane && !core_.has_queued())
      return shadow_.look(span, [&](Span part, const std::vector<Access>& accesses) {
        check(accesses, access, part, memory);
      });
    const bool replaces = access.write && access.bytes_in_block == kWholeBlock;
    std::uint64_t cells = 0;
    const auto first = shadow_.update(span, [&](Span part, std::vector<Access>& accesses) {
      check(accesses, access, part, memory);
      ++cells;
      if (replaces) accesses.clear();
      const auto same = std::ranges::find_if(accesses, [&](const Access& old) {
        return old.lane == access.lane && old.write == access.write &&
               old.bytes_in_block == access.bytes_in_block;
      });
      if (same == accesses.end()) return accesses.push_back(access);
      *same = access;
    });
    // Larger cells are kept, as the next round of a loop would only cut them again.
    if (replaces && cells > 1 && span.bytes() < cells * 64) shadow_.merge(first, span.end);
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
