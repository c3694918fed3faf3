// What the cube's API families share.
#pragma once

#include <cstdint>

#include "machine/ops/tile_kernels.h"
#include "runtime/call.h"

namespace opsmith::ascendc {

// A fractal is the machine's tile.
inline constexpr std::uint64_t kFractalBytes = machine::kTileBytes;
inline constexpr std::uint32_t kFractalRows = machine::kTileLines;

/// In L0C it is 16 x 16 sums.
inline constexpr std::uint64_t kSumFractalBytes = kFractalRows * machine::kPanelRowBytes;

/// The part of the fixpipe buffer that holds scale factors, eight bytes for each column.
inline constexpr std::uint32_t kScalingBytes = 2048;

constexpr std::uint32_t pieces_of(std::uint64_t total, std::uint64_t piece) {
  return static_cast<std::uint32_t>(divide_up(total, piece));
}

/// The padding value and the boundary.
void reset_image_registers(const Call& call);

/// Reports a parameter that is outside its documented range.
[[nodiscard]] inline bool require_range(const Call& call, const char* name, std::uint64_t value,
                                        std::uint64_t least, std::uint64_t most) {
  return call.require(least <= value && value <= most, "is given {} = {}, and takes {} to {}", name, value,
                      least, most);
}

[[nodiscard]] inline bool require_unit_flag(const Call& call, std::uint8_t flag) {
  return call.require(flag == 0 || flag == 2 || flag == 3, "is given unitFlag = {}, and takes 0, 2 or 3",
                      flag);
}

/// L0A, unless the tensor is in L0B.
inline Memory input_buffer_of(const Tensor& tensor) {
  return tensor.memory == Memory::l0b ? Memory::l0b : Memory::l0a;
}

/// The cube's copies take any address in GM.
inline Operand unaligned_in_gm(const Tensor& tensor, Use use, const Region& region) {
  Operand result = operand(tensor, use, region);
  if (tensor.memory == Memory::gm) result.alignment = 1;
  return result;
}

/// The indices of a sparse B lie in a buffer of their own, a quarter as far in as B lies in L0B.
inline Operand sparse_indices(const Call& call, const Tensor& b, Use use, std::uint64_t fractals) {
  const std::uint64_t offset = (b.address - call.start_of(Memory::l0b)) / 4 % kSparseIndexBytes;
  return operand(call.register_tensor(kSparseIndexRegister + offset, Element::u8), use,
                 {.bytes = fractals * kFractalBytes / 4});
}

}  // namespace opsmith::ascendc
