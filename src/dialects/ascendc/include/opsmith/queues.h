// TQue, TQueBind and TBuf.
#pragma once

#include <cstdint>

#include "opsmith/events.h"
#include "opsmith/tensor.h"

namespace opsmith::abi {

/// Buffers are numbered from 1 on each core.
using BufferId = std::uint16_t;

struct Queue {
  AscendC::TPosition source;
  AscendC::TPosition target;
  std::int32_t depth;  ///< Negative for a TBuf.
  BufferId first = 0;
  std::uint8_t count = 0;
  std::uint8_t cursor = 0;
  BufferId head = 0;
  BufferId tail = 0;
  std::int32_t length = 0;

  /// Where its buffers lie.
  constexpr AscendC::TPosition position() const {
    using AscendC::TPosition;
    const bool at_source = AscendC::GetPhyType(target) == AscendC::Hardware::GM || source == TPosition::CO1;
    return at_source ? source : target;
  }
};

struct Buffer {
  std::uintptr_t start;
  std::uint32_t bytes;
  BufferId id;
};

constexpr AscendC::TPosition source_of(AscendC::TPosition position) {
  using AscendC::TPosition;
  switch (position) {
    case TPosition::VECIN:
    case TPosition::A1:
    case TPosition::B1:
    case TPosition::C1:
    case TPosition::TSCM: return TPosition::GM;
    case TPosition::A2: return TPosition::A1;
    case TPosition::B2: return TPosition::B1;
    case TPosition::C2:
    case TPosition::C2PIPE2GM:
    case TPosition::C2PIPE2LOCAL: return TPosition::C1;
    default: return position;
  }
}

constexpr AscendC::TPosition target_of(AscendC::TPosition position) {
  using AscendC::TPosition;
  return position == TPosition::VECOUT || position == TPosition::CO1 ? TPosition::GM : position;
}

template <typename T>
OPSMITH_API AscendC::LocalTensor<T> tensor_of(Buffer buffer, AscendC::TPosition position) {
  AscendC::LocalTensor<T> tensor;
  tensor.attach(position, buffer.start, buffer.bytes, buffer.id);
  return tensor;
}

}  // namespace opsmith::abi

OPSMITH_ENTRY opsmith::abi::Buffer opsmith_alloc_tensor(opsmith::abi::Queue& queue);
OPSMITH_ENTRY void opsmith_free_tensor(opsmith::abi::Queue& queue, opsmith::abi::BufferId buffer);
OPSMITH_ENTRY void opsmith_enqueue(opsmith::abi::Queue& queue, opsmith::abi::BufferId buffer,
                                   AscendC::TPosition source, AscendC::TPosition target);
/// `buffer` is 0 for the oldest.
OPSMITH_ENTRY opsmith::abi::Buffer opsmith_dequeue(opsmith::abi::Queue& queue, opsmith::abi::BufferId buffer);
OPSMITH_ENTRY void opsmith_free_all_events(opsmith::abi::Queue& queue);
OPSMITH_ENTRY bool opsmith_has_idle_buffer(const opsmith::abi::Queue& queue);
/// `bytes` is negative for all.
OPSMITH_ENTRY opsmith::abi::Buffer opsmith_get_buffer(const opsmith::abi::Queue& queue, std::int64_t bytes,
                                                      std::uint32_t offset);
OPSMITH_ENTRY void opsmith_define_buffer(opsmith::abi::Queue& queue, std::uint32_t index,
                                         std::uint64_t offset, std::uint64_t bytes);

namespace AscendC {

struct TQueConfig {
  bool nd2nz = false;
  bool nz2nd = false;
  bool scmBlockGroup = false;
  std::uint32_t bufferLen = 0;
  std::uint32_t bufferNumber = 0;
  std::uint32_t consumerSize = 0;
  TPosition consumer[8] = {};
  bool enableStaticEvtId = false;
  bool enableLoopQueue = false;
};

template <TPosition src, TPosition dst, std::int32_t depth, auto mask = 0>
class TQueBind {
 public:
  static constexpr TPosition bufferType = opsmith::abi::Queue{src, dst, depth}.position();

  template <typename T>
  OPSMITH_API LocalTensor<T> AllocTensor() {
    return opsmith::abi::tensor_of<T>(opsmith_alloc_tensor(queue_), bufferType);
  }

  template <typename T>
  OPSMITH_API void AllocTensor(LocalTensor<T>& tensor) {
    tensor = AllocTensor<T>();
  }

  template <typename T>
  OPSMITH_API void FreeTensor(const LocalTensor<T>& tensor) {
    opsmith_free_tensor(queue_, tensor.buffer_);
  }

  template <typename T>
  OPSMITH_API bool EnQue(const LocalTensor<T>& tensor) {
    return EnQue<src, dst>(tensor);
  }

  template <TPosition from, TPosition to, typename T>
  OPSMITH_API bool EnQue(const LocalTensor<T>& tensor) {
    opsmith_enqueue(queue_, tensor.buffer_, from, to);
    return true;
  }

  template <typename T>
  OPSMITH_API LocalTensor<T> DeQue() {
    return opsmith::abi::tensor_of<T>(opsmith_dequeue(queue_, 0), bufferType);
  }

  OPSMITH_API TBufHandle DeQue() {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<TBufHandle>(std::uintptr_t{opsmith_dequeue(queue_, 0).id});
  }

  template <TPosition from, TPosition to, typename T>
  OPSMITH_API LocalTensor<T> DeQue() {
    return DeQue<T>();
  }

  template <typename T>
  OPSMITH_API void DeQue(LocalTensor<T>& tensor) {
    tensor = opsmith::abi::tensor_of<T>(opsmith_dequeue(queue_, depth == 0 ? tensor.buffer_ : 0), bufferType);
  }

  OPSMITH_API bool VacantInQue() const { return queue_.length < depth; }
  OPSMITH_API bool HasTensorInQue() const { return queue_.length > 0; }
  OPSMITH_API std::int32_t GetTensorCountInQue() const { return queue_.length; }
  OPSMITH_API bool HasIdleBuffer() const { return opsmith_has_idle_buffer(queue_); }
  OPSMITH_API void FreeAllEvent() { opsmith_free_all_events(queue_); }

  // For pools of the user's own. A handle is a buffer's number.
  OPSMITH_API void InitStartBufHandle(TBufHandle handle, std::uint8_t count, std::uint32_t) {
    queue_ = {src, dst, depth, static_cast<opsmith::abi::BufferId>(reinterpret_cast<std::uintptr_t>(handle)),
              count};
  }

  template <typename Pool>
  OPSMITH_API void InitBufHandle(Pool*, std::uint32_t index, TBufHandle, std::uint32_t offset,
                                 std::uint32_t bytes) {
    opsmith_define_buffer(queue_, index, offset, bytes);
  }

  opsmith::abi::Queue queue_ = {src, dst, depth};
};

template <TPosition pos, std::int32_t depth, auto mask = 0>
class TQue : public TQueBind<opsmith::abi::source_of(pos), opsmith::abi::target_of(pos), depth, mask> {};

template <TPosition pos = TPosition::LCM>
class TBuf : public TQueBind<pos, pos, -1> {
 public:
  template <typename T>
  OPSMITH_API LocalTensor<T> Get() const {
    return opsmith::abi::tensor_of<T>(opsmith_get_buffer(this->queue_, -1, 0), pos);
  }

  template <typename T>
  OPSMITH_API LocalTensor<T> Get(std::uint32_t size) const {
    return GetWithOffset<T>(size, 0);
  }

  /// As on the device, an access may go on past `size`, to the end of the TBuf.
  template <typename T>
  OPSMITH_API LocalTensor<T> GetWithOffset(std::uint32_t size, std::uint32_t offset_bytes) const {
    const auto bytes = static_cast<std::int64_t>(LocalTensor<T>::bytes_of(size));
    auto tensor = opsmith::abi::tensor_of<T>(opsmith_get_buffer(this->queue_, bytes, offset_bytes), pos);
    tensor.address_ += offset_bytes;
    tensor.SetSize(size);
    return tensor;
  }
};

}  // namespace AscendC
