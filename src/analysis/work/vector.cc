// The arithmetic of vector operators, and the least traffic of every operator.

#include <algorithm>
#include <span>

#include "analysis/work/vector_types.h"
#include "analysis/work/work.h"
#include "base/text.h"

namespace opsmith {
namespace {

/// What a scatter is given besides its destination: the last such tensor of the destination's type.
const Tensor* updates_of(const Kernel& kernel) {
  const auto updates = std::find_if(
      kernel.inputs.rbegin(), kernel.inputs.rend() - 1,
      [&](const Tensor& input) { return input.dtype == kernel.inputs[0].dtype && !input.dims.empty(); });
  const bool could_be_indices =
      kernel.inputs[0].dtype == DType::int32 || kernel.inputs[0].dtype == DType::int64;
  return updates == kernel.inputs.rend() - 1 || (could_be_indices && kernel.inputs.size() != 3) ? nullptr
                                                                                                : &*updates;
}

/// Touching part of a tensor takes an index, a length or an offset.
bool may_touch_part(const Kernel& kernel, const std::string& type) {
  const auto is_index = [&](const Tensor& input) {
    const bool integer = input.dtype == DType::int32 || input.dtype == DType::int64;
    return integer && !input.dims.empty() &&
           (kernel.outputs.empty() || input.dims != kernel.outputs[0].dims ||
            input.dtype != kernel.outputs[0].dtype);
  };
  return std::ranges::any_of(kernel.inputs, is_index) ||
         contains_one_of(type, "gather scatter slice index cache paged grouped embedding crop");
}

/// An unknown operator that writes less than its largest input may reduce it, or may pick from it.
bool shrinks(const Kernel& kernel) {
  return kernel.outputs.empty() ||
         elements(*largest_tensor(kernel.outputs)) < elements(*largest_tensor(kernel.inputs));
}

/// `moved_bytes` go to or come from as many places as the longest index has entries.
Traffic partial(const Kernel& kernel, double bytes, double moved_bytes) {
  double places = 1;
  for (const Tensor& input : std::span(kernel.inputs).subspan(1)) {
    if (input.dtype == DType::int32 || input.dtype == DType::int64)
      places = std::max(places, elements(input));
  }
  return {.bytes = bytes,
          .scattered = moved_bytes / places < 512,
          .touches_part = true,
          .note = "only the elements that it touches"};
}

constexpr Traffic kValueDependent = {.touches_part = true,
                                     .note = "the shapes do not say which bytes it touches"};

Traffic vector_traffic(const Kernel& kernel, Access access) {
  const std::span<const Tensor> inputs = kernel.inputs;
  const double written = total_bytes(kernel.outputs);
  switch (access) {
    case Access::whole: return {total_bytes(inputs) + written};
    case Access::fills: return {written};
    case Access::gathers:
      return partial(
          kernel, std::min(written, bytes_of(inputs[0])) + total_bytes(inputs.subspan(1)) + written, written);
    case Access::scatters: {
      const Tensor* updates = updates_of(kernel);
      if (!updates) return kValueDependent;
      return partial(kernel,
                     total_bytes(inputs.subspan(1)) + std::min(bytes_of(*updates), bytes_of(inputs[0])),
                     bytes_of(*updates));
    }
    case Access::optimizer: return {2 * total_bytes(inputs) - bytes_of(inputs[0])};
    case Access::unknown: break;
  }
  return kValueDependent;
}

}  // namespace

Work count_vector(const WorkClues& clues) {
  const Kernel& kernel = clues.kernel;
  const Tensor* input = largest_tensor(kernel.inputs);
  const Tensor* output = largest_tensor(kernel.outputs);
  // Reductions work on their input's elements, broadcasts on their output's.
  double count = std::max({elements(*input), output ? elements(*output) : 0, 1.0});
  Work work = {.family = WorkFamily::vector, .dtype = input->dtype};
  const VectorType* type = find_vector_type(clues.type);
  if (!type) {
    const bool elementwise = output && input->dims == output->dims && !may_touch_part(kernel, clues.type);
    if (!elementwise) return {.note = "no formula for this type"};
    static constexpr VectorType kAtLeastOne = {Access::whole, 1, false};
    type = &kAtLeastOne;
  }
  if (type->access == Access::scatters && type->ops_per_element > 0) {
    const Tensor* updates = updates_of(kernel);
    count = updates ? elements(*updates) : kUnknown;
    work.dtype = kernel.inputs[0].dtype;
  }
  if (clues.type == "cast" && output && element_bytes(output->dtype) > element_bytes(work.dtype))
    work.dtype = output->dtype;
  work.flops = positive_or_unknown(count * type->ops_per_element);
  work.kind = type->ops_per_element == 0 ? FlopsKind::none
              : !known(work.flops)       ? FlopsKind::unknown
              : type->exact              ? FlopsKind::exact
                                         : FlopsKind::lower_bound;
  return work;
}

Traffic count_traffic(const Kernel& kernel, const std::string& type, const Work& work) {
  if (kernel.inputs.empty() || work.kind == FlopsKind::inconsistent || kernel.engine == Engine::accelerator ||
      communicates(kernel, type))
    return {};
  if (type == "superkernel") return {.note = "a SuperKernel lists tensors that may never leave the chip"};
  // Where a cube operator's count needs tensor values, so do its bytes.
  const bool sized_by_shapes = known(work.flops) && work.kind != FlopsKind::upper_bound &&
                               work.kind != FlopsKind::recorded && !work.skips_input;
  Traffic traffic;
  if (const VectorType* listed = work.on_cube() ? nullptr : find_vector_type(type)) {
    traffic = vector_traffic(kernel, listed->access);
  } else if (work.on_cube() ? !sized_by_shapes : may_touch_part(kernel, type) || shrinks(kernel)) {
    traffic = kValueDependent;
  } else {
    traffic = vector_traffic(kernel, Access::whole);
  }
  traffic.bytes = positive_or_unknown(traffic.bytes);
  const auto largest_bytes = [](const std::vector<Tensor>& tensors) {
    return tensors.empty() ? 0 : static_cast<float>(std::fmin(bytes_of(*largest_tensor(tensors)), 1e30));
  };
  traffic.largest_input_bytes = largest_bytes(kernel.inputs);
  traffic.largest_output_bytes = largest_bytes(kernel.outputs);
  return traffic;
}

}  // namespace opsmith
