// What a core's TPipe keeps track of.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "opsmith/pipe.h"
#include "runtime/events.h"

namespace opsmith::ascendc {

struct BufferState {
  enum class Stage : std::uint8_t { undefined, free, taken, queued };

  Address start = 0;
  std::uint32_t bytes = 0;
  Stage stage = Stage::undefined;
  abi::BufferId next_in_queue = 0;
  std::optional<machine::Event> event;  ///< Set, and not yet waited for.
  machine::Site last_use;
};

struct PipeState {
  void* pipe = nullptr;
  std::vector<BufferState> buffers = std::vector<BufferState>(1);
  std::uint32_t next_pool_buffer = 0;
  std::array<std::uint32_t, machine::kMaxMemories> next_offset = {};
  std::array<std::uint8_t, 64> reserved_ids = {};  ///< A bit for each, by the pair of pipes.
};

/// The lowest that is free.
machine::Event take_event(const Call& call, pipe_t from, pipe_t to, bool reserve);

/// Waits for the buffer's event, if it has one, and frees the id.
void await_buffer(const Call& call, BufferState& buffer);

/// A use that meets the next filling is a race; this is for one that happens not to.
void warn_if_freed(const Call& call, const Tensor& tensor);

/// Reports a buffer that ends past its memory.
Address place_buffer(const Call& call, Memory memory, std::uint64_t offset, std::uint64_t bytes);

}  // namespace opsmith::ascendc
