// What opsmith rewrites kernels and `<<<>>>` into. A source is compiled for the host and for each kind of
// core. On the host a kernel is a stub; a hash of its signature names the versions that the other passes
// export.
#pragma once

#include <cstdint>
#include <type_traits>

#include "opsmith/abi.h"

namespace opsmith::abi {

struct KernelKind {
  std::uint32_t cube_cores;  ///< Per block.
  std::uint32_t vector_cores;
  bool mixed;
};

constexpr unsigned long key_of(unsigned long unit, const char* signature) {
  unsigned long key = 0xCBF29CE484222325 + unit;
  for (; *signature; ++signature) {
    // The device passes rename main to main$, which shows where a template argument is local to it.
    if (*signature != '$') key = (key ^ static_cast<unsigned char>(*signature)) * 0x100000001B3;
  }
  return key;
}

}  // namespace opsmith::abi

/// Says how this thread's next kernel is to start. Returns false.
OPSMITH_ENTRY bool opsmith_configure(std::uint32_t blocks, std::uint32_t dynamic_ub_bytes,
                                     const void* stream);

OPSMITH_ENTRY void opsmith_start_kernel(unsigned long key, const char* name, opsmith::abi::KernelKind kind,
                                        const void* arguments, std::uint64_t argument_bytes);

/// Ends the program unless the launch being configured has as many arguments as its kernel.
OPSMITH_ENTRY void opsmith_expect_arguments(std::uint64_t wanted, std::uint64_t given);

/// Ends the program: host code has called a device function.
OPSMITH_ENTRY __attribute__((noreturn)) void opsmith_device_only();

// Marks on statements, where optimisation might leave no other trace. opsmith looks for them in what kernels
// reach.
OPSMITH_ENTRY void opsmith_uses_double();
OPSMITH_ENTRY void opsmith_uses_new();
OPSMITH_ENTRY void opsmith_uses_host_global();

// Not a call, since several calls in a function may share one relocation.
#define OPSMITH_MARK(name) __asm__ volatile(".reloc ., BFD_RELOC_NONE, " #name "\n\tnop")

/// The storage of an array such as `__ubuf__ float x[64]`. Declaration 0 is the launch's dynamic UB.
OPSMITH_ENTRY void* opsmith_place_array(opsmith::abi::Memory memory, unsigned long declaration,
                                        std::uint64_t bytes);

namespace opsmith::abi {

template <typename... Types>
struct Arguments {
  template <typename Body, typename... Earlier>
  OPSMITH_API void pass_to(Body kernel, Earlier&... earlier) {
    kernel(earlier...);
  }
};

template <typename First, typename... Rest>
struct Arguments<First, Rest...> {
  First first;
  Arguments<Rest...> rest;

  OPSMITH_API Arguments(const First& value, const Rest&... others) : first(value), rest(others...) {}

  template <typename Body, typename... Earlier>
  OPSMITH_API void pass_to(Body kernel, Earlier&... earlier) {
    rest.pass_to(kernel, earlier..., first);
  }
};

template <typename... Types>
OPSMITH_API void start_kernel(unsigned long key, const char* name, KernelKind kind, Types... values) {
  const Arguments<Types...> arguments{values...};
  opsmith_start_kernel(key, name, kind, &arguments, sizeof arguments);
}

template <typename... Types>
OPSMITH_API void enter_kernel(void (*kernel)(Types...), const void* packed) {
  auto arguments = *static_cast<const Arguments<std::decay_t<Types>...>*>(packed);
  arguments.pass_to(kernel);
}

}  // namespace opsmith::abi

// The runtime looks up these two functions by their mangled names. Only as friends can a template define them
// without putting all of its own arguments into the name.
#pragma GCC visibility push(default)
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wnon-template-friend"
#endif

template <unsigned long key>
struct opsmith_id {
  friend void opsmith_entry(opsmith_id, const void* arguments);
  friend int opsmith_task_type(opsmith_id);
};

template <unsigned long key, typename Device>
struct opsmith_export_entry : opsmith_id<key> {
  __attribute__((used, visibility("default"))) friend void opsmith_entry(opsmith_id<key>,
                                                                         const void* arguments) {
    constexpr auto kBody = Device::opsmith_body();
    opsmith::abi::enter_kernel(kBody, arguments);
  }
};

template <unsigned long key, int type>
struct opsmith_export_task_type : opsmith_id<key> {
  __attribute__((used, visibility("default"))) friend int opsmith_task_type(opsmith_id<key>) { return type; }
};

#pragma GCC diagnostic pop
#pragma GCC visibility pop

namespace opsmith::abi {

/// Older code passes a null pointer where newer code gives the bytes of dynamic UB.
template <typename Bytes = std::uint32_t>
OPSMITH_API bool configure(std::uint32_t blocks, Bytes dynamic_ub_bytes = 0, const void* stream = nullptr) {
  if constexpr (std::is_arithmetic_v<Bytes> || std::is_enum_v<Bytes>) {
    return opsmith_configure(blocks, static_cast<std::uint32_t>(dynamic_ub_bytes), stream);
  } else {
    return opsmith_configure(blocks, 0, stream);
  }
}

}  // namespace opsmith::abi

#define OPSMITH_LAUNCH(...) ::opsmith::abi::configure(__VA_ARGS__) ? (void)0:

// The declaration itself has become a typedef of opsmith_type_of_NAME.
#define OPSMITH_ARRAY(name, memory, declaration, bytes) \
  auto& name = *static_cast<opsmith_type_of_##name*>(   \
      opsmith_place_array(::opsmith::abi::Memory::memory, declaration, bytes));

#define OPSMITH_UNWRAP(...) __VA_ARGS__
#define OPSMITH_KEY(unit) \
  constexpr unsigned long opsmith_key = ::opsmith::abi::key_of(unit, __PRETTY_FUNCTION__);

#define OPSMITH_KERNEL_STUB(unit, kind, ...) \
  OPSMITH_KEY(unit)                          \
  ::opsmith::abi::start_kernel(opsmith_key, __func__, {OPSMITH_UNWRAP kind}, ##__VA_ARGS__);

// The body becomes a function of a local class, whose address is at hand even inside a template.
#define OPSMITH_BEGIN_KERNEL(unit) \
  OPSMITH_KEY(unit)                \
  struct opsmith_device {          \
    static void
#define OPSMITH_END_KERNEL(name)                         \
  static constexpr auto opsmith_body() { return &name; } \
  }                                                      \
  ;                                                      \
  if (false) opsmith_entry(::opsmith_export_entry<opsmith_key, opsmith_device>(), nullptr);

/// What KERNEL_TASK_TYPE_DEFAULT sees outside a kernel's own body.
inline constexpr unsigned long opsmith_key = 0;
