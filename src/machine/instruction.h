#pragma once

#include <cstdint>
#include <span>
#include <type_traits>

#include "machine/element.h"
#include "machine/region.h"

namespace opsmith::machine {

/// Pipe 0 is the scalar unit, which issues the work of all others. The dialect names them.
using Pipe = std::uint8_t;
inline constexpr Pipe kScalar = 0;
inline constexpr Pipe kMaxPipes = 7;

/// Where in the user's program something was asked for, and by which name.
struct Site {
  Address return_address = 0;
  const char* name = "";  ///< A string literal.
};

enum class Use : std::uint8_t {
  read,
  write,   ///< Every byte of the region is replaced.
  update,  ///< Read and written, or written only in part.
};

/// Hands over memory by a full/empty bit per unit, in place of events.
enum class Gate : std::uint8_t {
  none,
  when_empty,
  fill,  ///< Waits for empty, then marks full.
  when_full,
  drain,  ///< Waits for full, then marks empty.
  reset,  ///< Marks all of its memory empty at once. The region may have no bytes.
};

/// The checks see only operands, so their regions must be exact: a byte too many is a false alarm.
struct Operand {
  Region region;
  Use use = Use::read;
  Element element = Element::other;
  Gate gate = Gate::none;
  std::uint16_t alignment = 0;  ///< Of the address, in bytes. 0 is the memory's own.
  Span tensor = {};             ///< What the region was taken from. Zeros where start or end is not known.

  template <typename T = std::byte>
  [[nodiscard]] T* data() const {
    return pointer_to<T>(region.address);
  }
};

/// What a timing model needs to know of an operation.
enum class Kind : std::uint8_t {
  scalar,
  copy,
  fill,
  elementwise,
  transcendental,
  convert,
  reduce,
  gather,
  sort,
  matmul
};

struct Instruction;

/// One member of the instruction set; `ops/` holds them.
struct Operation {
  Kind kind;

  /// A pure function of the parameters and of the operands' bytes. It reaches memory only through the
  /// operands' addresses, and only inside their regions. It may be run again on a copy of the memory that
  /// holds other garbage, which is how uninitialised data is followed; so no value may make it stray.
  void (*execute)(const Instruction& instruction);

  /// For regions that depend on data, as a gather's do: sets them, just before the checks. It may read an
  /// operand once `is_mapped` has vouched for it.
  void (*locate)(std::span<Operand> operands, const Instruction& instruction) = nullptr;
};

/// How a write to shared memory is combined with what is there.
struct Atomic {
  enum class Mode : std::uint8_t { none, add, max, min };

  Mode mode = Mode::none;
  Element element = Element::other;
};

/// What a copy may have to do with a flag in shared memory.
enum class FlagRole : std::uint8_t { none, write, read, spin };

/// Plain data, such as the values that registers had at issue.
struct Parameters {
  const void* data = nullptr;
  std::size_t bytes = 0;

  Parameters() = default;
  template <typename T>
    requires(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>)
  Parameters(const T& value) : data(&value), bytes(sizeof(T)) {}
};

/// Refers to its operands and parameters; a core copies them if the instruction has to queue.
struct Instruction {
  const Operation* operation = nullptr;
  Pipe pipe = kScalar;
  Site site;
  std::span<Operand> operands;  ///< The destination first.
  Parameters parameters;
  Atomic atomic;
  std::uint64_t multiply_adds = 0;      ///< Of a matmul.
  bool after_previous = false;          ///< The hardware orders it behind the earlier work of its pipe.
  FlagRole flag_role = FlagRole::none;  ///< The core fills it in.

  template <typename T>
  [[nodiscard]] const T& as() const {
    return *static_cast<const T*>(parameters.data);
  }
};

/// Whether touching the region is safe for this process, be it right or wrong for the kernel.
bool is_mapped(const Region& region);

}  // namespace opsmith::machine
