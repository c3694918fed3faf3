// Figures of dav-2201 and small helpers that kernels use without declaring them.
#pragma once

#include <cstdint>

#include "opsmith/abi.h"
#include "opsmith/vector_mask.h"

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif
#define UB_ADDR __ubuf__ uint8_t*

namespace AscendC {

// The graph engine's numbers. The enums have no names, since programs use DataType and Format for their own.
// clang-format off
enum : std::uint8_t {
  DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64, DT_UINT64,
  DT_DOUBLE, DT_BOOL, DT_STRING, DT_COMPLEX64 = 16, DT_COMPLEX128, DT_QINT8, DT_QINT16, DT_QINT32, DT_QUINT8,
  DT_QUINT16, DT_BF16 = 27, DT_UNDEFINED, DT_INT4, DT_UINT1, DT_INT2, DT_UINT2, DT_COMPLEX32, DT_HIFLOAT8,
  DT_FLOAT8_E5M2, DT_FLOAT8_E4M3FN, DT_FLOAT8_E8M0, DT_FLOAT6_E3M2, DT_FLOAT6_E2M3, DT_FLOAT4_E2M1,
  DT_FLOAT4_E1M2, DT_MAX
};
enum : std::uint8_t {
  FORMAT_NCHW, FORMAT_NHWC, FORMAT_ND, FORMAT_NC1HWC0, FORMAT_FRACTAL_Z, FORMAT_NC1HWC0_C04 = 12,
  FORMAT_FRACTAL_Z_C04, FORMAT_CHWN, FORMAT_HWCN = 16, FORMAT_NDHWC = 27, FORMAT_FRACTAL_ZZ, FORMAT_FRACTAL_NZ,
  FORMAT_NCDHW, FORMAT_DHWCN, FORMAT_NDC1HWC0, FORMAT_FRACTAL_Z_3D, FORMAT_CN, FORMAT_NC, FORMAT_NCL = 47
};
// clang-format on

inline constexpr std::uint16_t ONE_BLK_SIZE = 32;
inline constexpr std::int32_t DEFAULT_C0_SIZE = 32;
inline constexpr std::int32_t BLOCK_CUBE = 16;
inline constexpr std::int32_t CUBE_MAX_SIZE = 256;
inline constexpr std::int32_t BYTE_PER_FRACTAL = 512;
inline constexpr std::int32_t ONE_BYTE_BIT_SIZE = 8;
inline constexpr std::uint32_t CACHE_LINE_SIZE = 64;

inline constexpr std::int32_t ONE_REPEAT_BYTE_SIZE = 256;
inline constexpr std::int32_t DEFAULT_BLOCK_SIZE = 256;
inline constexpr std::int32_t DEFAULT_BLK_NUM = 8;
inline constexpr std::int32_t DEFAULT_BLK_STRIDE = 1;
inline constexpr std::uint8_t DEFAULT_REPEAT_STRIDE = 8;
inline constexpr std::uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
inline constexpr std::uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
inline constexpr std::int32_t DEFAULT_REDUCE_DST_REP_STRIDE = 1;
inline constexpr std::int32_t MAX_REPEAT_TIMES = 255;
inline constexpr std::uint64_t FULL_MASK = ~std::uint64_t{0};
inline constexpr std::int32_t FULL_MASK_LEN = 128;
inline constexpr std::int32_t HALF_MASK_LEN = 64;
inline constexpr std::uint8_t DEFAULT_DATA_COPY_NBURST = 1;
inline constexpr std::uint8_t DEFAULT_DATA_COPY_STRIDE = 0;
inline constexpr std::int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;
inline constexpr std::uint32_t BRCB_BROADCAST_NUMBER = 8;
inline constexpr std::int32_t HALF_FACTOR = 2;
inline constexpr std::int32_t DOUBLE_FACTOR = 2;

inline constexpr std::uint8_t B8_BYTE_SIZE = 1;
inline constexpr std::uint8_t B16_BYTE_SIZE = 2;
inline constexpr std::uint8_t B32_BYTE_SIZE = 4;
inline constexpr std::uint8_t B64_BYTE_SIZE = 8;
inline constexpr std::uint8_t B16_DATA_NUM_PER_BLOCK = 16;
inline constexpr std::uint8_t B32_DATA_NUM_PER_BLOCK = 8;
inline constexpr std::int32_t B16_DATA_NUM_PER_REPEAT = 128;
inline constexpr std::int32_t B32_DATA_NUM_PER_REPEAT = 64;
inline constexpr std::uint32_t ONE_BLK_HALF_NUM = 16;
inline constexpr std::uint32_t ONE_BLK_FLOAT_NUM = 8;
inline constexpr std::uint32_t HALF_REPEAT_SIZE = 128;
inline constexpr std::uint32_t FLOAT_REPEAT_SIZE = 64;
inline constexpr std::uint32_t ONE_REPEAT_HALF_SIZE = 128;
inline constexpr std::uint32_t ONE_REPEAT_FLOAT_SIZE = 64;
inline constexpr std::uint32_t MAX_REPEAT_HALF_SIZE = 128 * 255;
inline constexpr std::uint32_t MAX_REPEAT_FLOAT_SIZE = 64 * 255;

inline constexpr std::uint32_t F32_INF = 0x7F800000;
inline constexpr std::uint32_t F32_NEG_INF = 0xFF800000;
inline constexpr std::uint32_t F32_NAN = 0x7FC00000;

inline constexpr std::uint32_t TOTAL_UB_SIZE = 192 * 1024;
inline constexpr std::int32_t TOTAL_VEC_LOCAL_SIZE = 184 * 1024;
inline constexpr std::uint32_t TMP_UB_OFFSET = 184 * 1024;
inline constexpr std::uint32_t TMP_UB_SIZE = 8 * 1024;
inline constexpr std::uint32_t TOTAL_L1_SIZE = 512 * 1024 - 128;
inline constexpr std::uint32_t TOTAL_L0A_SIZE = 64 * 1024;
inline constexpr std::uint32_t TOTAL_L0B_SIZE = 64 * 1024;
inline constexpr std::uint32_t TOTAL_L0C_SIZE = 128 * 1024;

// All of these work in 32 bits, as the vendor's do.
OPSMITH_API constexpr std::uint32_t DivCeil(std::uint32_t a, std::uint32_t b) { return (a + b - 1) / b; }
OPSMITH_API constexpr std::uint32_t Ceil(std::uint32_t a, std::uint32_t b) { return DivCeil(a, b); }
OPSMITH_API constexpr std::uint32_t ConstCeil(std::uint32_t a, std::uint32_t b) { return DivCeil(a, b); }
OPSMITH_API constexpr std::uint32_t AlignUp(std::uint32_t a, std::uint32_t b) { return DivCeil(a, b) * b; }
OPSMITH_API constexpr std::int32_t CeilDivision(std::int32_t a, std::int32_t b) {
  return b == 0 ? 0 : (a + b - 1) / b;
}

struct AscendCUtils : MaskUtils {
  OPSMITH_API static constexpr std::int32_t GetC0Size() { return DEFAULT_C0_SIZE; }
  OPSMITH_API static constexpr std::int32_t GetC0Count(std::int32_t element_bytes) {
    return DEFAULT_C0_SIZE / element_bytes;
  }
  OPSMITH_API static constexpr std::int32_t GetBitSize(std::int32_t bytes) {
    return bytes * ONE_BYTE_BIT_SIZE;
  }
};

}  // namespace AscendC
