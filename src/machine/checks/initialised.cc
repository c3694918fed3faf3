// Follows uninitialised data without knowing what any operation does. An instruction that reads such data
// runs twice: on the memory, and on a twin in which the garbage is different. Bytes that come out the same do
// not depend on it. That is exact to the bit through masks, selects and gathers, and costs nothing elsewhere.

#include "machine/checks/initialised.h"

#include <fmt/core.h>

#include <cstring>
#include <map>

#include "base/text.h"
#include "machine/checks/checks.h"
#include "machine/checks/twin.h"
#include "machine/process.h"

namespace opsmith::machine {
namespace {

struct Store {
  Address start;
  Site site;
  std::string kernel;
};

/// Who put garbage in shared memory, by the end of what they stored.
struct Stores {
  std::mutex mutex;
  std::map<Address, Store> by_end;

  void erase(Span span) {
    auto store = by_end.upper_bound(span.start);
    if (store != by_end.end() && store->second.start < span.start) by_end.emplace(span.start, store->second);
    while (store != by_end.end() && store->first <= span.end) store = by_end.erase(store);
    if (store != by_end.end()) store->second.start = std::max(store->second.start, span.end);
  }

  void add(Span span, Site site, const std::string& kernel) {
    const std::scoped_lock lock(mutex);
    erase(span);
    by_end[span.end] = {span.start, site, kernel};
  }
};

Stores& stores() {
  static Stores* const instance = new Stores();
  return *instance;
}

bool is_known_good(const Footprint& footprint) {
  return footprint.allocation &&
         footprint.hull.end <= footprint.allocation->initialised_end.load(std::memory_order_relaxed);
}

/// On the chip, one look at all that a strided region spans is quicker than one at each of its pieces.
bool needs_no_look(const Operand& operand, const Footprint& footprint) {
  if (footprint.allocation || operand.region.is_one_piece()) return is_known_good(footprint);
  return kInitialised.find(footprint.hull, false) == footprint.hull.end;
}

void lower_mark(Allocation& allocation, Address address) {
  for (Address mark = allocation.initialised_end;
       address < mark && !allocation.initialised_end.compare_exchange_weak(mark, address);) {
  }
}

void raise_mark(Allocation& allocation) {
  allocation.initialised_end = kInitialised.find(
      {allocation.initialised_end, std::max<Address>(allocation.initialised_end, allocation.span.end)},
      false);
}

class Initialisation : public Observer {
 public:
  explicit Initialisation(Engine& core) : core_(core) {}

  void before(const Turn& turn) override {
    const Instruction& instruction = turn.instruction;
    on_twin_ = false;
    // After an error, garbage is a consequence and no news.
    if (core_.has_errors() || !on_device(instruction.operands[0].region.address)) return;
    for (std::size_t i = 0; i < turn.footprints.size() && !on_twin_; ++i) {
      const bool combines = i == 0 && instruction.atomic.mode != Atomic::Mode::none;
      if ((instruction.operands[i].use == Use::write && !combines) ||
          needs_no_look(instruction.operands[i], turn.footprints[i]))
        continue;
      for_each_span(instruction.operands[i].region,
                    [&](Span span) { on_twin_ = on_twin_ || kInitialised.find(span, false) < span.end; });
    }
    if (!on_twin_) return;
    if (instruction.operation->kind == Kind::scalar) return report_load(turn);
    twins_.assign(instruction.operands.begin(), instruction.operands.end());
    for (Operand& twin : twins_) {
      if (!on_device(twin.region.address)) continue;
      for_each_span(twin.region, prepare_twin);
      twin.region.address = twin_of(twin.region.address);
    }
    Instruction again = instruction;
    again.operands = twins_;
    perform(again);
  }

  void after(const Turn& turn) override {
    for (std::size_t i = 0; i < turn.footprints.size(); ++i) {
      const Operand& operand = turn.instruction.operands[i];
      const Footprint& footprint = turn.footprints[i];
      if (operand.use == Use::read || footprint.hull.empty()) continue;
      if (!footprint.allocation) {
        written_end_[footprint.memory] = std::max(written_end_[footprint.memory], footprint.hull.end);
        any_taint_ = any_taint_ || on_twin_;
      } else if (!is_known_good(footprint) && std::ranges::count(allocations_, footprint.allocation) == 0) {
        allocations_.push_back(footprint.allocation);
      }
      if (on_twin_) {
        for_each_span(operand.region,
                      [&](Span span) { follow(compare_with_twin(span), footprint, turn.instruction.site); });
      } else if (!needs_no_look(operand, footprint)) {
        for_each_span(operand.region, [](Span span) { kInitialised.assign(span, true); });
      }
    }
  }

  void end_block() override {
    for (std::size_t i = 0; i < kMaxMemories; ++i) {
      const Span written = {core_.memory(i).start, std::exchange(written_end_[i], 0)};
      kInitialised.assign(written, false);
      if (any_taint_) kTainted.assign(written, false);
    }
    any_taint_ = false;
  }

  void settle() override {
    for (Allocation* allocation : allocations_) raise_mark(*allocation);
    allocations_.clear();
  }

 private:
  void follow(Span bad, const Footprint& footprint, Site site) {
    if (bad.empty() || !footprint.allocation) return;
    lower_mark(*footprint.allocation, bad.start);
    stores().add(bad, site, core_.stage().launch.kernel);
  }

  void report_load(const Turn& turn) {
    const Footprint& footprint = turn.footprints[0];
    const Site site = turn.instruction.site;
    if (std::ranges::count(reported_, site.return_address) > 0) return;
    reported_.push_back(site.return_address);
    const char* memory = footprint.allocation ? core_.architecture().shared_memory
                                              : core_.architecture().memories[footprint.memory].name;
    const bool computed = kTainted.at(kInitialised.find(footprint.hull, false));
    core_.report({"uninitialized",
                  Severity::error,
                  fmt::format("{} reads {} that {}", site.name, memory,
                              computed ? "was computed from uninitialised data" : "nothing has written"),
                  "",
                  {{site.return_address}}});
  }

  Engine& core_;
  bool on_twin_ = false;
  bool any_taint_ = false;
  std::vector<Operand> twins_;
  std::array<Address, kMaxMemories> written_end_ = {};
  std::vector<Allocation*> allocations_;
  std::vector<Address> reported_;
};

/// Calls `visit(address, store)` for each byte of shared memory that a kernel has filled with garbage.
template <typename Visit>
void for_each_stored_garbage(Span span, const Visit& visit) {
  const auto& by_end = stores().by_end;
  for (auto store = by_end.upper_bound(span.start); store != by_end.end() && store->second.start < span.end;
       ++store) {
    const Span part = {std::max(span.start, store->second.start), std::min(span.end, store->first)};
    for (Address at = kInitialised.find(part, false); at < part.end; ++at) {
      if (!kInitialised.at(at) && kTainted.at(at)) visit(at, store->second);
    }
  }
}

void report_garbage(Span source, Site site) {
  struct Total {
    const Store* store = nullptr;
    Address first = 0;
    std::uint64_t bytes = 0;
  };
  std::vector<Total> totals;
  for_each_stored_garbage(source, [&](Address at, const Store& store) {
    auto total = std::ranges::find(totals, store.site.return_address,
                                   [](const Total& each) { return each.store->site.return_address; });
    if (total == totals.end()) total = totals.insert(total, {&store, at});
    ++total->bytes;
  });
  for (const auto& [store, first, bytes] : totals) {
    log_fault({"uninitialized",
               Severity::error,
               fmt::format("{} stores data that depends on uninitialised memory, and it reaches the host: "
                           "about {}, from byte {} of the copy",
                           store->site.name, counted(bytes, "byte"), first - source.start),
               "",
               {{site.return_address, "copies it to the host"}, {store->site.return_address, "stores it"}},
               store->kernel});
  }
}

void copy_state(Address to, Span source) {
  // Gathered first, as the two may overlap.
  std::vector<Span> good;
  for (Address at = kInitialised.find(source, true); at < source.end;
       at = kInitialised.find({good.back().end, source.end}, true))
    good.push_back({at, kInitialised.find({at, source.end}, false)});
  std::vector<std::pair<Span, Store>> garbage;
  for_each_stored_garbage(source, [&](Address at, const Store& store) {
    if (garbage.empty() || garbage.back().first.end != at) garbage.emplace_back(Span{at, at}, store);
    ++garbage.back().first.end;
  });
  const auto moved = [&](Span span) {
    return Span{span.start - source.start + to, span.end - source.start + to};
  };
  forget_contents(moved(source));
  for (const Span span : good) kInitialised.assign(moved(span), true);
  for (const auto& [span, store] : garbage) {
    std::memmove(pointer_to(twin_of(moved(span).start)), pointer_to(twin_of(span.start)), span.bytes());
    kTainted.assign(moved(span), true);
    stores().add(moved(span), store.site, store.kernel);
  }
}

}  // namespace

void forget_contents(Span span) {
  kInitialised.assign(span, false);
  const auto& by_end = stores().by_end;
  for (auto store = by_end.upper_bound(span.start); store != by_end.end() && store->second.start < span.end;
       ++store)
    kTainted.assign({std::max(span.start, store->second.start), std::min(span.end, store->first)}, false);
  stores().erase(span);
}

void follow_host_copy(Address to, Address from, std::uint64_t bytes, Site site) {
  Allocation* destination = find_allocation(to);
  if (!destination) {
    if (in_shared_memory(from)) report_garbage({from, from + bytes}, site);
    return;
  }
  if (in_shared_memory(from)) {
    copy_state(to, {from, from + bytes});
    lower_mark(*destination, to);
  } else if (to + bytes > destination->initialised_end) {
    kInitialised.assign({to, to + bytes}, true);
  }
  raise_mark(*destination);
}

std::unique_ptr<Watch> watch_initialisation(Stage&) {
  return std::make_unique<SimpleWatch<Initialisation>>();
}

}  // namespace opsmith::machine
