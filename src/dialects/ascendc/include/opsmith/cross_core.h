// Order among cores.
#pragma once

#include <cstdint>

#include "opsmith/tensor.h"

OPSMITH_ENTRY void opsmith_cross_core_set(std::uint8_t mode, pipe_t pipe, std::uint16_t id);
OPSMITH_ENTRY void opsmith_cross_core_wait(std::uint16_t id);
OPSMITH_ENTRY void opsmith_sync_all(bool one_kind, pipe_t trigger);
OPSMITH_ENTRY void opsmith_soft_sync_all(const opsmith::abi::Tensor& gm, const opsmith::abi::Tensor& ub,
                                         std::int32_t cores);
OPSMITH_ENTRY void opsmith_ib_flag(bool set, const opsmith::abi::Tensor& gm, bool vector_only,
                                   std::int32_t block, std::int32_t event);
OPSMITH_ENTRY void opsmith_begin_block_order(const opsmith::abi::Tensor& gm, const opsmith::abi::Tensor& ub);
OPSMITH_ENTRY void opsmith_wait_previous_block();
OPSMITH_ENTRY void opsmith_notify_next_block();
OPSMITH_ENTRY void opsmith_group_arrive(std::uint8_t* workspace, std::uint32_t index, std::int32_t round);
OPSMITH_ENTRY void opsmith_group_wait(std::uint8_t* workspace, std::uint32_t arrivals, std::int32_t round);

OPSMITH_API void wait_flag_dev(std::uint16_t id) { opsmith_cross_core_wait(id); }

/// The message holds the mode from bit 4 and the id from bit 8.
OPSMITH_API void ffts_cross_core_sync(pipe_t pipe, std::uint64_t message) {
  opsmith_cross_core_set(message >> 4 & 3, pipe, message >> 8 & 15);
}

namespace AscendC {

template <std::uint8_t mode, pipe_t pipe>
OPSMITH_API void CrossCoreSetFlag(std::uint16_t id) {
  opsmith_cross_core_set(mode, pipe, id);
}

/// This chip ignores the template arguments.
template <std::uint8_t mode = 0, pipe_t pipe = PIPE_S>
OPSMITH_API void CrossCoreWaitFlag(std::uint16_t id) {
  opsmith_cross_core_wait(id);
}

template <pipe_t pipe>
OPSMITH_API void NotifyEvent(std::uint16_t id) {
  opsmith_cross_core_set(2, pipe, id);
}

template <pipe_t pipe = PIPE_S>
OPSMITH_API void WaitEvent(std::uint16_t id) {
  opsmith_cross_core_wait(id);
}

/// The virtual device's flags need no address.
OPSMITH_API void SetSyncBaseAddr(std::uint64_t) {}

struct SyncAllConfig {
  pipe_t triggerPipe;
  pipe_t waitPipe;
};

inline constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG = {PIPE_ALL, PIPE_ALL};

template <bool isAIVOnly = true, const SyncAllConfig& config = DEFAULT_SYNC_ALL_CONFIG>
OPSMITH_API void SyncAll() {
  opsmith_sync_all(isAIVOnly, config.triggerPipe);
}

template <bool isAIVOnly = true>
OPSMITH_API void SyncAll(const GlobalTensor<std::int32_t>& gm, const LocalTensor<std::int32_t>& ub,
                         std::int32_t usedCores = 0) {
  opsmith_soft_sync_all(gm.arg(), ub.arg(), usedCores);
}

template <bool isAIVOnly = true>
OPSMITH_API void IBSet(const GlobalTensor<std::int32_t>& gm, const LocalTensor<std::int32_t>&,
                       std::int32_t block, std::int32_t event) {
  opsmith_ib_flag(true, gm.arg(), isAIVOnly, block, event);
}

template <bool isAIVOnly = true>
OPSMITH_API void IBWait(const GlobalTensor<std::int32_t>& gm, const LocalTensor<std::int32_t>&,
                        std::int32_t block, std::int32_t event) {
  opsmith_ib_flag(false, gm.arg(), isAIVOnly, block, event);
}

OPSMITH_API void InitDetermineComputeWorkspace(const GlobalTensor<std::int32_t>& gm,
                                               const LocalTensor<std::int32_t>& ub) {
  opsmith_begin_block_order(gm.arg(), ub.arg());
}
OPSMITH_API void WaitPreBlock(const GlobalTensor<std::int32_t>&, const LocalTensor<std::int32_t>&) {
  opsmith_wait_previous_block();
}
OPSMITH_API void NotifyNextBlock(const GlobalTensor<std::int32_t>&, const LocalTensor<std::int32_t>&) {
  opsmith_notify_next_block();
}

enum class PipeMode : std::uint8_t { SCALAR_MODE, MTE3_MODE, MAX };

template <PipeMode mode>
class GroupBarrier {
 public:
  OPSMITH_API GroupBarrier(std::uint8_t* workspace, std::uint32_t arrivals, std::uint32_t waiters)
      : workspace_(workspace), arrivals_(arrivals), waiters_(waiters) {}

  OPSMITH_API void Arrive(std::uint32_t index) { opsmith_group_arrive(workspace_, index, ++arrived_); }
  OPSMITH_API void Wait(std::uint32_t) { opsmith_group_wait(workspace_, arrivals_, ++waited_); }
  OPSMITH_API std::uint64_t GetWorkspaceLen() const {
    return 512ULL * (arrivals_ > waiters_ ? arrivals_ : waiters_);
  }

 private:
  std::uint8_t* workspace_;
  std::uint32_t arrivals_;
  std::uint32_t waiters_;
  std::int32_t arrived_ = 0;
  std::int32_t waited_ = 0;
};

// These act only where several kernels are fused into one; launches here never overlap.
template <pipe_t vector_pipe = PIPE_MTE3, pipe_t cube_pipe = PIPE_FIX, bool force = false>
OPSMITH_API void SetNextTaskStart() {}
template <bool force = false>
OPSMITH_API void WaitPreTaskEnd() {}

}  // namespace AscendC
