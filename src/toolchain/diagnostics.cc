#include "toolchain/diagnostics.h"

#include "base/number.h"
#include "base/text.h"

namespace opsmith::toolchain {

Diagnosis diagnose(const BuildFailure& failure) {
  Diagnosis diagnosis;
  for (const std::string_view row : split(trim(failure.output), '\n')) {
    if (diagnosis.errors.size() < 30) diagnosis.errors.push_back({std::string(row)});
  }
  return diagnosis;
}

std::string not_supported_yet(const std::string& what) { return what + " is not supported yet"; }

}  // namespace opsmith::toolchain
