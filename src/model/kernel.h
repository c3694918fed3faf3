#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/dtype.h"
#include "base/number.h"

namespace opsmith {

enum class Layout : std::uint8_t {
  plain,          ///< Row-major; channels first where there are any.
  channels_last,  ///< NHWC, NDHWC
  fractal_nz,     ///< [..., columns / c0, rows / 16, 16, c0]
  nc1hwc0,        ///< Also NDC1HWC0.
  fractal_z,      ///< A convolution filter.
  other,
};

/// As stored, so with padding. No dimensions means a scalar or an absent optional input.
struct Tensor {
  std::vector<std::int64_t> dims;
  DType dtype = DType::unknown;
  Layout layout = Layout::plain;
};

/// 0 without dimensions.
double elements(const Tensor& tensor);
double bytes_of(const Tensor& tensor);
double total_bytes(std::span<const Tensor> tensors);

/// The first with the most elements; null if there are none.
const Tensor* largest_tensor(const std::vector<Tensor>& tensors);

/// "4096x1024, 1024", without the tensors that have no dimensions.
std::string shapes_text(const std::vector<Tensor>& tensors);

/// Profilers' notation, "4096,1024;;1024", or "4096x1024". Empty slots are kept.
/// Nothing if a dimension is not a whole number from 0 up.
std::optional<std::vector<Tensor>> parse_shapes(std::string_view text);

enum class Engine : std::uint8_t {
  unknown,
  ai_core,  ///< The cube core; where cube and vector are fused, either.
  vector,
  mix_cube,
  mix_vector,
  cpu,
  communication,
  accelerator,  ///< Random numbers, video.
  placeholder,
};

std::string_view name_of(Engine engine);

/// What is the same in every launch of one kernel on one shape.
struct Kernel {
  std::string name;
  std::string type;  ///< Empty if not recorded.
  Engine engine = Engine::unknown;
  int blocks = 0;            ///< 0 if not recorded.
  int mix_blocks = 0;        ///< Of the secondary core type.
  std::optional<bool> hf32;  ///< Early databases do not say.
  std::optional<bool> static_shape;
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  double recorded_flops = kUnknown;  ///< Counted by the framework, which sees tensor values.
};

/// A name or type, demangled and short enough for a table.
std::string kernel_label(std::string_view name);

}  // namespace opsmith
