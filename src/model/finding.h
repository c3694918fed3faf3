#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/profile.h"

namespace opsmith {

enum class Severity : std::uint8_t { error, warning, advice };

inline std::string_view name_of(Severity severity) {
  return severity == Severity::error ? "error" : severity == Severity::warning ? "warning" : "advice";
}

/// What `opsmith explain` and the docs say about a rule.
struct RuleText {
  std::string_view name;
  std::string_view summary;
  std::string_view when;
  std::string_view saving;  ///< How it is estimated.
  std::string_view fix;
  std::string_view must_move;
  std::string_view origin;  ///< The published checks that it covers.
  Severity severity = Severity::advice;
};

/// One rule's cases in one kind of operator, or in a run as a whole.
struct Finding {
  const RuleText* rule = nullptr;
  Severity severity = Severity::advice;
  int priority = 2;           ///< P0 to P2.
  std::string subject;        ///< For people: an operator type, or a sequence of them. May be empty.
  std::string operator_name;  ///< Of the case that could save most.
  std::string operator_type;
  std::size_t run = 0;               ///< Into Report::runs; savings are never summed over runs.
  std::vector<std::size_t> also_in;  ///< Other runs with the same finding.
  std::size_t operators = 0;
  std::size_t calls = 0;
  double total_us = 0;  ///< Of the operators concerned.
  std::vector<Location> locations;
  std::string evidence;
  std::string fix;
  double saving_us = kUnknown;  ///< At most. Savings of different findings overlap.
  double saving_share = kUnknown;
};

/// An analysis that the input could not support.
struct Skipped {
  std::string analysis;
  std::string reason;
  std::string collect;  ///< How to get what it needs.
  std::vector<std::string_view> rules;
};

}  // namespace opsmith
