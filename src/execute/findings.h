// Faults at addresses become findings at lines.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "model/execution.h"
#include "toolchain/sources.h"
#include "toolchain/symbols.h"

namespace opsmith {

/// A line, then the lines that it was inlined at. Empty if it is not in the user's code.
using CallChain = std::vector<toolchain::SourceLine>;

/// Adds findings to an execution. Those of one rule at the same lines are one.
class FindingList {
 public:
  /// Paths are shown as `sources` spell them, or else from the current folder.
  FindingList(Execution& execution, const std::vector<std::string>& sources);

  /// `chains` has an entry for each of the fault's sites.
  void add(const Fault& fault, const std::vector<CallChain>& chains);

  /// "add.asc:31"
  [[nodiscard]] std::string describe(const toolchain::SourceLine& line) const;

 private:
  [[nodiscard]] std::string shown_path(const std::string& path) const;
  const toolchain::SourceFile& file_of(const std::string& path);
  Location location_of(const CallChain& chain, const std::string& label);
  bool is_suppressed(const std::string& rule, const toolchain::SourceLine& line);

  Execution& execution_;
  std::map<std::string, std::string> spellings_;
  std::map<std::string, std::unique_ptr<toolchain::SourceFile>> files_;
  std::set<std::string> seen_;
  std::set<std::string> suppressed_;
};

}  // namespace opsmith
