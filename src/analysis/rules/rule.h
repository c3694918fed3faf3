#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/efficiency.h"
#include "analysis/run_facts.h"
#include "base/text.h"
#include "base/units.h"

namespace opsmith {

/// What a rule needs beyond names and durations. A run that lacks it lists the rule as skipped.
enum class Need : std::uint8_t {
  nothing,
  shapes,
  pipes,
  blocks,
  timeline,
  clock,
  block_times,
  transfers,
  conflicts,
  l2
};

struct Hit {
  double saving_us = kUnknown;  ///< Of one call, or for a rule on the run, of the run.
  std::string evidence;
  std::string_view fix;  ///< If more exact than the rule's own.

  // Rules on the run only.
  std::string subject;
  std::vector<Location> locations;
};

using MaybeHit = std::optional<Hit>;

/// One operator under test.
struct Probe {
  const Operator& op;
  const Load& load;
  const Chip& chip;
  bool explain;  ///< Evidence is worded only for the operator that leads a finding.

  template <typename Words>
  [[nodiscard]] MaybeHit hit(double saving_us, const Words& evidence, std::string_view fix = "") const {
    return Hit{saving_us, explain ? evidence() : std::string(), fix};
  }

  [[nodiscard]] double busy(Metric pipe) const { return value_or(load.busy[pipe], 0); }
  [[nodiscard]] double core_us() const { return value_or(load.core_us, op.call_us); }

  /// No fix beats the roofline, or the time that the counted transfers need.
  [[nodiscard]] double capped(double saving_us) const {
    return std::min(saving_us, std::fmin(headroom_us(op), op.call_us - load.counted_memory_us / kAttainable));
  }

  /// What it would save if `pipe` took no longer than the next busiest.
  [[nodiscard]] double lead_over_next_us(Metric pipe) const;

  /// "MTE2 86%, cube 78%, ...": the busiest pipes.
  [[nodiscard]] std::string pipes() const;
  /// "MFU 26%" or "620 GB/s, 78% of the memory's peak", by the nearer roof. Empty if neither is known.
  [[nodiscard]] std::string efficiency() const;
  /// Both of the above.
  [[nodiscard]] std::string figures() const;
};

struct Rule {
  enum class Role : std::uint8_t {
    cause,   ///< Says what bounds an operator. The first in the table to fire is the only one.
    detail,  ///< Fires beside the cause.
  };

  RuleText text;
  Need need = Need::nothing;
  Role role = Role::detail;
  bool across_types = false;  ///< One finding for all operator types.

  // One of the two.
  MaybeHit (*on_operator)(const Probe& probe) = nullptr;
  std::vector<Hit> (*on_run)(const RunFacts& facts) = nullptr;
};

// One file each.
std::span<const Rule> input_rules();
std::span<const Rule> step_rules();
std::span<const Rule> fusion_rules();
std::span<const Rule> launch_rules();
std::span<const Rule> scalar_rules();
std::span<const Rule> pipeline_rules();
std::span<const Rule> compute_rules();
std::span<const Rule> memory_rules();

/// In the order in which they are tried.
const std::vector<const Rule*>& all_rules();

/// The rule of that name, or those that cover a published check such as "M4"; all for no name.
/// An Error with a suggestion if there is none. `others` are rules that are not about profiles.
std::vector<const RuleText*> find_rules(const std::string& name, std::span<const RuleText> others = {});

}  // namespace opsmith
