// The ways out of L0C: Fixpipe, and DataCopy with the registers that Fixpipe would set.
#pragma once

#include <cstdint>

#include "opsmith/tensor.h"

/// The compiler declares it, so it is global. Modes that begin with V take a word for each column.
enum QuantMode_t : std::uint8_t {
  NoQuant,
  F322F16,
  F322BF16,
  DEQF16,
  VDEQF16,
  QF322B8_PRE,
  VQF322B8_PRE,
  REQ8,
  VREQ8,
};

namespace AscendC {

enum class CO2Layout : std::uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
  CO2Layout format;

  constexpr FixpipeConfig(CO2Layout layout, bool /*isToUB*/ = false) : format(layout) {}
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};
inline constexpr FixpipeConfig CFG_COLUMN_MAJOR = {CO2Layout::COLUMN_MAJOR};

struct FixpipeParamsV220 {
  OPSMITH_API constexpr FixpipeParamsV220() {}
  OPSMITH_API constexpr FixpipeParamsV220(std::uint16_t columns, std::uint16_t rows, std::uint16_t src_stride,
                                          std::uint32_t dst_stride, bool relu, QuantMode_t mode = NoQuant,
                                          std::int64_t scaling = 0, std::uint16_t matrices = 1,
                                          std::uint16_t src_matrix_stride = 0,
                                          std::uint16_t dst_matrix_stride = 0, std::uint8_t unit_flag = 0,
                                          bool splits = false)
      : nSize(columns),
        mSize(rows),
        srcStride(src_stride),
        dstStride(dst_stride),
        quantPre(mode),
        deqScalar(static_cast<std::uint64_t>(scaling)),
        ndNum(matrices),
        srcNdStride(src_matrix_stride),
        dstNdStride(dst_matrix_stride),
        reluEn(relu),
        unitFlag(unit_flag),
        isChannelSplit(splits) {}

  std::uint16_t nSize = 0;
  std::uint16_t mSize = 0;
  std::uint16_t srcStride = 0;
  std::uint32_t dstStride = 0;
  QuantMode_t quantPre = NoQuant;
  std::uint64_t deqScalar = 0;
  std::uint16_t ndNum = 1;
  std::uint16_t srcNdStride = 0;
  std::uint16_t dstNdStride = 0;
  bool reluEn = false;
  std::uint8_t unitFlag = 0;
  bool isChannelSplit = false;
};
using FixpipeParamsM300 = FixpipeParamsV220;

struct DataCopyCO12DstParams {
  OPSMITH_API constexpr DataCopyCO12DstParams() {}
  OPSMITH_API constexpr DataCopyCO12DstParams(std::uint16_t columns, std::uint16_t rows,
                                              std::uint32_t dst_stride, std::uint16_t src_stride,
                                              QuantMode_t mode, std::uint8_t relu, bool splits, bool to_rows)
      : nSize(columns),
        mSize(rows),
        dstStride(dst_stride),
        srcStride(src_stride),
        quantPre(mode),
        reluPre(relu),
        channelSplit(splits),
        nz2ndEn(to_rows) {}

  std::uint8_t sid = 0;
  std::uint16_t nSize = 0;
  std::uint16_t mSize = 0;
  std::uint32_t dstStride = 0;
  std::uint16_t srcStride = 0;
  std::uint8_t unitFlag = 0;
  std::uint8_t clipReluPre = 0;  ///< This chip ignores it.
  std::uint8_t eltWiseOp = 0;    ///< And this.
  QuantMode_t quantPre = NoQuant;
  std::uint8_t reluPre = 0;
  bool channelSplit = false;
  bool nz2ndEn = false;
};

// The older parameters, which count in bursts: one burst is a column of fractals.

struct QuantParams {
  OPSMITH_API constexpr QuantParams(QuantMode_t mode = NoQuant, std::uint64_t scaling = 0)
      : quantPre(mode), deqScalar(scaling) {}

  QuantMode_t quantPre;
  std::uint64_t deqScalar;
};

struct Nz2NdParams {
  OPSMITH_API constexpr Nz2NdParams(bool to_rows = false, std::uint16_t matrices = 1,
                                    std::uint16_t src_stride = 0, std::uint16_t dst_stride = 0,
                                    std::uint16_t columns = 0)
      : nz2ndEn(to_rows),
        ndNum(matrices),
        srcNdStride(src_stride),
        dstNdStride(dst_stride),
        originalNSize(columns) {}

  bool nz2ndEn;
  std::uint16_t ndNum;
  std::uint16_t srcNdStride;
  std::uint16_t dstNdStride;
  std::uint16_t originalNSize;
};

}  // namespace AscendC

namespace opsmith::abi {

struct FixpipeBursts {
  std::uint16_t cburstNum = 1;
  std::uint16_t burstLen = 1;
  std::uint16_t srcStride = 0;
  std::uint32_t dstStride = 0;
  AscendC::QuantParams quantParams = {};
  bool reluEn = false;
  AscendC::Nz2NdParams nz2ndParams = {};
  std::uint8_t unitFlag = 0;
};

}  // namespace opsmith::abi

// `scalings` may be null.
OPSMITH_ENTRY void opsmith_fixpipe(const opsmith::abi::Tensor& dst, const opsmith::abi::Tensor& src,
                                   const opsmith::abi::Tensor* scalings,
                                   const AscendC::FixpipeParamsV220& params, AscendC::CO2Layout layout);
OPSMITH_ENTRY void opsmith_fixpipe_bursts(const opsmith::abi::Tensor& dst, const opsmith::abi::Tensor& src,
                                          const opsmith::abi::Tensor* scalings,
                                          const opsmith::abi::FixpipeBursts& params);
OPSMITH_ENTRY void opsmith_copy_sums(const opsmith::abi::Tensor& dst, const opsmith::abi::Tensor& src,
                                     const AscendC::DataCopyCO12DstParams& params);
OPSMITH_ENTRY void opsmith_set_fixpipe_table(const opsmith::abi::Tensor& scalings, bool clears_unit_flags);
OPSMITH_ENTRY void opsmith_set_fixpipe_scaling(std::uint64_t word);
OPSMITH_ENTRY void opsmith_set_fixpipe_matrices(std::uint16_t count, std::uint16_t src_stride,
                                                std::uint16_t dst_stride);

namespace AscendC {

template <typename T>
struct FixpipeParams : opsmith::abi::FixpipeBursts {
  OPSMITH_API constexpr FixpipeParams() {}
  OPSMITH_API constexpr FixpipeParams(std::uint16_t bursts, std::uint16_t length, std::uint16_t src_gap,
                                      std::uint32_t dst_gap)
      : FixpipeBursts{bursts, length, src_gap, dst_gap} {}
};

// `Dst` is GlobalTensor or LocalTensor.

template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, template <typename> class Dst>
OPSMITH_API void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& params) {
  opsmith_fixpipe(dst.arg(), src.arg(), nullptr, params, config.format);
}

template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, typename S = std::uint64_t,
          template <typename> class Dst>
OPSMITH_API void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& cbufWorkspace,
                         const FixpipeParamsV220& params) {
  const opsmith::abi::Tensor scalings = cbufWorkspace.arg();
  opsmith_fixpipe(dst.arg(), src.arg(), &scalings, params, config.format);
}

template <typename T, typename U, typename V, template <typename> class Dst>
OPSMITH_API void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const FixpipeParams<V>& params) {
  opsmith_fixpipe_bursts(dst.arg(), src.arg(), nullptr, params);
}

template <typename T, typename U, typename S, typename V, template <typename> class Dst>
OPSMITH_API void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& cbufWorkspace,
                         const FixpipeParams<V>& params) {
  const opsmith::abi::Tensor scalings = cbufWorkspace.arg();
  opsmith_fixpipe_bursts(dst.arg(), src.arg(), &scalings, params);
}

template <typename T, typename U, template <typename> class Dst>
OPSMITH_API void DataCopy(const Dst<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& params) {
  opsmith_copy_sums(dst.arg(), src.arg(), params);
}

/// This chip has no mode that reads a table for ReLU.
template <typename T>
OPSMITH_API void SetFixPipeConfig(const LocalTensor<T>& /*reluPre*/, const LocalTensor<T>& quantPre,
                                  bool isUnitFlag = false) {
  opsmith_set_fixpipe_table(quantPre.arg(), isUnitFlag);
}

template <typename T, bool setRelu = false>
OPSMITH_API void SetFixPipeConfig(const LocalTensor<T>& preData, bool isUnitFlag = false) {
  opsmith_set_fixpipe_table((setRelu ? LocalTensor<T>() : preData).arg(), isUnitFlag);
}

OPSMITH_API void SetFixpipePreQuantFlag(std::uint64_t config) { opsmith_set_fixpipe_scaling(config); }

OPSMITH_API void SetFixpipeNz2ndFlag(std::uint16_t ndNum, std::uint16_t srcNdStride,
                                     std::uint16_t dstNdStride) {
  opsmith_set_fixpipe_matrices(ndNum, srcNdStride, dstNdStride);
}

}  // namespace AscendC
