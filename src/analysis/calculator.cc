#include "analysis/calculator.h"

#include "analysis/efficiency.h"
#include "base/error.h"
#include "base/units.h"

namespace opsmith {
namespace {

std::string_view rating_of(double mfu) {
  if (!known(mfu)) return "";
  return mfu >= 0.8   ? "excellent"
         : mfu >= 0.6 ? "good"
         : mfu >= 0.4 ? "medium"
         : mfu >= 0.2 ? "below average"
                      : "low";
}

void set_peak(Calculation& result, double given_tflops, bool on_vector) {
  const Chip& chip = result.chip.chip;
  if (known(given_tflops)) {
    result.peak_tflops = given_tflops;
    result.peak_substitution = "--peak-tflops";
  } else if (on_vector) {
    const double cores = vector_unit_count(chip);
    result.peak_tflops = vector_peak_tflops(chip, result.dtype, cores);
    result.peak_substitution = fmt::format("{} vector cores x {} MHz x {:.0f} per cycle", cores, chip.mhz,
                                           result.peak_tflops * 1e6 / cores / chip.mhz);
  } else {
    result.peak_tflops = cube_peak_tflops(chip, result.dtype);
    result.peak_substitution = known(chip.peak_tflops)
                                   ? "the chip file's peak"
                                   : fmt::format("{} cube cores x {} MHz x {} per cycle", chip.cube_cores,
                                                 chip.mhz, cube_ops_per_cycle(chip, result.dtype));
  }
}

}  // namespace

double conv_output_size(double input, double kernel, double stride, double padding, double dilation) {
  const double reach = dilation * (kernel - 1) + 1;
  if (reach > input + 2 * padding)
    fail("the filter spans {}, more than the padded input's {}", reach, input + 2 * padding);
  return std::floor((input + 2 * padding - reach) / stride) + 1;
}

Derivation derive_matmul(double batch, double m, double n, double k) {
  return {batch == 1 ? "2 x M x N x K" : "2 x B x M x N x K",
          fmt::format("2 x {}{} x {} x {}", batch == 1 ? "" : fmt::format("{} x ", batch), m, n, k),
          matmul_flops(batch, m, n, k)};
}

Derivation derive_attention(const AttentionShape& shape, Mask mask) {
  std::string pairs = "Sq x Skv";
  std::string pair_values = fmt::format("{} x {}", shape.query_length, shape.key_length);
  if (mask != Mask::none && shape.query_length == shape.key_length) {
    pairs += " / 2";
    pair_values += " / 2";
  } else if (mask != Mask::none) {
    const double s = std::min(shape.query_length, shape.key_length);
    const bool top_left = mask == Mask::causal_top_left;
    pairs = top_left ? "(s(s+1)/2 + (Sq - s) x Skv)" : "(s(s+1)/2 + (Skv - s) x Sq)";
    pair_values = fmt::format("({0} x {1}/2 + ({2} - {0}) x {3})", s, s + 1,
                              top_left ? shape.query_length : shape.key_length,
                              top_left ? shape.key_length : shape.query_length);
  }
  const auto depth = [&](const auto& qk, const auto& v) {
    return shape.backward ? fmt::format("(3 x {} + 2 x {})", qk, v) : fmt::format("({} + {})", qk, v);
  };
  return {fmt::format("2 x B x Nq x {} x {}{}", pairs, depth("Dqk", "Dv"),
                      pairs.starts_with('(') ? ", s = min(Sq, Skv)" : ""),
          fmt::format("2 x {} x {} x {} x {}", shape.batch, shape.heads, pair_values,
                      depth(shape.qk_dim, shape.v_dim)),
          attention_flops(shape, mask), mask == Mask::none ? FlopsKind::dense : FlopsKind::causal};
}

Derivation derive_conv(const ConvShape& shape) {
  if (std::fmod(shape.in_channels, shape.groups) != 0 || std::fmod(shape.out_channels, shape.groups) != 0) {
    fail("{} groups do not divide {} input and {} output channels", shape.groups, shape.in_channels,
         shape.out_channels);
  }
  const double filter =
      shape.out_channels * shape.in_channels / shape.groups * shape.kernel_height * shape.kernel_width;
  return {"2 x N x Ho x Wo x Cout x Cin/groups x Kh x Kw",
          fmt::format("2 x {} x {} x {} x {} x {}/{} x {} x {}", shape.batch, shape.out_height,
                      shape.out_width, shape.out_channels, shape.in_channels, shape.groups,
                      shape.kernel_height, shape.kernel_width),
          conv_flops(shape.batch * shape.out_height * shape.out_width, filter)};
}

Derivation derive_flops(double flops) {
  return {"as given", format_flops(flops), flops, FlopsKind::user_flops};
}

Calculation calculate_mfu(Derivation work, double time_us, DType dtype, const ChipChoice& chip,
                          double peak_tflops, bool on_vector) {
  Calculation result = {.work = std::move(work), .dtype = dtype, .time_us = time_us, .chip = chip};
  set_peak(result, peak_tflops, on_vector);
  result.rate = rate_of(result.work.flops, time_us, {result.peak_tflops, result.peak_tflops});
  result.rating = rating_of(result.rate.mfu);
  if (!known(result.rate.tflops) && known(result.peak_tflops)) {
    const double least_us = result.work.flops / result.peak_tflops / 1e6;
    result.warning = fmt::format(
        "this would be {} times the peak, so the time's unit is probably wrong: the work takes at least {}, "
        "not {}",
        format_digits(least_us / time_us), format_time(least_us), format_time(time_us));
  } else if (!known(result.peak_tflops)) {
    result.warning = chip.chip.name.empty()
                         ? "no MFU without a peak; give --chip or --peak-tflops"
                         : fmt::format("no MFU: {} has no known {} peak; give --peak-tflops", chip.chip.name,
                                       name_of(dtype));
  }
  return result;
}

}  // namespace opsmith
