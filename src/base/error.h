#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace opsmith {

/// opsmith could not do the job. The message is for the user and names file, place and cause.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace opsmith
