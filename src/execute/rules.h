#pragma once

#include <span>
#include <string>

#include "model/finding.h"

namespace opsmith {

/// The rules of `opsmith run`.
std::span<const RuleText> fault_rules();

/// An Error for a name that is not among them.
const RuleText& fault_rule(const std::string& name);

/// What ends the program has to be reported, or the run would fail without a reason.
bool can_be_suppressed(const RuleText& rule);

}  // namespace opsmith
