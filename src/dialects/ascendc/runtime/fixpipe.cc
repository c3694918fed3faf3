#include "opsmith/fixpipe.h"

#include <optional>

#include "base/small_float.h"
#include "machine/ops/copy.h"
#include "machine/ops/requantize.h"
#include "runtime/fractals.h"
#include "runtime/vector_call.h"

namespace opsmith::ascendc {
namespace {

using enum machine::Element;
using AscendC::DataCopyCO12DstParams;
using machine::kPanelColumns;
using machine::kPanelRowBytes;
using machine::Step;

struct FixpipeRegisters {
  std::uint64_t scaling = 0;
  std::optional<Tensor> scalings;  ///< In the fixpipe buffer.

  // For output in rows.
  std::uint16_t matrices = 0;
  std::uint16_t src_matrix_stride = 0;
  std::uint16_t dst_matrix_stride = 0;
  bool has_matrices = false;
};

enum class Scaled : std::uint8_t { no, alike, by_column };

struct Mode {
  const char* name;
  Element from;  ///< `other` keeps either type.
  Element to;    ///< `i8` stands for `u8` too.
  Scaled scaled;
};

/// In the order of QuantMode_t.
constexpr std::array<Mode, 9> kModes = {{{"NoQuant", other, other, Scaled::no},
                                         {"F322F16", f32, f16, Scaled::no},
                                         {"F322BF16", f32, bf16, Scaled::no},
                                         {"DEQF16", i32, f16, Scaled::alike},
                                         {"VDEQF16", i32, f16, Scaled::by_column},
                                         {"QF322B8_PRE", f32, i8, Scaled::alike},
                                         {"VQF322B8_PRE", f32, i8, Scaled::by_column},
                                         {"REQ8", i32, i8, Scaled::alike},
                                         {"VREQ8", i32, i8, Scaled::by_column}}};

/// Bits 13-31 are the top of a float, 32-35 the shift less one if 36 is set, 37-45 the offset, 46 the sign.
machine::Scaling decode_scaling(std::uint64_t word) {
  return {.factor = float_from_bits(static_cast<std::uint32_t>(word) & 0xFFFFE000),
          .shift = static_cast<std::uint8_t>((word >> 36 & 1) != 0 ? (word >> 32 & 15) + 1 : 0),
          .is_signed = (word >> 46 & 1) != 0,
          .offset = static_cast<std::int16_t>(static_cast<std::int64_t>(word << 18) >> 55)};
}

bool require_mode(const Call& call, const Tensor& dst, const Tensor& src, QuantMode_t given) {
  const bool in_l1 = dst.memory == Memory::l1;
  if (!call.require_type(src.element, {i32, f32}, " in L0C")) return false;
  const char* when = in_l1 ? " as a result in L1" : " as the result of these sums";
  const bool is_typed = (dst.element == src.element && !in_l1) ||
                        (src.element == f32 ? call.require_type(dst.element, {i8, u8, f16, bf16}, when)
                                            : call.require_type(dst.element, {i8, u8, f16}, when));
  if (!is_typed) return false;
  std::string fitting;
  for (std::size_t i = 0; i < kModes.size(); ++i) {
    const Mode& mode = kModes[i];
    const Element to = dst.element == u8 ? i8 : dst.element;
    if (mode.from == other ? src.element != to : mode.from != src.element || mode.to != to) continue;
    if (i == given) return true;
    fitting += fmt::format("{}QuantMode_t::{}", fitting.empty() ? "" : " or ", mode.name);
  }
  call.report(
      "invalid-argument", Severity::error,
      fmt::format("turns {} into {}, which quantPre = {} does not", name_of(src.element),
                  name_of(dst.element), given < kModes.size() ? kModes[given].name : std::to_string(given)),
      "set quantPre to " + fitting);
  return false;
}

bool is_valid(const Call& call, const Tensor& dst, const Tensor& src, const DataCopyCO12DstParams& params) {
  const std::uint32_t multiple = params.channelSplit ? 8 : 16;
  return call.require_in(src, Memory::l0c) &&
         call.require(dst.memory == Memory::gm || dst.memory == Memory::l1,
                      "cannot copy from L0C to {} on this chip, only to GM or L1", name_of(dst.memory)) &&
         call.require_in(dst, dst.memory) && require_mode(call, dst, src, params.quantPre) &&
         require_range(call, "nSize", params.nSize, 0, 4095) &&
         require_range(call, "reluPre", params.reluPre, 0, 1) && require_unit_flag(call, params.unitFlag) &&
         call.require(params.dstStride > 0, "is given dstStride = 0") &&
         call.require(!params.channelSplit || (dst.element == f32 && !params.nz2ndEn && params.unitFlag == 0),
                      "splits channels only of float fractals, and without a unit flag") &&
         (params.nz2ndEn ? require_range(call, "mSize", params.mSize, 0, 8192)
                         : call.require(params.nSize % multiple == 0,
                                        "is given nSize = {}, and for fractals takes a multiple of {}",
                                        params.nSize, multiple));
}

/// Copies `how.columns` columns from `first` on. `to` lacks only the step through the matrices.
void copy_columns(const Call& call, Operand to, const Tensor& src, const Tensor* scalings,
                  const DataCopyCO12DstParams& params, std::uint32_t first, const machine::Requantize& how) {
  const auto& registers = call.state<FixpipeRegisters>();
  const std::uint32_t matrices = params.nz2ndEn ? registers.matrices : 1;
  const std::uint64_t panel_stride = params.srcStride * kPanelRowBytes;
  to.region.steps[1] = {matrices, registers.dst_matrix_stride * byte_size(to.element)};
  std::array<Operand, 3> operands = {to,
                                     operand(src, Use::read,
                                             {first / kPanelColumns * panel_stride,
                                              params.mSize * kPanelRowBytes,
                                              {Step{pieces_of(how.columns, kPanelColumns), panel_stride},
                                               {matrices, registers.src_matrix_stride * kSumFractalBytes}}})};
  if (params.unitFlag != 0) {
    // Mmad hands over whole fractals, and so they are taken.
    Region& sums = operands[1].region;
    sums.bytes += (call.start_of(Memory::l0c) - sums.address - sums.bytes) % kSumFractalBytes;
    operands[1].gate = params.unitFlag == 3 ? machine::Gate::drain : machine::Gate::when_full;
  }
  if (scalings)
    operands[2] = operand(*scalings, Use::read, {first * sizeof how.word, how.columns * sizeof how.word});
  call.issue(PIPE_FIX, machine::kRequantize, std::span(operands).first(scalings ? 3 : 2), how);
}

/// `scalings` serves the modes that scale by column.
void copy_sums(const Call& call, const Tensor& dst, const Tensor& src, const Tensor* scalings,
               DataCopyCO12DstParams params) {
  const auto& registers = call.state<FixpipeRegisters>();
  if (dst.memory == Memory::l1) params.nz2ndEn = params.channelSplit = false;
  if (params.nSize == 0 || params.mSize == 0 || !is_valid(call, dst, src, params)) return;
  if (params.nz2ndEn) {
    if (!call.require(registers.has_matrices,
                      "has nz2ndEn set, and SetFixpipeNz2ndFlag has not been called") ||
        registers.matrices == 0 ||
        (registers.matrices > 1 &&
         !require_range(call, "srcNdStride", registers.src_matrix_stride, 0, 512))) {
      return;
    }
  }
  const Mode& mode = kModes[params.quantPre];
  if (mode.scaled != Scaled::by_column) {
    scalings = nullptr;
  } else if (!call.require(scalings != nullptr, "has quantPre = {}, and no tensor with the columns' factors",
                           mode.name)) {
    return;
  }
  const std::uint64_t size = byte_size(dst.element);
  machine::Requantize how = {.rows = params.mSize,
                             .columns = params.nSize,
                             .relu = params.reluPre != 0,
                             .saturates = saturation_of(call).floats,
                             .decode = mode.scaled == Scaled::no ? nullptr : decode_scaling,
                             .word = registers.scaling};
  if (params.nz2ndEn) {
    how.strip_stride_bytes = how.strip_columns * size;
    how.row_stride_bytes = params.dstStride * size;
    const Region rows = {0, params.nSize * size, {Step{how.rows, how.row_stride_bytes}}};
    return copy_columns(call, unaligned_in_gm(dst, Use::write, rows), src, scalings, params, 0, how);
  }
  // One-byte results merge two panels into a strip; an odd panel at the end stays as narrow as it is.
  how.strip_columns = params.channelSplit ? 8 : size == 1 ? 32 : 16;
  how.strip_stride_bytes = std::uint64_t{params.dstStride} * kBlockBytes;
  for (std::uint32_t first = 0, offset = 0; first < params.nSize; how.strip_columns /= 2) {
    const std::uint32_t strips = (params.nSize - first) / how.strip_columns;
    how.columns = strips * how.strip_columns;
    how.row_stride_bytes = how.strip_columns * size;
    Operand to = operand(dst, Use::write,
                         {offset * how.strip_stride_bytes,
                          how.rows * how.row_stride_bytes,
                          {Step{strips, how.strip_stride_bytes}}});
    to.alignment = kBlockBytes;
    if (strips > 0) copy_columns(call, to, src, scalings, params, first, how);
    first += how.columns;
    offset += strips;
  }
}

void set_matrices(const Call& call, std::uint16_t count, std::uint16_t src_stride, std::uint16_t dst_stride) {
  auto& registers = call.state<FixpipeRegisters>();
  registers = {registers.scaling, registers.scalings, count, src_stride, dst_stride, true};
}

void fixpipe(const Call& call, const Tensor& dst, const Tensor& src, const Tensor* scalings,
             const AscendC::FixpipeParamsV220& params, bool to_rows) {
  if (scalings && !(call.require_in(*scalings, Memory::l1) && call.require_type(scalings->element, {u64})))
    return;
  const bool to_gm = dst.memory == Memory::gm;
  if (to_gm && to_rows) set_matrices(call, params.ndNum, params.srcNdStride, params.dstNdStride);
  if (params.quantPre < kModes.size() && kModes[params.quantPre].scaled == Scaled::alike) {
    call.state<FixpipeRegisters>().scaling = params.deqScalar;
  }
  if (to_gm || scalings) call.order(PIPE_FIX, PIPE_FIX);
  // The table passes through the fixpipe buffer, so the results may replace it. A longer one goes in parts.
  const Tensor buffer = {call.start_of(Memory::fixpipe), 0, 0, u64, Memory::fixpipe};
  if (scalings && byte_size(u64, params.nSize) <= kScalingBytes) {
    std::array operands = {elements(buffer, Use::write, params.nSize),
                           elements(*scalings, Use::read, params.nSize)};
    call.issue(PIPE_FIX, machine::kCopy, operands);
    call.order(PIPE_FIX, PIPE_FIX);
    scalings = &buffer;
  }
  DataCopyCO12DstParams copy(params.nSize, params.mSize, params.dstStride, params.srcStride, params.quantPre,
                             params.reluEn, params.isChannelSplit, to_rows);
  copy.unitFlag = params.unitFlag;
  copy_sums(call, dst, src, scalings, copy);
}

}  // namespace

OPSMITH_ENTRY void opsmith_fixpipe(const Tensor& dst, const Tensor& src, const Tensor* scalings,
                                   const AscendC::FixpipeParamsV220& params, AscendC::CO2Layout layout) {
  const Call call = enter("Fixpipe");
  if (call.on_cube() &&
      call.require(layout != AscendC::CO2Layout::COLUMN_MAJOR, "cannot write columns on this chip")) {
    fixpipe(call, dst, src, scalings, params, layout == AscendC::CO2Layout::ROW_MAJOR);
  }
}

OPSMITH_ENTRY void opsmith_fixpipe_bursts(const Tensor& dst, const Tensor& src, const Tensor* scalings,
                                          const abi::FixpipeBursts& params) {
  const Call call = enter("Fixpipe");
  if (!call.on_cube()) return;
  // A burst's length counts blocks of L0C. The strides are gaps: fractals in L0C, blocks in the destination.
  const AscendC::Nz2NdParams& rows = params.nz2ndParams;
  const std::uint32_t m = params.burstLen * kBlockBytes / kPanelRowBytes;
  fixpipe(call, dst, src, scalings,
          AscendC::FixpipeParamsV220(
              rows.nz2ndEn ? rows.originalNSize : params.cburstNum * kPanelColumns, m,
              (params.srcStride + pieces_of(m, kFractalRows)) * kFractalRows,
              params.dstStride + (rows.nz2ndEn ? 0 : params.burstLen * byte_size(dst.element) / 4),
              params.reluEn, params.quantParams.quantPre, params.quantParams.deqScalar, rows.ndNum,
              rows.srcNdStride, rows.dstNdStride, params.unitFlag),
          rows.nz2ndEn);
}

OPSMITH_ENTRY void opsmith_copy_sums(const Tensor& dst, const Tensor& src,
                                     const DataCopyCO12DstParams& params) {
  const Call call = enter("DataCopy");
  if (!call.on_cube()) return;
  const std::optional<Tensor>& scalings = call.state<FixpipeRegisters>().scalings;
  copy_sums(call, dst, src, scalings ? &*scalings : nullptr, params);
}

OPSMITH_ENTRY void opsmith_set_fixpipe_table(const Tensor& scalings, bool clears_unit_flags) {
  const Call call = enter("SetFixPipeConfig");
  if (!call.on_cube()) return;
  call.state<FixpipeRegisters>().scalings =
      scalings.memory == Memory::fixpipe ? std::optional(scalings) : std::nullopt;
  // The documented sequence copies the table, names it here and uses it, with no barrier.
  if (scalings.memory == Memory::fixpipe) call.order(PIPE_FIX, PIPE_FIX);
  if (!clears_unit_flags) return;
  std::array operands = {
      Operand{.region = {call.start_of(Memory::l0c)}, .use = Use::write, .gate = machine::Gate::reset}};
  call.issue(PIPE_FIX, machine::kFill, operands, machine::Pattern());
}

OPSMITH_ENTRY void opsmith_set_fixpipe_scaling(std::uint64_t word) {
  enter("SetFixpipePreQuantFlag").state<FixpipeRegisters>().scaling = word;
}

OPSMITH_ENTRY void opsmith_set_fixpipe_matrices(std::uint16_t count, std::uint16_t src_stride,
                                                std::uint16_t dst_stride) {
  set_matrices(enter("SetFixpipeNz2ndFlag"), count, src_stride, dst_stride);
}

}  // namespace opsmith::ascendc
