// A queue orders two pipes, chosen by its position alone, whatever touched the buffer.

#include "runtime/buffers.h"

namespace opsmith::ascendc {
namespace {

using abi::BufferId;
using abi::Queue;
using AscendC::TPosition;
using Stage = BufferState::Stage;

struct Handover {
  pipe_t producer;
  pipe_t consumer;
};

Handover handover_of(TPosition source, TPosition target) {
  const Memory from = abi::memory_of(source);
  const Memory to = abi::memory_of(target);
  if (from == Memory::l0c) return {PIPE_M, PIPE_FIX};
  if (from == Memory::ub && to == Memory::gm) return {PIPE_V, PIPE_MTE3};
  const pipe_t producer = from == Memory::l1                       ? PIPE_MTE1
                          : from == Memory::ub && to == Memory::l1 ? PIPE_MTE3
                                                                   : PIPE_MTE2;
  if (to == Memory::ub) return {producer, from == Memory::ub ? PIPE_MTE3 : PIPE_V};
  return {producer, to == Memory::l1 ? PIPE_MTE1 : to == Memory::fixpipe ? PIPE_FIX : PIPE_M};
}

void misuse(const Call& call, const std::string& what, const char* fix, const BufferState* buffer = nullptr) {
  Fault fault = {"queue-misuse", Severity::error, fmt::format("{} {}", call.site.name, what), fix};
  if (buffer && buffer->last_use.return_address != 0)
    fault.sites.push_back(
        {buffer->last_use.return_address, fmt::format("the buffer's last {}", buffer->last_use.name)});
  fault.sites.push_back({call.site.return_address});
  call.core.report(std::move(fault));
}

std::span<BufferState> buffers_of(const Call& call, const Queue& queue) {
  std::vector<BufferState>& buffers = call.state<PipeState>().buffers;
  if (queue.count == 0 || queue.first == 0 || queue.first + queue.count > buffers.size() ||
      buffers[queue.first].stage == Stage::undefined) {
    misuse(call, fmt::format("is called on a {} that has no buffers", queue.depth < 0 ? "TBuf" : "queue"),
           "call InitBuffer on it first");
    call.core.halt();
  }
  return {&buffers[queue.first], queue.count};
}

/// Null for a tensor that no queue has handed out. The device goes on with one of another queue, so this does
/// too.
BufferState* held_buffer(const Call& call, const Queue& queue, BufferId id) {
  std::vector<BufferState>& buffers = call.state<PipeState>().buffers;
  if (id == 0 || id >= buffers.size()) {
    misuse(call, "is given a tensor that did not come from a queue",
           "pass the tensor that AllocTensor or DeQue returned");
    return nullptr;
  }
  BufferState& buffer = buffers[id];
  if (id < queue.first || id >= queue.first + queue.count)
    misuse(call, "is given a tensor of another queue or TBuf",
           "return each tensor to the queue that it came from", &buffer);
  if (buffer.stage == Stage::taken) return &buffer;
  if (buffer.stage == Stage::queued) {
    misuse(call, "is given a tensor that is still in the queue", "DeQue it first", &buffer);
  } else if (id >= queue.first && id < queue.first + queue.count) {
    misuse(call, "is given a tensor that has been freed", "free each tensor once, after its last use",
           &buffer);
  }
  return nullptr;
}

void hand_over(const Call& call, BufferState& buffer, pipe_t from, pipe_t to, Stage stage) {
  const machine::Event event = take_event(call, from, to, true);
  buffer.event = event;
  buffer.stage = stage;
  buffer.last_use = call.site;
  set_flag(call, event);
}

abi::Buffer take(const Call& call, BufferId id) {
  BufferState& buffer = call.state<PipeState>().buffers[id];
  buffer.stage = Stage::taken;
  buffer.last_use = call.site;
  await_buffer(call, buffer);
  return {buffer.start, buffer.bytes, id};
}

}  // namespace

void warn_if_freed(const Call& call, const Tensor& tensor) {
  const std::vector<BufferState>& buffers = call.state<PipeState>().buffers;
  if (tensor.buffer >= buffers.size()) return;
  const BufferState& buffer = buffers[tensor.buffer];
  if (buffer.stage != Stage::free || !buffer.event || buffer.start != tensor.start) return;
  call.core.report(
      {"queue-misuse",
       Severity::warning,
       fmt::format("{} uses a tensor that has been freed", call.site.name),
       "call FreeTensor after the last use; from then on the queue lets the buffer be filled again",
       {{buffer.last_use.return_address, "frees it"}, {call.site.return_address, "uses it"}}});
}

OPSMITH_ENTRY abi::Buffer opsmith_alloc_tensor(Queue& queue) {
  const Call call = enter("AllocTensor");
  const std::span<BufferState> buffers = buffers_of(call, queue);
  for (std::size_t tried = 0; tried < buffers.size(); ++tried) {
    const std::uint8_t index = queue.cursor;
    queue.cursor = index + 1 < queue.count ? index + 1 : 0;
    if (buffers[index].stage == Stage::free) return take(call, queue.first + index);
  }
  misuse(
      call, fmt::format("finds none of the queue's {} buffers free, and would spin for ever", buffers.size()),
      "FreeTensor each tensor when it is done with, or give the queue more buffers", &buffers[queue.cursor]);
  call.core.halt();
  return {};
}

OPSMITH_ENTRY void opsmith_free_tensor(Queue& queue, BufferId id) {
  const Call call = enter("FreeTensor");
  if (queue.depth < 0) return;
  const auto [producer, consumer] = handover_of(queue.source, queue.target);
  if (BufferState* buffer = held_buffer(call, queue, id))
    hand_over(call, *buffer, consumer, producer, Stage::free);
}

OPSMITH_ENTRY void opsmith_enqueue(Queue& queue, BufferId id, TPosition source, TPosition target) {
  const Call call = enter("EnQue");
  BufferState* buffer = held_buffer(call, queue, id);
  if (!buffer) return;
  if (queue.depth > 0 && queue.length >= queue.depth)
    misuse(call, fmt::format("puts {} tensors in a queue of depth {}", queue.length + 1, queue.depth),
           "DeQue first, or raise the depth");
  const auto [producer, consumer] = handover_of(source, target);
  (queue.length++ == 0 ? queue.head : call.state<PipeState>().buffers[queue.tail].next_in_queue) = id;
  queue.tail = id;
  hand_over(call, *buffer, producer, consumer, Stage::queued);
}

OPSMITH_ENTRY abi::Buffer opsmith_dequeue(Queue& queue, BufferId id) {
  const Call call = enter("DeQue");
  const std::span<BufferState> own = buffers_of(call, queue);
  std::vector<BufferState>& buffers = call.state<PipeState>().buffers;
  if (id == 0) id = queue.head;
  if (queue.length == 0 || id >= buffers.size() || buffers[id].stage != Stage::queued) {
    misuse(call, "finds the queue empty", "EnQue the tensor first");
    // Going on with the buffer in use shows what else is wrong.
    const std::size_t index = (queue.cursor + own.size() - 1) % own.size();
    return {own[index].start, own[index].bytes, static_cast<BufferId>(queue.first + index)};
  }
  --queue.length;
  queue.head = buffers[id].next_in_queue;
  return take(call, id);
}

OPSMITH_ENTRY void opsmith_free_all_events(Queue& queue) {
  const Call call = enter("FreeAllEvent");
  if (queue.count == 0) return;
  for (BufferState& buffer : buffers_of(call, queue)) {
    if (buffer.stage == Stage::free) await_buffer(call, buffer);
  }
}

OPSMITH_ENTRY bool opsmith_has_idle_buffer(const Queue& queue) {
  const Call call = enter("HasIdleBuffer");
  return queue.count > 0 && std::ranges::count(buffers_of(call, queue), Stage::free, &BufferState::stage) > 0;
}

OPSMITH_ENTRY abi::Buffer opsmith_get_buffer(const Queue& queue, std::int64_t bytes, std::uint32_t offset) {
  const Call call = enter("Get");
  // Taking a view of a TBuf that this path never set up harms nothing until it is used.
  if (queue.count == 0) return {};
  const BufferState& buffer = buffers_of(call, queue)[0];
  if (bytes + offset > buffer.bytes) {
    call.report("out-of-bounds", Severity::warning,
                fmt::format("asks for bytes {} to {} of a TBuf of {}", offset, bytes + offset, buffer.bytes),
                "ask for no more than InitBuffer gave it; an access past its end is an error");
  }
  return {buffer.start, buffer.bytes, queue.first};
}

}  // namespace opsmith::ascendc
