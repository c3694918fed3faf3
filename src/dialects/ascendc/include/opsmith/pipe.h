// Who hands out on-chip memory: TPipe, TBufPool and LocalMemAllocator.
#pragma once

#include <cstdint>

#include "opsmith/queues.h"

namespace opsmith::abi {

/// A TPipe's or a TBufPool's share of the buffer numbers, and for the latter its part of one memory.
struct Pool {
  Memory memory = Memory::gm;  ///< GM for a TPipe, which has all of each.
  std::uint16_t capacity = 64;
  BufferId first = 0;
  std::uint16_t used = 0;
  std::uint32_t start = 0;
  std::uint32_t next = 0;
  std::uint32_t end = 0;
};

}  // namespace opsmith::abi

OPSMITH_ENTRY void opsmith_open_pipe(opsmith::abi::Pool& pool, void* pipe);
OPSMITH_ENTRY void opsmith_close_pipe(opsmith::abi::Pool& pool, bool barrier);
OPSMITH_ENTRY void* opsmith_current_pipe();
OPSMITH_ENTRY void opsmith_reset_pool(opsmith::abi::Pool& pool);
/// Gives the queue its buffers; they get no memory if `bytes` is negative.
OPSMITH_ENTRY void opsmith_init_buffer(opsmith::abi::Pool& pool, opsmith::abi::Queue& queue,
                                       std::uint8_t count, std::int64_t bytes);
OPSMITH_ENTRY void opsmith_init_pool(opsmith::abi::Pool& parent, opsmith::abi::Pool& pool,
                                     std::uint32_t bytes, const opsmith::abi::Pool* shared);
OPSMITH_ENTRY std::int8_t opsmith_take_event_id(AscendC::HardEvent event, bool reserve);
OPSMITH_ENTRY void opsmith_release_event_id(AscendC::HardEvent event, std::int8_t id);
/// What nothing has been given yet.
OPSMITH_ENTRY opsmith::abi::Buffer opsmith_free_memory(opsmith::abi::Memory memory);

namespace opsmith::abi {

/// Lets C++17 find a tuple's own `get`.
template <int index>
void get() = delete;

class Allocator {
 public:
  template <typename Queue>
  OPSMITH_API bool InitBuffer(Queue& queue, std::uint8_t count, std::uint32_t bytes) {
    opsmith_init_buffer(pool_, queue.queue_, count, bytes);
    return true;
  }

  template <AscendC::TPosition pos>
  OPSMITH_API bool InitBuffer(AscendC::TBuf<pos>& buffer, std::uint32_t bytes) {
    return InitBuffer(buffer, 1, bytes);
  }

  template <typename T>
  OPSMITH_API bool InitBufPool(T& pool, std::uint32_t bytes) {
    opsmith_init_pool(pool_, pool.pool_, bytes, nullptr);
    return true;
  }

  template <typename T, typename U>
  OPSMITH_API bool InitBufPool(T& pool, std::uint32_t bytes, U& shared) {
    opsmith_init_pool(pool_, pool.pool_, bytes, &shared.pool_);
    return true;
  }

  OPSMITH_API void Reset() { opsmith_reset_pool(pool_); }

  Pool pool_;
};

}  // namespace opsmith::abi

namespace AscendC {

class TPipe : public opsmith::abi::Allocator {
 public:
  OPSMITH_API TPipe() { Init(); }
  OPSMITH_API ~TPipe() { Destroy(); }

  OPSMITH_API void Init() { opsmith_open_pipe(pool_, this); }
  OPSMITH_API void Destroy() { opsmith_close_pipe(pool_, true); }
  OPSMITH_API void DestroyWithoutPipeAll() { opsmith_close_pipe(pool_, false); }

  using Allocator::InitBuffer;

  /// Each tuple is an offset and a length, in bytes.
  template <typename Queue, template <typename...> class Tuple, typename U, typename V, typename... More>
  OPSMITH_API bool InitBuffer(Queue& queue, const Tuple<U, V>& first, const More&... more) {
    opsmith_init_buffer(pool_, queue.queue_, 1 + sizeof...(more), -1);
    std::uint32_t index = 0;
    place(queue.queue_, index++, first);
    (place(queue.queue_, index++, more), ...);
    return true;
  }

  template <HardEvent event>
  OPSMITH_API TEventID AllocEventID() {
    return opsmith_take_event_id(event, true);
  }

  template <HardEvent event>
  OPSMITH_API void ReleaseEventID(TEventID id) {
    opsmith_release_event_id(event, id);
  }

  template <HardEvent event>
  OPSMITH_API TEventID FetchEventID() {
    return FetchEventID(event);
  }

  OPSMITH_API TEventID FetchEventID(HardEvent event) { return opsmith_take_event_id(event, false); }

 private:
  template <typename Tuple>
  OPSMITH_API static void place(opsmith::abi::Queue& queue, std::uint32_t index, const Tuple& where) {
    using opsmith::abi::get;
    opsmith_define_buffer(queue, index, get<0>(where), get<1>(where));
  }
};

template <TPosition pos, std::uint32_t bufIDSize = 4>
class TBufPool : public opsmith::abi::Allocator {
 public:
  OPSMITH_API TBufPool() { pool_ = {opsmith::abi::memory_of(pos), bufIDSize}; }
};

#define EXTERN_IMPL_BUFPOOL(name, position, buffers)                                    \
 public:                                                                                \
  static constexpr AscendC::TPosition poolPos = position;                               \
  OPSMITH_API void Init() { pool_ = {opsmith::abi::memory_of(position), buffers}; }     \
  OPSMITH_API void Reset() { opsmith_reset_pool(pool_); }                               \
  OPSMITH_API AscendC::TBufHandle GetBufHandle(std::uint8_t offset) const {             \
    return reinterpret_cast<AscendC::TBufHandle>(std::uintptr_t{pool_.first} + offset); \
  }                                                                                     \
  OPSMITH_API void SetCurAddr(std::uint32_t offset) { pool_.next = offset; }            \
  OPSMITH_API std::uint32_t GetCurAddr() const { return pool_.next; }                   \
  OPSMITH_API void SetCurBufSize(std::uint8_t count) { pool_.used = count; }            \
  OPSMITH_API std::uint8_t GetCurBufSize() const { return pool_.used; }                 \
  opsmith::abi::Pool pool_ = {opsmith::abi::memory_of(position), buffers}

template <Hardware hardware = Hardware::UB>
class LocalMemAllocator {
 public:
  OPSMITH_API std::uint32_t GetCurAddr() const { return next_; }

  template <TPosition pos, typename T>
  OPSMITH_API LocalTensor<T> Alloc(std::uint32_t size) {
    static_assert(GetPhyType(pos) == hardware, "this position is not in the allocator's memory");
    const LocalTensor<T> tensor(pos, next_, size);
    next_ += tensor.GetLength();
    return tensor;
  }

  template <TPosition pos, typename T, std::uint32_t size>
  OPSMITH_API LocalTensor<T> Alloc() {
    return Alloc<pos, T>(size);
  }

  template <typename T>
  OPSMITH_API LocalTensor<T> Alloc(std::uint32_t size) {
    constexpr TPosition kPositions[] = {TPosition::GM, TPosition::VECCALC,  TPosition::A1,
                                        TPosition::A2, TPosition::B2,       TPosition::CO1,
                                        TPosition::C2, TPosition::C2PIPE2GM};
    return Alloc<kPositions[static_cast<int>(hardware)], T>(size);
  }

  template <typename T, std::uint32_t size>
  OPSMITH_API LocalTensor<T> Alloc() {
    return Alloc<T>(size);
  }

  /// For a TensorTrait, which knows its size.
  template <typename Trait>
  OPSMITH_API LocalTensor<Trait> Alloc() {
    const LocalTensor<Trait> tensor(next_);
    next_ += tensor.GetLength();
    return tensor;
  }

 private:
  std::uint32_t next_ = 0;
};

template <typename T, TPosition pos>
OPSMITH_API bool PopStackBuffer(LocalTensor<T>& tensor) {
  tensor = opsmith::abi::tensor_of<T>(opsmith_free_memory(opsmith::abi::memory_of(pos)), pos);
  return true;
}

}  // namespace AscendC

OPSMITH_API AscendC::TPipe* GetTPipePtr() { return static_cast<AscendC::TPipe*>(opsmith_current_pipe()); }

namespace AscendC {

using ::GetTPipePtr;

}  // namespace AscendC
