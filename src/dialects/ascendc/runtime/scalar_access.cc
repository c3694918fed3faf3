// Single elements of tensors.

#include <cstring>

#include "machine/ops/loops.h"
#include "opsmith/system.h"
#include "runtime/call.h"

namespace opsmith::ascendc {
namespace {

using machine::Caching;
using machine::pointer_to;
using machine::Span;

std::uint64_t read_bytes(Address address, std::uint32_t bytes) {
  if (bytes == 4) return machine::load<std::uint32_t>(pointer_to(address));
  if (bytes == 2) return machine::load<std::uint16_t>(pointer_to(address));
  std::uint64_t bits = 0;
  std::memcpy(&bits, pointer_to(address), bytes);
  return bits;
}

void write_bytes(Address address, std::uint32_t bytes, std::uint64_t bits) {
  if (bytes == 4) return machine::store<std::uint32_t>(pointer_to(address), 0, bits);
  if (bytes == 2) return machine::store<std::uint16_t>(pointer_to(address), 0, bits);
  std::memcpy(pointer_to(address), &bits, bytes);
}

[[gnu::noinline]] bool announce(Address address, std::uint32_t bytes, Address start, Address end, bool write,
                                Address caller) {
  const machine::Site site = {caller, write ? "SetValue" : "GetValue"};
  return machine::calling_core(site).scalar_access({address, address + bytes}, write, site, Caching::cached,
                                                   {start, end});
}

[[gnu::always_inline]] inline bool may_access(Address address, std::uint32_t bytes, Address start,
                                              Address end, bool write) {
  const Address caller = machine::address_of(__builtin_return_address(0));
  machine::Core* core = machine::running_core;
  return (core && core->extends_run(address, address + bytes, write, caller, start)) ||
         announce(address, bytes, start, end, write, caller);
}

}  // namespace

OPSMITH_ENTRY std::uint64_t opsmith_get_value(Address address, Address start, Address end,
                                              std::uint32_t bytes) {
  return may_access(address, bytes, start, end, false) ? read_bytes(address, bytes) : 0;
}

OPSMITH_ENTRY void opsmith_set_value(Address address, Address start, Address end, std::uint32_t bytes,
                                     std::uint64_t bits) {
  if (!may_access(address, std::max(bytes, 1U), start, end, true)) return;
  if (bytes > 0) return write_bytes(address, bytes, bits);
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
  const Call call = enter("ReadGmByPassDCache");
  const Address at = machine::address_of(address);
  return call.core.scalar_access({at, at + bytes}, false, call.site, Caching::uncached)
             ? read_bytes(at, bytes)
             : 0;
}

OPSMITH_ENTRY void opsmith_write_uncached(volatile void* address, std::uint32_t bytes, std::uint64_t bits) {
  const Call call = enter("WriteGmByPassDCache");
  const Address at = machine::address_of(address);
  if (call.core.scalar_access({at, at + bytes}, true, call.site, Caching::uncached))
    write_bytes(at, bytes, bits);
}

}  // namespace opsmith::ascendc
