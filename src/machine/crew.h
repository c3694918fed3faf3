#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <functional>
#include <vector>

namespace opsmith::machine {

/// Threads that stay from window to window and launch to launch. Member 0 is whoever calls.
class Crew {
 public:
  /// Calls `work(member)` for each member that is wanted, on that member's thread, and waits for all.
  void run(const std::vector<bool>& wanted, const std::function<void(std::size_t)>& work);

 private:
  struct alignas(64) Member {
    std::atomic<int> busy = 0;
  };

  std::deque<Member> members_;
  const std::function<void(std::size_t)>* work_ = nullptr;
};

}  // namespace opsmith::machine
