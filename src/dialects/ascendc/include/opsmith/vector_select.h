// Comparisons, which make a bit for each element, and Select, which chooses by such bits.
#pragma once

#include <cstdint>

#include "opsmith/vector_mask.h"

namespace AscendC {

enum class CMPMODE : std::uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : std::uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

}  // namespace AscendC

namespace opsmith::abi {

/// A second source: a tensor, a scalar's bits, or what SetCmpMask has left.
struct Source {
  enum class Form : std::uint8_t { tensor, scalar, kept };

  Form form;
  std::uint64_t scalar;
  Tensor tensor;
};

template <typename T>
OPSMITH_API Source source(const AscendC::LocalTensor<T>& tensor) {
  return {Source::Form::tensor, 0, tensor.arg()};
}

template <typename T>
OPSMITH_API Source source(T scalar) {
  return {Source::Form::scalar, scalar_bits(scalar), {}};
}

}  // namespace opsmith::abi

OPSMITH_ENTRY void opsmith_compare(const char* name, opsmith::abi::Tensor dst, opsmith::abi::Tensor src0,
                                   opsmith::abi::Source src1, AscendC::CMPMODE mode,
                                   opsmith::abi::Repeats repeats);
OPSMITH_ENTRY void opsmith_compare_to_register(opsmith::abi::Tensor src0, opsmith::abi::Tensor src1,
                                               AscendC::CMPMODE mode, opsmith::abi::Repeats repeats);
OPSMITH_ENTRY void opsmith_move_compare_mask(opsmith::abi::Tensor tensor, bool to_register);
OPSMITH_ENTRY void opsmith_select(opsmith::abi::Tensor dst, opsmith::abi::Source bits,
                                  opsmith::abi::Tensor src0, opsmith::abi::Source src1, AscendC::SELMODE mode,
                                  opsmith::abi::Repeats repeats);

#define OPSMITH_COMPARE(Name, Second, Params)                                                                \
  template <typename T, typename U>                                                                          \
  OPSMITH_API void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src0, Second src1, CMPMODE cmpMode, \
                        std::uint32_t count) {                                                               \
    opsmith_compare(#Name, dst.arg(), src0.arg(), opsmith::abi::source(src1), cmpMode,                       \
                    opsmith::abi::counted(count));                                                           \
  }                                                                                                          \
  template <typename T, typename U, bool isSetMask = true>                                                   \
  OPSMITH_API void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src0, Second src1, CMPMODE cmpMode, \
                        opsmith::abi::Mask mask, std::uint8_t repeatTime, const Params& repeatParams) {      \
    opsmith_compare(#Name, dst.arg(), src0.arg(), opsmith::abi::source(src1), cmpMode,                       \
                    repeatParams.arg<isSetMask>(mask, repeatTime));                                          \
  }

// Here isSetMask is reserved: the mask is always set.
#define OPSMITH_SELECT(Second)                                                                               \
  template <typename T, typename U>                                                                          \
  OPSMITH_API void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask,                          \
                          const LocalTensor<T>& src0, Second src1, SELMODE selMode, std::uint32_t count) {   \
    opsmith_select(dst.arg(), opsmith::abi::source(selMask), src0.arg(), opsmith::abi::source(src1),         \
                   selMode, opsmith::abi::counted(count));                                                   \
  }                                                                                                          \
  template <typename T, typename U, bool isSetMask = true>                                                   \
  OPSMITH_API void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask,                          \
                          const LocalTensor<T>& src0, Second src1, SELMODE selMode, opsmith::abi::Mask mask, \
                          std::uint8_t repeatTime, const BinaryRepeatParams& repeatParams) {                 \
    opsmith_select(dst.arg(), opsmith::abi::source(selMask), src0.arg(), opsmith::abi::source(src1),         \
                   selMode, repeatParams.arg<true>(mask, repeatTime));                                       \
  }

namespace AscendC {

OPSMITH_COMPARE(Compare, const LocalTensor<T>&, BinaryRepeatParams)
OPSMITH_COMPARE(Compares, PrimT<T>, UnaryRepeatParams)
OPSMITH_COMPARE(CompareScalar, PrimT<T>, UnaryRepeatParams)

template <typename T, bool isSetMask = true>
OPSMITH_API void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode,
                         opsmith::abi::Mask mask, const BinaryRepeatParams& repeatParams) {
  opsmith_compare_to_register(src0.arg(), src1.arg(), cmpMode, repeatParams.arg<isSetMask>(mask, 1));
}

template <typename T>
OPSMITH_API void GetCmpMask(const LocalTensor<T>& dst) {
  opsmith_move_compare_mask(dst.arg(), false);
}

template <typename T>
OPSMITH_API void SetCmpMask(const LocalTensor<T>& src) {
  opsmith_move_compare_mask(src.arg(), true);
}

OPSMITH_SELECT(const LocalTensor<T>&)
OPSMITH_SELECT(PrimT<T>)

template <typename T, SELMODE selMode>
OPSMITH_API void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                        std::uint8_t repeatTime, const BinaryRepeatParams& repeatParams) {
  opsmith_select(dst.arg(), {opsmith::abi::Source::Form::kept, 0, {}}, src0.arg(), opsmith::abi::source(src1),
                 selMode, repeatParams.arg<false>(MASK_PLACEHOLDER, repeatTime));
}

template <typename T, typename U>
OPSMITH_API void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                        std::uint8_t repeatTime, const BinaryRepeatParams& repeatParams) {
  opsmith_select(dst.arg(), opsmith::abi::source(selMask), src0.arg(),
                 {opsmith::abi::Source::Form::kept, 0, {}}, SELMODE::VSEL_TENSOR_SCALAR_MODE,
                 repeatParams.arg<false>(MASK_PLACEHOLDER, repeatTime));
}

}  // namespace AscendC

#undef OPSMITH_COMPARE
#undef OPSMITH_SELECT
