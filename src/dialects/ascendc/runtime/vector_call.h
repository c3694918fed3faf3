// Turns the masks, repeats and strides of a vector call into the regions of its operands.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>

#include "machine/ops/loops.h"
#include "opsmith/vector_mask.h"
#include "runtime/call.h"

namespace opsmith::ascendc {

using abi::Repeats;

inline constexpr std::uint32_t kRepeatBytes = 256;
inline constexpr std::int32_t kMaxRepeats = 255;

inline constexpr std::initializer_list<Element> kFloatTypes = {Element::f16, Element::f32};
/// What the APIs that only move data take.
inline constexpr std::initializer_list<Element> kMovableTypes = {
    Element::i16, Element::u16, Element::f16, Element::bf16, Element::i32, Element::u32, Element::f32};

/// Lane 0 is the lowest bit of the first word.
using MaskWords = std::array<std::uint64_t, 2>;

struct MaskRegister {
  bool counts = false;  ///< Then the first word is the number of lanes in all.
  MaskWords words = {UINT64_MAX, UINT64_MAX};
};

MaskWords leading_mask(std::uint64_t lanes);

machine::Saturation saturation_of(const Call& call);

/// The lanes that a call works on.
struct Walk {
  std::uint32_t repeat_lanes = 0;  ///< What a repeat could hold.
  std::uint32_t repeats = 0;
  std::uint32_t lanes = 0;  ///< In each of those repeats, up to the last that is picked.
  bool has_holes = false;
  MaskWords words = {};
  std::uint32_t tail_lanes = 0;  ///< A count may end in a repeat that is not full.

  static Walk of_count(std::uint32_t repeat_lanes, std::uint32_t count);
  static Walk of_words(std::uint32_t repeat_lanes, std::uint32_t repeats, MaskWords words);

  [[nodiscard]] bool empty() const { return (repeats == 0 || lanes == 0) && tail_lanes == 0; }
  [[nodiscard]] bool is_full() const { return lanes == repeat_lanes && !has_holes; }
};

inline std::uint32_t lanes_in_repeat(Element element) {
  return kRepeatBytes * 8 / machine::bit_size(element);
}

/// Leaves the mask register as the call does. Empty if no lane is picked, or after a report.
Walk walk_of(const Call& call, const Repeats& repeats, std::uint32_t repeat_lanes);

/// Where an operand keeps its lanes: so many to an item, items in blocks, and blocks in repeats.
struct Stream {
  const Tensor* tensor = nullptr;
  Use use = Use::read;
  std::uint8_t item_shift = 0;  ///< An item stands for 2 to the power of this many lanes.
  std::uint8_t item_bytes = 0;
  std::uint8_t block_bytes = kBlockBytes;  ///< Of each block that it uses.
  std::uint16_t alignment = 0;
  std::uint64_t block_stride_bytes = kBlockBytes;
  std::uint64_t repeat_stride_bytes = 0;
};

/// A tensor with an element for each lane.
inline Stream stream_of(const Tensor& tensor, Use use, const Walk& walk, bool dense = true,
                        abi::Strides strides = {}) {
  Stream stream = {&tensor, use, tensor.element == Element::i4,
                   static_cast<std::uint8_t>(machine::byte_size(tensor.element))};
  stream.repeat_stride_bytes = machine::byte_size(tensor.element, walk.repeat_lanes);
  if (!dense) {
    stream.block_stride_bytes = std::uint64_t{kBlockBytes} * strides.block;
    stream.repeat_stride_bytes = std::uint64_t{kBlockBytes} * strides.repeat;
  }
  return stream;
}

/// A tensor with a bit for each lane.
inline Stream bit_stream_of(const Tensor& tensor, Use use, const Walk& walk) {
  return {.tensor = &tensor,
          .use = use,
          .item_shift = 3,
          .item_bytes = 1,
          .repeat_stride_bytes = walk.repeat_lanes / 8};
}

/// The walk's repeats without its tail, as rows.
Operand rows_of(const Stream& stream, const Walk& walk);

/// What sources may share with the destination, which is the first stream.
enum class Sharing : std::uint8_t {
  same_lanes,   ///< Within a repeat all or nothing; and no repeat may read what an earlier one wrote.
  accumulates,  ///< The same, but the second source may be a destination that stays in place.
  any_lanes,    ///< Only the rule between repeats.
};

struct VectorWork {
  const machine::Operation& operation;
  machine::Parameters parameters;
  std::uint32_t& lanes;  ///< The member of the parameters that tells the operation how long a row is.
  std::span<Stream> streams;
  Sharing sharing = Sharing::same_lanes;
  std::span<const Operand> others = {};  ///< They follow the streams as they are.
};

/// One instruction, or two if strides keep a tail from joining the other repeats.
void issue_walk(const Call& call, const Walk& walk, const VectorWork& work);

/// Whether this is a vector core and all are tensors in UB.
template <typename... Tensors>
bool takes_vectors(const Call& call, const Tensors&... tensors) {
  return call.computes_on(abi::CoreKind::vector) && (call.require_in(tensors, Memory::ub) && ...);
}

struct TypePair {
  Element from;
  Element to;

  bool operator==(const TypePair&) const = default;
};

/// Reports `unsupported-dtype` unless the chip has this API for the pair.
bool require_pair(const Call& call, TypePair pair, std::span<const TypePair> supported);

inline Operand register_operand(const Call& call, std::uint32_t offset, Use use, std::uint64_t bytes = 8) {
  return operand(call.register_tensor(offset, Element::u8), use, {.bytes = bytes});
}

/// Reports a number outside [0, highest].
bool require_range(const Call& call, const char* argument, std::int64_t value, std::int64_t highest);

}  // namespace opsmith::ascendc
