#include "base/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "base/round.h"

namespace opsmith {

std::size_t worker_count() {
  static const std::size_t count = [] {
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? std::clamp(CPU_COUNT(&cpus), 1, 16) : 1;
  }();
  return count;
}

void parallel_for(std::size_t items, const std::function<void(std::size_t, std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::exception_ptr failure;
  std::size_t failed_item = items;
  const auto drain = [&](std::size_t worker) {
    for (std::size_t item = next++; item < items; item = next++) {
      try {
        work(item, worker);
      } catch (...) {
        const std::lock_guard lock(mutex);
        next = items;
        if (item < failed_item) failure = std::current_exception();
        failed_item = std::min(failed_item, item);
      }
    }
  };
  {
    std::vector<std::jthread> threads;
    for (std::size_t worker = 1; worker < std::min(items, worker_count()); ++worker) {
      threads.emplace_back(drain, worker);
    }
    drain(0);
  }
  if (failure) std::rethrow_exception(failure);
}

void parallel_for_each(std::size_t items, const std::function<void(std::size_t)>& work) {
  const std::size_t batch_size = std::clamp<std::size_t>(items / 64, 4, 1024);
  parallel_for(divide_up(items, batch_size), [&](std::size_t batch, std::size_t) {
    for (std::size_t item = batch * batch_size; item < std::min(items, (batch + 1) * batch_size); ++item)
      work(item);
  });
}

}  // namespace opsmith
