#include "machine/address_space.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <map>

#include "base/round.h"
#include "machine/checks/initialised.h"
#include "machine/core.h"

namespace opsmith::machine {
namespace {

constexpr std::uint64_t kHugePageBytes = 2 << 20;

Address reserve() {
  const std::uint64_t bytes = 2 * kDeviceBytes + kDeviceBytes / 4 + kHugePageBytes;
  void* mapped =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) {
    std::fprintf(stderr,
                 "opsmith: error: cannot reserve %d GiB of address space for the device; see `ulimit -v`\n",
                 static_cast<int>(bytes >> 30));
    _exit(2);
  }
  const Address start = round_up(address_of(mapped), kHugePageBytes);
  madvise(mapped, bytes, MADV_DONTDUMP);
  madvise(mapped, bytes, MADV_NOHUGEPAGE);
  // Huge pages also make the change of protection around each launch cheap.
  madvise(pointer_to(start + kOnChipBytes), kSharedBytes, MADV_HUGEPAGE);
  madvise(pointer_to(start + 2 * kDeviceBytes + kOnChipBytes / 8), kSharedBytes / 8, MADV_HUGEPAGE);
  mprotect(pointer_to(start + kOnChipBytes), kSharedBytes, PROT_NONE);
  return start;
}

struct Heap {
  std::map<Address, Allocation> allocations;
  Address next = 0;
  std::uint64_t bytes = 0;
};

/// Never destroyed: the program's own destructors may still free memory.
Heap& heap() {
  static Heap* const instance = new Heap();
  return *instance;
}

/// Goes on from the last allocation, so that a freed address stays invalid for as long as can be.
Address find_room(std::uint64_t bytes) {
  const Address first = device_start + kOnChipBytes + kGapBytes;
  for (Address at : {std::max(heap().next, first), first}) {
    for (auto after = heap().allocations.lower_bound(at);; ++after) {
      const bool last = after == heap().allocations.end();
      if (at + bytes <= (last ? device_start + kDeviceBytes : after->first)) return at;
      if (last) break;
      at = round_up(after->second.readable_end + kGapBytes, kGapBytes);
    }
  }
  return 0;
}

void discard_pages(Span span) {
  if (span.empty()) return;
  for (const Address start : {span.start, twin_of(span.start)})
    madvise(pointer_to(start), span.bytes(), MADV_DONTNEED);
  for (const int map : {0, 1})
    madvise(pointer_to(bit_map_start(map) + (span.start - device_start) / 8), span.bytes() / 8,
            MADV_DONTNEED);
}

}  // namespace

const Address device_start = reserve();

std::mutex& device_mutex() {
  static std::mutex mutex;
  return mutex;
}

Allocation* find_allocation(Address address) {
  const auto after = heap().allocations.upper_bound(address);
  if (after == heap().allocations.begin()) return nullptr;
  Allocation& allocation = std::prev(after)->second;
  return address < allocation.readable_end + kGapBytes ? &allocation : nullptr;
}

Opened::Opened(Span span) {
  if (!in_shared_memory(span.start)) return;
  pages_ = {span.start / kHugePageBytes * kHugePageBytes, round_up(span.end, kHugePageBytes)};
  mprotect(pointer_to(pages_.start), pages_.bytes(), PROT_READ | PROT_WRITE);
}

Opened::~Opened() {
  if (!pages_.empty()) mprotect(pointer_to(pages_.start), pages_.bytes(), PROT_NONE);
}

bool is_device_address(Address address) { return on_device(address); }

bool is_mapped(const Region& region) {
  const Span hull = hull_of(region);
  return on_device(hull.start) && on_device(hull.end);
}

Address allocate(std::uint64_t bytes, std::uint64_t slack_bytes) {
  const std::scoped_lock lock(device_mutex());
  if (bytes > kSharedBytes) return 0;
  const std::uint64_t room = round_up(bytes + slack_bytes + kGapBytes, kGapBytes);
  const Address start = find_room(room);
  if (start == 0) return 0;
  Allocation& allocation = heap().allocations[start];
  allocation.span = {start, start + bytes};
  allocation.readable_end = start + bytes + slack_bytes;
  allocation.initialised_end = start;
  heap().next = start + room;
  heap().bytes += bytes;
  return start;
}

bool release(Address address) {
  const std::scoped_lock lock(device_mutex());
  const auto found = heap().allocations.find(address);
  if (found == heap().allocations.end()) return false;
  const Span room = {address, round_up(found->second.readable_end + kGapBytes, kGapBytes)};
  forget_contents(room);
  heap().bytes -= found->second.span.bytes();
  const auto after = heap().allocations.erase(found);
  // All of the hole, so that the pages shared with neighbours freed earlier are returned too.
  const Address start = after == heap().allocations.begin() ? device_start + kOnChipBytes
                                                            : std::prev(after)->second.readable_end;
  const Address end = after == heap().allocations.end() ? round_up(room.end, kHugePageBytes) : after->first;
  discard_pages({round_up(start, kHugePageBytes), end / kHugePageBytes * kHugePageBytes});
  return true;
}

std::optional<Span> allocation_at(Address address) {
  std::unique_lock lock(device_mutex(), std::defer_lock);
  if (!running_core) lock.lock();
  const Allocation* allocation = find_allocation(address);
  return allocation && allocation->span.contains(address) ? std::optional(allocation->span) : std::nullopt;
}

std::uint64_t allocated_bytes() {
  const std::scoped_lock lock(device_mutex());
  return heap().bytes;
}

void host_copy(Address to, Address from, std::uint64_t bytes, Site site) {
  const std::scoped_lock lock(device_mutex());
  const Opened source({from, from + bytes});
  const Opened destination({to, to + bytes});
  follow_host_copy(to, from, bytes, site);
  std::memmove(pointer_to(to), pointer_to(from), bytes);
}

void host_fill(Address to, std::uint8_t value, std::uint64_t bytes) {
  const std::scoped_lock lock(device_mutex());
  const Opened destination({to, to + bytes});
  follow_host_copy(to, 0, bytes, {});
  std::memset(pointer_to(to), value, bytes);
}

}  // namespace opsmith::machine
