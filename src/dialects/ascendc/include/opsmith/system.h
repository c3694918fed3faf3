// Which core this is, and its own state: atomic mode, data cache, workspace.
#pragma once

#include <cstdint>

#include "opsmith/tensor.h"

namespace opsmith::abi {

enum class AtomicMode : std::uint8_t { none, add, max, min, unchanged };

}  // namespace opsmith::abi

OPSMITH_ENTRY std::int64_t opsmith_sub_block_index();
OPSMITH_ENTRY std::int64_t opsmith_sub_block_count();
OPSMITH_ENTRY std::int64_t opsmith_system_cycle();
OPSMITH_ENTRY void opsmith_init_soc_state();
OPSMITH_ENTRY void opsmith_set_atomic(const char* name, opsmith::abi::AtomicMode mode,
                                      opsmith::abi::Element element);
/// The line that holds the address.
OPSMITH_ENTRY void opsmith_flush_cache(std::uintptr_t address, bool entire);
OPSMITH_ENTRY std::uint64_t opsmith_read_uncached(const volatile void* address, std::uint32_t bytes);
OPSMITH_ENTRY void opsmith_write_uncached(volatile void* address, std::uint32_t bytes, std::uint64_t bits);
OPSMITH_ENTRY void opsmith_set_system_workspace(std::uint8_t* workspace);
OPSMITH_ENTRY std::uint8_t* opsmith_system_workspace();

OPSMITH_API std::int64_t get_block_idx() { return opsmith_block_idx; }
OPSMITH_API std::int64_t get_block_num() { return opsmith_block_num; }
OPSMITH_API std::int64_t get_subblockid() { return opsmith_sub_block_index(); }
OPSMITH_API std::int64_t get_subblockdim() { return opsmith_sub_block_count(); }
OPSMITH_API void set_atomic_none() {
  opsmith_set_atomic("set_atomic_none", opsmith::abi::AtomicMode::none, opsmith::abi::Element::f32);
}

OPSMITH_API std::uint8_t* GetSysWorkSpacePtr() { return opsmith_system_workspace(); }

namespace AscendC {

OPSMITH_API std::int64_t GetBlockNum() { return opsmith_block_num; }
OPSMITH_API std::int64_t GetSubBlockIdx() { return opsmith_sub_block_index(); }
OPSMITH_API std::int64_t GetSubBlockNum() { return opsmith_sub_block_count(); }
OPSMITH_API std::int64_t GetTaskRatio() { return opsmith_sub_block_count(); }
OPSMITH_API std::int64_t GetTaskRation() { return opsmith_sub_block_count(); }
OPSMITH_API std::int64_t GetBlockIdx() { return opsmith_block_idx * GetSubBlockNum() + GetSubBlockIdx(); }
OPSMITH_API std::int64_t GetSystemCycle() { return opsmith_system_cycle(); }
OPSMITH_API void GetArchVersion(std::uint32_t& version) { version = 0x220; }
constexpr std::int16_t GetDataBlockSizeInBytes() { return 32; }

OPSMITH_API void InitSocState() { opsmith_init_soc_state(); }

#define OPSMITH_ATOMIC_MODE(name, mode)                                                            \
  template <typename T = float>                                                                    \
  OPSMITH_API void name() {                                                                        \
    opsmith_set_atomic(#name, opsmith::abi::AtomicMode::mode, opsmith::abi::kElementOf<PrimT<T>>); \
  }
OPSMITH_ATOMIC_MODE(SetAtomicAdd, add)
OPSMITH_ATOMIC_MODE(SetAtomicMax, max)
OPSMITH_ATOMIC_MODE(SetAtomicMin, min)
OPSMITH_ATOMIC_MODE(SetAtomicType, unchanged)
#undef OPSMITH_ATOMIC_MODE

OPSMITH_API void SetAtomicNone() { set_atomic_none(); }
OPSMITH_API void DisableDmaAtomic() { set_atomic_none(); }

enum class CacheLine : std::uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : std::uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

template <typename T, CacheLine extent, DcciDst memory = DcciDst::CACHELINE_OUT>
OPSMITH_API void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor) {
  if (memory != DcciDst::CACHELINE_UB)
    opsmith_flush_cache(tensor.address_, extent == CacheLine::ENTIRE_DATA_CACHE);
}

/// UB is not cached.
template <typename T, CacheLine extent, DcciDst memory>
OPSMITH_API void DataCacheCleanAndInvalid(const LocalTensor<T>&) {
  if (memory != DcciDst::CACHELINE_UB && extent == CacheLine::ENTIRE_DATA_CACHE) opsmith_flush_cache(0, true);
}

template <typename T>
OPSMITH_API T ReadGmByPassDCache(const volatile T* address) {
  return opsmith::abi::from_scalar_bits<T>(opsmith_read_uncached(address, sizeof(T)));
}

template <typename T>
OPSMITH_API void WriteGmByPassDCache(volatile T* address, typename PrimitiveOf<T>::Type value) {
  opsmith_write_uncached(address, sizeof(T), opsmith::abi::scalar_bits(value));
}

// Hints, which change no value.
template <typename T>
OPSMITH_API void DataCachePreload(const GlobalTensor<std::uint64_t>&, T) {}
OPSMITH_API void ICachePreLoad(std::int64_t) {}
OPSMITH_API std::int64_t GetICachePreloadStatus() { return 0; }

inline constexpr std::uint64_t RESERVED_WORKSPACE = 16 << 20;

using ::GetSysWorkSpacePtr;
OPSMITH_API void SetSysWorkspace(std::uint8_t* workspace) { opsmith_set_system_workspace(workspace); }
OPSMITH_API void SetSysWorkspaceForce(std::uint8_t* workspace) { opsmith_set_system_workspace(workspace); }

/// A kernel that is started with <<<>>> has no system part in its workspace unless it says so.
OPSMITH_API std::uint8_t* GetUserWorkspace(std::uint8_t* workspace) {
  return GetSysWorkSpacePtr() ? GetSysWorkSpacePtr() + RESERVED_WORKSPACE : workspace;
}

}  // namespace AscendC
