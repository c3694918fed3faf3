// Sorting and merging. A sorted element is a record of eight bytes: its score and its index.
#pragma once

#include <cstdint>

#include "opsmith/vector_mask.h"

namespace AscendC {

inline constexpr std::int32_t MRG_SORT_ELEMENT_LEN = 4;

struct MrgSort4Info {
  constexpr MrgSort4Info() = default;
  OPSMITH_API constexpr MrgSort4Info(const std::uint16_t* lengths, bool stops_early, std::uint16_t valid_bits,
                                     std::uint16_t repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(stops_early),
        validBit(valid_bits),
        repeatTimes(repeats) {}

  std::uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
  bool ifExhaustedSuspension = false;
  std::uint16_t validBit = 0;
  std::uint8_t repeatTimes = 1;
};

template <typename T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  OPSMITH_API MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second,
                             const LocalTensor<T>& third, const LocalTensor<T>& fourth)
      : src1(first), src2(second), src3(third), src4(fourth) {}

  LocalTensor<T> src1, src2, src3, src4;
};

}  // namespace AscendC

namespace opsmith::abi {

struct MergedLists {
  Tensor lists[AscendC::MRG_SORT_ELEMENT_LEN];
};

}  // namespace opsmith::abi

/// Sorts each 32 elements, or with `whole` all of them by way of `work`.
OPSMITH_ENTRY void opsmith_sort(const char* name, opsmith::abi::Tensor dst, opsmith::abi::Tensor scores,
                                opsmith::abi::Tensor indices, opsmith::abi::Tensor work, bool whole,
                                std::int32_t repeats);
OPSMITH_ENTRY void opsmith_merge(opsmith::abi::Tensor dst, opsmith::abi::MergedLists sources,
                                 AscendC::MrgSort4Info params);
OPSMITH_ENTRY void opsmith_extract(opsmith::abi::Tensor scores, opsmith::abi::Tensor indices,
                                   opsmith::abi::Tensor records, std::int32_t repeats);

namespace AscendC {

template <typename T>
OPSMITH_API void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                        const LocalTensor<std::uint32_t>& src1, std::int32_t repeatTime) {
  opsmith_sort("Sort32", dst.arg(), src0.arg(), src1.arg(), {}, false, repeatTime);
}

template <typename T, bool isFullSort>
OPSMITH_API void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& concat,
                      const LocalTensor<std::uint32_t>& index, const LocalTensor<T>& tmp,
                      std::int32_t repeatTime) {
  opsmith_sort("Sort", dst.arg(), concat.arg(), index.arg(), tmp.arg(), isFullSort, repeatTime);
}

template <typename T>
OPSMITH_API void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src,
                         const MrgSort4Info& params) {
  opsmith_merge(dst.arg(), {{src.src1.arg(), src.src2.arg(), src.src3.arg(), src.src4.arg()}}, params);
}

OPSMITH_API void GetMrgSortResult(std::uint16_t& mrgSortList1, std::uint16_t& mrgSortList2,
                                  std::uint16_t& mrgSortList3, std::uint16_t& mrgSortList4) {
  const std::uint64_t counts = opsmith_vector_result("GetMrgSortResult", opsmith::abi::Result::merged_counts);
  mrgSortList1 = counts;
  mrgSortList2 = counts >> 16;
  mrgSortList3 = counts >> 32;
  mrgSortList4 = counts >> 48;
}

template <typename T, bool isExhaustedSuspension = false>
OPSMITH_API void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& sortList,
                         const std::uint16_t* elementCountList, std::uint32_t* sortedNum,
                         std::uint16_t validBit, std::int32_t repeatTime) {
  MrgSort(dst, sortList, MrgSort4Info(elementCountList, isExhaustedSuspension, validBit, repeatTime));
  if constexpr (isExhaustedSuspension) {
    std::uint16_t taken[MRG_SORT_ELEMENT_LEN];
    GetMrgSortResult(taken[0], taken[1], taken[2], taken[3]);
    for (int i = 0; i < MRG_SORT_ELEMENT_LEN; ++i) sortedNum[i] = taken[i];
  }
}

/// This chip sorts plain scores, so there is nothing to build.
template <typename T>
OPSMITH_API void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const LocalTensor<T>&,
                        std::int32_t) {
  concat = src;
}

template <typename T>
OPSMITH_API void Extract(const LocalTensor<T>& dstValue, const LocalTensor<std::uint32_t>& dstIndex,
                         const LocalTensor<T>& sorted, std::int32_t repeatTime) {
  opsmith_extract(dstValue.arg(), dstIndex.arg(), sorted.arg(), repeatTime);
}

template <typename T>
OPSMITH_API constexpr std::uint32_t GetSortLen(std::uint32_t elemCount) {
  return elemCount * (8 / sizeof(PrimT<T>));
}

template <typename T>
OPSMITH_API constexpr std::uint32_t GetSortOffset(std::uint32_t elemOffset) {
  return GetSortLen<T>(elemOffset);
}

}  // namespace AscendC
