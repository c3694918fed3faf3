#include "runtime/cube_tables.h"

#include "machine/ops/copy.h"
#include "machine/ops/tile_copy.h"
#include "runtime/fractals.h"

namespace opsmith::ascendc {

void copy_to_table(const Call& call, const Tensor& dst, const Tensor& src, std::uint32_t count,
                   std::uint32_t length, std::uint32_t src_gap, std::uint32_t dst_gap) {
  using enum machine::Element;
  if (!call.on_cube() || count == 0 || length == 0) return;
  const bool is_bias = dst.memory == Memory::bias;
  const bool widens = is_bias && src.element == f16 && dst.element == f32;
  if (!call.require_in(src, Memory::l1) || !require_range(call, "blockCount", count, 0, 4095) ||
      !(is_bias ? call.require_type(dst.element, {i32, f32}) : call.require_type(dst.element, {u64, i64})) ||
      !(widens || call.require_type(src.element, {dst.element}, " as the source of this table"))) {
    return;
  }
  const std::uint64_t unit = is_bias ? 64 : 128;
  const std::uint64_t src_bytes = length * unit;
  const std::uint64_t dst_bytes = widens ? 2 * src_bytes : src_bytes;
  std::array operands = {
      operand(dst, Use::write, {0, dst_bytes, {machine::Step{count, dst_bytes + dst_gap * unit}}}),
      operand(src, Use::read, {0, src_bytes, {machine::Step{count, src_bytes + src_gap * kBlockBytes}}})};
  // A table of any length has to be moved in whole units, so the rest of its last unit is no overrun.
  if (machine::Span& table = operands[1].tensor; table.end > src.address)
    table.end += (src.address - table.end) % unit;
  operands[0].alignment = static_cast<std::uint16_t>(unit);
  if (!is_bias &&
      !call.require(hull_of(operands[0].region).end - call.start_of(Memory::fixpipe) <= kScalingBytes,
                    "writes past the first {} bytes of the fixpipe buffer, which hold the factors",
                    kScalingBytes)) {
    return;
  }
  call.issue(is_bias ? PIPE_MTE1 : PIPE_FIX, widens ? machine::kWidenLines : machine::kCopy, operands);
}

}  // namespace opsmith::ascendc
