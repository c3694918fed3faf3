// The profiler computes core time = cycles / MHz / blocks x ceil(blocks / cores), and
// cube occupancy = cycles / (MHz x cores x duration). Both can be read backwards.

#include "analysis/identify_chip.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"

namespace opsmith {
namespace {

constexpr std::size_t kMaxWitnesses = 256;
constexpr double kTolerance = 0.01;
constexpr double kArchWithTimestamps = 3510;
constexpr int kAgreeingOperators = 3;

/// One launch's evidence.
struct Witness {
  bool on_vector_cores = false;
  double blocks = kUnknown;
  double mhz_per_round = kUnknown;  ///< The clock, divided by the rounds that the blocks took.
  double mhz_times_cores = kUnknown;
  double cycles = kUnknown;
  double duration_us = kUnknown;
  double blocks_at_once = 0;  ///< At least.
};

/// Blocks so long that no two of them fit into the task each had a core.
double blocks_at_once(std::vector<float> block_us, double duration_us) {
  std::ranges::sort(block_us, std::greater());
  std::size_t count = 1;
  while (count < block_us.size() && block_us[count - 1] + block_us[count] > 1.02 * duration_us) ++count;
  return static_cast<double>(count);
}

Witness witness_of(const Kernel& kernel, const Counters& counters, double duration_us) {
  const bool has_cube_side = known(counters.cube[Metric::cycles]) && kernel.engine != Engine::mix_vector;
  const CoreCounters& side = has_cube_side ? counters.cube : counters.vector;
  Witness witness = {.on_vector_cores = !has_cube_side || kernel.engine == Engine::vector,
                     .blocks = positive_or_unknown(kernel.blocks),
                     .cycles = side[Metric::cycles],
                     .duration_us = duration_us};
  if (!side.block_us.empty()) {
    double sum_us = 0;
    for (const float us : side.block_us) sum_us += us;
    witness.blocks = kUnknown;
    witness.blocks_at_once = blocks_at_once(side.block_us, duration_us);
    witness.mhz_per_round = side[Metric::cycles] / sum_us;
    return witness;
  }
  // Times have two or three decimals.
  if (side[Metric::time_us] >= 1)
    witness.mhz_per_round = side[Metric::cycles] / witness.blocks / side[Metric::time_us];
  if (counters.cube_occupancy <= 1.05)
    witness.mhz_times_cores = counters.cube[Metric::cycles] / duration_us / counters.cube_occupancy;
  return witness;
}

double rounds_on(const Witness& witness, double cube_cores, double vector_cores) {
  return known(witness.blocks)
             ? std::ceil(ratio(witness.blocks, witness.on_vector_cores ? vector_cores : cube_cores))
             : 1;
}

struct Candidate {
  const Chip* chip;
  double mhz;
};

std::size_t witnesses_for(const Candidate& candidate, const std::vector<Witness>& witnesses) {
  const Chip& chip = *candidate.chip;
  return std::ranges::count_if(witnesses, [&](const Witness& witness) {
    const double mhz = chip.arch == kArchWithTimestamps
                           ? kUnknown
                           : witness.mhz_per_round * rounds_on(witness, chip.cube_cores, chip.vector_cores);
    const double cores = witness.on_vector_cores ? chip.vector_cores : chip.cube_cores;
    const bool too_few_cores =
        witness.blocks_at_once > cores || witness.cycles > 1.02 * cores * candidate.mhz * witness.duration_us;
    return !too_few_cores && (known(mhz) || known(witness.mhz_times_cores)) &&
           (!known(mhz) || near(mhz, candidate.mhz, kTolerance)) &&
           (!known(witness.mhz_times_cores) ||
            near(witness.mhz_times_cores, candidate.mhz * chip.cube_cores, kTolerance));
  });
}

/// Keeps what passes, unless nothing does.
template <typename Test>
bool prefer(std::vector<Candidate>& candidates, Test test) {
  if (std::ranges::none_of(candidates, test)) return false;
  std::erase_if(candidates, [&](const Candidate& candidate) { return !test(candidate); });
  return true;
}

class Identifier {
 public:
  Identifier(const ChipTable& table, const ChipRecord& record, std::span<const Operator> operators)
      : table_(table), record_(record), family_(find_family(table, record.name)), archs_(record.archs) {
    if (family_) archs_ = {static_cast<int>(family_->shared.arch)};
    for (const Operator& op : operators.first(std::min(operators.size(), kMaxWitnesses))) {
      witnesses_.push_back(witness_of(*op.kernel, op.counters, op.sample.duration_us()));
      const bool on_cube_cores =
          op.kernel->engine == Engine::ai_core || op.kernel->engine == Engine::mix_cube;
      // Early releases call vector kernels AI_CORE too.
      const bool vector_only =
          known(op.counters.vector[Metric::cycles]) && !known(op.counters.cube[Metric::cycles]);
      if (on_cube_cores && !vector_only) ++cube_blocks_[op.kernel->blocks];
    }
  }

  ChipChoice identify() {
    ChipChoice choice;
    if (const Chip* named = family_ ? nullptr : find_chip(table_, record_.name)) {
      choice = {.chip = *named, .source = record_.source};
      set_measured(choice, &Chip::mhz, record_.mhz);
    } else {
      choice = by_figures();
    }
    choice.rated_mhz = choice.chip.mhz;
    notice_slower_part(choice);
    choice.fewest_cube_cores = value_or(choice.chip.cube_cores, choice.fewest_cube_cores);
    choice.fewest_vector_cores = value_or(choice.chip.vector_cores, choice.fewest_vector_cores);
    return choice;
  }

 private:
  static void set_measured(ChipChoice& choice, double Chip::* figure, double value) {
    choice.chip.*figure = value_or(value, choice.chip.*figure);
  }

  /// Some 310B boards report the fast part's clock, yet every task lasts its cycles at the slow part's
  /// plus a launch. With one core nothing else explains that, and it must not pass for start-up time.
  void notice_slower_part(ChipChoice& choice) const {
    constexpr double kLongestLaunchUs = 3;
    for (const Chip& chip : table_.chips) {
      if (choice.chip.cube_cores != 1 || chip.arch != choice.chip.arch || !(chip.mhz < 0.8 * choice.chip.mhz))
        continue;
      std::vector<double> rest_us;
      for (const Witness& witness : witnesses_)
        rest_us.push_back(witness.duration_us - witness.cycles / chip.mhz);
      const double launch_us = median(std::move(rest_us));
      if (!(launch_us >= 0 && launch_us <= kLongestLaunchUs)) continue;
      choice.slower_mhz = chip.mhz;
      choice.remark = fmt::format("but the durations fit the {} at {} MHz", chip.name, chip.mhz);
    }
  }

  [[nodiscard]] std::vector<Candidate> fitting_record() const {
    std::vector<Candidate> candidates;
    for (const Chip& chip : table_.chips) {
      if (!archs_.empty() && std::ranges::count(archs_, to_count(chip.arch, 0)) == 0) continue;
      if (known(record_.cube_cores) && chip.cube_cores != record_.cube_cores) continue;
      for (const double mhz : {chip.mhz, chip.other_mhz}) {
        if (known(mhz) && (!known(record_.mhz) || near(mhz, record_.mhz, kTolerance)))
          candidates.push_back({&chip, mhz});
      }
    }
    return candidates;
  }

  /// Keeps the candidates that most launches speak for. A throttled run has few at the rated clock.
  bool narrow_by_counters(std::vector<Candidate>& candidates) const {
    std::size_t most = 0;
    for (const Candidate& candidate : candidates) most = std::max(most, witnesses_for(candidate, witnesses_));
    const std::size_t telling = std::ranges::count_if(witnesses_, [](const Witness& witness) {
      return known(witness.mhz_per_round) || known(witness.mhz_times_cores);
    });
    if (most == 0 || most * 4 < telling) return false;
    return prefer(candidates,
                  [&](const Candidate& candidate) { return witnesses_for(candidate, witnesses_) == most; });
  }

  /// Library kernels launch one block a core when they can.
  void narrow_by_blocks(std::vector<Candidate>& candidates, ChipChoice& choice) const {
    const auto same_cores = [&](const Candidate& each) {
      return each.chip->cube_cores == candidates[0].chip->cube_cores;
    };
    if (std::ranges::all_of(candidates, same_cores) || cube_blocks_.empty()) return;
    const auto [blocks, operators] = *cube_blocks_.rbegin();
    const auto has_as_many = [&, &cores = blocks](const Candidate& each) {
      return each.chip->cube_cores == cores;
    };
    if (operators >= kAgreeingOperators && prefer(candidates, has_as_many))
      choice.remark = "the core count is assumed from the block counts";
  }

  ChipChoice by_figures() const {
    ChipChoice choice = {.source = record_.source};
    std::vector<Candidate> candidates = fitting_record();
    const bool recorded = known(record_.cube_cores) && known(record_.mhz);
    const bool counted = !recorded && narrow_by_counters(candidates);
    if (counted && !known(record_.mhz)) choice.source = "counters";
    if (candidates.empty() || !(counted || known(record_.mhz))) return unlisted();
    prefer(candidates, [](const Candidate& candidate) { return candidate.mhz == candidate.chip->mhz; });
    narrow_by_blocks(candidates, choice);

    choice.chip = *candidates[0].chip;
    choice.chip.mhz = value_or(record_.mhz, candidates[0].mhz);
    bool interchangeable = true;
    for (const auto& [chip, mhz] : candidates) {
      if (chip != candidates[0].chip) choice.alternatives.push_back(chip->name);
      choice.fewest_cube_cores = std::fmin(choice.fewest_cube_cores, chip->cube_cores);
      choice.fewest_vector_cores = std::fmin(choice.fewest_vector_cores, chip->vector_cores);
      const bool same_memory =
          near(chip->memory_gbs, choice.chip.memory_gbs, 0.15) || chip == candidates[0].chip;
      interchangeable &=
          chip->cube_cores == choice.chip.cube_cores && near(mhz, choice.chip.mhz, kTolerance) && same_memory;
    }
    if (!interchangeable && candidates.size() > 1) keep_common_figures(candidates, choice);
    return choice;
  }

  /// The chip is one of several that differ in what matters, so it goes by its family's name.
  static void keep_common_figures(const std::vector<Candidate>& candidates, ChipChoice& choice) {
    choice.alternatives.insert(choice.alternatives.begin(), choice.chip.name);
    choice.chip.name = choice.chip.family;
    for (const Candidate& candidate : candidates) {
      Chip other = *candidate.chip;
      other.mhz = candidate.mhz;
      if (other.arch != choice.chip.arch) choice.chip.name.clear();
      for (const ChipFigure& figure : chip_figures()) {
        if (!near(other.*figure.value, choice.chip.*figure.value, kTolerance))
          choice.chip.*figure.value = kUnknown;
      }
    }
  }

  /// No row fits: the family's rates, with the cores and the clock that the profile gives.
  [[nodiscard]] ChipChoice unlisted() const {
    std::vector<double> clocks;
    std::vector<double> cores;
    for (const Witness& witness : witnesses_) {
      clocks.push_back(archs_ == std::vector{3510} ? kUnknown : witness.mhz_per_round);
      cores.push_back(witness.mhz_times_cores / clocks.back());
    }
    const auto within = [](double value, double least, double most) {
      return value >= least && value <= most ? value : kUnknown;
    };
    const double mhz = value_or(record_.mhz, within(std::round(median(clocks) / 10) * 10, 100, 5000));
    ChipChoice choice = {.source = known(record_.mhz) || !known(mhz) ? record_.source : "counters"};
    // A database names the 910A and nothing else about it.
    if (const Chip* namesake = family_ && !known(mhz) ? find_chip(table_, family_->shared.name) : nullptr) {
      return {.chip = *namesake,
              .source = record_.source,
              .remark = "the profile names the family; its standard part is assumed"};
    }
    for (const ChipFamily& family : table_.families) {
      if (archs_.size() == 1 && family.shared.arch == archs_[0] && choice.chip.name.empty())
        choice.chip = family.shared;
    }
    if (archs_ == std::vector{1001, 2002}) {
      choice.chip = find_family(table_, "910A")->shared;
      choice.chip.name.clear();
    }
    if (choice.source.empty() && !choice.chip.name.empty()) choice.source = "column names";
    choice.chip.mhz = mhz;
    set_measured(choice, &Chip::cube_cores,
                 value_or(record_.cube_cores, within(std::round(median(cores)), 1, 1024)));
    set_measured(
        choice, &Chip::vector_cores,
        value_or(record_.vector_cores, choice.chip.fused_cores == 0 ? 2 * choice.chip.cube_cores : kUnknown));
    return choice;
  }

  const ChipTable& table_;
  const ChipRecord& record_;
  const ChipFamily* family_;
  std::vector<int> archs_;
  std::vector<Witness> witnesses_;
  std::map<int, int> cube_blocks_;  ///< How many operators launch each block count.
};

bool differs(double a, double b) { return known(a) && known(b) && !near(a, b, kTolerance); }

std::string describe(const Chip& chip) {
  std::string text = chip.name.empty() ? "a chip" : chip.name;
  if (known(chip.cube_cores)) text += fmt::format(" with {} cube cores", chip.cube_cores);
  return known(chip.mhz) ? fmt::format("{} at {} MHz", text, chip.mhz) : text;
}

void apply_name(const ChipTable& table, const std::string& name, ChipChoice& choice,
                std::vector<std::string>& warnings) {
  const Chip& named = require_chip(table, name);
  const Chip& found = choice.chip;
  const bool counted_cores = known(found.cube_cores);
  const bool names_family = !find_chip(table, name);
  if (names_family && found.arch == named.arch && known(found.cube_cores * found.mhz)) {
    // The profile says which part of the family it is.
    const auto in_family = [&](const std::string& other) {
      const Chip* chip = find_chip(table, other);
      return chip && chip->family == named.family;
    };
    const auto part = std::ranges::find_if(choice.alternatives, in_family);
    if (found.family != named.family && part != choice.alternatives.end())
      choice.chip = *find_chip(table, *part);
    return;
  }
  if (differs(named.arch, found.arch) || differs(named.cube_cores, found.cube_cores) ||
      (differs(named.mhz, found.mhz) && named.mhz != choice.slower_mhz)) {
    warnings.push_back(fmt::format("--chip means {}, but the profile shows {}; going by --chip",
                                   describe(named), describe(found)));
  }
  choice.remark = names_family ? fmt::format("'{}' names a family, so {} is assumed", name, named.name) : "";
  choice.chip = named;
  choice.source = "--chip";
  choice.alternatives.clear();
  // Rules on core use go by the cores that ran, where the profile is sure of them.
  if (counted_cores) return;
  choice.fewest_cube_cores = named.cube_cores;
  choice.fewest_vector_cores = named.vector_cores;
}

}  // namespace

ChipChoice choose_chip(const ChipTable& table, const ChipOptions& options, const ChipRecord& record,
                       std::span<const Operator> operators, std::vector<std::string>& warnings) {
  ChipChoice choice = Identifier(table, record, operators).identify();
  if (!options.name.empty()) apply_name(table, options.name, choice, warnings);
  for (const Chip& chip : table.chips) {
    if (known(choice.chip.arch) && chip.arch != choice.chip.arch) continue;
    for (const DType dtype : {DType::int8, DType::int4, DType::fp4})
      choice.highest_tflops = std::fmax(choice.highest_tflops, cube_peak_tflops(chip, dtype));
  }
  const auto override_with = [&](double Chip::* figure, std::string_view key, double value,
                                 std::string_view option) {
    if (!known(value)) return;
    choice.chip.*figure = value;
    choice.chip.evidence[key] = option;
    choice.remark += fmt::format("{}{} given", choice.remark.empty() ? "" : "; ", option);
  };
  override_with(&Chip::peak_tflops, "peak_tflops", options.peak_tflops, "--peak-tflops");
  override_with(&Chip::memory_gbs, "memory_gbs", options.memory_gbs, "--peak-memory-bw");
  return choice;
}

double launch_mhz(const Kernel& kernel, const Counters& counters, const ChipChoice& choice) {
  if (known(counters.current_mhz) || choice.chip.arch == kArchWithTimestamps) return counters.current_mhz;
  const Witness witness = witness_of(kernel, counters, kUnknown);
  // With more blocks than cores the rounds have to be guessed, and a wrong guess looks like throttling.
  return rounds_on(witness, choice.fewest_cube_cores, choice.fewest_vector_cores) == 1 ? witness.mhz_per_round
                                                                                       : kUnknown;
}

}  // namespace opsmith
