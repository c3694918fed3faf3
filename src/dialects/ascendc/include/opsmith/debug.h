// Printing, dumping and assertions in device code.
#pragma once

#include <cassert>
#include <cstdint>
#include <cstdio>
#include <type_traits>

#include "opsmith/tensor.h"

#if defined(__DAV_C220_CUBE__) || defined(__DAV_C220_VEC__)
#define OPSMITH_DEVICE_PASS 1
#else
#define OPSMITH_DEVICE_PASS 0
#endif

namespace opsmith::abi {

#if defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0
constexpr bool kPrints = false;
#else
constexpr bool kPrints = true;
#endif

/// An argument of printf. It keeps its type, so `%d` prints all of an int64_t, and `%f` a half.
struct Printed {
  enum class Kind : std::uint8_t { none, integer, unsigned_integer, real, pointer };

  Kind kind = Kind::none;
  std::uint64_t bits = 0;  ///< A real is a float.
};

template <typename T>
OPSMITH_API Printed printed(T value) {
  using Kind = Printed::Kind;
  if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
    return {Kind::pointer, reinterpret_cast<std::uintptr_t>(value)};
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return {std::is_unsigned_v<T> ? Kind::unsigned_integer : Kind::integer,
            static_cast<std::uint64_t>(value)};
  } else {
    return {Kind::real, scalar_bits(static_cast<float>(value))};
  }
}

}  // namespace opsmith::abi

// The arguments end with one of no kind.
OPSMITH_ENTRY void opsmith_print(const char* format, const opsmith::abi::Printed* arguments);
OPSMITH_ENTRY __attribute__((noreturn)) void opsmith_fail_assertion(const char* condition, const char* format,
                                                                    const opsmith::abi::Printed* arguments);
OPSMITH_ENTRY __attribute__((noreturn)) void opsmith_trap();

/// The tensor's memory is found from its address. `shape` may be null.
OPSMITH_ENTRY void opsmith_dump(std::uintptr_t address, opsmith::abi::Element element, std::uint32_t label,
                                std::uint32_t count, const AscendC::ShapeInfo* shape);
OPSMITH_ENTRY void opsmith_print_time_stamp(std::uint32_t label);

template <typename... Args>
OPSMITH_API int opsmith_printf(const char* format, Args... args) {
  const opsmith::abi::Printed arguments[] = {opsmith::abi::printed(args)..., {}};
  if (opsmith::abi::kPrints) opsmith_print(format, arguments);
  return 0;
}

template <typename... Args>
[[noreturn]] OPSMITH_API void opsmith_assertion(const char* condition, const char* format = "",
                                                Args... args) {
  const opsmith::abi::Printed arguments[] = {opsmith::abi::printed(args)..., {}};
  opsmith_fail_assertion(condition, format, arguments);
}

#define OPSMITH_ASSERT(condition, ...) \
  ((condition) ? (void)0 : ::opsmith_assertion(#condition, ##__VA_ARGS__))

#if defined(NDEBUG) || (defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0)
#define ascendc_assert(...) ((void)0)
#else
#define ascendc_assert OPSMITH_ASSERT
#endif

// The vendor checks these two only in its CPU debugger. One that fails is a fault all the same.
#ifndef ASSERT
#define ASSERT(...) ((__VA_ARGS__) ? (void)0 : ::opsmith_assertion(#__VA_ARGS__))
#endif
#define ASCENDC_ASSERT(condition, ...) \
  do {                                 \
    if (!(condition)) {                \
      __VA_ARGS__;                     \
      ::opsmith_assertion(#condition); \
    }                                  \
  } while (false)
#define ASCENDC_DEBUG_ASSERT ASCENDC_ASSERT
#define KERNEL_LOG(level, format, ...) ::opsmith_printf(format "\n", ##__VA_ARGS__)

// It takes a message, which the C library's does not. A later <cassert> brings that one back, so what it
// calls is renamed too.
#undef assert
#define assert ascendc_assert
#if OPSMITH_DEVICE_PASS
extern "C" __attribute__((visibility("default"), noreturn)) void opsmith_assert_fail(
    const char* condition, const char* file, unsigned line, const char* function) noexcept;
#define __assert_fail opsmith_assert_fail

// An overload would lose to the C library's printf whenever there is only a format.
#define printf(...) opsmith_printf(__VA_ARGS__)
namespace std {
using ::opsmith_printf;
}
#endif

template <typename T>
OPSMITH_API void asc_dump(const volatile T* input, std::uint32_t desc, std::uint32_t dump_size,
                          const AscendC::ShapeInfo* shape = nullptr) {
  if (opsmith::abi::kPrints) {
    opsmith_dump(reinterpret_cast<std::uintptr_t>(input), opsmith::abi::kElementOf<T>, desc, dump_size,
                 shape);
  }
}

#define OPSMITH_DUMP_OF(memory)                                                                              \
  template <typename T>                                                                                      \
  OPSMITH_API void asc_dump_##memory(const volatile T* input, std::uint32_t desc, std::uint32_t dump_size) { \
    asc_dump(input, desc, dump_size);                                                                        \
  }
OPSMITH_DUMP_OF(gm)
OPSMITH_DUMP_OF(ubuf)
OPSMITH_DUMP_OF(l1buf)
OPSMITH_DUMP_OF(cbuf)
#undef OPSMITH_DUMP_OF

OPSMITH_API void asc_time_stamp([[maybe_unused]] std::uint32_t descId) {
#ifdef ASCENDC_TIME_STAMP_ON
  opsmith_print_time_stamp(descId);
#endif
}

// These only tell the vendor's profiler what to record.
OPSMITH_API void asc_prof_start() {}
OPSMITH_API void asc_prof_stop() {}
#define TRACE_START(...)
#define TRACE_STOP(...)

namespace AscendC {

using ::opsmith_printf;
using ::printf;

template <typename... Args>
OPSMITH_API void PRINTF(const char* format, Args... args) {
  opsmith_printf(format, args...);
}

template <typename T>
OPSMITH_API void DumpTensor(const opsmith::abi::View<T>& tensor, std::uint32_t desc, std::uint32_t dumpSize) {
  asc_dump(reinterpret_cast<const PrimT<T>*>(tensor.address_), desc, dumpSize);
}

template <typename T>
OPSMITH_API void DumpTensor(const opsmith::abi::View<T>& tensor, std::uint32_t desc, std::uint32_t dumpSize,
                            const ShapeInfo& shapeInfo) {
  asc_dump(reinterpret_cast<const PrimT<T>*>(tensor.address_), desc, dumpSize, &shapeInfo);
}

template <typename T>
OPSMITH_API void DumpAccChkPoint(const opsmith::abi::View<T>& tensor, std::uint32_t index,
                                 std::uint32_t countOff, std::uint32_t dumpSize) {
  asc_dump(reinterpret_cast<const PrimT<T>*>(tensor.address_ + tensor.bytes_of(countOff)), index, dumpSize);
}

[[noreturn]] OPSMITH_API void Trap() { opsmith_trap(); }
OPSMITH_API void PrintTimeStamp(std::uint32_t descId) { asc_time_stamp(descId); }
OPSMITH_API void MetricsProfStart() {}
OPSMITH_API void MetricsProfStop() {}

}  // namespace AscendC
