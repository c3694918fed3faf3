#include "machine/crew.h"

#include <chrono>
#include <thread>

#include "machine/process.h"

namespace opsmith::machine {
namespace {

/// A window can be shorter than the time it takes to wake a thread.
void await_change(const std::atomic<int>& value, int old) {
  const auto give_up = std::chrono::steady_clock::now() + std::chrono::microseconds(60);
  while (value.load(std::memory_order_acquire) == old) {
    if (std::chrono::steady_clock::now() > give_up) value.wait(old);
  }
}

void set(std::atomic<int>& value, int to) {
  value.store(to);
  value.notify_one();
}

}  // namespace

void Crew::run(const std::vector<bool>& wanted, const std::function<void(std::size_t)>& work) {
  work_ = &work;
  for (std::size_t i = 1; i < wanted.size(); ++i) {
    if (members_.size() < i) {
      std::thread([this, i, &busy = members_.emplace_back().busy] {
        prepare_thread_for_crashes();
        for (;; set(busy, 0)) {
          await_change(busy, 0);
          (*work_)(i);
        }
      }).detach();
    }
    if (wanted[i]) set(members_[i - 1].busy, 1);
  }
  if (wanted[0]) work(0);
  for (const Member& member : members_) await_change(member.busy, 1);
}

}  // namespace opsmith::machine
