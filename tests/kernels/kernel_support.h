// Short ways for test kernels to name memory and order pipes.
#pragma once

#include <cstring>

#include "harness.h"
#include "kernel_operator.h"

using namespace AscendC;

#define KERNEL __global__ __vector__ void

// Both calls are on the line that uses it.
#define ORDER(event)                       \
  do {                                     \
    SetFlag<HardEvent::event>(EVENT_ID0);  \
    WaitFlag<HardEvent::event>(EVENT_ID0); \
  } while (false)

template <typename T = float>
__aicore__ inline GlobalTensor<T> gm(GM_ADDR address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor;
}

/// The `slot`th KiB of UB.
template <typename T = float>
__aicore__ inline LocalTensor<T> ub(uint32_t slot) {
  return LocalTensor<T>(TPosition::VECCALC, slot * 1024, 1024 / sizeof(T));
}

/// 0, 1, 2 and so on.
template <typename T = float>
std::vector<T> counting(std::size_t count) {
  return test::generate<T>(count, [](std::size_t i) { return i; });
}

/// Whether the run's argument names this case.
inline bool chosen(int argc, char** argv, const char* name) {
  return std::strcmp(argc > 1 ? argv[1] : "", name) == 0;
}
