// Single elements of tensors.

#include <cstring>

#include "opsmith/system.h"
#include "runtime/call.h"

namespace opsmith::ascendc {
namespace {

using machine::Caching;
using machine::pointer_to;
using machine::Span;

/// With the size known, each case is one move.
template <typename Move>
void by_size(std::uint32_t bytes, const Move& move) {
  switch (bytes) {
    case 1: return move(1);
    case 2: return move(2);
    case 4: return move(4);
    default: return move(bytes);
  }
}

std::uint64_t load(const Call& call, Address address, std::uint32_t bytes, Span tensor, Caching caching) {
  std::uint64_t bits = 0;
  if (call.core.scalar_access({address, address + bytes}, false, call.site, caching, tensor))
    by_size(bytes, [&](std::size_t size) { std::memcpy(&bits, pointer_to(address), size); });
  return bits;
}

void store(const Call& call, Address address, std::uint32_t bytes, Span tensor, Caching caching, std::uint64_t bits) {
  if (call.core.scalar_access({address, address + bytes}, true, call.site, caching, tensor))
    by_size(bytes, [&](std::size_t size) { std::memcpy(pointer_to(address), &bits, size); });
}

}  // namespace

OPSMITH_ENTRY std::uint64_t opsmith_get_value(Address address, Address start, Address end, std::uint32_t bytes) {
  return load(enter("GetValue"), address, bytes, {start, end}, Caching::cached);
}

OPSMITH_ENTRY void opsmith_set_value(Address address, Address start, Address end, std::uint32_t bytes, std::uint64_t bits) {
  const Call call = enter("SetValue");
  if (bytes > 0) return store(call, address, bytes, {start, end}, Caching::cached, bits);
  if (!call.core.scalar_access({address, address + 1}, true, call.site, Caching::cached, {start, end})) return;
  const unsigned shift = (bits >> 4 & 1) * 4;
  auto& pair = *pointer_to<std::uint8_t>(address);
  pair = (pair & ~(15U << shift)) | (bits & 15) << shift;
}

OPSMITH_ENTRY void* opsmith_element_at(Address address, Address start, Address end, std::uint32_t bytes) {
  const Call call = enter("operator()");
  // The access is seen without its tensor, so one that leaves an on-chip tensor is announced here too.
  if (end != 0 && !Span{start, end}.covers({address, address + bytes}))
    call.core.scalar_access({address, address + bytes}, false, call.site, Caching::cached, {start, end});
  return pointer_to(address);
}

OPSMITH_ENTRY std::uint64_t opsmith_read_uncached(const volatile void* address, std::uint32_t bytes) {
  return load(enter("ReadGmByPassDCache"), machine::address_of(address), bytes, {}, Caching::uncached);
}

OPSMITH_ENTRY void opsmith_write_uncached(volatile void* address, std::uint32_t bytes, std::uint64_t bits) {
  store(enter("WriteGmByPassDCache"), machine::address_of(address), bytes, {}, Caching::uncached, bits);
}

}  // namespace opsmith::ascendc
