// What all of the dialect's headers share with the runtime behind them.
#pragma once

#include <cstdint>

#include "machine/element.h"

// The runtime finds the user's line from its return address, so no function of ours may keep a frame.
#ifdef __clang__
#define OPSMITH_API __attribute__((always_inline, nodebug)) inline
#else
#define OPSMITH_API __attribute__((always_inline, artificial)) inline
#endif

// Marks the runtime's entry points. Two calls must stay two, or a finding could name the wrong line.
#ifdef __clang__
#define OPSMITH_ENTRY extern "C" __attribute__((visibility("default"), nothrow, nomerge))
#else
#define OPSMITH_ENTRY extern "C" __attribute__((visibility("default"), nothrow))
#endif

enum pipe_t : std::uint8_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_FIX, PIPE_ALL };

namespace opsmith::abi {

using machine::Element;

/// `registers` holds what instructions leave for each other, such as the compare mask.
enum class Memory : std::uint8_t { ub, l1, l0a, l0b, l0c, bias, fixpipe, registers, gm };

/// A tensor as an argument.
struct Tensor {
  std::uintptr_t address;
  std::uintptr_t
      start;           ///< Of the buffer that it is a view of. 0 if that is not known, as for a raw pointer.
  std::uintptr_t end;  ///< 0 if it is not known.
  Element element;
  Memory memory;
  std::uint16_t buffer = 0;  ///< A TPipe's number for it.
};

enum class CoreKind : std::uint8_t { cube, vector };

/// One launch. A kernel for vector cores alone has {0, 1} cores per block, a mixed one often {1, 2}.
struct Kernel {
  const char* name;
  std::uint32_t blocks;
  std::uint32_t cube_cores_per_block;
  std::uint32_t vector_cores_per_block;
  bool mixed;  ///< Declared or inferred so; {0, 1} can be either.
  void (*cube_entry)(const void* arguments);
  void (*vector_entry)(const void* arguments);
  const void* arguments;
  std::uint64_t argument_bytes;
  std::uint32_t dynamic_ub_bytes;
  std::uintptr_t return_address;  ///< Of the `<<<>>>`.
};

}  // namespace opsmith::abi

OPSMITH_ENTRY void opsmith_launch(const opsmith::abi::Kernel& kernel);

/// Ends the program: "`what` is not supported yet", at the caller's line.
OPSMITH_ENTRY void opsmith_unsupported(const char* what);

// Built-in variables of device code.
extern "C"
    __attribute__((visibility("default"), tls_model("initial-exec"))) __thread std::int64_t opsmith_block_idx;
extern "C"
    __attribute__((visibility("default"), tls_model("initial-exec"))) __thread std::int64_t opsmith_block_num;
