// Where device memory lies in the process.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "machine/device.h"

namespace opsmith::machine {

inline constexpr std::uint64_t kMaxCores = 256;
inline constexpr std::uint64_t kSlotBytes = 4 << 20;  ///< For one memory of one core, with room for overruns.
inline constexpr std::uint64_t kOnChipBytes = kMaxCores * kMaxMemories * kSlotBytes;
inline constexpr std::uint64_t kSharedBytes = std::uint64_t{64} << 30;
inline constexpr std::uint64_t kDeviceBytes = kOnChipBytes + kSharedBytes;
inline constexpr std::uint64_t kGapBytes = 4096;  ///< At least, between allocations.

/// One reservation holds the on-chip memories, shared memory, a twin of both, and two maps with a bit for
/// each byte. Only what is touched takes memory.
extern const Address device_start;

inline bool on_device(Address address) { return address - device_start < kDeviceBytes; }
inline bool on_chip(Address address) { return address - device_start < kOnChipBytes; }
inline bool in_shared_memory(Address address) { return address - device_start - kOnChipBytes < kSharedBytes; }
inline Address twin_of(Address address) { return address + kDeviceBytes; }
inline Address bit_map_start(int map) { return device_start + 2 * kDeviceBytes + map * (kDeviceBytes / 8); }

inline Address slot_start(std::size_t core, std::size_t memory) {
  return device_start + (core * kMaxMemories + memory) * kSlotBytes;
}

struct Allocation {
  Span span;
  Address readable_end = 0;
  std::atomic<Address> initialised_end = 0;  ///< Nothing before it needs a look at the bit map.
  bool written = false;                      ///< By the launch in progress, in an earlier window.
};

/// Held by a launch throughout, and by each call of the host's.
std::mutex& device_mutex();

/// The one that holds the address, or ends just before it. Needs the mutex, or a launch.
Allocation* find_allocation(Address address);

/// Shared memory is out of the host's reach except while one of these lives.
class Opened {
 public:
  explicit Opened(Span span = {device_start + kOnChipBytes, device_start + kDeviceBytes});
  Opened(const Opened&) = delete;
  Opened& operator=(const Opened&) = delete;
  ~Opened();

 private:
  Span pages_;
};

}  // namespace opsmith::machine
