#include "analysis/work/work.h"

#include <array>

#include "base/text.h"

namespace opsmith {
namespace {

struct CubeFamily {
  std::string_view type_parts;
  WorkFamily family;
  Work (*count)(const WorkClues&);
};

constexpr auto kCubeFamilies = std::to_array<CubeFamily>({
    {"attentionscoregrad", WorkFamily::attention_grad, count_attention},
    {"attention", WorkFamily::attention, count_attention},
    {"matmul gemm", WorkFamily::matmul, count_matmul},
    {"conv2d conv3d", WorkFamily::conv, count_conv},
});

/// "..._start_static_kernel_RmsNorm_<hash>..." gives "RmsNorm_<hash>".
std::string_view wrapped_kernel(std::string_view name, std::string_view marker) {
  const std::size_t at = name.find(marker);
  if (at == std::string_view::npos) return "";
  name.remove_prefix(at + marker.size());
  return name.substr(0, name.find('_', name.find('_') + 1));
}

}  // namespace

std::string effective_type(const Kernel& kernel) {
  if (kernel.type == "SuperKernel" && kernel.outputs.size() == 1) {
    const std::string_view first = wrapped_kernel(kernel.name, "_start_static_kernel_");
    if (!first.empty() && first == wrapped_kernel(kernel.name, "_end_static_kernel_")) {
      return fold(first.substr(0, first.find('_')));
    }
  }
  return fold(kernel.type);
}

bool communicates(const Kernel& kernel, const std::string& type) {
  // Not "broadcast": BroadcastTo is a local operator.
  return kernel.engine == Engine::communication ||
         contains_one_of(
             type, "allreduce allgather reducescatter alltoall moedistribute distributebarrier hcom hccl");
}

Work count_work(const WorkClues& clues) {
  const Kernel& kernel = clues.kernel;
  if (kernel.engine == Engine::cpu || kernel.engine == Engine::accelerator ||
      (communicates(kernel, clues.type) && !contains(clues.type, "matmul")))
    return {};
  for (const CubeFamily& row : kCubeFamilies) {
    if (kernel.engine == Engine::vector || !contains_one_of(clues.type, row.type_parts)) continue;
    Work work = kernel.inputs.empty() ? Work{.note = "the profile has no shapes"} : row.count(clues);
    work.family = row.family;
    if (work.dtype == DType::unknown && !kernel.inputs.empty())
      work.dtype = cube_dtype(kernel, kernel.inputs[0]);
    if (known(kernel.recorded_flops) && (work.may_overstate || !known(work.flops))) {
      work.flops = kernel.recorded_flops;
      work.kind = FlopsKind::recorded;
      work.may_overstate = false;
      work.note = "counted by the framework";
    }
    return work;
  }
  if (kernel.inputs.empty()) return {.note = "the profile has no shapes"};
  if (clues.type == "superkernel")
    return {.note = "a SuperKernel does not say which tensors belong to which operator"};
  if (kernel.engine == Engine::mix_cube || clues.counter_flops_at_fp16 > 0)
    return {.note = "no formula for this type"};
  return count_vector(clues);
}

}  // namespace opsmith
