// What the vendor's compiler knows without any header. opsmith puts this before each Ascend C source.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "opsmith/abi.h"
#include "opsmith/launch.h"
#include "opsmith/named_launch.h"
#include "opsmith/numbers.h"

// Markers. opsmith reads them before the compiler does.
#if defined(__NPU_ARCH__) && !defined(__OPTIMIZE__) && !defined(__clang__)
// g++ describes a kernel's body inside the function around it, so a debugger needs that to be kept.
#define __global__ __attribute__((used, retain))
#elif defined(__NPU_HOST__)
// opsmith takes it out of the files that it reads. A kernel in any other would run on the host.
#define __global__ \
  _Pragma("GCC error \"a kernel in a file that is included through a macro is not supported yet\"")
#else
#define __global__
#endif
#define __aicore__
#define __host__
#define __host_aicore__
#define __vector__
#define __cube__
#define __mix__(cube, vector)
#define __schedmode__(mode)
#define __launch_bounds__(...)
#define __simd_vf__
#define __simd_callee__
#define __simt_vf__
#define __simt_callee__
#define __callee__
#define __forceinline__ inline
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __check_sync_alias__
#define __sync_alias__
#define __sync_noalias__

// Address spaces. An address alone tells the machine which memory it is in.
#define __gm__
#define __ubuf__
#define __local_mem__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __biasbuf__
#define __ssbuf__

#define GM_ADDR __gm__ uint8_t*

enum KernelMetaType : std::uint8_t {
  KERNEL_TYPE_AIV_ONLY,
  KERNEL_TYPE_AIC_ONLY,
  KERNEL_TYPE_MIX_AIV_1_0,
  KERNEL_TYPE_MIX_AIC_1_0,
  KERNEL_TYPE_MIX_AIC_1_1,
  KERNEL_TYPE_MIX_AIC_1_2,
  KERNEL_TYPE_AICORE,
  KERNEL_TYPE_VECTORCORE,
  KERNEL_TYPE_MIX_AICORE,
  KERNEL_TYPE_MIX_VECTOR_CORE,
  KERNEL_TYPE_MAX
};

#define KERNEL_TASK_TYPE_DEFAULT(type)                                                         \
  static_assert(opsmith_key != 0 || sizeof(type) == 0,                                         \
                "KERNEL_TASK_TYPE_DEFAULT outside the body of a kernel is not supported yet"); \
  if (false) opsmith_task_type(::opsmith_export_task_type<opsmith_key, static_cast<int>(type)>())

namespace AscendC {

inline constexpr std::int32_t MIX = 0;
inline constexpr std::int32_t AIC = 1;
inline constexpr std::int32_t AIV = 2;

}  // namespace AscendC

#if defined(__DAV_C220_CUBE__)
constexpr std::int32_t g_coreType = AscendC::AIC;
#elif defined(__DAV_C220_VEC__)
constexpr std::int32_t g_coreType = AscendC::AIV;
#else
constexpr std::int32_t g_coreType = AscendC::MIX;
#endif

// Each follows `if`, and brings the parentheses.
#define ASCEND_IS_AIC constexpr(g_coreType == ::AscendC::AIC)
#define ASCEND_IS_AIV constexpr(g_coreType == ::AscendC::AIV)
#define ASCEND_IS_NOT_AIC constexpr(g_coreType != ::AscendC::AIC)
#define ASCEND_IS_NOT_AIV constexpr(g_coreType != ::AscendC::AIV)

inline constexpr std::uint64_t ASC_UB_SIZE = 192 * 1024;
inline constexpr std::uint64_t ASC_L1_SIZE = 512 * 1024;
inline constexpr std::uint64_t ASC_L0A_SIZE = 64 * 1024;
inline constexpr std::uint64_t ASC_L0B_SIZE = 64 * 1024;
inline constexpr std::uint64_t ASC_L0C_SIZE = 128 * 1024;
inline constexpr std::uint64_t ASC_BT_SIZE = 1024;

// Variables, since locals often have these names.
extern __attribute__((visibility("default"), tls_model("initial-exec"))) __thread const std::int64_t
    block_idx __asm__("opsmith_block_idx");
extern __attribute__((visibility("default"), tls_model("initial-exec"))) __thread const std::int64_t
    block_num __asm__("opsmith_block_num");

// They take numbers of any two types, and so give way to std::min and to the user's own wherever those fit.
template <typename A, typename B, typename... Never,
          typename = std::enable_if_t<opsmith::abi::kIsNumber<A> && opsmith::abi::kIsNumber<B>>>
OPSMITH_API constexpr std::common_type_t<A, B> min(A a, B b, Never...) {
  return b < a ? b : a;
}

template <typename A, typename B, typename... Never,
          typename = std::enable_if_t<opsmith::abi::kIsNumber<A> && opsmith::abi::kIsNumber<B>>>
OPSMITH_API constexpr std::common_type_t<A, B> max(A a, B b, Never...) {
  return a < b ? b : a;
}
