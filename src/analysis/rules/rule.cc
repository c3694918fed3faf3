#include "analysis/rules/rule.h"

#include <algorithm>
#include <array>

#include "base/error.h"

namespace opsmith {

const std::vector<const Rule*>& all_rules() {
  static const std::vector<const Rule*> rules = [] {
    std::vector<const Rule*> all;
    for (const auto family : {input_rules(), step_rules(), fusion_rules(), launch_rules(), scalar_rules(),
                              pipeline_rules(), compute_rules(), memory_rules()}) {
      for (const Rule& rule : family) all.push_back(&rule);
    }
    return all;
  }();
  return rules;
}

std::vector<const RuleText*> find_rules(const std::string& name, std::span<const RuleText> others) {
  const auto is_name = [word = fold(name)](std::string_view text) {
    return !word.empty() && fold(text) == word;
  };
  std::vector<const RuleText*> found;
  std::vector<std::string> names;
  std::vector<const RuleText*> texts;
  for (const RuleText& text : others) texts.push_back(&text);
  for (const Rule* rule : all_rules()) texts.push_back(&rule->text);
  for (const RuleText* text : texts) {
    const std::vector<std::string_view> checks = split(split(text->origin, ';')[0], ',');
    if (name.empty() || is_name(text->name) || std::ranges::any_of(checks, is_name)) found.push_back(text);
    names.emplace_back(text->name);
  }
  if (found.empty())
    fail("unknown rule '{}'{} (`opsmith explain` lists them)", name, suggestion(name, names));
  return found;
}

double Probe::lead_over_next_us(Metric pipe) const {
  double next = 0;
  for (std::size_t i = 0; i < kPipeCount; ++i) {
    if (Metric(i) != pipe && Metric(i) != Metric::scalar) next = std::max(next, busy(Metric(i)));
  }
  return (busy(pipe) - next) * core_us();
}

std::string Probe::pipes() const {
  static constexpr std::array kNames = {"cube", "vector", "scalar", "MTE1", "MTE2", "MTE3", "fixpipe"};
  std::array<std::size_t, kPipeCount> order = {0, 1, 2, 3, 4, 5, 6};
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t pipe) { return busy(Metric(pipe)); });
  std::vector<std::string> parts;
  for (const std::size_t pipe : order) {
    const double share = busy(Metric(pipe));
    const bool matters =
        parts.size() < 3 || share >= kAttainable || (Metric(pipe) == Metric::cube && share > 0.01);
    if (share > 0.005 && matters) parts.push_back(fmt::format("{} {}", kNames[pipe], format_share(share)));
  }
  return join(parts, ", ");
}

std::string Probe::efficiency() const {
  const Roofline& roofline = op.roofline;
  if (op.has_sure_mfu() && roofline.side != Bound::memory) return "MFU " + format_share(op.rate.mfu);
  const CoreCounters& side = op.main_counters();
  if (!known(roofline.bandwidth_gbs) && side[Metric::loaded_bytes] > 0 && known(side[Metric::l2_hit_rate])) {
    return fmt::format("loads {}, {} of it from L2", format_bytes(side[Metric::loaded_bytes]),
                       format_share(side[Metric::l2_hit_rate]));
  }
  if (!known(roofline.bandwidth_gbs))
    return known(op.mfu_ceiling()) ? "MFU at most " + format_share(op.mfu_ceiling()) : "";
  const std::string rate = format_digits(roofline.bandwidth_gbs) + " GB/s";
  if (roofline.from_l2) return rate + " with the help of L2";
  return known(roofline.bandwidth_share)
             ? fmt::format("{}, {} of the memory's peak", rate, format_share(roofline.bandwidth_share))
             : rate;
}

std::string Probe::figures() const {
  std::vector<std::string> parts = {efficiency(), pipes()};
  if (!parts[1].empty()) parts[1].insert(0, "busy: ");
  std::erase(parts, "");
  return join(parts, "; ");
}

}  // namespace opsmith
