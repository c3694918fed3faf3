#pragma once

#include <boost/context/fiber.hpp>
#include <cstddef>
#include <functional>

#include "machine/region.h"

namespace opsmith::machine {

/// A core's thread of control. It must stay on one thread, since compilers keep addresses of thread-local
/// variables across calls. One that never ends must never be destroyed.
class Fiber {
 public:
  /// Each core's stack is mapped once, and kept for later launches.
  explicit Fiber(std::size_t core);

  void start(std::function<void()> body);
  void resume();
  void suspend();

  [[nodiscard]] bool is_live() const { return live_; }
  [[nodiscard]] Span stack() const { return stack_; }

 private:
  Span stack_;
  boost::context::fiber inside_;
  boost::context::fiber outside_;
  bool live_ = false;
};

}  // namespace opsmith::machine
