// What each API family needs to lower a call to machine instructions.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <span>
#include <string>
#include <utility>

#include "base/round.h"
#include "machine/core.h"
#include "opsmith/abi.h"

namespace opsmith::ascendc {

using abi::Element;
using abi::Memory;
using abi::Tensor;
using machine::Address;
using machine::Operand;
using machine::Region;
using machine::Use;

inline constexpr std::uint32_t kBlockBytes = 32;

constexpr std::uint64_t whole_blocks(std::uint64_t bytes) { return round_up(bytes, kBlockBytes); }

/// What SetAtomicAdd and its kin have chosen for writes to GM.
struct AtomicRegister {
  machine::Atomic atomic;
  machine::Site set_at;
};

/// One API call in progress.
struct Call {
  machine::Core& core;
  machine::Site site;

  // On the wrong kind of core an API does nothing.
  [[nodiscard]] bool on_cube() const { return core.place().kind == 0; }
  [[nodiscard]] bool on_vector() const { return core.place().kind == 1; }

  /// The same for an API that computes. It warns if no core of the launch would do the work.
  [[nodiscard]] bool computes_on(abi::CoreKind kind) const {
    return core.place().kind == static_cast<std::uint8_t>(kind) || warn_if_absent(kind);
  }
  [[nodiscard]] bool warn_if_absent(abi::CoreKind kind) const;

  /// This core's own `T`, new for each block. A family keeps its registers in one.
  template <typename T>
  [[nodiscard]] T& state() const {
    return core.state<T>();
  }

  [[nodiscard]] Address start_of(Memory memory) const {
    return core.memory(static_cast<std::size_t>(memory)).start;
  }

  /// A register of `Memory::registers`, by the offsets below.
  [[nodiscard]] Tensor register_tensor(std::uint32_t offset, Element element) const {
    return {start_of(Memory::registers) + offset, 0, 0, element, Memory::registers};
  }

  /// Adds the site, and the atomic mode if the destination is in GM.
  void issue(machine::Instruction instruction) const;

  void issue(pipe_t pipe, const machine::Operation& operation, std::span<Operand> operands,
             machine::Parameters parameters = {}) const {
    issue({.operation = &operation, .pipe = pipe, .operands = operands, .parameters = parameters});
  }

  /// What an API does inside itself: a barrier if the pipes are the same, else a set and its wait.
  void order(pipe_t earlier, pipe_t later) const { core.order(earlier, later, site); }

  /// Repeats of one rule at one line are one finding. The evidence follows the API's name.
  void report(const char* rule, Severity severity, const std::string& evidence,
              const std::string& fix = "") const;

  /// Reports `invalid-argument` unless `holds`, which it returns. The text follows the API's name.
  template <typename... Args>
  [[nodiscard]] bool require(bool holds, fmt::format_string<Args...> text, Args&&... args) const {
    if (!holds) report("invalid-argument", Severity::error, fmt::format(text, std::forward<Args>(args)...));
    return holds;
  }

  /// Reports `unsupported-dtype` unless the chip has this API for the type. `when` follows the type's name.
  [[nodiscard]] bool require_type(Element element, std::initializer_list<Element> supported,
                                  const char* when = "") const;

  /// Reports a tensor that was never given a buffer, or that is in another memory.
  [[nodiscard]] bool require_in(const Tensor& tensor, Memory memory) const;

  /// The chip can do it, but opsmith cannot yet. Ends the program.
  [[noreturn]] void unsupported(const std::string& what) const;
};

// Offsets in `Memory::registers`, 64 bytes each.
inline constexpr std::uint32_t kCompareMaskRegister = 0;
inline constexpr std::uint32_t kAccumulatorRegister = 64;
inline constexpr std::uint32_t kExtremumRegister = 128;
inline constexpr std::uint32_t kKeptCountRegister = 192;
inline constexpr std::uint32_t kMergedCountsRegister = 256;
inline constexpr std::uint32_t kUnspecifiedRegister =
    960;  ///< Never written, so its copies are uninitialised.
inline constexpr std::uint32_t kSparseIndexRegister = 1024;
inline constexpr std::uint32_t kSparseIndexBytes = 16384;
inline constexpr std::uint32_t kRegisterBytes = kSparseIndexRegister + kSparseIndexBytes;

/// The first statement of each entry point. `name` is the API's, and a string literal.
[[gnu::always_inline]] inline Call enter(const char* name) {
  const machine::Site site = {machine::address_of(__builtin_return_address(0)), name};
  return {machine::calling_core(site), site};
}

/// `region.address` counts from the tensor's first byte.
inline Operand operand(const Tensor& tensor, Use use, Region region) {
  region.address += tensor.address;
  return {.region = region, .use = use, .element = tensor.element, .tensor = {tensor.start, tensor.end}};
}

/// The first `count` elements.
inline Operand elements(const Tensor& tensor, Use use, std::uint64_t count) {
  return operand(tensor, use, {.bytes = machine::byte_size(tensor.element, count)});
}

const char* name_of(Memory memory);

}  // namespace opsmith::ascendc
