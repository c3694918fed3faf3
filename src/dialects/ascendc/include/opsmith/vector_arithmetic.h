// Vector APIs that work lane by lane: arithmetic, logic, compound operations, fills and the masked copy.
#pragma once

#include <cstdint>

#include "opsmith/vector_mask.h"

namespace opsmith::abi {

/// In the order of the runtime's table.
enum class Arithmetic : std::uint8_t {
  abs,
  relu,
  sqrt,
  rsqrt,
  reciprocal,
  exp,
  ln,
  bit_not,
  add,
  sub,
  mul,
  div,
  max,
  min,
  leaky_relu,
  bit_and,
  bit_or,
  shift_left,
  shift_right,
  shift_right_rounded,
  add_relu,
  sub_relu,
  mul_add_dst,
  fused_mul_add,
  mul_add_relu,
  add_relu_cast,
  sub_relu_cast,
  mul_cast,
  add_deq_relu,
};

}  // namespace opsmith::abi

OPSMITH_ENTRY void opsmith_unary(const char* name, opsmith::abi::Arithmetic arithmetic,
                                 opsmith::abi::Tensor dst, opsmith::abi::Tensor src, std::uint64_t scalar,
                                 opsmith::abi::Repeats repeats);
OPSMITH_ENTRY void opsmith_binary(const char* name, opsmith::abi::Arithmetic arithmetic,
                                  opsmith::abi::Tensor dst, opsmith::abi::Tensor src0,
                                  opsmith::abi::Tensor src1, opsmith::abi::Repeats repeats);
OPSMITH_ENTRY void opsmith_duplicate(opsmith::abi::Tensor dst, std::uint64_t scalar,
                                     opsmith::abi::Repeats repeats);
OPSMITH_ENTRY void opsmith_create_index(opsmith::abi::Tensor dst, std::uint64_t first,
                                        opsmith::abi::Repeats repeats);
OPSMITH_ENTRY void opsmith_masked_copy(opsmith::abi::Tensor dst, opsmith::abi::Tensor src,
                                       opsmith::abi::Repeats repeats);

#define OPSMITH_UNARY(Name, arithmetic)                                                                \
  template <typename T>                                                                                \
  OPSMITH_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, std::int32_t count) {    \
    opsmith_unary(#Name, opsmith::abi::Arithmetic::arithmetic, dst.arg(), src.arg(), 0,                \
                  opsmith::abi::counted(count));                                                       \
  }                                                                                                    \
  template <typename T, bool isSetMask = true>                                                         \
  OPSMITH_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, opsmith::abi::Mask mask, \
                        std::uint8_t repeatTime, const UnaryRepeatParams& repeatParams) {              \
    opsmith_unary(#Name, opsmith::abi::Arithmetic::arithmetic, dst.arg(), src.arg(), 0,                \
                  repeatParams.arg<isSetMask>(mask, repeatTime));                                      \
  }

// `Source` is the sources' element type, and the template's parameters follow it.
#define OPSMITH_SCALAR_AS(Name, arithmetic, Source, ...)                                                  \
  template <__VA_ARGS__, bool isSetMask = true>                                                           \
  OPSMITH_API void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src,                        \
                        PrimT<Source> scalarValue, std::int32_t count) {                                  \
    opsmith_unary(#Name, opsmith::abi::Arithmetic::arithmetic, dst.arg(), src.arg(),                      \
                  opsmith::abi::scalar_bits(scalarValue), opsmith::abi::counted<isSetMask>(count));       \
  }                                                                                                       \
  template <__VA_ARGS__, bool isSetMask = true>                                                           \
  OPSMITH_API void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src,                        \
                        PrimT<Source> scalarValue, opsmith::abi::Mask mask, std::uint8_t repeatTime,      \
                        const UnaryRepeatParams& repeatParams) {                                          \
    opsmith_unary(#Name, opsmith::abi::Arithmetic::arithmetic, dst.arg(), src.arg(),                      \
                  opsmith::abi::scalar_bits(scalarValue), repeatParams.arg<isSetMask>(mask, repeatTime)); \
  }

// The second pair is for callers that spell out the scalar's type.
#define OPSMITH_SCALAR(Name, arithmetic)             \
  OPSMITH_SCALAR_AS(Name, arithmetic, T, typename T) \
  OPSMITH_SCALAR_AS(Name, arithmetic, T, typename T, typename U)

#define OPSMITH_BINARY_AS(Name, arithmetic, Source, ...)                                                   \
  template <__VA_ARGS__>                                                                                   \
  OPSMITH_API void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0,                        \
                        const LocalTensor<Source>& src1, std::int32_t count) {                             \
    opsmith_binary(#Name, opsmith::abi::Arithmetic::arithmetic, dst.arg(), src0.arg(), src1.arg(),         \
                   opsmith::abi::counted(count));                                                          \
  }                                                                                                        \
  template <__VA_ARGS__, bool isSetMask = true>                                                            \
  OPSMITH_API void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0,                        \
                        const LocalTensor<Source>& src1, opsmith::abi::Mask mask, std::uint8_t repeatTime, \
                        const BinaryRepeatParams& repeatParams) {                                          \
    opsmith_binary(#Name, opsmith::abi::Arithmetic::arithmetic, dst.arg(), src0.arg(), src1.arg(),         \
                   repeatParams.arg<isSetMask>(mask, repeatTime));                                         \
  }

#define OPSMITH_BINARY(Name, arithmetic) OPSMITH_BINARY_AS(Name, arithmetic, T, typename T)
#define OPSMITH_MIXED(Name, arithmetic) OPSMITH_BINARY_AS(Name, arithmetic, U, typename T, typename U)

namespace AscendC {

OPSMITH_UNARY(Abs, abs)
OPSMITH_UNARY(Relu, relu)
OPSMITH_UNARY(Sqrt, sqrt)
OPSMITH_UNARY(Rsqrt, rsqrt)
OPSMITH_UNARY(Reciprocal, reciprocal)
OPSMITH_UNARY(Exp, exp)
OPSMITH_UNARY(Ln, ln)
OPSMITH_UNARY(Not, bit_not)

OPSMITH_SCALAR(Adds, add)
OPSMITH_SCALAR(Muls, mul)
OPSMITH_SCALAR(Maxs, max)
OPSMITH_SCALAR(Mins, min)
OPSMITH_SCALAR(LeakyRelu, leaky_relu)
OPSMITH_SCALAR(ShiftLeft, shift_left)
OPSMITH_SCALAR(ShiftRight, shift_right)
OPSMITH_SCALAR_AS(Axpy, mul_add_dst, U, typename T, typename U)

OPSMITH_BINARY(Add, add)
OPSMITH_BINARY(Sub, sub)
OPSMITH_BINARY(Mul, mul)
OPSMITH_BINARY(Div, div)
OPSMITH_BINARY(Max, max)
OPSMITH_BINARY(Min, min)
OPSMITH_BINARY(And, bit_and)
OPSMITH_BINARY(Or, bit_or)
OPSMITH_BINARY(AddRelu, add_relu)
OPSMITH_BINARY(SubRelu, sub_relu)
OPSMITH_BINARY(FusedMulAdd, fused_mul_add)
OPSMITH_BINARY(MulAddRelu, mul_add_relu)
OPSMITH_BINARY(FusedMulAddRelu, mul_add_relu)
OPSMITH_MIXED(MulAddDst, mul_add_dst)
OPSMITH_MIXED(AddReluCast, add_relu_cast)
OPSMITH_MIXED(SubReluCast, sub_relu_cast)
OPSMITH_MIXED(MulCast, mul_cast)
OPSMITH_MIXED(AddDeqRelu, add_deq_relu)

template <bool isSetMask>
OPSMITH_API void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<std::int32_t>& src0,
                            const LocalTensor<std::int32_t>& src1, opsmith::abi::Mask mask,
                            std::uint8_t repeatTime, const BinaryRepeatParams& repeatParams) {
  AddDeqRelu<half, std::int32_t, isSetMask>(dst, src0, src1, mask, repeatTime, repeatParams);
}

template <typename T, bool isSetMask = true>
OPSMITH_API void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> scalarValue,
                            opsmith::abi::Mask mask, std::uint8_t repeatTime,
                            const UnaryRepeatParams& repeatParams, bool roundEn) {
  using opsmith::abi::Arithmetic;
  opsmith_unary("ShiftRight", roundEn ? Arithmetic::shift_right_rounded : Arithmetic::shift_right, dst.arg(),
                src.arg(), opsmith::abi::scalar_bits(scalarValue),
                repeatParams.arg<isSetMask>(mask, repeatTime));
}

template <typename T, typename U, bool isSetMask = true>
OPSMITH_API void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> scalarValue,
                            opsmith::abi::Mask mask, std::uint8_t repeatTime,
                            const UnaryRepeatParams& repeatParams, bool roundEn) {
  ShiftRight<T, isSetMask>(dst, src, scalarValue, mask, repeatTime, repeatParams, roundEn);
}

template <typename T>
OPSMITH_API void Duplicate(const LocalTensor<T>& dst, PrimT<T> scalarValue, std::int32_t count) {
  opsmith_duplicate(dst.arg(), opsmith::abi::scalar_bits(scalarValue), opsmith::abi::counted(count));
}

template <typename T, bool isSetMask = true>
OPSMITH_API void Duplicate(const LocalTensor<T>& dst, PrimT<T> scalarValue, opsmith::abi::Mask mask,
                           std::uint8_t repeatTime, std::uint16_t dstBlockStride,
                           std::uint8_t dstRepeatStride) {
  opsmith_duplicate(dst.arg(), opsmith::abi::scalar_bits(scalarValue),
                    opsmith::abi::repeated<isSetMask>(mask, repeatTime, {dstBlockStride, dstRepeatStride}));
}

template <typename T>
OPSMITH_API void CreateVecIndex(const LocalTensor<T>& dst, PrimT<T> firstValue, std::uint32_t count) {
  opsmith_create_index(dst.arg(), opsmith::abi::scalar_bits(firstValue), opsmith::abi::counted(count));
}

template <typename T>
OPSMITH_API void CreateVecIndex(const LocalTensor<T>& dst, PrimT<T> firstValue, opsmith::abi::Mask mask,
                                std::uint8_t repeatTime, std::uint16_t dstBlkStride,
                                std::uint8_t dstRepStride) {
  opsmith_create_index(dst.arg(), opsmith::abi::scalar_bits(firstValue),
                       opsmith::abi::repeated(mask, repeatTime, {dstBlkStride, dstRepStride}));
}

struct CopyRepeatParams {
  constexpr CopyRepeatParams() = default;
  OPSMITH_API constexpr CopyRepeatParams(std::uint16_t dst_block, std::uint16_t src_block,
                                         std::uint16_t dst_repeat, std::uint16_t src_repeat)
      : dstStride(dst_block), srcStride(src_block), dstRepeatSize(dst_repeat), srcRepeatSize(src_repeat) {}

  std::uint16_t dstStride = 0, srcStride = 0, dstRepeatSize = 8, srcRepeatSize = 8;
};

template <typename T, bool isSetMask = true>
OPSMITH_API void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, opsmith::abi::Mask mask,
                      std::uint8_t repeatTime, const CopyRepeatParams& repeatParams) {
  opsmith_masked_copy(dst.arg(), src.arg(),
                      opsmith::abi::repeated<isSetMask>(
                          mask, repeatTime, {repeatParams.dstStride, repeatParams.dstRepeatSize},
                          {repeatParams.srcStride, repeatParams.srcRepeatSize}));
}

}  // namespace AscendC

#undef OPSMITH_UNARY
#undef OPSMITH_SCALAR
#undef OPSMITH_SCALAR_AS
#undef OPSMITH_BINARY
#undef OPSMITH_BINARY_AS
#undef OPSMITH_MIXED
