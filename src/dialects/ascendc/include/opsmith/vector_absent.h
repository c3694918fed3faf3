// Vector APIs that only other chips have. They compile, so that code for several chips does, and a call is an
// error.
#pragma once

#include <cstdint>

#include "opsmith/tensor.h"

OPSMITH_ENTRY void opsmith_absent(const char* name, const char* instead);

#define OPSMITH_ABSENT(Name, instead)                            \
  template <typename T, auto... kOptions, typename... Args>      \
  OPSMITH_API void Name(const LocalTensor<T>&, const Args&...) { \
    opsmith_absent(#Name, instead);                              \
  }

namespace AscendC {

OPSMITH_ABSENT(Neg, "Muls by -1")
OPSMITH_ABSENT(Subs, "Adds with the scalar negated")
OPSMITH_ABSENT(Divs, "Muls by the reciprocal, or Duplicate and Div")
OPSMITH_ABSENT(Ands, "Duplicate and And")
OPSMITH_ABSENT(Ors, "Duplicate and Or")
OPSMITH_ABSENT(Mull, "Mul on halves of the words")
OPSMITH_ABSENT(Prelu, "Maxs, Mins, Mul and Add")
OPSMITH_ABSENT(AbsSub, "Sub and Abs")
OPSMITH_ABSENT(ExpSub, "Sub and Exp")
OPSMITH_ABSENT(MulsCast, "Muls and Cast")
OPSMITH_ABSENT(Truncate, "Cast from float to float")
OPSMITH_ABSENT(Interleave, "Gather")
OPSMITH_ABSENT(DeInterleave, "GatherMask with the patterns 1 and 2")
OPSMITH_ABSENT(Scatter, "Gather with the inverse offsets, or SetValue")
OPSMITH_ABSENT(VectorPadding, "Gather, or Duplicate with a mask")
OPSMITH_ABSENT(ProposalConcat, "Sort32, which takes scores and indices apart")
OPSMITH_ABSENT(ProposalExtract, "Extract")
OPSMITH_ABSENT(RpSort16, "Sort32")
OPSMITH_ABSENT(MrgSort4, "MrgSort")

template <typename T>
OPSMITH_API void Duplicate(const LocalTensor<T>&, const LocalTensor<T>&, std::int32_t) {
  opsmith_absent("Duplicate from a tensor", "Brcb, or GetValue and Duplicate");
}

template <typename T, bool isSetMask = true>
OPSMITH_API void Copy(const LocalTensor<T>&, const LocalTensor<T>&, std::uint32_t) {
  opsmith_absent("Copy with a count", "DataCopy, or Copy with a mask");
}

}  // namespace AscendC

#undef OPSMITH_ABSENT
