// Vector clocks. They say what is sure to be complete, whatever the timing.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "machine/instruction.h"

namespace opsmith::machine {

/// Each pipe counts its instructions on a lane of its own. The scalar unit has a second, for what is over by
/// the time that it issues anything else: its loads, and its work on its cache.
using Lane = std::uint8_t;
inline constexpr Lane kPromptLane = kMaxPipes;

inline bool is_scalar(Lane lane) { return lane == kScalar || lane == kPromptLane; }
inline Pipe pipe_of(Lane lane) { return lane == kPromptLane ? kScalar : lane; }

using Ticks = std::array<std::uint64_t, kMaxPipes + 1>;

inline void join(Ticks& ticks, const Ticks& other) {
  for (std::size_t lane = 0; lane < ticks.size(); ++lane) ticks[lane] = std::max(ticks[lane], other[lane]);
}

/// What is known of any number of agents, sorted by agent. It changes seldom, so it is shared. Null knows
/// nothing.
using Knowledge = std::shared_ptr<const std::vector<std::pair<std::uint32_t, Ticks>>>;

Knowledge joined(const Knowledge& a, const Knowledge& b);
Ticks ticks_of(const Knowledge& knowledge, std::uint32_t agent);

/// Names one instruction.
struct Stamp {
  std::uint64_t tick = 0;
  std::uint32_t agent = 0;
  Lane lane = 0;
};

struct Clock {
  Ticks own = {};
  Knowledge others;

  void join(const Clock& other) {
    machine::join(own, other.own);
    if (other.others && other.others != others) others = joined(others, other.others);
  }

  [[nodiscard]] bool follows(const Stamp& stamp, std::uint32_t self) const {
    return (stamp.agent == self ? own[stamp.lane] : ticks_of(others, stamp.agent)[stamp.lane]) >= stamp.tick;
  }

  /// For another agent.
  [[nodiscard]] Knowledge exported(std::uint32_t self) const;
  void acquire(const Knowledge& knowledge, std::uint32_t self);
};

}  // namespace opsmith::machine
