#include "runtime/vector_arithmetic.h"

#include <algorithm>
#include <array>

#include "base/small_float.h"
#include "machine/ops/copy.h"
#include "opsmith/vector_arithmetic.h"

namespace opsmith::ascendc {
namespace {

using abi::Arithmetic;
using machine::Function;
using enum Element;

template <Element... kTypes>
constexpr std::array<TypePair, sizeof...(kTypes)> kSame = {TypePair{kTypes, kTypes}...};

constexpr std::span<const TypePair> kFloats = kSame<f16, f32>;
constexpr std::span<const TypePair> kNumbers = kSame<f16, f32, i16, i32>;
constexpr std::span<const TypePair> kWords = kSame<i16, u16>;
constexpr std::span<const TypePair> kIntegers = kSame<i16, u16, i32, u32>;
constexpr std::array<TypePair, 3> kProducts = {{{f16, f16}, {f32, f32}, {f16, f32}}};
constexpr std::array<TypePair, 3> kHalved = {{{f32, f16}, {f16, i8}, {i16, i8}}};
constexpr std::array<TypePair, 2> kToBytes = {{{f16, i8}, {f16, u8}}};
constexpr std::array<TypePair, 1> kDequantized = {{{i32, f16}}};

struct Recipe {
  Arithmetic arithmetic;
  Function function;
  std::span<const TypePair> types;
  bool relu = false;
};

constexpr std::array<Recipe, 29> kRecipes = {{
    {Arithmetic::abs, Function::abs, kFloats},
    {Arithmetic::relu, Function::max, kSame<f16, f32, i32>},
    {Arithmetic::sqrt, Function::sqrt, kFloats},
    {Arithmetic::rsqrt, Function::rsqrt, kFloats},
    {Arithmetic::reciprocal, Function::reciprocal, kFloats},
    {Arithmetic::exp, Function::exp, kFloats},
    {Arithmetic::ln, Function::log, kFloats},
    {Arithmetic::bit_not, Function::bit_not, kWords},
    {Arithmetic::add, Function::add, kNumbers},
    {Arithmetic::sub, Function::subtract, kNumbers},
    {Arithmetic::mul, Function::multiply, kNumbers},
    {Arithmetic::div, Function::divide, kFloats},
    {Arithmetic::max, Function::max, kNumbers},
    {Arithmetic::min, Function::min, kNumbers},
    {Arithmetic::leaky_relu, Function::leaky_relu, kFloats},
    {Arithmetic::bit_and, Function::bit_and, kWords},
    {Arithmetic::bit_or, Function::bit_or, kWords},
    {Arithmetic::shift_left, Function::shift_left, kIntegers},
    {Arithmetic::shift_right, Function::shift_right, kIntegers},
    {Arithmetic::shift_right_rounded, Function::shift_right_rounded, kIntegers},
    {Arithmetic::add_relu, Function::add, kSame<f16, f32, i16>, true},
    {Arithmetic::sub_relu, Function::subtract, kSame<f16, f32, i16>, true},
    {Arithmetic::mul_add_dst, Function::add_product, kProducts},
    {Arithmetic::fused_mul_add, Function::multiply_then_add, kFloats},
    {Arithmetic::mul_add_relu, Function::multiply_then_add, kFloats, true},
    {Arithmetic::add_relu_cast, Function::add, kHalved, true},
    {Arithmetic::sub_relu_cast, Function::subtract, kHalved, true},
    {Arithmetic::mul_cast, Function::multiply, kToBytes},
    {Arithmetic::add_deq_relu, Function::add, kDequantized, true},
}};

static_assert(std::ranges::is_sorted(kRecipes, {}, &Recipe::arithmetic) &&
              kRecipes.size() == static_cast<std::size_t>(Arithmetic::add_deq_relu) + 1);

const machine::Operation& operation_of(Function function, TypePair types) {
  if (types.from != types.to || function == Function::round) return machine::kConvert;
  const bool is_slow =
      (function >= Function::sqrt && function <= Function::log) || function == Function::divide;
  return is_slow ? machine::kTranscendental : machine::kElementwise;
}

bool may_accumulate(Function function, TypePair types) {
  return function >= Function::add && function <= Function::min && function != Function::divide &&
         types.from == types.to && types.to != i16;
}

void compute(const Call& call, Arithmetic arithmetic, const Tensor& dst, const Tensor& src0,
             const Tensor* src1, std::uint64_t scalar, const Repeats& repeats) {
  const Recipe& recipe = kRecipes[static_cast<std::size_t>(arithmetic)];
  if (!require_pair(call, {src0.element, dst.element}, recipe.types)) return;
  if (recipe.types.data() == kIntegers.data()) {
    const unsigned bits = bit_size(dst.element);
    if (!call.require(scalar <= bits, "shifts {} by 0 to {} bits only", name_of(dst.element), bits)) return;
  }
  machine::Elementwise how = {.function = recipe.function, .relu = recipe.relu, .scalar = scalar};
  if (arithmetic == Arithmetic::add_deq_relu) how.scale = dequant_scale(call);
  issue_elementwise(call, how, dst, src0, src1, repeats);
}

/// In counter mode each of Copy's repeats moves the whole count.
void copy_counted(const Call& call, Tensor dst, Tensor src, const Repeats& repeats, const Walk& walk) {
  const std::uint64_t bytes = byte_size(dst.element, walk.repeats * walk.lanes + walk.tail_lanes);
  const auto copy = [&](std::uint64_t first_block, std::uint32_t blocks, std::uint64_t piece_bytes) {
    const auto side = [&](const Tensor& tensor, Use use, abi::Strides strides) {
      const std::uint64_t block_stride_bytes = kBlockBytes * strides.block;
      return operand(tensor, use,
                     {first_block * block_stride_bytes,
                      piece_bytes,
                      {{{blocks, block_stride_bytes},
                        {static_cast<std::uint32_t>(repeats.times), kBlockBytes * strides.repeat}}}});
    };
    std::array operands = {side(dst, Use::write, repeats.dst), side(src, Use::read, repeats.src0)};
    if (operands[0].region.total_bytes() == 0) return;
    call.issue({.operation = &machine::kCopy,
                .pipe = PIPE_V,
                .operands = operands,
                .after_previous = first_block > 0});
  };
  if (repeats.dst.block == 1 && repeats.src0.block == 1) return copy(0, 1, bytes);
  copy(0, bytes / kBlockBytes, kBlockBytes);
  copy(bytes / kBlockBytes, 1, bytes % kBlockBytes);
}

}  // namespace

float dequant_scale(const Call& call) { return fp16_to_float(call.state<DequantRegister>().bits); }

void issue_elementwise(const Call& call, machine::Elementwise how, const Tensor& dst, const Tensor& src0,
                       const Tensor* src1, const Repeats& repeats) {
  const TypePair types = {src0.element, dst.element};
  const Walk walk = walk_of(call, repeats, std::min(lanes_in_repeat(types.from), lanes_in_repeat(types.to)));
  if (walk.empty()) return;
  if (types.from == i4 || types.to == i4) {
    const auto splits_byte = [](std::uint64_t word) {
      return ((word ^ word >> 1) & 0x5555555555555555) != 0;
    };
    if (!call.require(walk.tail_lanes % 2 == 0 && std::ranges::none_of(walk.words, splits_byte),
                      "must take both int4 elements of a byte, so its count or mask has to be even"))
      return;
  }
  how.saturation = saturation_of(call);
  const Use use = how.function >= Function::add_product ? Use::update : Use::write;
  std::array streams = {stream_of(dst, use, walk, repeats.dense, repeats.dst),
                        stream_of(src0, Use::read, walk, repeats.dense, repeats.src0),
                        src1 ? stream_of(*src1, Use::read, walk, repeats.dense, repeats.src1) : Stream()};
  issue_walk(call, walk,
             {operation_of(how.function, types), how, how.lanes, std::span(streams).first(src1 ? 3 : 2),
              may_accumulate(how.function, types) ? Sharing::accumulates : Sharing::same_lanes});
}

OPSMITH_ENTRY void opsmith_unary(const char* name, Arithmetic arithmetic, Tensor dst, Tensor src,
                                 std::uint64_t scalar, Repeats repeats) {
  const Call call = enter(name);
  if (takes_vectors(call, dst, src)) compute(call, arithmetic, dst, src, nullptr, scalar, repeats);
}

OPSMITH_ENTRY void opsmith_binary(const char* name, Arithmetic arithmetic, Tensor dst, Tensor src0,
                                  Tensor src1, Repeats repeats) {
  const Call call = enter(name);
  if (!takes_vectors(call, dst, src0, src1)) return;
  // With a count, And and Or take any tensor as 16-bit words, and count those.
  const bool is_logic = arithmetic == Arithmetic::bit_and || arithmetic == Arithmetic::bit_or;
  if (is_logic && repeats.dense && dst.element != i16 && dst.element != u16) {
    if (dst.element != i32 && dst.element != u32) {
      call.report(
          "unsupported-dtype", Severity::warning,
          fmt::format("is not documented for {}; its count is one of 16-bit words", name_of(dst.element)),
          "pass the tensors through ReinterpretCast<uint16_t>");
    }
    dst.element = src0.element = src1.element = u16;
  }
  compute(call, arithmetic, dst, src0, &src1, 0, repeats);
}

OPSMITH_ENTRY void opsmith_duplicate(Tensor dst, std::uint64_t scalar, Repeats repeats) {
  const Call call = enter("Duplicate");
  if (!takes_vectors(call, dst) || !call.require_type(dst.element, kMovableTypes)) return;
  const Walk walk = walk_of(call, repeats, lanes_in_repeat(dst.element));
  if (walk.empty()) return;
  std::array streams = {stream_of(dst, Use::write, walk, repeats.dense, repeats.dst)};
  std::uint32_t lanes = 0;
  issue_walk(call, walk, {machine::kFill, machine::repeated(scalar, bit_size(dst.element)), lanes, streams});
}

OPSMITH_ENTRY void opsmith_create_index(Tensor dst, std::uint64_t first, Repeats repeats) {
  const Call call = enter("CreateVecIndex");
  if (!takes_vectors(call, dst) || !call.require_type(dst.element, {i16, f16, i32, f32})) return;
  call.state<MaskRegister>().counts = false;
  const Walk walk = walk_of(call, repeats, lanes_in_repeat(dst.element));
  if (walk.empty()) return;
  // The scalar unit writes the first block, and a chain of additions with barriers makes the rest from it.
  machine::Ramp ramp = {.row_step = walk.repeat_lanes, .first = first};
  std::array streams = {stream_of(dst, Use::write, walk, repeats.dense, repeats.dst)};
  call.order(PIPE_S, PIPE_V);
  call.order(PIPE_V, PIPE_V);
  issue_walk(call, walk, {machine::kRamp, ramp, ramp.lanes, streams});
  const bool all_scalar = repeats.dense && byte_size(dst.element, repeats.mask.value) <= kBlockBytes;
  if (all_scalar) call.order(PIPE_V, PIPE_S);
  call.order(PIPE_V, PIPE_V);
}

OPSMITH_ENTRY void opsmith_masked_copy(Tensor dst, Tensor src, Repeats repeats) {
  const Call call = enter("Copy");
  if (!takes_vectors(call, dst, src) || !call.require_type(dst.element, kMovableTypes)) return;
  const std::int32_t stride = std::max(repeats.dst.repeat, repeats.src0.repeat);
  if (!require_range(call, "repeat strides", stride, 4095)) return;
  if (!call.state<MaskRegister>().counts) return issue_elementwise(call, {}, dst, src, nullptr, repeats);
  if (const Walk walk = walk_of(call, repeats, lanes_in_repeat(dst.element)); !walk.empty())
    copy_counted(call, dst, src, repeats, walk);
}

}  // namespace opsmith::ascendc
