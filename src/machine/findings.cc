#include "machine/findings.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

#include "machine/process.h"

namespace opsmith::machine {

Findings::Key Findings::key_of(const Fault& fault) {
  if (fault.sites.empty()) return {fault.rule, fault.severity, 0, 0};
  const auto [low, high] = std::minmax(fault.sites.front().return_address, fault.sites.back().return_address);
  return {fault.rule, fault.severity, low, high};
}

void Findings::add(Fault fault, std::uint32_t agent, std::uint64_t window) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = entries_[key_of(fault)];
  const std::tuple rank(window, agent, added_++);
  if (entry.agents.empty() || rank < entry.rank) {
    entry.fault = std::move(fault);
    entry.rank = rank;
  }
  entry.agents.insert(agent);
}

void Findings::print(std::uint32_t agent, std::string_view text) {
  const std::scoped_lock lock(mutex_);
  output_[agent] += text;
}

void Findings::write_output() {
  for (const auto& [agent, text] : output_) std::fwrite(text.data(), 1, text.size(), stdout);
  output_.clear();
}

void Findings::flush_output() {
  const std::scoped_lock lock(mutex_);
  write_output();
}

void Findings::flush_all() {
  const std::unique_lock lock(mutex_, std::chrono::seconds(1));
  if (!lock) return;
  write_output();
  std::vector<Entry*> ordered;
  for (auto& [key, entry] : entries_) ordered.push_back(&entry);
  std::ranges::sort(ordered, {}, &Entry::rank);
  for (Entry* entry : ordered) {
    entry->fault.kernel = kernel_;
    entry->fault.cores = std::max(entry->fault.cores, entry->agents.size());
    entry->fault.launch_cores = agents_;
    log_fault(entry->fault);
  }
  entries_.clear();
}

}  // namespace opsmith::machine
