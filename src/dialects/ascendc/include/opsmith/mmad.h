// Mmad, the cube's multiply, and its modes.
#pragma once

#include <cstdint>

#include "opsmith/tensor.h"

namespace AscendC {

struct MmadParams {
  OPSMITH_API constexpr MmadParams() {}
  OPSMITH_API constexpr MmadParams(std::uint16_t rows, std::uint16_t columns, std::uint16_t depth,
                                   bool accumulates, std::int32_t offset, bool sparse, bool winograd_a,
                                   bool winograd_b)
      : m(rows),
        n(columns),
        k(depth),
        isBias(accumulates),
        fmOffset(offset),
        enSsparse(sparse),
        enWinogradA(winograd_a),
        enWinogradB(winograd_b) {}
  OPSMITH_API constexpr MmadParams(std::uint16_t rows, std::uint16_t columns, std::uint16_t depth,
                                   std::uint8_t unit_flag, bool from_bias_table, bool from_zero)
      : m(rows),
        n(columns),
        k(depth),
        unitFlag(unit_flag),
        cmatrixSource(from_bias_table),
        cmatrixInitVal(from_zero) {}

  std::uint16_t m = 0;
  std::uint16_t n = 0;
  std::uint16_t k = 0;
  bool isBias = false;

  // This chip ignores these four.
  std::int32_t fmOffset = 0;
  bool enSsparse = false;
  bool enWinogradA = false;
  bool enWinogradB = false;

  std::uint8_t unitFlag = 0;
  bool kDirectionAlign = false;
  bool cmatrixSource = false;
  bool cmatrixInitVal = true;
};

enum class HF32Mode : std::uint8_t { ENABLE, DISABLE };
enum class HF32TransMode : std::uint8_t { NEAREST_ZERO, NEAREST_EVEN };

}  // namespace AscendC

/// `bias` may be null.
OPSMITH_ENTRY void opsmith_mmad(const opsmith::abi::Tensor& c, const opsmith::abi::Tensor& a,
                                const opsmith::abi::Tensor& b, const opsmith::abi::Tensor* bias,
                                const AscendC::MmadParams& params);
OPSMITH_ENTRY void opsmith_mmad_sparse(const opsmith::abi::Tensor& c, const opsmith::abi::Tensor& a,
                                       const opsmith::abi::Tensor& b, const AscendC::MmadParams& params);
OPSMITH_ENTRY void opsmith_set_hf32(bool is_on);
OPSMITH_ENTRY void opsmith_set_hf32_ties(bool to_zero);

namespace AscendC {

template <typename T, typename U, typename S>
OPSMITH_API void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                      const MmadParams& params) {
  opsmith_mmad(dst.arg(), fm.arg(), filter.arg(), nullptr, params);
}

template <typename T, typename U, typename S, typename V>
OPSMITH_API void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                      const LocalTensor<V>& bias, const MmadParams& params) {
  const opsmith::abi::Tensor table = bias.arg();
  opsmith_mmad(dst.arg(), fm.arg(), filter.arg(), &table, params);
}

template <typename T = std::int32_t, typename U = std::int8_t>
OPSMITH_API void MmadWithSparse(const LocalTensor<T>& dst, const LocalTensor<U>& fm,
                                const LocalTensor<U>& filter, const MmadParams& params) {
  opsmith_mmad_sparse(dst.arg(), fm.arg(), filter.arg(), params);
}

OPSMITH_API void SetHF32Mode(bool is_on) { opsmith_set_hf32(is_on); }
OPSMITH_API void SetHF32Mode(HF32Mode mode) { opsmith_set_hf32(mode == HF32Mode::ENABLE); }
OPSMITH_API void SetHF32TransMode(bool to_zero) { opsmith_set_hf32_ties(to_zero); }
OPSMITH_API void SetHF32TransMode(HF32TransMode mode) {
  opsmith_set_hf32_ties(mode == HF32TransMode::NEAREST_ZERO);
}

// These choose the order in which fractals are finished, which changes no value.
OPSMITH_API void SetMMLayoutTransform(bool) {}
OPSMITH_API void SetMMRowMajor() {}
OPSMITH_API void SetMMColumnMajor() {}

}  // namespace AscendC
