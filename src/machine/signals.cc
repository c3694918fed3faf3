#include "machine/signals.h"

#include <fmt/core.h>

namespace opsmith::machine {

void Signals::deliver(const SentSignal& last, const Knowledge& knowledge, Engine& sender) {
  const auto [first, count] = last.signal.receivers;
  const std::uint32_t limit = stage_.architecture.max_pending_signals;
  for (std::uint32_t agent = first; agent < first + count; ++agent) {
    std::vector<Knowledge>& pending = inboxes_[agent][last.signal.id];
    pending.push_back(knowledge);
    if (pending.size() != limit + 1) continue;
    sender.report(
        {"flag-overflow",
         Severity::warning,
         fmt::format("{} can get more than {} ahead of the waits on flag {}, and its counter holds no more",
                     last.site.name, limit, last.signal.id),
         "",
         {{last.site.return_address}}});
  }
}

bool Signals::collect(Engine& sender) {
  bool arrived = false;
  for (const SentSignal& sent : sender.outbox) {
    const auto meeting = meetings_.try_emplace(sent.signal).first;
    auto& lists = meeting->second.sent;
    lists[sender.place().agent].push_back(sent.knowledge);
    if (lists.size() < sent.signal.senders.count) continue;
    Knowledge all;
    for (auto& [agent, list] : lists) {
      all = joined(all, list.front());
      list.pop_front();
    }
    std::erase_if(lists, [](const auto& entry) { return entry.second.empty(); });
    if (lists.empty()) meetings_.erase(meeting);
    deliver(sent, all, sender);
    arrived = true;
  }
  sender.outbox.clear();
  return arrived;
}

std::vector<std::uint32_t> Signals::missing_senders(std::uint32_t receiver, std::uint8_t id) const {
  std::vector<std::uint32_t> missing;
  for (const auto& [signal, meeting] : meetings_) {
    if (signal.id != id || receiver - signal.receivers.first >= signal.receivers.count) continue;
    for (std::uint32_t i = 0; i < signal.senders.count; ++i) {
      if (!meeting.sent.contains(signal.senders.first + i)) missing.push_back(signal.senders.first + i);
    }
  }
  return missing;
}

}  // namespace opsmith::machine
