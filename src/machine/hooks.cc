// Device code is compiled for ThreadSanitizer and for coverage, but linked with these hooks in place of their
// libraries. That shows us each access through a pointer, and each basic block.

#include <cstring>

#include "machine/engine.h"

namespace opsmith::machine {
namespace {

[[gnu::noinline]] void observe_outside_stack(Engine& core, Address start, Address end, bool write,
                                             Caching caching, Address return_address) {
  const Span span = {start, end};
  if (core.stage().launch.arguments.contains(span.start)) return;
  const Site site = {return_address, "a pointer"};
  // The access would follow, and might well crash.
  if (!core.scalar_access(span, write, site, caching, {})) core.halt();
}

[[gnu::always_inline]] inline void observe(const volatile void* pointer, std::size_t bytes, bool write,
                                           Caching caching = Caching::cached) {
  auto* core = static_cast<Engine*>(running_core);
  const Address address = address_of(pointer);
  if (!core || core->stack().contains(address) || bytes == 0) return;
  const Address return_address = address_of(__builtin_return_address(0));
  if (!core->extends_run(address, address + bytes, write, return_address, 0))
    observe_outside_stack(*core, address, address + bytes, write, caching, return_address);
}

}  // namespace

#define OPSMITH_HOOK extern "C" __attribute__((visibility("default")))

#define OPSMITH_ACCESS_HOOKS(prefix, bytes, caching)                                            \
  OPSMITH_HOOK void prefix##read##bytes(const void* at) { observe(at, bytes, false, caching); } \
  OPSMITH_HOOK void prefix##write##bytes(void* at) { observe(at, bytes, true, caching); }

#define OPSMITH_HOOKS_OF_SIZE(bytes)                              \
  OPSMITH_ACCESS_HOOKS(__tsan_, bytes, Caching::cached)           \
  OPSMITH_ACCESS_HOOKS(__tsan_unaligned_, bytes, Caching::cached) \
  OPSMITH_ACCESS_HOOKS(__tsan_volatile_, bytes, Caching::polled)  \
  OPSMITH_ACCESS_HOOKS(__tsan_unaligned_volatile_, bytes, Caching::polled)

OPSMITH_HOOKS_OF_SIZE(1)
OPSMITH_HOOKS_OF_SIZE(2)
OPSMITH_HOOKS_OF_SIZE(4)
OPSMITH_HOOKS_OF_SIZE(8)
OPSMITH_HOOKS_OF_SIZE(16)

OPSMITH_HOOK void __tsan_read_range(const void* at, std::size_t bytes) { observe(at, bytes, false); }
OPSMITH_HOOK void __tsan_write_range(void* at, std::size_t bytes) { observe(at, bytes, true); }

OPSMITH_HOOK void __tsan_init() {}
OPSMITH_HOOK void __tsan_func_entry(void*) {}
OPSMITH_HOOK void __tsan_func_exit() {}
OPSMITH_HOOK void __tsan_vptr_read(void**) {}
OPSMITH_HOOK void __tsan_vptr_update(void**, void*) {}

// The guard of a function's static variable is the only atomic that device code comes by.
OPSMITH_HOOK char __tsan_atomic8_load(const volatile char* at, int) {
  return __atomic_load_n(at, __ATOMIC_ACQUIRE);
}
OPSMITH_HOOK void __tsan_atomic_thread_fence(int) {}
OPSMITH_HOOK void __tsan_atomic_signal_fence(int) {}

#define OPSMITH_MEMORY_HOOKS(prefix)                                                               \
  OPSMITH_HOOK void* prefix##memmove(void* to, const void* from, std::size_t bytes) {              \
    observe(from, bytes, false);                                                                   \
    observe(to, bytes, true);                                                                      \
    return std::memmove(to, from, bytes);                                                          \
  }                                                                                                \
  OPSMITH_HOOK                                                                                     \
  __attribute__((alias(#prefix "memmove"))) void* prefix##memcpy(void*, const void*, std::size_t); \
  OPSMITH_HOOK void* prefix##memset(void* to, int value, std::size_t bytes) {                      \
    observe(to, bytes, true);                                                                      \
    return std::memset(to, value, bytes);                                                          \
  }

OPSMITH_MEMORY_HOOKS(__wrap_)
OPSMITH_MEMORY_HOOKS(__tsan_)

OPSMITH_HOOK void __sanitizer_cov_trace_pc() {
  if (auto* core = static_cast<Engine*>(running_core))
    core->count_scalar_step(address_of(__builtin_return_address(0)));
}

}  // namespace opsmith::machine
