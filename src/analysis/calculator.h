#pragma once

#include "analysis/work/formulas.h"
#include "model/calculation.h"

namespace opsmith {

struct ConvShape {
  double batch, in_channels, out_channels, groups;
  double out_height, out_width;
  double kernel_height, kernel_width;
};

/// An Error if the filter does not fit.
double conv_output_size(double input, double kernel, double stride, double padding, double dilation);

Derivation derive_matmul(double batch, double m, double n, double k);
Derivation derive_attention(const AttentionShape& shape, Mask mask);
Derivation derive_conv(const ConvShape& shape);
Derivation derive_flops(double flops);

/// `peak_tflops`, if known, is the peak for `dtype` and wins over the chip's.
Calculation calculate_mfu(Derivation work, double time_us, DType dtype, const ChipChoice& chip,
                          double peak_tflops, bool on_vector);

}  // namespace opsmith
