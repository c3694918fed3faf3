#include "model/counters.h"

namespace opsmith {

std::string_view name_of(Metric metric) {
  static constexpr std::array<std::string_view, kMetricCount> kNames = {
      "cube",          "vector",       "scalar",           "mte1",
      "mte2",          "mte3",         "fixpipe",          "time_us",
      "cycles",        "cube_flops",   "icache_miss_rate", "bank_conflicts",
      "l2_hit_rate",   "loaded_bytes", "stored_bytes",     "load_instructions",
      "load_path_use", "l0a_read_gbs", "l0b_read_gbs",     "ub_read_gbs",
      "ub_write_gbs"};
  return kNames[static_cast<std::size_t>(metric)];
}

}  // namespace opsmith
