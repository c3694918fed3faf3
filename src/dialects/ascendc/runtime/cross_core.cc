#include "opsmith/cross_core.h"

#include "machine/ops/loops.h"
#include "runtime/launch.h"

namespace opsmith::ascendc {
namespace {

using machine::Agents;
using machine::agents_of;
using machine::Caching;

// SyncAll takes these from the user's sixteen.
constexpr std::uint8_t kAmongCubes = 11;
constexpr std::uint8_t kToCube = 12;
constexpr std::uint8_t kToVectors = 13;
constexpr std::uint8_t kAmongOneKind = 14;

// What the device does by polling GM, where nothing but the order can be observed.
constexpr std::uint8_t kSoftSync = kUserSignals;
constexpr std::uint8_t kBlockOrder = kUserSignals + 1;

struct BlockOrder {
  bool has_waited = false;
};

void send(const Call& call, std::uint8_t mode, pipe_t pipe, std::uint8_t id) {
  const machine::Launch& launch = current_launch();
  const machine::Place& place = call.core.place();
  const Agents senders =
      mode == 0 ? agents_of(launch, place.kind) : agents_of(launch, place.kind, place.block);
  call.core.send({senders, mode == 2 ? agents_of(launch, 1 - place.kind, place.block) : senders, id}, pipe,
                 call.site);
}

void receive(const Call& call, std::uint8_t id) { call.core.receive(id, PIPE_S, call.site); }

Agents vector_cores() { return agents_of(current_launch(), 1); }

void require_bytes(const Call& call, const Tensor& tensor, std::uint64_t bytes) {
  const std::optional<machine::Span> allocation = machine::allocation_at(tensor.address);
  const Address end = tensor.memory != Memory::gm ? tensor.end : allocation ? allocation->end : 0;
  if (tensor.address + bytes > end)
    call.report("out-of-bounds", Severity::error,
                fmt::format("needs a workspace of {} bytes in {}", bytes, name_of(tensor.memory)));
}

/// A flag that cannot be reached ends the launch, since the wait for it could never end.
void touch_flag(const Call& call, Address address, bool write) {
  if (!call.core.scalar_access({address, address + 4}, write, call.site, Caching::uncached)) call.core.halt();
}

std::int32_t read_flag(const Call& call, Address address) {
  touch_flag(call, address, false);
  return machine::load<std::int32_t>(machine::pointer_to(address));
}

void write_flag(const Call& call, Address address, std::int32_t value) {
  touch_flag(call, address, true);
  machine::store(machine::pointer_to(address), 0, value);
}

}  // namespace

OPSMITH_ENTRY void opsmith_cross_core_set(std::uint8_t mode, pipe_t pipe, std::uint16_t id) {
  const Call call = enter("CrossCoreSetFlag");
  if (!call.require(mode <= 2, "has modes 0, 1 and 2 on this chip, not {}", mode)) return;
  const bool is_valid = call.require(pipe != PIPE_S && pipe < PIPE_ALL,
                                     "cannot follow PIPE_S or PIPE_ALL; name the pipe that did the work");
  if (!is_valid) call.core.drain(call.site);
  send(call, mode, is_valid ? pipe : PIPE_MTE3, id % kUserSignals);
}

OPSMITH_ENTRY void opsmith_cross_core_wait(std::uint16_t id) {
  receive(enter("CrossCoreWaitFlag"), id % kUserSignals);
}

OPSMITH_ENTRY void opsmith_sync_all(bool one_kind, pipe_t trigger) {
  const Call call = enter("SyncAll");
  if (trigger >= PIPE_ALL || !one_kind) call.core.drain(call.site);
  if (one_kind) {
    send(call, 0, trigger >= PIPE_ALL ? PIPE_MTE3 : trigger, kAmongOneKind);
    receive(call, kAmongOneKind);
  } else if (call.on_vector()) {
    send(call, 2, PIPE_MTE3, kToCube);
    receive(call, kToVectors);
  } else {
    receive(call, kToCube);
    send(call, 0, PIPE_FIX, kAmongCubes);
    receive(call, kAmongCubes);
    send(call, 2, PIPE_MTE3, kToVectors);
  }
}

OPSMITH_ENTRY void opsmith_soft_sync_all(const Tensor& gm, const Tensor& ub, std::int32_t cores) {
  const Call call = enter("SyncAll");
  if (!call.on_vector()) return;
  Agents group = vector_cores();
  if (!call.require(cores >= 0 && static_cast<std::uint32_t>(cores) <= group.count,
                    "is to join {} cores, and {} run", cores, group.count))
    return;
  if (cores > 0) group.count = cores;
  require_bytes(call, gm, std::uint64_t{group.count} * kBlockBytes);
  require_bytes(call, ub, std::uint64_t{group.count} * kBlockBytes);
  call.core.drain(call.site);
  const std::uint32_t index = call.core.place().agent - group.first;
  if (index >= group.count) return;
  read_flag(call, gm.address + index * kBlockBytes);  // It has to have been cleared.
  call.core.send({group, group, kSoftSync}, PIPE_MTE3, call.site);
  receive(call, kSoftSync);
}

OPSMITH_ENTRY void opsmith_ib_flag(bool set, const Tensor& gm, bool vector_only, std::int32_t block,
                                   std::int32_t event) {
  const Call call = enter(set ? "IBSet" : "IBWait");
  if (!call.on_vector()) return;
  const std::int64_t cores = std::int64_t{current_launch().blocks} * (vector_only ? 1 : 2);
  const Address flag = gm.address + (cores * event + block) * kBlockBytes;
  call.core.drain(call.site);
  while (read_flag(call, flag) != (set ? 0 : 1)) {
  }
  write_flag(call, flag, set ? 1 : 0);
  call.core.drain(call.site);
}

OPSMITH_ENTRY void opsmith_begin_block_order(const Tensor& gm, const Tensor& ub) {
  const Call call = enter("InitDetermineComputeWorkspace");
  if (!call.on_vector()) return;
  require_bytes(call, gm, std::uint64_t{current_launch().blocks} * kBlockBytes);
  require_bytes(call, ub, std::uint64_t{current_launch().blocks + 1} * kBlockBytes);
  call.core.drain(call.site);
}

OPSMITH_ENTRY void opsmith_wait_previous_block() {
  const Call call = enter("WaitPreBlock");
  if (!call.on_vector()) return;
  call.core.drain(call.site);
  // From the second round on, the first core follows the last.
  if (std::exchange(call.state<BlockOrder>().has_waited, true) ||
      call.core.place().agent != vector_cores().first)
    receive(call, kBlockOrder);
}

OPSMITH_ENTRY void opsmith_notify_next_block() {
  const Call call = enter("NotifyNextBlock");
  if (!call.on_vector()) return;
  const Agents ring = vector_cores();
  const std::uint32_t self = call.core.place().agent;
  call.core.drain(call.site);
  call.core.send({{self, 1}, {ring.first + (self - ring.first + 1) % ring.count, 1}, kBlockOrder}, PIPE_MTE3,
                 call.site);
}

constexpr std::uint64_t kGroupSlotBytes = 512;

OPSMITH_ENTRY void opsmith_group_arrive(std::uint8_t* workspace, std::uint32_t index, std::int32_t round) {
  const Call call = enter("GroupBarrier::Arrive");
  if (!call.on_vector()) return;
  call.order(PIPE_MTE3, PIPE_S);
  write_flag(call, machine::address_of(workspace) + index * kGroupSlotBytes, round);
}

OPSMITH_ENTRY void opsmith_group_wait(std::uint8_t* workspace, std::uint32_t arrivals, std::int32_t round) {
  const Call call = enter("GroupBarrier::Wait");
  for (std::uint32_t i = 0; i < arrivals && call.on_vector(); ++i) {
    while (read_flag(call, machine::address_of(workspace) + i * kGroupSlotBytes) < round) {
    }
  }
}

}  // namespace opsmith::ascendc
