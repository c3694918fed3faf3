// The seam between the machine and whatever watches it.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "machine/address_space.h"
#include "machine/clock.h"
#include "machine/core.h"

namespace opsmith::machine {

class Engine;

inline constexpr std::size_t kMaxOperands = 40;

/// Where an operand lies.
struct Footprint {
  static constexpr std::uint8_t kShared = kMaxMemories;
  static constexpr std::uint8_t kNowhere = kMaxMemories + 1;

  Span hull;
  Allocation* allocation;  ///< In shared memory.
  std::uint8_t memory;     ///< Of this core, or one of the above.
};

/// How a scalar access to shared memory is made.
enum class Route : std::uint8_t { cache, direct };

/// Why a scalar load may be reading a flag. All cores stand still for such a load, and it may acquire the
/// writer's clock.
enum class Look : std::uint8_t { plain, after_flush, declared };

/// An instruction whose turn has come. A run of scalar loads or stores at one line is an instruction too.
struct Turn {
  const Instruction& instruction;
  std::span<const Footprint> footprints;  ///< One for each operand.
  Stamp stamp;
  Route route = Route::direct;
  Look look = Look::plain;
};

/// Watches one core through one launch. Hooks run on that core's thread, beside those of other cores.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void begin_block() {}
  virtual void end_block() {}

  /// In program order.
  virtual void on_event(Event /*event*/, bool /*is_set*/, Site /*site*/) {}
  virtual void on_barrier(Pipe /*pipe*/, Site /*site*/) {}
  /// An empty span is the whole cache.
  virtual void on_flush(Span /*lines*/, const Stamp& /*stamp*/) {}

  /// In the order of execution. If any observer refuses, the instruction is left out.
  virtual bool admits(const Turn& /*turn*/) { return true; }
  virtual void before(const Turn& /*turn*/) {}
  virtual void after(const Turn& /*turn*/) {}

  /// Between windows, on one thread, core by core in a fixed order. Only here may shared state change.
  virtual void settle() {}
};

/// A core's observers. The frequent hooks are called only on those that override them.
struct Observers {
  std::vector<std::unique_ptr<Observer>> all;
  std::vector<Observer*> on_event;
  std::vector<Observer*> admits;
  std::vector<Observer*> before;
  std::vector<Observer*> after;

  template <typename T, typename... Arguments>
  T& add(Arguments&... arguments) {
    auto* observer = static_cast<T*>(all.emplace_back(std::make_unique<T>(arguments...)).get());
    const auto add_if_own = [&]<typename Hook, typename Owner>(std::vector<Observer*>& list, Hook Owner::*) {
      if (!std::is_same_v<Owner, Observer>) list.push_back(observer);
    };
    add_if_own(on_event, &T::on_event);
    add_if_own(admits, &T::admits);
    add_if_own(before, &T::before);
    add_if_own(after, &T::after);
    return *observer;
  }
};

/// Makes the observers of one launch, and owns what they share.
class Watch {
 public:
  virtual ~Watch() = default;
  virtual void observe(Engine& engine, Observers& observers) = 0;
  /// After every observer has settled.
  virtual void end_window() {}
  virtual void end_launch() {}
};

/// For observers that share nothing.
template <typename T>
class SimpleWatch : public Watch {
  void observe(Engine& engine, Observers& observers) override { observers.add<T>(engine); }
};

}  // namespace opsmith::machine
