// Allocating, copying and filling memory from the host.
#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <map>
#include <mutex>

#include "machine/device.h"
#include "runtime/acl_call.h"

namespace opsmith::ascendc {
namespace {

using machine::Address;
using machine::address_of;
using machine::is_device_address;
using machine::Span;

constexpr std::uint64_t kGranuleBytes = 32;
constexpr std::uint64_t kHostAlignmentBytes = 64;
constexpr std::uint64_t kLargestBytes = std::uint64_t{1} << 47;

/// What aclrtMallocHost has handed out.
struct HostBlocks {
  struct Block {
    std::uint64_t bytes;
    void* allocation;
  };

  std::mutex mutex;
  std::map<Address, Block> by_start;
};

/// Never destroyed: the destructors of a program's globals use it.
HostBlocks& host_blocks() {
  static HostBlocks& blocks = *new HostBlocks;
  return blocks;
}

std::optional<Span> host_block_at(Address address) {
  HostBlocks& blocks = host_blocks();
  const std::lock_guard lock(blocks.mutex);
  auto found = blocks.by_start.upper_bound(address);
  if (found == blocks.by_start.begin()) return std::nullopt;
  --found;
  const Span span = {found->first, found->first + found->second.bytes};
  return span.contains(address) ? std::optional(span) : std::nullopt;
}

aclError check_size(const HostCall& call, void** result, std::uint64_t bytes) {
  if (!result) return call.no_place();
  if (bytes == 0) return call.refuse(ACL_ERROR_INVALID_PARAM, "is asked for 0 bytes");
  return ACL_SUCCESS;
}

aclError no_room(const HostCall& call, std::uint64_t bytes) {
  const std::string why = fmt::format("finds no room for {} bytes", bytes);
  call.report("runtime-misuse", Severity::warning, why, "");
  return call.refuse(ACL_ERROR_RT_MEMORY_ALLOCATION, why);
}

aclError allocate(const HostCall& call, void** result, std::uint64_t bytes, std::uint64_t extra_bytes) {
  if (const aclError error = check_size(call, result, bytes)) return error;
  const std::uint64_t slack_bytes = -bytes % kGranuleBytes + extra_bytes;
  const Address address = bytes < kLargestBytes ? machine::allocate(bytes, slack_bytes) : 0;
  if (address == 0) return no_room(call, bytes);
  *result = machine::pointer_to(address);
  return ACL_SUCCESS;
}

/// One side of a copy or fill. Host memory is checked only if it came from aclrtMallocHost.
aclError check_side(const HostCall& call, const char* verb, Address address, std::uint64_t bytes) {
  if (address == 0)
    return call.misuse(ACL_ERROR_INVALID_PARAM, fmt::format("{} through a null pointer", verb));
  const bool on_device = is_device_address(address);
  const std::optional<Span> block = on_device ? machine::allocation_at(address) : host_block_at(address);
  if (!block && on_device) {
    return call.misuse(ACL_ERROR_RT_PARAM_INVALID,
                       fmt::format("{} device memory that was freed or never allocated", verb), "",
                       "out-of-bounds");
  }
  if (block && bytes > block->end - address) {
    return call.misuse(ACL_ERROR_RT_PARAM_INVALID,
                       fmt::format("{} {} bytes at offset {} of a {} allocation of {} bytes", verb, bytes,
                                   address - block->start, on_device ? "device" : "host", block->bytes()),
                       "sizes are in bytes; make the allocation and the count agree", "out-of-bounds");
  }
  return ACL_SUCCESS;
}

aclError check_limit(const HostCall& call, const char* name, std::uint64_t limit_bytes, std::uint64_t bytes) {
  if (bytes <= limit_bytes) return ACL_SUCCESS;
  return call.misuse(
      ACL_ERROR_RT_PARAM_INVALID,
      fmt::format("is asked for {} bytes, but {} is {}, so it does nothing", bytes, name, limit_bytes), "",
      "out-of-bounds");
}

/// The real runtime goes by the pointers too, so a wrong kind is only a sign of swapped arguments.
void check_direction(const HostCall& call, Address to, Address from, aclrtMemcpyKind kind) {
  static constexpr std::array kNames = {"ACL_MEMCPY_HOST_TO_HOST", "ACL_MEMCPY_HOST_TO_DEVICE",
                                        "ACL_MEMCPY_DEVICE_TO_HOST", "ACL_MEMCPY_DEVICE_TO_DEVICE"};
  const auto given = static_cast<std::size_t>(kind);
  const std::size_t actual = (is_device_address(from) ? 2 : 0) + (is_device_address(to) ? 1 : 0);
  if (given == actual || given >= kNames.size()) return;
  call.report("runtime-misuse", Severity::warning,
              fmt::format("is told {}, but its pointers make it {}", kNames[given], kNames[actual]),
              "the destination comes first; check the pointers, then the kind");
}

struct Rows {
  Address address;
  std::uint64_t pitch_bytes;
};

aclError copy_rows(const HostCall& call, Rows to, Rows from, std::uint64_t row_bytes, std::uint64_t rows,
                   aclrtMemcpyKind kind) {
  if (row_bytes == 0 || rows == 0) return ACL_SUCCESS;
  const auto reach_bytes = [&](Rows side) {
    const bool too_far = row_bytes > kLargestBytes || (rows > 1 && side.pitch_bytes > kLargestBytes / rows);
    return too_far ? std::max(kLargestBytes, row_bytes) : (rows - 1) * side.pitch_bytes + row_bytes;
  };
  if (const aclError error = check_side(call, "writes", to.address, reach_bytes(to))) return error;
  if (const aclError error = check_side(call, "reads", from.address, reach_bytes(from))) return error;
  check_direction(call, to.address, from.address, kind);
  for (std::uint64_t row = 0; row < rows; ++row) {
    machine::host_copy(to.address + row * to.pitch_bytes, from.address + row * from.pitch_bytes, row_bytes,
                       call.site);
  }
  return ACL_SUCCESS;
}

aclError copy(const HostCall& call, void* to, std::uint64_t limit_bytes, const void* from,
              std::uint64_t bytes, aclrtMemcpyKind kind, aclrtStream stream) {
  if (const aclError error = check_limit(call, "destMax", limit_bytes, bytes)) return error;
  return call.submit(
      stream, [=] { return copy_rows(call, {address_of(to), 0}, {address_of(from), 0}, bytes, 1, kind); });
}

aclError copy_2d(const HostCall& call, Rows to, Rows from, std::uint64_t row_bytes, std::uint64_t rows,
                 aclrtMemcpyKind kind, aclrtStream stream) {
  if (const aclError error = check_limit(call, "dpitch", to.pitch_bytes, row_bytes)) return error;
  if (const aclError error = check_limit(call, "spitch", from.pitch_bytes, row_bytes)) return error;
  return call.submit(stream, [=] { return copy_rows(call, to, from, row_bytes, rows, kind); });
}

aclError fill(const HostCall& call, void* to, std::uint64_t limit_bytes, std::int32_t value,
              std::uint64_t bytes, aclrtStream stream) {
  if (bytes == 0) return ACL_SUCCESS;
  if (const aclError error = check_limit(call, "maxCount", limit_bytes, bytes)) return error;
  return call.submit(stream, [=] {
    if (const aclError error = check_side(call, "writes", address_of(to), bytes)) return error;
    machine::host_fill(address_of(to), static_cast<std::uint8_t>(value), bytes);
    return ACL_SUCCESS;
  });
}

aclError bad_free(const HostCall& call, Address address) {
  if (address == 0) return call.refuse(ACL_ERROR_INVALID_PARAM, "is given a null pointer");
  const bool on_device = is_device_address(address);
  const std::optional<Span> block = on_device ? machine::allocation_at(address) : host_block_at(address);
  std::string what = "memory that was freed already, or that the runtime did not allocate";
  if (block && block->start == address) what = on_device ? "device memory" : "host memory";
  if (block && block->start != address)
    what = fmt::format("a pointer {} bytes into an allocation", address - block->start);
  return call.misuse(
      ACL_ERROR_RT_PARAM_INVALID, "is given " + what,
      "free each aclrtMalloc once with aclrtFree, and each aclrtMallocHost with aclrtFreeHost");
}

}  // namespace

OPSMITH_ENTRY aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy) {
  return allocate(enter_host("aclrtMalloc"), devPtr, size, kGranuleBytes);
}

OPSMITH_ENTRY aclError aclrtMallocCached(void** devPtr, size_t size, aclrtMemMallocPolicy) {
  return allocate(enter_host("aclrtMallocCached"), devPtr, size, kGranuleBytes);
}

OPSMITH_ENTRY aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy) {
  return allocate(enter_host("aclrtMallocAlign32"), devPtr, size, 0);
}

OPSMITH_ENTRY aclError aclrtMallocWithCfg(void** devPtr, size_t size, aclrtMemMallocPolicy,
                                          aclrtMallocConfig*) {
  return allocate(enter_host("aclrtMallocWithCfg"), devPtr, size, 0);
}

OPSMITH_ENTRY aclError aclrtFree(void* devPtr) {
  const Address address = address_of(devPtr);
  if (is_device_address(address) && machine::release(address)) return ACL_SUCCESS;
  return bad_free(enter_host("aclrtFree"), address);
}

OPSMITH_ENTRY aclError aclrtMallocHost(void** hostPtr, size_t size) {
  const HostCall call = enter_host("aclrtMallocHost");
  if (const aclError error = check_size(call, hostPtr, size)) return error;
  // calloc leaves untouched pages unmapped, and gives each run the same contents.
  void* allocation = size < kLargestBytes ? std::calloc(size + kHostAlignmentBytes, 1) : nullptr;
  if (!allocation) return no_room(call, size);
  const Address start = address_of(allocation) + -address_of(allocation) % kHostAlignmentBytes;
  HostBlocks& blocks = host_blocks();
  const std::lock_guard lock(blocks.mutex);
  blocks.by_start[start] = {size, allocation};
  *hostPtr = machine::pointer_to(start);
  return ACL_SUCCESS;
}

OPSMITH_ENTRY aclError aclrtFreeHost(void* hostPtr) {
  HostBlocks& blocks = host_blocks();
  std::unique_lock lock(blocks.mutex);
  const auto block = blocks.by_start.extract(address_of(hostPtr));
  lock.unlock();
  if (!block) return bad_free(enter_host("aclrtFreeHost"), address_of(hostPtr));
  std::free(block.mapped().allocation);
  return ACL_SUCCESS;
}

OPSMITH_ENTRY aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count,
                                   aclrtMemcpyKind kind) {
  return copy(enter_host("aclrtMemcpy"), dst, destMax, src, count, kind, nullptr);
}

OPSMITH_ENTRY aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count,
                                        aclrtMemcpyKind kind, aclrtStream stream) {
  return copy(enter_host("aclrtMemcpyAsync"), dst, destMax, src, count, kind, stream);
}

OPSMITH_ENTRY aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width,
                                     size_t height, aclrtMemcpyKind kind) {
  return copy_2d(enter_host("aclrtMemcpy2d"), {address_of(dst), dpitch}, {address_of(src), spitch}, width,
                 height, kind, nullptr);
}

OPSMITH_ENTRY aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch,
                                          size_t width, size_t height, aclrtMemcpyKind kind,
                                          aclrtStream stream) {
  return copy_2d(enter_host("aclrtMemcpy2dAsync"), {address_of(dst), dpitch}, {address_of(src), spitch},
                 width, height, kind, stream);
}

OPSMITH_ENTRY aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
  return fill(enter_host("aclrtMemset"), devPtr, maxCount, value, count, nullptr);
}

OPSMITH_ENTRY aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count,
                                        aclrtStream stream) {
  return fill(enter_host("aclrtMemsetAsync"), devPtr, maxCount, value, count, stream);
}

}  // namespace opsmith::ascendc
