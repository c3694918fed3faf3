// The shape that a kernel may attach to a tensor.
#pragma once

#include <cstdint>

#include "opsmith/abi.h"

namespace AscendC {

inline constexpr std::uint32_t K_MAX_DIM = 8;

enum class DataFormat : std::uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };

struct ShapeInfo {
  std::uint8_t shapeDim = 0;
  std::uint8_t originalShapeDim = 0;
  std::uint32_t shape[K_MAX_DIM] = {};
  std::uint32_t originalShape[K_MAX_DIM] = {};
  DataFormat dataFormat = DataFormat::ND;

  ShapeInfo() = default;
  OPSMITH_API ShapeInfo(std::uint8_t dims, const std::uint32_t sizes[], std::uint8_t original_dims,
                        const std::uint32_t original_sizes[], DataFormat format)
      : shapeDim(dims), originalShapeDim(original_dims), dataFormat(format) {
    for (std::uint32_t i = 0; i < dims && i < K_MAX_DIM; ++i) shape[i] = sizes[i];
    for (std::uint32_t i = 0; i < original_dims && i < K_MAX_DIM; ++i) originalShape[i] = original_sizes[i];
  }
  OPSMITH_API ShapeInfo(std::uint8_t dims, const std::uint32_t sizes[], DataFormat format = DataFormat::ND)
      : ShapeInfo(dims, sizes, dims, sizes, format) {}
};

OPSMITH_API int GetShapeSize(const ShapeInfo& shapeInfo) {
  std::uint32_t size = 1;
  for (std::uint32_t i = 0; i < shapeInfo.shapeDim && i < K_MAX_DIM; ++i) size *= shapeInfo.shape[i];
  return static_cast<int>(size);
}

}  // namespace AscendC

// Tensors hold a number in place of the shape, to stay small. 0 is the empty shape.
OPSMITH_ENTRY std::uint32_t opsmith_keep_shape(const AscendC::ShapeInfo& shape);
OPSMITH_ENTRY void opsmith_find_shape(std::uint32_t number, AscendC::ShapeInfo* shape);
