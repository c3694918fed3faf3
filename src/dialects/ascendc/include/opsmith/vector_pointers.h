// Lets a vector API be taken as a pointer to a function with the vendor's exact parameters, such as
// `const int32_t& count`. Ours take numbers by value, so that a constant needs no address.
#pragma once

#include <type_traits>

#include "opsmith/launch.h"
#include "opsmith/vector_arithmetic.h"
#include "opsmith/vector_cast.h"
#include "opsmith/vector_reduce.h"
#include "opsmith/vector_select.h"

// Only a pointer's type can deduce a reference for one of `Args`, so no call chooses these.
#define OPSMITH_POINTER_TO(Name, Types, ...)                                   \
  template <__VA_ARGS__, bool isSetMask = true, typename... Args,              \
            std::enable_if_t<(std::is_reference_v<Args> || ...), bool> = true> \
  OPSMITH_API void Name(const LocalTensor<T>& dst, Args... args) {             \
    if constexpr (isSetMask) {                                                 \
      Name<OPSMITH_UNWRAP Types>(dst, args...);                                \
    } else {                                                                   \
      Name<OPSMITH_UNWRAP Types, false>(dst, args...);                         \
    }                                                                          \
  }
#define OPSMITH_POINTERS(Name)              \
  OPSMITH_POINTER_TO(Name, (T), typename T) \
  OPSMITH_POINTER_TO(Name, (T, U), typename T, typename U)

namespace AscendC {

OPSMITH_POINTERS(Abs)
OPSMITH_POINTERS(Relu)
OPSMITH_POINTERS(Sqrt)
OPSMITH_POINTERS(Rsqrt)
OPSMITH_POINTERS(Reciprocal)
OPSMITH_POINTERS(Exp)
OPSMITH_POINTERS(Ln)
OPSMITH_POINTERS(Not)
OPSMITH_POINTERS(Adds)
OPSMITH_POINTERS(Muls)
OPSMITH_POINTERS(Maxs)
OPSMITH_POINTERS(Mins)
OPSMITH_POINTERS(LeakyRelu)
OPSMITH_POINTERS(ShiftLeft)
OPSMITH_POINTERS(ShiftRight)
OPSMITH_POINTERS(Axpy)
OPSMITH_POINTERS(Add)
OPSMITH_POINTERS(Sub)
OPSMITH_POINTERS(Mul)
OPSMITH_POINTERS(Div)
OPSMITH_POINTERS(Max)
OPSMITH_POINTERS(Min)
OPSMITH_POINTERS(And)
OPSMITH_POINTERS(Or)
OPSMITH_POINTERS(AddRelu)
OPSMITH_POINTERS(SubRelu)
OPSMITH_POINTERS(FusedMulAdd)
OPSMITH_POINTERS(MulAddRelu)
OPSMITH_POINTERS(FusedMulAddRelu)
OPSMITH_POINTERS(MulAddDst)
OPSMITH_POINTERS(AddReluCast)
OPSMITH_POINTERS(SubReluCast)
OPSMITH_POINTERS(MulCast)
OPSMITH_POINTERS(Duplicate)
OPSMITH_POINTERS(Copy)
OPSMITH_POINTERS(Cast)
OPSMITH_POINTERS(Compare)
OPSMITH_POINTERS(Compares)
OPSMITH_POINTERS(CompareScalar)
OPSMITH_POINTERS(Select)
OPSMITH_POINTERS(ReduceSum)
OPSMITH_POINTERS(ReduceMax)
OPSMITH_POINTERS(ReduceMin)
OPSMITH_POINTERS(WholeReduceSum)
OPSMITH_POINTERS(WholeReduceMax)
OPSMITH_POINTERS(WholeReduceMin)
OPSMITH_POINTERS(BlockReduceSum)
OPSMITH_POINTERS(BlockReduceMax)
OPSMITH_POINTERS(BlockReduceMin)
OPSMITH_POINTERS(PairReduceSum)

}  // namespace AscendC

#undef OPSMITH_POINTERS
#undef OPSMITH_POINTER_TO
