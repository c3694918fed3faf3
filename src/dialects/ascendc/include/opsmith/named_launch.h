// ACLRT_LAUNCH_KERNEL(name)(blocks, stream, arguments...), by which older projects launch a kernel of another
// file. The caller sees no signature, so arguments cross untyped: a struct as its address.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>

#include "opsmith/launch.h"

namespace opsmith::abi {

struct Untyped {
  std::uint64_t integer = 0;
  double real = 0;

  template <typename T>
  OPSMITH_API Untyped(const T& value) {
    if constexpr (std::is_pointer_v<T>) {
      integer = reinterpret_cast<std::uintptr_t>(value);
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      integer = static_cast<std::uint64_t>(value);
      real = static_cast<double>(value);
    } else if constexpr (std::is_convertible_v<T, double>) {
      real = value;
      integer = static_cast<std::int64_t>(real);
    } else if constexpr (std::is_class_v<T>) {
      integer = reinterpret_cast<std::uintptr_t>(&value);
    }
  }

  template <typename T>
  OPSMITH_API T as() const {
    if constexpr (std::is_pointer_v<T> || std::is_integral_v<T> || std::is_enum_v<T>) {
      return (T)integer;
    } else if constexpr (std::is_convertible_v<T, double>) {
      return static_cast<T>(real);
    } else {
      return *reinterpret_cast<const T*>(integer);
    }
  }
};

using UntypedList = std::initializer_list<Untyped>;

template <typename... Types, std::size_t... index>
OPSMITH_API void call_untyped(void (*kernel)(Types...), UntypedList arguments,
                              std::index_sequence<index...>) {
  kernel(arguments.begin()[index].template as<std::decay_t<Types>>()...);
}

template <typename... Types>
OPSMITH_API void call_untyped(void (*kernel)(Types...), UntypedList arguments) {
  opsmith_expect_arguments(sizeof...(Types), arguments.size());
  call_untyped(kernel, arguments, std::index_sequence_for<Types...>());
}

}  // namespace opsmith::abi

#define ACLRT_LAUNCH_KERNEL(name) aclrtlaunch_##name

#define OPSMITH_DECLARE_NAMED_LAUNCH(name)                                                              \
  extern "C" void opsmith_call_##name(::opsmith::abi::UntypedList arguments);                           \
  template <typename... Args>                                                                           \
  OPSMITH_API std::uint32_t aclrtlaunch_##name(std::uint32_t blocks, void* stream, Args... arguments) { \
    opsmith_configure(blocks, 0, stream);                                                               \
    opsmith_call_##name({arguments...});                                                                \
    return 0;                                                                                           \
  }

#define OPSMITH_DEFINE_NAMED_LAUNCH(name)                                      \
  extern "C" void opsmith_call_##name(::opsmith::abi::UntypedList arguments) { \
    ::opsmith::abi::call_untyped(name, arguments);                             \
  }
