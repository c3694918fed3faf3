#include "runtime/acl_call.h"

#include <fmt/core.h>

#include <utility>

#include "machine/process.h"

namespace opsmith::ascendc {
namespace {

struct LastError {
  aclError code = ACL_SUCCESS;
  std::string message;
  bool message_was_read = true;
};

thread_local LastError last_error;

}  // namespace

aclError HostCall::refuse(aclError code, const std::string& why) const {
  last_error = {code, fmt::format("{} {}", site.name, why), false};
  return code;
}

aclError HostCall::misuse(aclError code, const std::string& evidence, const std::string& fix,
                          const char* rule) const {
  report(rule, Severity::error, evidence, fix);
  return refuse(code, evidence);
}

void HostCall::report(const char* rule, Severity severity, const std::string& evidence,
                      const std::string& fix) const {
  machine::log_fault(
      {rule, severity, fmt::format("{} {}", site.name, evidence), fix, {{site.return_address}}});
}

OPSMITH_ENTRY const char* aclGetRecentErrMsg() {
  return std::exchange(last_error.message_was_read, true) ? nullptr : last_error.message.c_str();
}

OPSMITH_ENTRY aclError aclrtGetLastError(aclrtLastErrLevel) {
  return std::exchange(last_error.code, ACL_SUCCESS);
}

OPSMITH_ENTRY aclError aclrtPeekAtLastError(aclrtLastErrLevel) { return last_error.code; }

}  // namespace opsmith::ascendc
