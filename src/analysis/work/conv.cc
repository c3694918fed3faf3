// Every output position meets every filter element once, whatever the stride, dilation or grouping.

#include "analysis/work/formulas.h"
#include "analysis/work/work.h"
#include "base/text.h"

namespace opsmith {
namespace {

/// Without the size vectors and the bias, which the plain variants list and the D variants do not.
std::vector<const Tensor*> maps_and_filter(const Kernel& kernel) {
  std::vector<const Tensor*> operands;
  for (const Tensor& tensor : kernel.inputs) {
    if (tensor.dims.size() >= 4 && operands.size() < 2) operands.push_back(&tensor);
  }
  if (!kernel.outputs.empty() && kernel.outputs[0].dims.size() >= 4)
    operands.push_back(kernel.outputs.data());
  return operands;
}

double channels_of(const Tensor* map) {
  if (!map || map->dims.size() < 4) return kUnknown;
  const auto& dims = map->dims;
  if (map->layout == Layout::nc1hwc0)
    return static_cast<double>(dims[dims.size() - 4]) * static_cast<double>(dims.back());
  if (map->layout == Layout::channels_last) return static_cast<double>(dims.back());
  return map->layout == Layout::plain ? static_cast<double>(dims[1]) : kUnknown;
}

/// The filter's true size: from its own conversion, or else from those of both feature maps.
double logical_filter_elements(const Tensor& filter, const Tensor& x, const Tensor& y,
                               const LogicalShapes& shapes) {
  if (const Tensor* logical = shapes.find(filter)) return elements(*logical);
  const bool ungrouped = std::fmod(elements(filter), channels_of(&x) * channels_of(&y)) == 0;
  if (!ungrouped) return kUnknown;
  const double taps = elements(filter) / channels_of(&x) / channels_of(&y);
  return taps * channels_of(shapes.find(x)) * channels_of(shapes.find(y));
}

}  // namespace

Work count_conv(const WorkClues& clues) {
  const std::vector<const Tensor*> operands = maps_and_filter(clues.kernel);
  if (operands.size() != 3) return {.note = "the operands are not two feature maps and a filter"};
  // Named as in the forward pass: y = conv(x, filter).
  const Tensor* x = operands[0];
  const Tensor* filter = operands[1];
  const Tensor* y = operands[2];
  if (contains(clues.type, "backpropfilter")) {
    std::swap(filter, y);
  } else if (contains_one_of(clues.type, "backpropinput transpose")) {
    const bool filter_first =
        operands[0]->layout == Layout::fractal_z ||
        (operands[1]->layout != Layout::fractal_z && contains(clues.type, "backpropinput"));
    filter = operands[filter_first ? 0 : 1];
    y = operands[filter_first ? 1 : 0];
    x = operands[2];
  }
  const double positions = ratio(elements(*y), channels_of(y));
  if (!known(positions)) return {.note = "the feature map's format is not one that opsmith knows"};

  Work work = {.flops = conv_flops(positions, elements(*filter)),
               .kind = FlopsKind::exact,
               .dtype = cube_dtype(clues.kernel, *operands[0])};
  // A blocked depthwise filter is a diagonal in each 16 x 16 fractal.
  const bool diagonal = contains(clues.type, "depthwise") && filter->layout == Layout::fractal_z;
  const double logical_flops =
      diagonal ? work.flops / 16
               : conv_flops(positions, logical_filter_elements(*filter, *x, *y, clues.logical));
  const bool one_tap = elements(*filter) == channels_of(x) * channels_of(y);
  work.skips_input = one_tap && elements(*x) / channels_of(x) > positions;
  if (logical_flops != work.flops) {
    work.kind = FlopsKind::padded;
    work.logical_flops = logical_flops;
    work.note = "counted from the stored filter, whose channels are padded";
  }
  return work;
}

}  // namespace opsmith
