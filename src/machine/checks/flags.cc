// Sets and waits come in pairs. This is judged in program order, so it does not depend on timing.

#include <fmt/core.h>

#include "machine/checks/checks.h"

namespace opsmith::machine {
namespace {

class Flags : public Observer {
 public:
  explicit Flags(Engine& core) : core_(core) {}

  void on_event(Event event, bool is_set, Site site) override {
    Flag& flag = flags_[(event.from * kMaxPipes + event.to) * kEventIds + event.id];
    flag.balance += is_set ? 1 : -1;
    balance_ += is_set ? 1 : -1;
    if (!is_set) return;
    if (flag.balance > 1) report_second_set(flag, event, site);
    flag.set = site;
  }

  void end_block() override {
    if (const std::optional<Site> site = core_.gates().left_full()) {
      core_.report(
          {"flag-left-set",
           Severity::error,
           fmt::format("{} marks memory as full, and nothing drains it before the kernel ends", site->name),
           core_.architecture().remedies.gates,
           {{site->return_address}}});
    }
    if (std::exchange(balance_, 0) == 0) return;
    for (std::size_t i = 0; i < flags_.size(); ++i) {
      const Flag flag = std::exchange(flags_[i], {});
      if (flag.balance <= 0 || flag.doubled) continue;
      const Event event = {static_cast<Pipe>(i / kEventIds / kMaxPipes),
                           static_cast<Pipe>(i / kEventIds % kMaxPipes),
                           static_cast<std::uint8_t>(i % kEventIds)};
      core_.report(
          {"flag-left-set",
           Severity::error,
           fmt::format("{} sets {}, and nothing waits for it; the next kernel on this core finds it set",
                       flag.set.name, name_of(event)),
           "",
           {{flag.set.return_address}}});
    }
  }

 private:
  struct Flag {
    Site set = {0, nullptr};
    std::int32_t balance = 0;  ///< Below 0 while a wait is issued before its set.
    bool doubled = false;
  };

  [[gnu::cold, gnu::noinline]] void report_second_set(Flag& flag, Event event, Site site) {
    flag.doubled = true;
    if (core_.has_reported("double-set", flag.set, site)) return;
    core_.report({"double-set",
                  Severity::error,
                  fmt::format("{} sets {} a second time with no wait between; the flag is one bit", site.name,
                              name_of(event)),
                  "",
                  {{flag.set.return_address, "sets it"}, {site.return_address, "sets it again"}}});
  }

  [[nodiscard]] std::string name_of(Event event) const {
    return fmt::format("{} {}", core_.architecture().remedies.event_name(event.from, event.to), event.id);
  }

  Engine& core_;
  std::array<Flag, kMaxPipes * kMaxPipes * kEventIds> flags_;
  std::int64_t balance_ = 0;
};

}  // namespace

std::unique_ptr<Watch> watch_flags(Stage&) { return std::make_unique<SimpleWatch<Flags>>(); }

}  // namespace opsmith::machine
