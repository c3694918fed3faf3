#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "model/kernel.h"

namespace opsmith {

/// What describes a kernel in a task table or a database.
enum class KernelField : std::uint8_t {
  name,
  type,
  engine,
  state,
  blocks,
  mix_blocks,
  hf32,
  input_shapes,
  input_dtypes,
  input_layouts,
  output_shapes,
  output_dtypes,
  output_layouts,
};

/// The folded column names of each KernelField, in op_summary, kernel_details and the databases.
inline constexpr auto kKernelColumns = std::to_array<std::string_view>({
    "opname name",
    "optype type",
    "tasktype acceleratorcore coretype",
    "opstate",
    "blockdim blocknum",
    "mixblockdim mixblocknum",
    "hf32eligible",
    "inputshapes",
    "inputdatatypes",
    "inputformats",
    "outputshapes",
    "outputdatatypes",
    "outputformats",
});

/// `text_of` gives a field's text, empty if it is missing. Shapes that make no sense are left out.
Kernel parse_kernel(const std::function<std::string(KernelField)>& text_of);

Engine parse_engine(std::string_view text);

}  // namespace opsmith
