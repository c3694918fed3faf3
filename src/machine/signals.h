#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "machine/engine.h"

namespace opsmith::machine {

/// Carries signals between cores, between windows.
class Signals {
 public:
  explicit Signals(Stage& stage) : stage_(stage) {}

  Inbox& inbox(std::uint32_t agent) { return inboxes_[agent]; }
  void forget(std::uint32_t agent) { inboxes_.erase(agent); }

  /// Empties the core's outbox. Returns whether anything arrived anywhere.
  bool collect(Engine& sender);

  /// For a signal to this counter that some have sent: those who have not.
  [[nodiscard]] std::vector<std::uint32_t> missing_senders(std::uint32_t receiver, std::uint8_t id) const;

 private:
  struct Meeting {
    std::map<std::uint32_t, std::deque<Knowledge>> sent;  ///< No sender's list is empty.
  };

  void deliver(const SentSignal& last, const Knowledge& knowledge, Engine& sender);

  Stage& stage_;
  std::map<Signal, Meeting> meetings_;
  std::map<std::uint32_t, Inbox> inboxes_;
};

}  // namespace opsmith::machine
