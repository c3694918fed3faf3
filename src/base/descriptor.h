#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <string>
#include <utility>

#include "base/error.h"

namespace opsmith {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }

  [[nodiscard]] int get() const { return number_; }
  void close() { reset(-1); }
  void reset(int number) {
    if (const int old = std::exchange(number_, number); old >= 0) ::close(old);
  }

  /// Appends what one read gives. False at the end, and when a descriptor that does not block has nothing.
  bool read_some(std::string& text) const {
    std::array<char, 16384> buffer;
    const ssize_t count = read(number_, buffer.data(), buffer.size());
    if (count > 0) text.append(buffer.data(), count);
    return count > 0 || (count < 0 && errno == EINTR);
  }

 private:
  int number_;
};

/// A pipe that other programs do not inherit.
struct Channel {
  Descriptor output;
  Descriptor input;

  Channel() {
    std::array<int, 2> ends = {};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("cannot make a pipe: {}", std::strerror(errno));
    output.reset(ends[0]);
    input.reset(ends[1]);
  }
};

}  // namespace opsmith
