// The virtual device, as a dialect's host runtime sees it. Any host thread may call these.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/round.h"
#include "machine/instruction.h"

namespace opsmith::machine {

class Core;

inline constexpr std::size_t kMaxMemories = 8;
inline constexpr std::uint64_t kLineBytes = 64;  ///< Of the scalar unit's cache.
inline constexpr std::size_t kCoreKinds = 2;     ///< Matrix cores, then vector cores.

inline Span whole_lines(Span span) {
  return {span.start - span.start % kLineBytes, round_up(span.end, kLineBytes)};
}

/// Each core has one of each.
struct MemoryKind {
  const char* name = "";
  std::uint32_t bytes = 0;
  std::uint16_t alignment = 1;
  bool scalar_access = false;
  bool is_registers = false;  ///< The hardware orders their uses, so they cannot race.
};

/// Sets of pipes are bit masks.
struct CoreKind {
  const char* name = "";
  std::uint32_t count = 0;
  std::uint8_t self_ordered_pipes = 0;
  std::uint8_t scalar_ordered_pipes = 0;  ///< The compiler orders their work against scalar accesses.
};

/// The dialect's words for what to do, in the fixes of findings.
struct Remedies {
  std::string (*order_pipes)(Pipe earlier, Pipe later) = nullptr;
  std::string (*event_name)(Pipe from, Pipe to) = nullptr;
  std::string (*signal_name)(std::uint8_t id) = nullptr;
  std::string (*order_before_flag)(Pipe pipe) = nullptr;
  const char* order_cores = "";
  const char* flush_cache = "";
  const char* separate_lines = "";
  const char* gates = "";
};

struct Architecture {
  std::array<const char*, kMaxPipes> pipes = {};
  std::vector<MemoryKind> memories;
  std::array<CoreKind, kCoreKinds> cores;
  const char* shared_memory = "";

  std::uint32_t cache_lines = 512;
  std::uint32_t gate_bytes = 512;
  std::uint32_t max_pending_signals = 15;
  Remedies remedies;
};

struct Launch {
  std::string kernel;
  std::uint32_t blocks = 0;
  std::array<std::uint32_t, kCoreKinds> cores_per_block = {};
  Span arguments;                      ///< Host memory that the body may read.
  std::function<void(Core&)> body;     ///< Runs once on each core of each block.
  void (*on_resume)(Core&) = nullptr;  ///< Whenever a thread turns to a core: sets built-in variables.
};

/// Runs it to the end and logs its faults. Does not return after a deadlock.
void run_launch(const Architecture& architecture, const Launch& launch);

/// Uninitialised shared memory, which host code cannot touch. 0 if there is no room. Kernels may read, but
/// not write, `slack_bytes` more.
Address allocate(std::uint64_t bytes, std::uint64_t slack_bytes);

/// False if no allocation starts there.
bool release(Address address);

/// The live allocation that holds the address, without its slack.
std::optional<Span> allocation_at(Address address);

/// Whether it lies in the range set aside for device memory, allocated or not. Safe in a signal handler.
bool is_device_address(Address address);

std::uint64_t allocated_bytes();

// Each side is host memory or lies inside one allocation; the caller has checked that. Uninitialised data
// that a kernel stored is reported when it reaches the host.
void host_copy(Address to, Address from, std::uint64_t bytes, Site site);
void host_fill(Address to, std::uint8_t value, std::uint64_t bytes);

/// The name of the kernel that this thread is running, or null. Safe in a signal handler.
const char* running_kernel();

/// Logs what the cores have found and printed so far. For a crash handler, before it ends the program.
void salvage_launch();

}  // namespace opsmith::machine
