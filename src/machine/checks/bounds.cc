// Each access stays inside its tensor, its allocation and its memory, and starts where the hardware allows.

#include <fmt/core.h>

#include "base/text.h"
#include "machine/checks/checks.h"

namespace opsmith::machine {
namespace {

/// Copies move whole blocks, so reading a tensor's last one to its end is usual.
constexpr std::uint64_t kBlockBytes = 32;

class Bounds : public Observer {
 public:
  explicit Bounds(Engine& core) : core_(core) {}

  bool admits(const Turn& turn) override {
    bool safe = true;
    for (std::size_t i = 0; i < turn.footprints.size(); ++i) {
      const Footprint& footprint = turn.footprints[i];
      if (footprint.hull.start == footprint.hull.end) continue;
      const Access access = {turn.instruction, turn.instruction.operands[i], footprint};
      safe = (footprint.memory < Footprint::kShared    ? on_chip(access)
              : footprint.memory == Footprint::kShared ? in_allocation(access)
                                                       : nowhere(access)) &&
             safe;
    }
    return safe;
  }

 private:
  struct Access {
    const Instruction& instruction;
    const Operand& operand;
    const Footprint& footprint;

    [[nodiscard]] bool writes() const { return operand.use != Use::read; }
    [[nodiscard]] const char* verb() const { return writes() ? "writes" : "reads"; }
  };

  [[gnu::cold]] void report(const Access& access, const char* rule, const std::string& text,
                            const char* fix = "", Severity severity = Severity::error) {
    const Site site = access.instruction.site;
    core_.report({rule,
                  severity,
                  fmt::format("{} {} {}", site.name, access.verb(), text),
                  fix,
                  {{site.return_address}}});
  }

  [[gnu::cold]] void overrun(const Access& access, Span limit, const std::string& what,
                             Severity severity = Severity::error, const char* fix = "") {
    if (core_.has_reported("out-of-bounds", access.instruction.site, access.instruction.site)) return;
    const Span hull = access.footprint.hull;
    const bool before = static_cast<std::int64_t>(hull.start - limit.start) < 0;
    const std::string distance =
        hull.end == UINTPTR_MAX ? "far"
                                : counted(before ? limit.start - hull.start : hull.end - limit.end, "byte");
    report(access, "out-of-bounds",
           fmt::format("{} {} of {}, which has {}", distance, before ? "before the start" : "past the end",
                       what, counted(limit.bytes(), "byte")),
           fix, severity);
  }

  bool on_chip(const Access& access) {
    const Span hull = access.footprint.hull;
    const Span tensor = access.operand.tensor;
    const MemoryKind& kind = core_.architecture().memories[access.footprint.memory];
    const Span memory = core_.memory(access.footprint.memory);
    // A tensor that does not fit was reported when it was made.
    if (!(tensor.end != 0 ? tensor : memory).covers(hull) || hull.empty()) {
      overrun(access, tensor.end != 0 ? tensor : memory,
              tensor.end != 0 ? fmt::format("its tensor in {}", kind.name) : kind.name);
    }
    const std::uint64_t alignment = access.operand.alignment > 0 ? access.operand.alignment : kind.alignment;
    if (access.instruction.operation->kind == Kind::scalar) {
      if (!kind.scalar_access)
        report(access, "invalid-argument", fmt::format("{}, which the scalar unit cannot reach", kind.name),
               "copy the data to where it can");
    } else if ((access.operand.region.address & (alignment - 1)) != 0) {
      report(access, "misaligned",
             fmt::format("{} from byte {}, which is not a multiple of {}", kind.name,
                         access.operand.region.address - memory.start, alignment));
    }
    return !hull.empty() && Span{memory.start, memory.start + kSlotBytes}.covers(hull);
  }

  bool in_allocation(const Access& access) {
    const Span hull = access.footprint.hull;
    const Allocation& allocation = *access.footprint.allocation;
    const char* memory = core_.architecture().shared_memory;
    const Span tensor = access.operand.tensor;
    if (hull.empty() ||
        !Span{allocation.span.start, access.writes() ? allocation.span.end : allocation.readable_end}.covers(
            hull)) {
      overrun(access, allocation.span, fmt::format("its allocation in {}", memory));
      return !hull.empty() && Span{allocation.span.start, allocation.readable_end + kGapBytes}.covers(hull);
    }
    if (const std::uint64_t alignment = access.operand.alignment;
        alignment > 1 && hull.start % alignment != 0)
      report(access, "misaligned",
             fmt::format("{} at an address that is not a multiple of {}", memory, alignment));
    // The device knows nothing of this size, so the kernel may still be right.
    if (tensor.end != 0 && hull.end > tensor.end + (access.writes() ? 0 : kBlockBytes - 1) &&
        std::exchange(last_warned_, access.instruction.site.return_address) !=
            access.instruction.site.return_address) {
      overrun(access, tensor, fmt::format("its tensor in {}", memory), Severity::warning,
              "the access stays inside the allocation; correct either it or the size given to the tensor");
    }
    return true;
  }

  [[gnu::cold]] bool nowhere(const Access& access) {
    const Address address = access.footprint.hull.start;
    if (in_shared_memory(address)) {
      report(access, "out-of-bounds",
             fmt::format("{} that is not allocated, or has been freed", core_.architecture().shared_memory));
    } else if (on_device(address)) {
      report(access, "out-of-bounds", "outside this core's memories");
    } else {
      report(access, "out-of-bounds",
             address < (1 << 24) ? "through a null pointer" : "an address that is not on the device",
             "give the kernel device memory; it cannot reach the host's");
    }
    return false;
  }

  Engine& core_;
  Address last_warned_ = 0;
};

}  // namespace

std::unique_ptr<Watch> watch_bounds(Stage&) { return std::make_unique<SimpleWatch<Bounds>>(); }

}  // namespace opsmith::machine
