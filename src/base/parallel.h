#pragma once

#include <cstddef>
#include <functional>

namespace opsmith {

/// The CPUs that this process may use, up to 16.
std::size_t worker_count();

/// Calls `work(item, worker)` for each item below `items`, in rising order of start. `worker` is below
/// worker_count(). After an exception no further item starts, and the lowest item's is rethrown.
void parallel_for(std::size_t items, const std::function<void(std::size_t, std::size_t)>& work);

/// The same for many cheap items; stays on this thread when there are few.
void parallel_for_each(std::size_t items, const std::function<void(std::size_t)>& work);

}  // namespace opsmith
