// What the host runtime's entry points share.
#pragma once

#include <functional>
#include <string>

#include "acl/acl_rt.h"
#include "machine/instruction.h"
#include "model/finding.h"

namespace opsmith::ascendc {

/// One call of the host runtime in progress. Texts follow the API's name.
struct HostCall {
  machine::Site site;

  /// Returns `code`, and makes it the thread's last error. For failures that programs expect and handle.
  [[nodiscard]] aclError refuse(aclError code, const std::string& why) const;

  /// As `refuse`, and a finding too: few programs look at the code.
  [[nodiscard]] aclError misuse(aclError code, const std::string& evidence, const std::string& fix = "",
                                const char* rule = "runtime-misuse") const;

  void report(const char* rule, Severity severity, const std::string& evidence, const std::string& fix) const;

  [[nodiscard]] aclError select_device(std::int32_t id) const;

  /// Null is the default stream.
  [[nodiscard]] aclError check_stream(aclrtStream stream) const;

  /// Does the work now, unless the stream is being captured. Then it is kept, and must own what it refers to.
  [[nodiscard]] aclError submit(aclrtStream stream, std::function<aclError()> work) const;

  /// Stores a result where the caller asked for it.
  template <typename T, typename Value>
  [[nodiscard]] aclError answer(T* place, Value value) const {
    if (!place) return no_place();
    *place = static_cast<T>(value);
    return ACL_SUCCESS;
  }

  [[nodiscard]] aclError no_place() const {
    return misuse(ACL_ERROR_INVALID_PARAM, "is given a null pointer for its result");
  }
};

[[gnu::always_inline]] inline HostCall enter_host(const char* name) {
  return {{machine::address_of(__builtin_return_address(0)), name}};
}

}  // namespace opsmith::ascendc
