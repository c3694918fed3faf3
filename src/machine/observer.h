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

/// An instruction whose turn has come. A run of scalar loads or stores at one line is an instruction too.
struct Turn {
  const Instruction& instruction;
  std::span<const Footprint> footprints;  ///< One for each operand.
  Stamp stamp;
  Route route = Route::direct;
  bool reads_flag = false;  ///< All cores stand still, and the writer's clock may be acquired.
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

/// Makes the observers of one launch, and owns what they share.
class Watch {
 public:
  virtual ~Watch() = default;
  virtual std::unique_ptr<Observer> observe(Engine& engine) = 0;
  /// After every observer has settled.
  virtual void end_window() {}
  virtual void end_launch() {}
};

/// For observers that share nothing.
template <typename T>
class SimpleWatch : public Watch {
  std::unique_ptr<Observer> observe(Engine& engine) override { return std::make_unique<T>(engine); }
};

}  // namespace opsmith::machine
