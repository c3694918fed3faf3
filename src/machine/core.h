#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "machine/device.h"
#include "machine/instruction.h"
#include "model/run_log.h"

namespace opsmith::machine {

/// One core's part in one block. Blocks are unordered even when they share a core, so this is who acts.
struct Place {
  std::uint32_t agent = 0;  ///< Numbers all of a launch: by kind, then block, then rank.
  std::uint32_t block = 0;
  std::uint8_t kind = 0;
  std::uint8_t rank = 0;  ///< Among the block's cores of its kind.
};

/// A whole word, so that it is passed in a register.
struct alignas(4) Event {
  Pipe from;
  Pipe to;
  std::uint8_t id;  ///< Below kEventIds.
  std::uint8_t unused = 0;
};

inline constexpr std::size_t kEventIds = 8;
inline constexpr std::size_t kSignalIds = 32;

struct Agents {
  std::uint32_t first = 0;
  std::uint32_t count = 0;

  auto operator<=>(const Agents&) const = default;
};

/// Those of one kind in the launch, or in one of its blocks.
Agents agents_of(const Launch& launch, std::size_t kind, std::optional<std::uint32_t> block = std::nullopt);

/// Once each of `senders` has sent it, the counter `id` of each of `receivers` goes up by one.
struct Signal {
  Agents senders;
  Agents receivers;
  std::uint8_t id = 0;

  auto operator<=>(const Signal&) const = default;
};

enum class Caching : std::uint8_t {
  cached,
  polled,    ///< Cached but volatile, so it may be a flag.
  uncached,  ///< May be a flag too.
};

/// Scalar accesses by one line to adjoining or evenly spaced addresses. Observers see them as one
/// instruction, before anything else is issued.
struct ScalarRun {
  Span span;
  Span tensor;
  Site site;
  bool write = false;
  std::uint32_t piece_bytes = 0;   ///< Of its first access.
  std::uint64_t stride_bytes = 0;  ///< Of loads that do not adjoin; `span` then includes the gaps.
  Address free_until = 0;          ///< It can grow so far with no look at the others.

  [[nodiscard]] bool goes_on_with(Address start, Address end) const {
    if (stride_bytes == 0) return span.start <= start && start <= span.end;
    return end == span.end + stride_bytes && end - start == piece_bytes;
  }
};

/// A core as a dialect drives it. Only the core's own fiber calls these, and any of them may suspend it.
class Core {
 public:
  virtual ~Core() = default;

  [[nodiscard]] const Place& place() const { return place_; }
  [[nodiscard]] Span memory(std::size_t index) const { return memories_[index]; }

  /// Runs at once unless its pipe is blocked; then it queues.
  virtual void issue(Instruction instruction) = 0;

  virtual void set_event(Event event, Site site) = 0;
  virtual void wait_event(Event event, Site site) = 0;
  /// Later work of one pipe follows earlier work of another, or of the same. It takes no event id.
  virtual void order(Pipe earlier, Pipe later, Site site) = 0;
  /// Lets the pipe catch up, so that its results exist. It orders only what the compiler would.
  virtual void await(Pipe pipe, Site site) = 0;
  /// All later work follows all earlier work.
  virtual void drain(Site site) = 0;

  /// Follows the earlier work of `pipe`.
  virtual void send(const Signal& signal, Pipe pipe, Site site) = 0;
  /// Holds `pipe` until the counter is above 0, and takes one from it.
  virtual void receive(std::uint8_t id, Pipe pipe, Site site) = 0;

  /// Announces a load or store of device memory, which the caller then makes, unless this returns false.
  bool scalar_access(Span span, bool write, Site site, Caching caching = Caching::cached, Span tensor = {}) {
    return extends_run(span.start, span.end, write, site.return_address, tensor.start) ||
           new_scalar_access({span, tensor, site, write}, caching);
  }

  /// The common case of the above, for callers that count nanoseconds: true if there is no more to do.
  [[gnu::always_inline]] bool extends_run(Address start, Address end, bool write, Address return_address,
                                          Address tensor_start) {
    ScalarRun& run = runs_[run_of(return_address)];
    if (run.site.return_address != return_address || end > run.free_until || run.write != write ||
        run.tensor.start != tensor_start || !run.goes_on_with(start, end)) {
      return false;
    }
    if (end > run.span.end) run.span.end = end;
    return true;
  }
  /// Writes back and forgets these lines of the scalar unit's cache; all lines for an empty span.
  virtual void flush_cache(Span span, Site site) = 0;

  /// Faults of one rule at the same sites are one; a repeat is only counted.
  virtual void report(Fault fault) = 0;
  /// Ends the launch and the program, after a fault that a device would not survive. Never returns.
  virtual void halt() = 0;

  /// To the program's standard output, in an order that does not depend on threads.
  virtual void print(std::string_view text) = 0;

  /// A rough count since the launch began. It paces the cores and is no estimate of time.
  [[nodiscard]] virtual std::uint64_t cycles() const = 0;

  /// A `T` of this core's own, new for each block.
  template <typename T>
  T& state() {
    void* existing = states_[kSlot<T>].get();
    return existing ? *static_cast<T*>(existing) : new_state<T>();
  }

 protected:
  virtual bool new_scalar_access(const ScalarRun& access, Caching caching) = 0;
  std::uint8_t& run_of(Address return_address) {
    return run_by_site_[return_address / 4 % run_by_site_.size()];
  }

  template <typename T>
  [[gnu::noinline]] T& new_state() {
    return *static_cast<T*>((states_[kSlot<T>] = std::make_shared<T>()).get());
  }

  static std::size_t next_slot() noexcept;

  template <typename T>
  static inline const std::size_t kSlot = next_slot();

  std::array<ScalarRun, 8> runs_;
  std::array<std::uint8_t, 256> run_by_site_ = {};  ///< A guess.
  Place place_;
  std::array<Span, kMaxMemories> memories_ = {};
  std::array<std::shared_ptr<void>, 32> states_;
};

[[gnu::tls_model("initial-exec")]] extern constinit thread_local Core* running_core;

/// Reports a device function that host code called, and ends the program.
[[noreturn]] void stop_outside_kernel(Site site);

inline Core& calling_core(Site site) {
  if (!running_core) stop_outside_kernel(site);
  return *running_core;
}

}  // namespace opsmith::machine
