#pragma once

#include <string>
#include <vector>

#include "readers/capture.h"
#include "readers/id_index.h"

namespace opsmith {

/// STRING_IDS, which every text field of a profiler database points into.
struct StringTable {
  IdIndex positions;
  std::vector<std::string> texts;

  /// Empty if absent.
  [[nodiscard]] const std::string& operator[](std::int64_t id) const {
    static const std::string kNone;
    const std::uint32_t position = positions.find(id);
    return position == IdIndex::kAbsent ? kNone : texts[position];
  }
};

/// Reads TASK_PMU_INFO into `run`, whose tasks' `record` is what `records` gives for their globalTaskId.
void read_database_counters(const Input& input, const StringTable& strings, const IdIndex& records,
                            std::size_t record_count, Run& run);

}  // namespace opsmith
