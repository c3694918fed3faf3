// Tells the user's mistakes from what opsmith lacks, in what a compiler or linker said.
#pragma once

#include <string>
#include <vector>

#include "toolchain/build.h"
#include "toolchain/symbols.h"

namespace opsmith::toolchain {

struct Complaint {
  std::string text;
  std::string note;
  std::vector<SourceLine> lines;  ///< In the user's files, innermost first.
};

/// With gaps there are no errors, since a missing name makes more errors follow.
struct Diagnosis {
  std::vector<Complaint> gaps;
  std::vector<Complaint> errors;
};

Diagnosis diagnose(const BuildFailure& failure);

std::string not_supported_yet(const std::string& what);

}  // namespace opsmith::toolchain
