// Sums and extremes of pairs, blocks, repeats and whole tensors.
#pragma once

#include <cstdint>

#include "opsmith/vector_mask.h"

namespace AscendC {

enum class ReduceType : std::uint8_t { SUM, MAX, MIN };
enum class ReduceOrder : std::uint8_t {
  ORDER_VALUE_INDEX,
  ORDER_INDEX_VALUE,
  ORDER_ONLY_VALUE,
  ORDER_ONLY_INDEX
};

}  // namespace AscendC

namespace opsmith::abi {

enum class Group : std::uint8_t { pair, block, repeat };

struct Reduction {
  AscendC::ReduceType type;
  Group group;
  AscendC::ReduceOrder order;
};

}  // namespace opsmith::abi

/// The destination's repeat stride counts the results of whole repeats.
OPSMITH_ENTRY void opsmith_reduce_groups(const char* name, opsmith::abi::Reduction reduction,
                                         opsmith::abi::Tensor dst, opsmith::abi::Tensor src,
                                         opsmith::abi::Repeats repeats);
OPSMITH_ENTRY void opsmith_reduce_all(AscendC::ReduceType type, bool with_index, opsmith::abi::Tensor dst,
                                      opsmith::abi::Tensor src, opsmith::abi::Tensor work,
                                      opsmith::abi::Repeats repeats);

// The older APIs over blocks and pairs take the repeats before the mask.
#define OPSMITH_MASK_FIRST opsmith::abi::Mask mask, std::int32_t repeatTime
#define OPSMITH_MASK_SECOND std::int32_t repeatTime, opsmith::abi::Mask mask
#define OPSMITH_STRIDES std::int32_t dstRepStride, std::int32_t srcBlkStride, std::int32_t srcRepStride
#define OPSMITH_ORDER ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX

#define OPSMITH_REDUCE_GROUPS(Name, type, group, order)                       \
  opsmith_reduce_groups(                                                      \
      #Name, {type, opsmith::abi::Group::group, order}, dst.arg(), src.arg(), \
      opsmith::abi::repeated<isSetMask>(mask, repeatTime, {1, dstRepStride}, {srcBlkStride, srcRepStride}))

#define OPSMITH_REDUCE(Name, type, group, order, ...)                                        \
  template <typename T, bool isSetMask = true>                                               \
  OPSMITH_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__) { \
    OPSMITH_REDUCE_GROUPS(Name, ReduceType::type, group, order);                             \
  }

#define OPSMITH_REDUCE_BY_TYPE(Name, group, order, ...)                                      \
  template <ReduceType reduceType, typename T, typename U, bool isSetMask = true>            \
  OPSMITH_API void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, __VA_ARGS__) { \
    OPSMITH_REDUCE_GROUPS(Name, reduceType, group, order);                                   \
  }

#define OPSMITH_EXTREMUM(Name, type)                                                                        \
  template <typename T>                                                                                     \
  OPSMITH_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                               \
                        const LocalTensor<T>& sharedTmpBuffer, std::int32_t count, bool calIndex = false) { \
    opsmith_reduce_all(ReduceType::type, calIndex, dst.arg(), src.arg(), sharedTmpBuffer.arg(),             \
                       opsmith::abi::counted(count));                                                       \
  }                                                                                                         \
  template <typename T>                                                                                     \
  OPSMITH_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                               \
                        const LocalTensor<T>& sharedTmpBuffer, OPSMITH_MASK_FIRST,                          \
                        std::int32_t srcRepStride, bool calIndex = false) {                                 \
    opsmith_reduce_all(ReduceType::type, calIndex, dst.arg(), src.arg(), sharedTmpBuffer.arg(),             \
                       opsmith::abi::repeated(mask, repeatTime, {}, {1, srcRepStride}));                    \
  }

#define OPSMITH_RESULTS(Sum, Extremum)                                                                \
  template <typename T = std::int64_t>                                                                \
  OPSMITH_API T Sum() {                                                                               \
    return opsmith::abi::from_scalar_bits<T>(opsmith_vector_result(#Sum, opsmith::abi::Result::sum)); \
  }                                                                                                   \
  template <typename T = void, typename U>                                                            \
  OPSMITH_API void Extremum(U& maxMinValue, U& maxMinIndex) {                                         \
    const std::uint64_t word = opsmith_vector_result(#Extremum, opsmith::abi::Result::extremum);      \
    maxMinValue = opsmith::abi::from_scalar_bits<U>(word & UINT32_MAX);                               \
    maxMinIndex = opsmith::abi::from_scalar_bits<U>(word >> 32);                                      \
  }

namespace AscendC {

OPSMITH_REDUCE(PairReduceSum, SUM, pair, {}, OPSMITH_MASK_SECOND, OPSMITH_STRIDES)
OPSMITH_REDUCE(BlockReduceSum, SUM, block, {}, OPSMITH_MASK_SECOND, OPSMITH_STRIDES)
OPSMITH_REDUCE(BlockReduceMax, MAX, block, {}, OPSMITH_MASK_SECOND, OPSMITH_STRIDES)
OPSMITH_REDUCE(BlockReduceMin, MIN, block, {}, OPSMITH_MASK_SECOND, OPSMITH_STRIDES)
OPSMITH_REDUCE(WholeReduceSum, SUM, repeat, {}, OPSMITH_MASK_FIRST, OPSMITH_STRIDES)
OPSMITH_REDUCE(WholeReduceMax, MAX, repeat, order, OPSMITH_MASK_FIRST, OPSMITH_STRIDES, OPSMITH_ORDER)
OPSMITH_REDUCE(WholeReduceMin, MIN, repeat, order, OPSMITH_MASK_FIRST, OPSMITH_STRIDES, OPSMITH_ORDER)
OPSMITH_REDUCE(RepeatReduceSum, SUM, repeat, {}, OPSMITH_MASK_SECOND, std::int32_t /*dstBlkStride*/,
               std::int32_t srcBlkStride, std::int32_t dstRepStride, std::int32_t srcRepStride)

OPSMITH_REDUCE_BY_TYPE(ReducePairElem, pair, {}, OPSMITH_MASK_FIRST, OPSMITH_STRIDES)
OPSMITH_REDUCE_BY_TYPE(ReduceDataBlock, block, {}, OPSMITH_MASK_FIRST, OPSMITH_STRIDES)
OPSMITH_REDUCE_BY_TYPE(ReduceRepeat, repeat, order, OPSMITH_MASK_FIRST, OPSMITH_STRIDES, OPSMITH_ORDER)

OPSMITH_EXTREMUM(ReduceMax, MAX)
OPSMITH_EXTREMUM(ReduceMin, MIN)

template <typename T, bool isSetMask = true>
OPSMITH_API void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LocalTensor<T>& sharedTmpBuffer, std::int32_t count) {
  opsmith_reduce_all(ReduceType::SUM, false, dst.arg(), src.arg(), sharedTmpBuffer.arg(),
                     opsmith::abi::counted<isSetMask>(count));
}

template <typename T>
OPSMITH_API void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LocalTensor<T>& sharedTmpBuffer, OPSMITH_MASK_FIRST,
                           std::int32_t srcRepStride) {
  opsmith_reduce_all(ReduceType::SUM, false, dst.arg(), src.arg(), sharedTmpBuffer.arg(),
                     opsmith::abi::repeated(mask, repeatTime, {}, {1, srcRepStride}));
}

OPSMITH_RESULTS(GetReduceRepeatSumSpr, GetReduceRepeatMaxMinSpr)
OPSMITH_RESULTS(GetAccVal, GetReduceMaxMinCount)

}  // namespace AscendC

#undef OPSMITH_MASK_FIRST
#undef OPSMITH_MASK_SECOND
#undef OPSMITH_STRIDES
#undef OPSMITH_ORDER
#undef OPSMITH_REDUCE_GROUPS
#undef OPSMITH_REDUCE
#undef OPSMITH_REDUCE_BY_TYPE
#undef OPSMITH_EXTREMUM
#undef OPSMITH_RESULTS
