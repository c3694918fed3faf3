// Layout and sparse_mode are not recorded. The softmax statistics settle the first, and the mask and the
// MAC counter the second.

#include <algorithm>
#include <functional>
#include <optional>

#include "analysis/work/formulas.h"
#include "analysis/work/work.h"
#include "base/text.h"

namespace opsmith {
namespace {

constexpr std::int64_t kCompressedMaskSide = 2048;

// Input slots of the inference operators.
constexpr std::size_t kInferMask = 4;
constexpr std::size_t kInferQueryRope = 24;

struct Operands {
  const Tensor& q;
  const Tensor& k;
  const Tensor& v;
  const Tensor* statistics = nullptr;  ///< softmax_max: [B, N, Sq, 8], or [T, N, 8].
  const Tensor* mask = nullptr;
  const Tensor* lengths = nullptr;  ///< One entry a sequence.
};

double dim(const Tensor& tensor, std::size_t axis) { return static_cast<double>(tensor.dims[axis]); }

Operands find_operands(const Kernel& kernel, bool inference) {
  Operands operands = {kernel.inputs[0], kernel.inputs[1], kernel.inputs[2]};
  const auto is_statistics = [&](const Tensor& tensor) {
    return tensor.dtype == DType::fp32 && tensor.dims.size() >= 3 && tensor.dims.size() <= 4 &&
           tensor.dims.back() == 8 && tensor.dims != operands.q.dims;
  };
  if (!inference && !kernel.outputs.empty() && is_statistics(kernel.outputs[0]))
    operands.statistics = kernel.outputs.data();
  // The gradient leaves absent inputs out, so slots shift.
  for (std::size_t slot = 3; slot < kernel.inputs.size(); ++slot) {
    const Tensor& input = kernel.inputs[slot];
    const bool mask_type = input.dtype == DType::boolean || input.dtype == DType::int8;
    if (!operands.mask && input.dims.size() >= 2 && mask_type) operands.mask = &input;
    if (!operands.lengths && input.dims.size() == 1 && input.dtype == DType::int64) operands.lengths = &input;
    if (!inference && !operands.statistics && is_statistics(input)) operands.statistics = &input;
  }
  const Tensor* in_mask_slot = tensor_at(kernel.inputs, inference ? kInferMask : 6);
  if (!operands.mask && in_mask_slot && in_mask_slot->dims.size() >= 2 && !is_statistics(*in_mask_slot) &&
      in_mask_slot->dims != operands.q.dims) {
    operands.mask = in_mask_slot;
  }
  return operands;
}

bool mask_is(const Tensor* mask, double rows, double columns) {
  return mask && dim(*mask, mask->dims.size() - 2) == rows && dim(*mask, mask->dims.size() - 1) == columns;
}

/// The shape if batch and sequence are on these axes, and nothing contradicts that.
std::optional<AttentionShape> read_as(const Operands& operands, std::size_t batch_axis,
                                      std::size_t sequence_axis) {
  const auto& [q, k, v, statistics, mask, lengths] = operands;
  AttentionShape shape = {dim(q, batch_axis), 1, dim(q, sequence_axis), dim(k, sequence_axis)};
  if (dim(k, batch_axis) != shape.batch || dim(v, batch_axis) != shape.batch ||
      dim(v, sequence_axis) != shape.key_length) {
    return std::nullopt;
  }
  const double q_width = ratio(elements(q), shape.batch * shape.query_length);
  const double k_width = ratio(elements(k), shape.batch * shape.key_length);
  if (std::fmod(q_width, k_width) != 0) return std::nullopt;
  if (q.dims.size() == 4) shape.heads = q_width / dim(q, 3);
  if (statistics) {
    const bool fits = dim(*statistics, 0) == shape.batch && dim(*statistics, 2) == shape.query_length;
    if (!fits || (q.dims.size() == 4 && dim(*statistics, 1) != shape.heads)) return std::nullopt;
    shape.heads = dim(*statistics, 1);
  }
  shape.qk_dim = q_width / shape.heads;
  if (shape.qk_dim != std::floor(shape.qk_dim) || (statistics && std::fmod(k_width, shape.qk_dim) != 0))
    return std::nullopt;
  shape.v_dim = shape.qk_dim * elements(v) / elements(k);
  return shape;
}

/// BSH or SBH; BSND or BNSD. More than one if the tensors cannot tell them apart.
std::vector<AttentionShape> possible_shapes(const Operands& operands, bool inference) {
  std::vector<AttentionShape> shapes;
  const auto consider = [&](std::size_t batch_axis, std::size_t sequence_axis) {
    const auto shape = read_as(operands, batch_axis, sequence_axis);
    const auto same_work = [&](const AttentionShape& other) {
      return attention_flops(other, Mask::none) == attention_flops(*shape, Mask::none);
    };
    if (shape && std::ranges::none_of(shapes, same_work)) shapes.push_back(*shape);
  };
  consider(0, 1);
  if (operands.q.dims.size() == 4) consider(0, 2);
  if (operands.q.dims.size() == 3 && !inference) consider(1, 0);
  const auto fits_mask = [&](const AttentionShape& shape) {
    return mask_is(operands.mask, shape.query_length, shape.key_length);
  };
  if (std::ranges::any_of(shapes, fits_mask)) std::erase_if(shapes, std::not_fn(fits_mask));
  return shapes;
}

Work at_most(double flops, std::string_view note) {
  return {.flops = flops, .kind = FlopsKind::upper_bound, .may_overstate = true, .note = note};
}

Work apply_mask(const AttentionShape& shape, const Tensor* mask, double counter_flops) {
  const double dense = attention_flops(shape, Mask::none);
  if (!mask) return {.flops = dense, .kind = FlopsKind::dense, .note = "no mask"};
  // This mask stands for a triangle or a band. One of the sequences' own size may hold anything.
  const bool compressed = mask_is(mask, kCompressedMaskSide, kCompressedMaskSide) &&
                          !mask_is(mask, shape.query_length, shape.key_length);
  if (!compressed && !counter_rules_out(dense, counter_flops)) {
    const bool counted = known(counter_flops);
    return {
        .flops = dense,
        .kind = FlopsKind::dense,
        .may_overstate = !counted,
        .note = counted
                    ? "the MAC counter shows that the mask saves no work"
                    : "without a MAC counter a causal mask cannot be ruled out, which would halve the count"};
  }
  const double top_left = attention_flops(shape, Mask::causal_top_left);
  const double bottom_right = attention_flops(shape, Mask::causal_bottom_right);
  const double more = std::max(top_left, bottom_right);
  const double fewer = std::min(top_left, bottom_right);
  if (counter_rules_out(more, counter_flops)) {
    if (counter_rules_out(fewer, counter_flops) || counter_flops > 1.5 * fewer) {
      return at_most(more, "the MAC counter shows a sparser mask than causal, such as a band");
    }
    return {.flops = fewer, .kind = FlopsKind::causal, .note = "aligned as the MAC counter shows"};
  }
  if (!known(counter_flops)) {
    return {.flops = more,
            .kind = FlopsKind::causal,
            .may_overstate = true,
            .note = "without a MAC counter a band mask cannot be ruled out"};
  }
  return {.flops = more,
          .kind = FlopsKind::causal,
          .note = compressed ? "compressed mask, confirmed by the MAC counter"
                             : "the MAC counter rules out the dense count"};
}

/// The only integer matrix among an inference operator's inputs; its slot depends on the operator.
bool has_block_table(const Kernel& kernel) {
  return std::ranges::any_of(kernel.inputs, [](const Tensor& input) {
    return input.dims.size() == 2 && input.dtype == DType::int32;
  });
}

/// TND: sequences are concatenated, and their lengths are tensor values.
bool is_concatenated(const Operands& operands) {
  if (operands.q.dims.size() != 3) return false;
  if (operands.statistics) return operands.statistics->dims.size() == 3;
  // Otherwise it is BSH, which has one length for each entry of both tensors' first axis.
  return operands.lengths &&
         (dim(*operands.lengths, 0) != dim(operands.q, 0) || operands.q.dims[0] != operands.k.dims[0]);
}

}  // namespace

Work count_attention(const WorkClues& clues) {
  const Kernel& kernel = clues.kernel;
  const bool inference = !clues.type.starts_with("flashattentionscore");
  if (inference &&
      !is_one_of(clues.type, "fusedinferattentionscore promptflashattention increflashattention")) {
    return {.note = "this attention operator's layout and sparsity are not known"};
  }
  if (inference && has_block_table(kernel)) {
    return {.note = "with a paged cache the sequence lengths are tensor values, not shapes"};
  }
  const auto is_operand = [&](const Tensor& tensor) {
    return tensor.dims.size() == kernel.inputs[0].dims.size() && tensor.dims.size() >= 3 &&
           tensor.dims.size() <= 4 && elements(tensor) > 0;
  };
  if (kernel.inputs.size() < 3 ||
      !std::all_of(kernel.inputs.begin(), kernel.inputs.begin() + 3, is_operand)) {
    return {.note = "the first three inputs are not query, key and value"};
  }
  const Operands operands = find_operands(kernel, inference);
  const bool concatenated = is_concatenated(operands);
  std::vector<AttentionShape> shapes =
      concatenated ? std::vector<AttentionShape>{{1, dim(operands.q, 1), dim(operands.q, 0),
                                                  dim(operands.k, 0), dim(operands.q, 2), dim(operands.v, 2)}}
                   : possible_shapes(operands, inference);
  if (shapes.empty() && operands.statistics) {
    return {.kind = FlopsKind::inconsistent, .note = "query, key, value and softmax_max fit no layout"};
  }
  // Padding a single query to a tile multiplies the counted work by 16, not by more.
  const auto far_too_small = [&](const AttentionShape& shape) {
    return clues.counter_flops_at_fp16 > 32 * attention_flops(shape, Mask::none);
  };
  if (shapes.size() > 1) std::erase_if(shapes, far_too_small);
  if (shapes.size() != 1) return {.note = "the layout is not recorded, and the shapes do not settle it"};

  AttentionShape& shape = shapes[0];
  shape.backward = contains(clues.type, "grad");
  const double head_dim =
      operands.statistics || operands.q.dims.size() == 4 || concatenated ? shape.qk_dim : kUnknown;
  if (const Tensor* rope = inference ? tensor_at(kernel.inputs, kInferQueryRope) : nullptr) {
    shape.qk_dim *= 1 + elements(*rope) / elements(operands.q);
  }
  const bool one_sequence = concatenated && !inference && operands.lengths && dim(*operands.lengths, 0) == 1;
  if (!one_sequence && (concatenated || (inference && operands.lengths))) {
    Work work = at_most(attention_flops(shape, Mask::none),
                        "the sequence lengths are tensor values; counted at their largest");
    work.head_dim = head_dim;
    return work;
  }
  const bool rate_is_fp16 = element_bytes(operands.q.dtype) == 2;
  Work work = apply_mask(shape, operands.mask, rate_is_fp16 ? clues.counter_flops_at_fp16 : kUnknown);
  work.head_dim = head_dim;
  work.query_length = shape.query_length;
  work.key_length = shape.key_length;
  return work;
}

}  // namespace opsmith
