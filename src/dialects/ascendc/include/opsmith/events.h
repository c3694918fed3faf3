// Order among the pipes of one core.
#pragma once

#include <cstdint>

#include "opsmith/abi.h"

OPSMITH_ENTRY void opsmith_set_flag(const char* name, pipe_t from, pipe_t to, std::int32_t id);
OPSMITH_ENTRY void opsmith_wait_flag(const char* name, pipe_t from, pipe_t to, std::int32_t id);
OPSMITH_ENTRY void opsmith_pipe_barrier(const char* name, pipe_t pipe);
OPSMITH_ENTRY void opsmith_data_sync_barrier();

enum event_t : std::int8_t {
  EVENT_ID0,
  EVENT_ID1,
  EVENT_ID2,
  EVENT_ID3,
  EVENT_ID4,
  EVENT_ID5,
  EVENT_ID6,
  EVENT_ID7
};

OPSMITH_API void set_flag(pipe_t from, pipe_t to, std::int32_t id) {
  opsmith_set_flag("set_flag", from, to, id);
}
OPSMITH_API void wait_flag(pipe_t from, pipe_t to, std::int32_t id) {
  opsmith_wait_flag("wait_flag", from, to, id);
}
OPSMITH_API void pipe_barrier(pipe_t pipe) { opsmith_pipe_barrier("pipe_barrier", pipe); }

namespace AscendC {

using TEventID = std::int8_t;

// A value holds its two pipes, one in each octal digit.
#define OPSMITH_EVENT(from, to) from##_##to = PIPE_##from * 8 + PIPE_##to
#define OPSMITH_EVENTS(a, b) OPSMITH_EVENT(a, b), OPSMITH_EVENT(b, a)
enum class HardEvent : std::uint8_t {
  OPSMITH_EVENTS(S, V),
  OPSMITH_EVENTS(S, MTE2),
  OPSMITH_EVENTS(S, MTE3),
  OPSMITH_EVENTS(V, MTE2),
  OPSMITH_EVENTS(V, MTE3),
  OPSMITH_EVENTS(V, M),
  OPSMITH_EVENTS(V, MTE1),
  OPSMITH_EVENTS(MTE2, MTE3),
  OPSMITH_EVENTS(M, MTE1),
  OPSMITH_EVENTS(M, MTE2),
  OPSMITH_EVENTS(M, FIX),
  OPSMITH_EVENTS(MTE1, MTE2),
  OPSMITH_EVENTS(MTE1, MTE3),
  OPSMITH_EVENTS(MTE1, FIX),
  OPSMITH_EVENTS(MTE2, FIX),
  OPSMITH_EVENTS(MTE3, FIX),
  OPSMITH_EVENT(FIX, S),
  OPSMITH_EVENT(M, S),
  OPSMITH_EVENT(V, V),
  OPSMITH_EVENT(FIX, FIX),
  MAX = 63,
};
#undef OPSMITH_EVENTS
#undef OPSMITH_EVENT

}  // namespace AscendC

namespace opsmith::abi {

constexpr pipe_t source_of(AscendC::HardEvent event) {
  return static_cast<pipe_t>(static_cast<int>(event) / 8);
}
constexpr pipe_t target_of(AscendC::HardEvent event) {
  return static_cast<pipe_t>(static_cast<int>(event) % 8);
}

inline constexpr const char* kBarrierNames[] = {
    "PipeBarrier<PIPE_S>",    "PipeBarrier<PIPE_V>",    "PipeBarrier<PIPE_M>",   "PipeBarrier<PIPE_MTE1>",
    "PipeBarrier<PIPE_MTE2>", "PipeBarrier<PIPE_MTE3>", "PipeBarrier<PIPE_FIX>", "PipeBarrier<PIPE_ALL>"};

}  // namespace opsmith::abi

namespace AscendC {

template <HardEvent event>
OPSMITH_API void SetFlag(std::int32_t id) {
  opsmith_set_flag("SetFlag", opsmith::abi::source_of(event), opsmith::abi::target_of(event), id);
}

template <HardEvent event>
OPSMITH_API void WaitFlag(std::int32_t id) {
  opsmith_wait_flag("WaitFlag", opsmith::abi::source_of(event), opsmith::abi::target_of(event), id);
}

template <pipe_t pipe>
OPSMITH_API void PipeBarrier() {
  constexpr const char* name = opsmith::abi::kBarrierNames[pipe];
  opsmith_pipe_barrier(name, pipe);
}

template <pipe_t from, pipe_t to>
class TQueSync {
 public:
  OPSMITH_API void SetFlag(TEventID id) { opsmith_set_flag("SetFlag", from, to, id); }
  OPSMITH_API void WaitFlag(TEventID id) { opsmith_wait_flag("WaitFlag", from, to, id); }
};

enum class MemDsbT : std::uint8_t { ALL, DDR, UB, SEQ };

template <MemDsbT memory>
OPSMITH_API void DataSyncBarrier() {
  opsmith_data_sync_barrier();
}

}  // namespace AscendC
