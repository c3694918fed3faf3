// GlobalTensor and LocalTensor: typed views that remember the buffer they were cut from.
#pragma once

#include <cstdint>
#include <type_traits>

#include "opsmith/abi.h"
#include "opsmith/numbers.h"
#include "opsmith/shape_info.h"

/// Checks an element's place in its tensor, and returns it; a stray one is sent to a spare place.
OPSMITH_ENTRY void* opsmith_element_at(std::uintptr_t address, std::uintptr_t start, std::uintptr_t end,
                                       std::uint32_t bytes);

// Scalar accesses of up to 8 bytes. 0 bytes stores a nibble: bit 4 of `bits` says which.
OPSMITH_ENTRY std::uint64_t opsmith_get_value(std::uintptr_t address, std::uintptr_t start,
                                              std::uintptr_t end, std::uint32_t bytes);
OPSMITH_ENTRY void opsmith_set_value(std::uintptr_t address, std::uintptr_t start, std::uintptr_t end,
                                     std::uint32_t bytes, std::uint64_t bits);

/// The address of `offset` in this core's memory; reports a buffer that does not fit.
OPSMITH_ENTRY std::uintptr_t opsmith_place_tensor(opsmith::abi::Memory memory, std::uint64_t offset,
                                                  std::uint64_t bytes);

/// The user's tag of the buffer that begins at `start`. It follows the buffer through queues.
OPSMITH_ENTRY void opsmith_set_tag(std::uintptr_t start, std::int32_t tag);
OPSMITH_ENTRY std::int32_t opsmith_get_tag(std::uintptr_t start);

namespace AscendC {

enum class TPosition : std::uint8_t {
  GM,
  A1,
  A2,
  B1,
  B2,
  C1,
  C2,
  CO1,
  CO2,
  VECIN,
  VECOUT,
  VECCALC,
  LCM = VECCALC,
  SPM,
  SHM = SPM,
  TSCM,
  C2PIPE2GM,
  C2PIPE2LOCAL,
  MAX,
};
using QuePosition = TPosition;

enum class Hardware : std::uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

constexpr Hardware GetPhyType(TPosition position) {
  switch (position) {
    case TPosition::GM:
    case TPosition::CO2:
    case TPosition::SPM: return Hardware::GM;
    case TPosition::A1:
    case TPosition::B1:
    case TPosition::C1:
    case TPosition::TSCM: return Hardware::L1;
    case TPosition::A2: return Hardware::L0A;
    case TPosition::B2: return Hardware::L0B;
    case TPosition::CO1: return Hardware::L0C;
    case TPosition::C2: return Hardware::BIAS;
    case TPosition::C2PIPE2GM:
    case TPosition::C2PIPE2LOCAL: return Hardware::FIXBUF;
    default: return Hardware::UB;
  }
}

template <typename T, typename = void>
struct PrimitiveOf {
  using Type = T;
};
template <typename T>
struct PrimitiveOf<T, std::void_t<typename T::LiteType>> {
  using Type = typename T::LiteType;
};

/// The element type, whether or not it is wrapped in a TensorTrait.
template <typename T>
using PrimT = typename PrimitiveOf<T>::Type;

using TBufHandle = std::uint8_t*;
using TTagType = std::int32_t;

struct TBuffAddr {
  std::uint32_t dataLen = 0;  ///< In bytes.
  std::uint32_t bufferAddr = 0;
  TBufHandle bufferHandle = nullptr;
  std::uint8_t logicPos = 0;
};

enum class CacheMode : std::uint8_t {
  CACHE_MODE_DISABLE,
  CACHE_MODE_NORMAL,
  CACHE_MODE_LAST,
  CACHE_MODE_PERSISTENT = 4
};
enum class CacheRwMode : std::uint8_t { READ = 1, WRITE = 2, RW = 3 };

}  // namespace AscendC

namespace opsmith::abi {

constexpr Memory memory_of(AscendC::Hardware hardware) {
  return hardware == AscendC::Hardware::GM ? Memory::gm : static_cast<Memory>(static_cast<int>(hardware) - 1);
}

constexpr Memory memory_of(AscendC::TPosition position) { return memory_of(AscendC::GetPhyType(position)); }

template <typename T>
inline constexpr std::uint64_t kBits = kElementOf<T> == Element::i4 ? 4 : sizeof(T) * 8;

/// A scalar argument's bits, in the low end of a word.
template <typename T>
OPSMITH_API std::uint64_t scalar_bits(T value) {
  static_assert(sizeof(T) <= 8, "a scalar argument has at most 8 bytes");
  std::uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  return bits;
}

template <typename T>
OPSMITH_API T from_scalar_bits(std::uint64_t bits) {
  T value;
  __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  return value;
}

/// What both tensors are. `arg()` is how a tensor is passed to the runtime.
template <typename T>
struct View {
  using PrimType = AscendC::PrimT<T>;
  using Value = std::remove_cv_t<PrimType>;

  std::uintptr_t address_ = 0;
  std::uintptr_t start_ = 0;
  std::uintptr_t end_ = 0;
  std::uint32_t shape_ = 0;  ///< The runtime's number for its ShapeInfo, which few tensors have.

  static constexpr std::uint64_t bytes_of(std::uint64_t count) {
    return kBits<Value> == 4 ? count / 2 : count * sizeof(Value);
  }

  OPSMITH_API Value GetValue(std::uint64_t index) const {
    const std::uintptr_t at = address_ + bytes_of(index);
    if constexpr (sizeof(Value) > 8) {
      return *reinterpret_cast<Value*>(at);
    } else if constexpr (kBits<Value> == 4) {
      return from_scalar_bits<Value>(opsmith_get_value(at, start_, end_, 1) >> (index % 2 * 4) & 15);
    } else {
      return from_scalar_bits<Value>(opsmith_get_value(at, start_, end_, sizeof(Value)));
    }
  }

  template <typename S>
  OPSMITH_API void SetValue(std::uint64_t index, S given) const {
    const std::uintptr_t at = address_ + bytes_of(index);
    const auto value = static_cast<Value>(given);
    if constexpr (sizeof(Value) > 8) {
      *reinterpret_cast<Value*>(at) = value;
    } else if constexpr (kBits<Value> == 4) {
      opsmith_set_value(at, start_, end_, 0, (scalar_bits(value) & 15) | (index % 2) << 4);
    } else {
      opsmith_set_value(at, start_, end_, sizeof(Value), scalar_bits(value));
    }
  }

  OPSMITH_API void SetShapeInfo(const AscendC::ShapeInfo& shapeInfo) {
    shape_ = opsmith_keep_shape(shapeInfo);
  }
  OPSMITH_API AscendC::ShapeInfo GetShapeInfo() const {
    AscendC::ShapeInfo shape;
    opsmith_find_shape(shape_, &shape);
    return shape;
  }

  /// The access itself is seen as any other through a pointer.
  OPSMITH_API PrimType& operator()(std::uint64_t index) const {
    return *reinterpret_cast<PrimType*>(
        opsmith_element_at(address_ + bytes_of(index), start_, end_, sizeof(Value)));
  }
};

}  // namespace opsmith::abi

namespace AscendC {

template <typename T>
class GlobalTensor : public opsmith::abi::View<T> {
  using Base = opsmith::abi::View<T>;

 public:
  using typename Base::PrimType;

  OPSMITH_API void SetGlobalBuffer(const volatile PrimType* buffer) {
    this->address_ = this->start_ = reinterpret_cast<std::uintptr_t>(buffer);
    this->end_ = 0;
  }

  OPSMITH_API void SetGlobalBuffer(const volatile PrimType* buffer, std::uint64_t size) {
    SetGlobalBuffer(buffer);
    if (size > 0) this->end_ = this->start_ + Base::bytes_of(size);
  }

  OPSMITH_API const PrimType* GetPhyAddr() const { return GetPhyAddr(0); }
  OPSMITH_API PrimType* GetPhyAddr(std::uint64_t offset) const {
    return reinterpret_cast<PrimType*>(this->address_ + Base::bytes_of(offset));
  }

  OPSMITH_API std::uint64_t GetSize() const {
    return this->end_ > this->address_
               ? (this->end_ - this->address_) * 8 / opsmith::abi::kBits<typename Base::Value>
               : 0;
  }

  OPSMITH_API GlobalTensor operator[](std::uint64_t offset) const {
    GlobalTensor view = *this;
    view.address_ += Base::bytes_of(offset);
    return view;
  }

  template <typename U>
  OPSMITH_API GlobalTensor<U> ReinterpretCast() const {
    return {{this->address_, this->start_, this->end_, this->shape_}};
  }

  /// It changes no value.
  template <CacheRwMode rwMode = CacheRwMode::RW>
  OPSMITH_API void SetL2CacheHint(CacheMode) {}

  OPSMITH_API opsmith::abi::Tensor arg() const {
    return {this->address_, this->start_, this->end_, opsmith::abi::kElementOf<typename Base::Value>,
            opsmith::abi::Memory::gm};
  }
};

template <typename T>
class LocalTensor : public opsmith::abi::View<T> {
  using Base = opsmith::abi::View<T>;

 public:
  using typename Base::PrimType;

  LocalTensor() = default;

  /// For `dst = a + b` and its kin.
  template <typename Pending, typename = decltype(&Pending::template assign_to<T>)>
  OPSMITH_API void operator=(const Pending& pending) const {
    pending.assign_to(*this);
  }

  OPSMITH_API LocalTensor(TPosition position, std::uint32_t offset_bytes, std::uint32_t size) {
    const std::uint64_t bytes = Base::bytes_of(size);
    attach(position, opsmith_place_tensor(opsmith::abi::memory_of(position), offset_bytes, bytes), bytes);
  }

  /// For a TensorTrait whose layout is made of constants.
  template <typename Trait = T, typename Layout = typename Trait::LiteLayoutType>
  OPSMITH_API explicit LocalTensor(std::uint32_t offset_bytes)
      : LocalTensor(Trait::tPos, offset_bytes, decltype(Layout().GetSize())::value) {}

  /// Older code places a tensor this way. Its end is not checked if `dataLen` is 0.
  OPSMITH_API void SetAddr(const TBuffAddr& place) {
    const auto position = static_cast<TPosition>(place.logicPos);
    attach(position, opsmith_place_tensor(opsmith::abi::memory_of(position), place.bufferAddr, place.dataLen),
           place.dataLen);
    if (place.dataLen == 0) this->end_ = 0;
  }

  OPSMITH_API std::uint64_t GetPhyAddr(std::uint32_t offset = 0) const {
    return this->address_ + Base::bytes_of(offset);
  }
  OPSMITH_API std::int32_t GetPosition() const { return static_cast<std::int32_t>(position_); }
  OPSMITH_API std::uint32_t GetLength() const { return length_bytes_; }
  OPSMITH_API std::uint32_t GetSize() const {
    return length_bytes_ * 8 / opsmith::abi::kBits<typename Base::Value>;
  }
  OPSMITH_API void SetSize(std::uint32_t size) { length_bytes_ = Base::bytes_of(size); }
  OPSMITH_API void SetBufferLen(std::uint32_t bytes) { length_bytes_ = bytes; }

  OPSMITH_API void SetUserTag(TTagType tag) { opsmith_set_tag(this->start_, tag); }
  OPSMITH_API TTagType GetUserTag() const { return opsmith_get_tag(this->start_); }

  OPSMITH_API LocalTensor operator[](std::uint32_t offset) const {
    LocalTensor view = *this;
    const std::uint32_t bytes = Base::bytes_of(offset);
    view.address_ += bytes;
    view.length_bytes_ = bytes < length_bytes_ ? length_bytes_ - bytes : 0;
    return view;
  }

  template <typename U>
  OPSMITH_API LocalTensor<U> ReinterpretCast() const {
    LocalTensor<U> view;
    view.copy_from(*this);
    return view;
  }

  template <typename U>
  OPSMITH_API void SetAddrWithOffset(const LocalTensor<U>& source, std::uint32_t offset) {
    copy_from(source[offset]);
  }

  OPSMITH_API opsmith::abi::Tensor arg() const {
    return {this->address_,
            this->start_,
            this->end_,
            opsmith::abi::kElementOf<typename Base::Value>,
            opsmith::abi::memory_of(position_),
            buffer_};
  }

  /// Buffers are whole 32-byte blocks.
  OPSMITH_API void attach(TPosition position, std::uintptr_t start, std::uint32_t bytes,
                          std::uint16_t buffer = 0) {
    this->address_ = this->start_ = start;
    this->end_ = start + (bytes + 31) / 32 * 32;
    length_bytes_ = bytes;
    buffer_ = buffer;
    position_ = position;
  }

  template <typename U>
  OPSMITH_API void copy_from(const LocalTensor<U>& other) {
    attach(other.position_, other.start_, other.length_bytes_, other.buffer_);
    this->address_ = other.address_;
    this->end_ = other.end_;
    this->shape_ = other.shape_;
  }

  std::uint32_t length_bytes_ = 0;
  std::uint16_t buffer_ = 0;  ///< A TPipe's number for it, from 1.
  TPosition position_ = TPosition::VECCALC;
};

}  // namespace AscendC
