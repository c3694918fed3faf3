#include "runtime/events.h"

#include "opsmith/events.h"

namespace opsmith::ascendc {
namespace {

bool has_pipe(const Call& call, unsigned pipe) {
  return pipe == PIPE_V ? call.on_vector()
                        : (pipe != PIPE_M && pipe != PIPE_MTE1 && pipe != PIPE_FIX) || call.on_cube();
}

bool is_valid(const Call& call, pipe_t from, pipe_t to, std::int32_t id) {
  return call.require(from < PIPE_ALL && to < PIPE_ALL, "needs two single pipes") &&
         call.require(id >= 0 && id < static_cast<int>(machine::kEventIds),
                      "takes an event id from 0 to 7, not {}", id);
}

}  // namespace

void set_flag(const Call& call, machine::Event event) {
  if (!has_pipe(call, event.from) || !has_pipe(call, event.to)) return;
  if (event.from != event.to) call.core.set_event(event, call.site);
}

void wait_flag(const Call& call, machine::Event event) {
  if (!has_pipe(call, event.from) || !has_pipe(call, event.to)) return;
  if (event.from == event.to) return call.core.order(event.to, event.to, call.site);
  call.core.wait_event(event, call.site);
}

OPSMITH_ENTRY void opsmith_set_flag(const char* name, pipe_t from, pipe_t to, std::int32_t id) {
  const Call call = enter(name);
  if (is_valid(call, from, to, id)) set_flag(call, {from, to, static_cast<std::uint8_t>(id)});
}

OPSMITH_ENTRY void opsmith_wait_flag(const char* name, pipe_t from, pipe_t to, std::int32_t id) {
  const Call call = enter(name);
  if (is_valid(call, from, to, id)) wait_flag(call, {from, to, static_cast<std::uint8_t>(id)});
}

OPSMITH_ENTRY void opsmith_pipe_barrier(const char* name, pipe_t pipe) {
  const Call call = enter(name);
  if (pipe == PIPE_ALL) return call.core.drain(call.site);
  if (call.require(pipe != PIPE_S && pipe < PIPE_ALL, "is not allowed: the scalar unit orders itself") &&
      has_pipe(call, pipe))
    call.order(pipe, pipe);
}

OPSMITH_ENTRY void opsmith_data_sync_barrier() { enter("DataSyncBarrier").order(PIPE_S, PIPE_S); }

}  // namespace opsmith::ascendc
