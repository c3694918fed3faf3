// `dst = a + b` and its kin, over whole tensors.
#pragma once

#include "opsmith/vector_arithmetic.h"
#include "opsmith/vector_select.h"

// Nothing is computed until LocalTensor's assignment calls `assign_to`.
#define OPSMITH_OPERATOR(symbol, Name, ...)                                                        \
  template <typename T>                                                                            \
  struct Pending##Name {                                                                           \
    const LocalTensor<T>&a, &b;                                                                    \
                                                                                                   \
    template <typename U>                                                                          \
    OPSMITH_API void assign_to(const LocalTensor<U>& dst) const {                                  \
      __VA_ARGS__;                                                                                 \
    }                                                                                              \
  };                                                                                               \
  template <typename T>                                                                            \
  OPSMITH_API Pending##Name<T> operator symbol(const LocalTensor<T>& a, const LocalTensor<T>& b) { \
    return {a, b};                                                                                 \
  }

#define OPSMITH_ARITHMETIC(symbol, Name) OPSMITH_OPERATOR(symbol, Name, Name(dst, a, b, dst.GetSize()))
#define OPSMITH_RELATION(symbol, mode) \
  OPSMITH_OPERATOR(symbol, mode, Compare(dst, a, b, CMPMODE::mode, a.GetSize()))
#define OPSMITH_LOGIC(symbol, Name) \
  OPSMITH_OPERATOR(symbol, Name, Name(dst, a, b, dst.GetSize() * sizeof(PrimT<T>) / 2))

namespace AscendC {

OPSMITH_ARITHMETIC(+, Add)
OPSMITH_ARITHMETIC(-, Sub)
OPSMITH_ARITHMETIC(*, Mul)
OPSMITH_ARITHMETIC(/, Div)
OPSMITH_LOGIC(&, And)
OPSMITH_LOGIC(|, Or)
OPSMITH_RELATION(<, LT)
OPSMITH_RELATION(>, GT)
OPSMITH_RELATION(<=, LE)
OPSMITH_RELATION(>=, GE)
OPSMITH_RELATION(==, EQ)
OPSMITH_RELATION(!=, NE)

}  // namespace AscendC

#undef OPSMITH_OPERATOR
#undef OPSMITH_ARITHMETIC
#undef OPSMITH_RELATION
#undef OPSMITH_LOGIC
