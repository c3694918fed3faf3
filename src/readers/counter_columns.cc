#include "readers/counter_columns.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace opsmith {
namespace {

using Form = CounterColumn::Form;

struct CounterName {
  std::string_view spellings;  ///< Folded, without the core prefix, "exe" and "us".
  Metric metric;
  Form form = Form::value;
  double scale = 1;
};

// The profiler's KB and GB are powers of two.
constexpr double kKiB = 1024;
constexpr double kGiBs = 0x1p30 / 1e9;

constexpr auto kCounterNames = std::to_array<CounterName>({
    {"time totaltime", Metric::time_us},
    {"totalcycles", Metric::cycles},
    {"macratio cuberatio", Metric::cube},
    {"macfp16ratio macint8ratio", Metric::cube, Form::part},
    {"vecratio", Metric::vector},
    {"vecfp32ratio vecfp16ratio vecint32ratio vecmiscratio", Metric::vector, Form::part},
    {"scalarratio", Metric::scalar},
    {"mte1ratio", Metric::mte1},
    {"mte2ratio", Metric::mte2},
    {"mte3ratio", Metric::mte3},
    {"fixpiperatio", Metric::fixpipe},
    {"mactime cubetime", Metric::cube, Form::busy_time},
    {"vectime", Metric::vector, Form::busy_time},
    {"scalartime", Metric::scalar, Form::busy_time},
    {"mte1time", Metric::mte1, Form::busy_time},
    {"mte2time", Metric::mte2, Form::busy_time},
    {"mte3time", Metric::mte3, Form::busy_time},
    {"fixpipetime", Metric::fixpipe, Form::busy_time},
    {"cubefops", Metric::cube_flops},
    {"icachemissrate", Metric::icache_miss_rate},
    {"vectotalcfltratio", Metric::bank_conflicts},
    {"vecbankgroupcfltratio vecbankcfltratio vecresccfltratio vecstucfltratio veclducfltratio "
     "vecsfucfltratio",
     Metric::bank_conflicts, Form::part},
    {"r0readcachehit r1readcachehit readclosehit readfarhit", Metric::l2_hit_rate, Form::hits},
    {"r0readcachemissallocate r1readcachemissallocate readclosemiss readfarmiss readclosevictim "
     "readfarvictim",
     Metric::l2_hit_rate, Form::misses},
    {"l2cachehitrate", Metric::l2_hit_rate, Form::value, 0.01},
    {"gmtol1dataskb gmtoubdataskb", Metric::loaded_bytes, Form::part, kKiB},
    {"l0ctogmdataskb ubtogmdataskb", Metric::stored_bytes, Form::part, kKiB},
    {"mte2instructions", Metric::load_instructions},
    {"gmtol1bwusagerate gmtoubbwusagerate", Metric::load_path_use, Form::part, 0.01},
    {"l0areadbwgbs", Metric::l0a_read_gbs, Form::value, kGiBs},
    {"l0breadbwgbs", Metric::l0b_read_gbs, Form::value, kGiBs},
    {"ubreadbwvectorgbs", Metric::ub_read_gbs, Form::value, kGiBs},
    {"ubwritebwvectorgbs", Metric::ub_write_gbs, Form::value, kGiBs},
});

}  // namespace

std::optional<CounterColumn> parse_counter_column(std::string_view name) {
  const bool on_vector_core =
      name.starts_with("aiv") || name.starts_with("gmtoub") || name.starts_with("ubtogm");
  std::string stem(name.substr(name.starts_with("aicore")                           ? 6
                               : name.starts_with("aic") || name.starts_with("aiv") ? 3
                                                                                    : 0));
  if (const std::size_t exe = stem.find("exe"); exe != std::string::npos) stem.erase(exe, 3);
  if (stem.ends_with("timeus")) stem.resize(stem.size() - 2);
  for (const CounterName& row : kCounterNames) {
    if (is_one_of(stem, row.spellings)) {
      return CounterColumn{on_vector_core ? Side::vector : Side::cube, row.metric, row.form, row.scale};
    }
  }
  return std::nullopt;
}

void CoreCells::add(const CounterColumn& column, double value) {
  if (!known(value)) return;
  value *= column.scale;
  switch (column.form) {
    case Form::value: values.set(column.metric, value); break;
    case Form::part: parts.set(column.metric, value_or(parts[column.metric], 0) + value); break;
    case Form::busy_time: busy_us.set(column.metric, value); break;
    case Form::hits: l2_hits += value; break;
    case Form::misses: l2_misses += value; break;
  }
}

void CoreCells::fill_from(const CoreCells& other) {
  values.fill_from(other.values);
  parts.fill_from(other.parts);
  busy_us.fill_from(other.busy_us);
  if (l2_hits + l2_misses > 0) return;
  l2_hits = other.l2_hits;
  l2_misses = other.l2_misses;
}

CoreCounters task_counters(const CoreCells& cells) {
  CoreCounters counters;
  // The core type that a kernel does not use has zeros.
  const double cycles = cells.values[Metric::cycles];
  if (cycles == 0 || (!known(cycles) && cells.values[Metric::time_us] == 0)) return counters;
  for (std::size_t i = 0; i < kMetricCount; ++i) counters.set(Metric(i), cells.value(Metric(i)));
  // Without a block count every time is 0.
  const double time_us = positive_or_unknown(cells.values[Metric::time_us]);
  counters.set(Metric::time_us, time_us);
  for (std::size_t i = 0; i < kPipeCount; ++i) {
    // Ratios have three decimals, so the times are finer where they agree.
    const double share = cells.busy_us[Metric(i)] / time_us;
    if (known(share) && !(std::abs(share - counters[Metric(i)]) > 0.0006)) counters.set(Metric(i), share);
  }
  return counters;
}

std::vector<int> archs_with_columns(const std::vector<std::string>& names) {
  const auto has = [&](std::string_view name) { return std::ranges::find(names, name) != names.end(); };
  if (has("macexeratio")) return {3002};
  if (has("totalcycles")) return has("macratio") ? std::vector{1001, 2002} : std::vector{1001, 2002, 3002};
  if (has("aicmacratio")) return {has("aicmte3ratio") ? 3510 : 2201};
  return has("aivtotalcycles") ? std::vector{2201, 3510} : std::vector<int>();
}

}  // namespace opsmith
