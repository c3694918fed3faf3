// A system call that is given device memory just fails, and few programs look. These stand before the C
// library's functions and touch such memory first, so that it is reported like any access by the host.

#include <dlfcn.h>
#include <sys/uio.h>

#include <cstdio>

#include "machine/device.h"

namespace {

void touch_if_on_device(const void* data, std::size_t bytes) {
  if (bytes > 0 && opsmith::machine::is_device_address(opsmith::machine::address_of(data))) {
    [[maybe_unused]] const char first = *static_cast<const volatile char*>(data);
  }
}

}  // namespace

// Under names of our own, since the library's headers may define theirs inline.
#define OPSMITH_BEFORE(Result, name, parameters, arguments, touch)                                 \
  __attribute__((visibility("default"))) Result opsmith_##name parameters __asm__(#name);          \
  Result opsmith_##name parameters {                                                               \
    static const auto next = reinterpret_cast<decltype(&opsmith_##name)>(dlsym(RTLD_NEXT, #name)); \
    touch;                                                                                         \
    return next arguments;                                                                         \
  }

// clang-format off
OPSMITH_BEFORE(ssize_t, read, (int file, void* data, std::size_t bytes), (file, data, bytes),
               touch_if_on_device(data, bytes))
OPSMITH_BEFORE(ssize_t, write, (int file, const void* data, std::size_t bytes), (file, data, bytes),
               touch_if_on_device(data, bytes))
OPSMITH_BEFORE(ssize_t, writev, (int file, const iovec* parts, int count), (file, parts, count),
               for (int i = 0; i < count; ++i) touch_if_on_device(parts[i].iov_base, parts[i].iov_len))
OPSMITH_BEFORE(std::size_t, fread, (void* data, std::size_t size, std::size_t count, FILE* file),
               (data, size, count, file), touch_if_on_device(data, size * count))
OPSMITH_BEFORE(std::size_t, fwrite, (const void* data, std::size_t size, std::size_t count, FILE* file),
               (data, size, count, file), touch_if_on_device(data, size * count))
// clang-format on
