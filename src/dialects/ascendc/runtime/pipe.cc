#include <algorithm>
#include <bit>
#include <map>

#include "runtime/buffers.h"
#include "runtime/launch.h"

namespace opsmith::ascendc {
namespace {

using abi::Pool;
using Stage = BufferState::Stage;

constexpr std::uint64_t kFractalBytes = 512;
constexpr std::uint16_t kPipeBuffers = 64;
constexpr std::uint8_t kIdsHeldForMatmul = 3;

std::uint8_t& reserved_ids(const Call& call, unsigned from, unsigned to) {
  return call.state<PipeState>().reserved_ids[from * 8 + to];
}

/// Buffers fill a memory from its start. Declared arrays fill it from its end, as a core comes to them.
struct MemoryUse {
  std::uint64_t buffer_end = 0;
  std::uint64_t array_bytes = 0;
  std::map<std::pair<unsigned long, std::uint64_t>, Address> arrays;  ///< By declaration and size.
};

MemoryUse& use_of(const Call& call, Memory memory) {
  return call.state<std::array<MemoryUse, machine::kMaxMemories>>()[static_cast<std::size_t>(memory)];
}

void check_capacity(const Call& call, Memory memory, std::uint64_t buffer_end) {
  const std::uint64_t needed = buffer_end + use_of(call, memory).array_bytes;
  const std::uint64_t capacity = call.core.memory(static_cast<std::size_t>(memory)).bytes();
  if (needed > capacity)
    call.report(
        "capacity", Severity::error,
        fmt::format("needs {} up to byte {}, and it has {} bytes", name_of(memory), needed, capacity));
}

void release_buffers(const Call& call, Pool& pool) {
  std::vector<BufferState>& buffers = call.state<PipeState>().buffers;
  for (std::size_t id = pool.first; id < std::min<std::size_t>(pool.first + pool.used, buffers.size());
       ++id) {
    if (buffers[id].stage == Stage::free) await_buffer(call, buffers[id]);
  }
  pool.used = 0;
  pool.next = pool.start;
  if (pool.memory != Memory::gm) return;
  call.state<PipeState>().next_offset = {};
}

/// Returns the offset.
std::uint64_t take_memory(const Call& call, Pool& pool, Memory memory, std::uint64_t bytes) {
  if (!call.require(memory != Memory::gm, "needs a position on the chip")) call.core.halt();
  const bool is_pipe = pool.memory == Memory::gm;
  std::uint32_t& next =
      is_pipe ? call.state<PipeState>().next_offset[static_cast<std::size_t>(memory)] : pool.next;
  const std::uint64_t offset = next;
  next = std::min<std::uint64_t>(offset + bytes, UINT32_MAX);
  if (!is_pipe &&
      call.require(memory == pool.memory, "takes {} from a pool in {}", name_of(memory),
                   name_of(pool.memory)) &&
      next > pool.end) {
    call.report("capacity", Severity::error,
                fmt::format("brings a pool of {} bytes to {}", pool.end - pool.start, next - pool.start));
  }
  return offset;
}

}  // namespace

machine::Event take_event(const Call& call, pipe_t from, pipe_t to, bool reserve) {
  std::uint8_t& reserved = reserved_ids(call, from, to);
  const auto id = static_cast<std::uint8_t>(std::countr_one(reserved));
  if (id == machine::kEventIds) {
    call.report("queue-misuse", Severity::error,
                fmt::format("needs an id for {}_{}, and all 8 are in use", kPipeNames[from], kPipeNames[to]),
                "keep at most 8 queue buffers at one position, DeQue what was enqueued, and release ids; "
                "FreeAllEvent frees those of an idle queue");
    call.core.halt();
  }
  if (reserve) reserved |= 1U << id;
  return {from, to, id};
}

void await_buffer(const Call& call, BufferState& buffer) {
  if (!buffer.event) return;
  const machine::Event event = *buffer.event;
  buffer.event.reset();
  wait_flag(call, event);
  reserved_ids(call, event.from, event.to) &= ~(1U << event.id);
}

Address place_buffer(const Call& call, Memory memory, std::uint64_t offset, std::uint64_t bytes) {
  if (!call.require(memory != Memory::gm, "needs a position on the chip")) call.core.halt();
  std::uint64_t& buffer_end = use_of(call, memory).buffer_end;
  buffer_end = std::max(buffer_end, offset + bytes);
  check_capacity(call, memory, offset + bytes);
  return call.start_of(memory) + offset;
}

OPSMITH_ENTRY Address opsmith_place_tensor(Memory memory, std::uint64_t offset, std::uint64_t bytes) {
  return place_buffer(enter("a LocalTensor"), memory, offset, bytes);
}

OPSMITH_ENTRY void* opsmith_place_array(Memory memory, unsigned long declaration, std::uint64_t bytes) {
  const Call call = enter("an array");
  const machine::Span span = call.core.memory(static_cast<std::size_t>(memory));
  MemoryUse& use = use_of(call, memory);
  const auto [array, is_new] = use.arrays.try_emplace({declaration, bytes}, span.start);
  if (!is_new) return machine::pointer_to(array->second);
  const std::uint64_t alignment = memory == Memory::ub || memory == Memory::l1 ? kBlockBytes : kFractalBytes;
  const std::uint64_t wanted = declaration == 0 ? current_kernel().dynamic_ub_bytes : bytes;
  use.array_bytes += round_up(wanted, alignment);
  check_capacity(call, memory, use.buffer_end);
  array->second = span.end - std::min(use.array_bytes, span.bytes());
  return machine::pointer_to(array->second);
}

OPSMITH_ENTRY void opsmith_open_pipe(Pool& pool, void* pipe) {
  const Call call = enter("TPipe");
  auto& state = call.state<PipeState>();
  if (state.pipe && state.pipe != pipe) {
    call.report("queue-misuse", Severity::warning,
                "is made while another is in use, so both hand out the same memory and event ids",
                "pass the first by pointer, or Destroy it first");
  }
  const bool was_open = state.pipe != nullptr;
  state.pipe = pipe;
  state.buffers.resize(std::max<std::size_t>(state.buffers.size(), 1 + kPipeBuffers));
  state.next_offset = {};
  pool = {.capacity = kPipeBuffers, .first = 1};
  init_soc_state(call);
  if (was_open) return;
  state.reserved_ids = {};
  for (std::uint8_t id = 0; id < kIdsHeldForMatmul && call.on_cube(); ++id)
    set_flag(call, take_event(call, PIPE_M, PIPE_MTE1, true));
}

OPSMITH_ENTRY void opsmith_close_pipe(Pool& pool, bool barrier) {
  const Call call = enter("the end of the TPipe");
  if (pool.first == 0) return;
  release_buffers(call, pool);
  pool.first = 0;
  if (std::exchange(call.state<PipeState>().pipe, nullptr)) {
    for (std::uint8_t id = 0; id < kIdsHeldForMatmul; ++id) wait_flag(call, {PIPE_M, PIPE_MTE1, id});
  }
  if (barrier) call.core.drain(call.site);
}

OPSMITH_ENTRY void* opsmith_current_pipe() { return enter("GetTPipePtr").state<PipeState>().pipe; }

OPSMITH_ENTRY void opsmith_reset_pool(Pool& pool) { release_buffers(enter("Reset"), pool); }

OPSMITH_ENTRY void opsmith_init_buffer(Pool& pool, abi::Queue& queue, std::uint8_t count,
                                       std::int64_t bytes) {
  const Call call = enter("InitBuffer");
  if (pool.first == 0) {
    call.report("queue-misuse", Severity::error, "is called on a pool that has no memory",
                "call InitBufPool first, or Init on a TPipe that was destroyed");
    return call.core.halt();
  }
  if (pool.used + count > pool.capacity) {
    call.report("capacity", Severity::error,
                fmt::format("makes {} buffers, and the {} holds {}", pool.used + count,
                            pool.memory == Memory::gm ? "TPipe" : "pool", pool.capacity),
                "use fewer, larger buffers; a TBufPool takes their number as its second template argument");
    return call.core.halt();
  }
  if (queue.depth >= 0 && queue.source == AscendC::TPosition::VECCALC) {
    call.report(
        "queue-misuse", Severity::warning,
        "is given a TQue at VECCALC, which is not a documented position and does not order the vector unit",
        "use a TBuf for scratch, and VECIN or VECOUT for copies");
  }
  queue = {queue.source, queue.target, queue.depth, static_cast<abi::BufferId>(pool.first + pool.used),
           count};
  pool.used += count;
  const Memory memory = abi::memory_of(queue.position());
  for (std::uint8_t i = 0; i < count && bytes >= 0; ++i) {
    const std::uint64_t size = whole_blocks(bytes);
    // CO2 is on the chip only in older ones. Such a queue does no harm until its tensors are used.
    const Address start =
        memory == Memory::gm ? 0 : place_buffer(call, memory, take_memory(call, pool, memory, size), size);
    call.state<PipeState>().buffers[queue.first + i] = {start, static_cast<std::uint32_t>(size), Stage::free};
  }
}

OPSMITH_ENTRY void opsmith_define_buffer(abi::Queue& queue, std::uint32_t index, std::uint64_t offset,
                                         std::uint64_t bytes) {
  const Call call = enter("InitBuffer");
  std::vector<BufferState>& buffers = call.state<PipeState>().buffers;
  if (!call.require(queue.first > 0 && index < queue.count && queue.first + index < buffers.size(),
                    "names a buffer that the pool does not have"))
    return;
  buffers[queue.first + index] = {place_buffer(call, abi::memory_of(queue.position()), offset, bytes),
                                  static_cast<std::uint32_t>(bytes), Stage::free};
}

OPSMITH_ENTRY void opsmith_init_pool(Pool& parent, Pool& pool, std::uint32_t bytes, const Pool* shared) {
  const Call call = enter("InitBufPool");
  const std::uint64_t size = whole_blocks(bytes);
  const std::uint64_t offset = shared ? shared->start : take_memory(call, parent, pool.memory, size);
  place_buffer(call, pool.memory, offset, size);
  if (shared && size > shared->end - shared->start)
    call.report("capacity", Severity::error,
                fmt::format("lays a pool of {} bytes over one of {}", size, shared->end - shared->start));
  if (pool.first == 0) {
    std::vector<BufferState>& buffers = call.state<PipeState>().buffers;
    // Pools that are made in a loop use the numbers again.
    auto& next = call.state<PipeState>().next_pool_buffer;
    if (next + pool.capacity > UINT16_MAX) next = 0;
    pool.first = std::max<std::uint32_t>(next, 1 + kPipeBuffers);
    next = pool.first + pool.capacity;
    buffers.resize(std::max<std::size_t>(buffers.size(), next));
  }
  pool.start = pool.next = offset;
  pool.end = offset + size;
}

OPSMITH_ENTRY std::int8_t opsmith_take_event_id(AscendC::HardEvent event, bool reserve) {
  const Call call = enter(reserve ? "AllocEventID" : "FetchEventID");
  if (!call.require(event < AscendC::HardEvent::MAX, "needs an event")) return 0;
  return static_cast<std::int8_t>(take_event(call, abi::source_of(event), abi::target_of(event), reserve).id);
}

OPSMITH_ENTRY void opsmith_release_event_id(AscendC::HardEvent event, std::int8_t id) {
  const Call call = enter("ReleaseEventID");
  if (call.require(id >= 0 && id < static_cast<int>(machine::kEventIds),
                   "takes an event id from 0 to 7, not {}", id))
    reserved_ids(call, abi::source_of(event), abi::target_of(event)) &= ~(1U << id);
}

OPSMITH_ENTRY abi::Buffer opsmith_free_memory(Memory memory) {
  const Call call = enter("PopStackBuffer");
  const Address start = place_buffer(call, memory, 0, 0);
  const auto index = static_cast<std::size_t>(memory);
  const std::uint64_t size = call.core.memory(index).bytes();
  const std::uint64_t used = std::min<std::uint64_t>(call.state<PipeState>().next_offset[index], size);
  return {start + used, static_cast<std::uint32_t>(size - used), 0};
}

}  // namespace opsmith::ascendc
