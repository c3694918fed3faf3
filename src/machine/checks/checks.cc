#include "machine/checks/checks.h"

#include <fmt/core.h>

#include "base/text.h"

namespace opsmith::machine {

std::vector<std::unique_ptr<Watch>> make_checks(Stage& stage) {
  std::vector<std::unique_ptr<Watch>> watches;
  for (const auto make :
       {watch_bounds, watch_flags, watch_on_chip_races, watch_shared_races, watch_initialisation})
    watches.push_back(make(stage));
  return watches;
}

std::string name_of_agent(const Stage& stage, std::uint32_t agent) {
  const std::uint32_t first_vector = agents_of(stage.launch, 1).first;
  const bool is_vector = agent >= first_vector;
  return fmt::format("{} {}", stage.architecture.cores[is_vector ? 1 : 0].name,
                     is_vector ? agent - first_vector : agent);
}

std::string describe_access(Site site, bool write, std::uint64_t bytes, const char* memory) {
  return fmt::format("{} {} {} of {}", site.name, write ? "writes" : "reads", counted(bytes, "byte"), memory);
}

Fault race_between(const Party& earlier, const Party& later, std::uint64_t bytes, const char* memory) {
  Fault fault = {
      "race", Severity::error,
      fmt::format("{} that {} may still be {}", describe_access(later.site, later.write, bytes, memory),
                  earlier.site.name, earlier.write ? "writing" : "reading")};
  for (const Party* party : {&earlier, &later})
    fault.sites.push_back({party->site.return_address,
                           fmt::format("{} on {}", party->write ? "writes" : "reads", party->where)});
  return fault;
}

}  // namespace opsmith::machine
