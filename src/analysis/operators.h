#pragma once

#include <cstdint>
#include <vector>

#include "base/parallel.h"
#include "model/operator.h"

namespace opsmith {

struct OperatorTable {
  static constexpr std::uint32_t kNone = UINT32_MAX;

  BigVector<Operator> operators;         ///< Largest total first.
  std::vector<std::uint32_t> of_kernel;  ///< kNone for a kernel that was not launched, or is a placeholder.
  std::vector<std::pair<const Task*, const Task*>> extremes;  ///< Each operator's fastest and slowest launch.
  double total_us = 0;
};

/// Groups the tasks by kernel and shape, and times each group. Without tasks, uses the type totals.
OperatorTable group_operators(const Run& run);

/// Something small about each kernel's operator, for passes over all tasks. T() for a kernel without one.
template <typename T, typename Describe>
std::vector<T> by_kernel(const OperatorTable& table, Describe describe) {
  std::vector<T> values(table.of_kernel.size());
  parallel_for_each(values.size(), [&](std::size_t kernel) {
    if (table.of_kernel[kernel] != OperatorTable::kNone)
      values[kernel] = describe(table.operators[table.of_kernel[kernel]]);
  });
  return values;
}

/// Up to 500 tasks, evenly spread.
std::vector<const Task*> spread_tasks(const Run& run);

/// Fetches counters from a run's sources, opening each once.
class CounterReader {
 public:
  explicit CounterReader(const Run& run);

  /// All unknown if they are corrupt. Thread-safe.
  [[nodiscard]] Counters read(const Task& task) const;

 private:
  std::vector<CounterLookup> lookups_;
};

}  // namespace opsmith
