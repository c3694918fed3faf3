#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "machine/region.h"

namespace opsmith::machine {

/// Brings a core's next tiles into the host's cache a few lines at a time, so that the wait for memory passes
/// while the checks run. It changes nothing that a kernel can see.
class ReadAhead {
 public:
  /// A line's next copy is taken to be as far on as its last.
  void saw_copy(Address site, Span source) {
    auto stream = std::ranges::find(streams_, site, &Stream::site);
    if (stream == streams_.end()) stream = streams_.begin() + replaced_++ % streams_.size();
    const Address next = 2 * source.start - stream->last_start;
    *stream = {site, source.start, {next, next + std::min(source.bytes(), kMaxBytes)}};
  }

  void step() {
    for (Stream& stream : streams_) {
      if (stream.wanted.empty()) continue;
      for (std::uint64_t at = 0; at < kStepBytes; at += 64)
        __builtin_prefetch(pointer_to(stream.wanted.start + at), 0, 2);
      stream.wanted.start += kStepBytes;
      return;
    }
  }

 private:
  static constexpr std::uint64_t kStepBytes = 1024;
  static constexpr std::uint64_t kMaxBytes = 32 << 10;

  struct Stream {
    Address site = 0;
    Address last_start = 0;
    Span wanted;
  };

  std::array<Stream, 4> streams_;
  std::size_t replaced_ = 0;
};

}  // namespace opsmith::machine
