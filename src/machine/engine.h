#pragma once

#include <array>
#include <cstdint>
#include <list>
#include <set>
#include <unordered_map>
#include <vector>

#include "machine/fiber.h"
#include "machine/findings.h"
#include "machine/gates.h"
#include "machine/observer.h"
#include "machine/polling.h"
#include "machine/read_ahead.h"

namespace opsmith::machine {

/// What a core may do in one window, in the rough cycles of Core::cycles.
inline constexpr std::int64_t kWindowCycles = 1 << 17;

/// What the cores of a launch have in common. It changes only between windows.
struct Stage {
  const Architecture& architecture;
  const Launch& launch;
  Findings findings;
  std::uint64_t window = 0;
  bool anyone_polls = false;
  bool flag_has_landed = false;  ///< Since the last window.
};

/// An entry in a pipe's queue.
struct Pending {
  enum class Type : std::uint8_t { work, set, wait, barrier, learn, send, receive };

  Type type;
  Site site;
  Event event = {};
  Signal signal = {};  ///< Of a `receive`, only the id.
  Clock clock = {};    ///< What the scalar unit knew, for `learn`.

  Instruction instruction = {};
  std::vector<Operand> operands = {};
  std::vector<std::max_align_t> parameters = {};
};

struct SentSignal {
  Signal signal;
  Knowledge knowledge;
  Site site;
};

/// Signals that have arrived for one agent, oldest first.
using Inbox = std::array<std::vector<Knowledge>, kSignalIds>;

/// Runs an operation, atomically if the instruction says so.
void perform(const Instruction& instruction);

/// One core: its fiber, its pipes and their clocks.
class Engine final : public Core {
 public:
  enum class State : std::uint8_t {
    idle,      ///< Has no block.
    ready,     ///< Has work for the next window.
    blocked,   ///< Until another core acts, if ever.
    peeking,   ///< Wants to read a flag while all cores stand still.
    spinning,  ///< Has copied an unchanged flag again.
    halted,
  };

  Engine(Stage& stage, std::size_t index, std::uint8_t kind);

  void issue(Instruction instruction) override;
  void set_event(Event event, Site site) override;
  void wait_event(Event event, Site site) override;
  void order(Pipe earlier, Pipe later, Site site) override;
  void await(Pipe pipe, Site site) override;
  void drain(Site site) override;
  void send(const Signal& signal, Pipe pipe, Site site) override;
  void receive(std::uint8_t id, Pipe pipe, Site site) override;

  void flush_cache(Span span, Site site) override;
  void report(Fault fault) override;
  void halt() override;
  void print(std::string_view text) override { stage_.findings.print(place_.agent, text); }
  [[nodiscard]] std::uint64_t cycles() const override { return window_end_ - fuel_; }

  /// For each basic block of device code, so that even an empty loop gives way.
  void count_scalar_step(Address return_address) {
    if (--fuel_ < 0) pause(State::ready, {return_address, ""});
  }

  // For the scheduler.
  void assign(Place place, Inbox& inbox);
  void run_window();
  void run_peek();
  void settle();
  void wake();
  /// Whether it will do anything in the next window.
  [[nodiscard]] bool can_run() const { return state_ == State::ready || state_ == State::spinning; }
  [[nodiscard]] bool wants_peek() const { return state_ == State::peeking; }
  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] std::uint64_t progress() const { return progress_; }
  [[nodiscard]] std::uint64_t instructions() const { return instructions_; }
  [[nodiscard]] Site last_site() const { return last_site_; }
  [[nodiscard]] const std::list<Pending>& queue(Pipe pipe) const { return queues_[pipe]; }
  Observers observers;
  std::vector<SentSignal> outbox;

  // For observers.
  [[nodiscard]] const Stage& stage() const { return stage_; }
  [[nodiscard]] const Architecture& architecture() const { return stage_.architecture; }
  [[nodiscard]] const CoreKind& kind() const { return stage_.architecture.cores[place_.kind]; }
  [[nodiscard]] Span stack() const { return fiber_.stack(); }
  [[nodiscard]] const Polling& polling() const { return polling_; }
  [[nodiscard]] const Gates& gates() const { return gates_; }
  [[nodiscard]] const Clock& clock(Pipe pipe) const { return clocks_[pipe]; }
  [[nodiscard]] const Ticks& issued() const { return issued_; }
  [[nodiscard]] bool has_queued() const { return queued_ > 0; }
  [[nodiscard]] std::uint32_t signals_sent() const { return signals_sent_; }
  [[nodiscard]] bool has_errors() const { return has_errors_; }
  /// Saves wording a repeat.
  [[nodiscard]] bool has_reported(const char* rule, Site first, Site last) const;
  /// If the compiler puts an event between such accesses, takes its effect and returns true.
  bool compiler_orders(Lane earlier, Pipe later);
  /// The pipe that reads a flag learns what its writer knew.
  void acquire(Pipe pipe, const Knowledge& knowledge);

 private:
  using Run = ScalarRun;

  /// The extra id serves `order`.
  using Flags = std::array<std::vector<Clock>, kEventIds + 1>;

  void run_block();
  void resume();
  void pause(State state, Site site);
  void begin_call(Site site, std::int64_t cycles) {
    fuel_ -= cycles;
    read_ahead_.step();
    if (fuel_ < 0 || peeking_) pause(State::ready, site);
    if (open_runs_ > 0) close_runs();
  }
  template <typename Condition>
  void block_until(Site site, const Condition& condition);

  void inform(Pipe pipe, Site site);
  void submit(Pipe pipe, Pending::Type type, Site site, Event event, const Signal& signal = {});
  void enqueue(Pipe pipe, Pending pending);
  void advance();
  bool try_sync(Pipe pipe, Pending::Type type, Site site, Event event, const Signal& signal);
  bool try_work(const Instruction& instruction);
  void take_turn(const Instruction& instruction, Lane lane, Route route = Route::direct,
                 Look look = Look::plain);
  void locate(const Operand& operand, Footprint& footprint);
  [[nodiscard]] Clock completion(Pipe pipe) const;
  void scalar_learnt() { uninformed_ = UINT8_MAX; }

  bool new_scalar_access(const Run& access, Caching caching) override;
  bool rare_scalar_access(const Run& run, Caching caching, bool is_global);

  void close_runs();
  void set_free_range(Run& run);
  void show(const Run& run, Route route, Look look);
  void read_flag(const Run& run, Route route, Look look);
  [[nodiscard]] bool is_fresh(Address address);

  Stage& stage_;
  Fiber fiber_;
  State state_ = State::idle;
  bool peeking_ = false;
  bool settling_ = false;
  bool has_errors_ = false;
  std::int64_t fuel_ = 0;
  std::int64_t window_end_ = 0;
  std::uint64_t progress_ = 0;  ///< Rises with anything that could end another core's wait.
  std::uint64_t instructions_ = 0;
  Site last_site_;
  std::set<Findings::Key> reported_;

  std::array<Clock, kMaxPipes> clocks_;  ///< What is complete before each pipe's next instruction starts.
  Ticks issued_ = {};
  std::uint8_t uninformed_ = 0;  ///< Pipes that have yet to learn what the scalar unit knows.
  std::array<std::list<Pending>, kMaxPipes> queues_;
  std::size_t queued_ = 0;
  std::array<std::array<Flags, kMaxPipes>, kMaxPipes> flags_;
  std::size_t flags_set_ = 0;
  Gates gates_;
  Polling polling_;
  ReadAhead read_ahead_;
  Inbox* inbox_ = nullptr;
  std::uint32_t signals_sent_ = 0;
  std::array<Footprint, kMaxOperands> footprints_;

  std::size_t open_runs_ = 0;
  std::vector<Address> invalidated_lines_;  ///< And not read since.
  std::vector<Address> lines_since_flush_;  ///< Read since the whole cache was invalidated.
  bool all_invalidated_ = false;
  bool has_stored_ = false;
  std::unordered_map<Address, std::uint64_t> flags_seen_;
  std::uint64_t flags_seen_at_ = 0;
};

}  // namespace opsmith::machine
