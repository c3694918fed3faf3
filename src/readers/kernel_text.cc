#include "readers/kernel_text.h"

#include <map>

#include "base/text.h"

namespace opsmith {
namespace {

Layout parse_layout(std::string_view text) {
  std::string word = fold(text);
  if (word.starts_with("format")) word.erase(0, 6);
  if (word.empty() || is_one_of(word, "nd ncl nchw ncdhw null")) return Layout::plain;
  if (word.starts_with("fractalnz")) return Layout::fractal_nz;
  if (word.starts_with("fractalz")) return Layout::fractal_z;
  if (is_one_of(word, "nc1hwc0 ndc1hwc0 nc1hwc0c04")) return Layout::nc1hwc0;
  return is_one_of(word, "nhwc ndhwc nlc hwcn dhwcn") ? Layout::channels_last : Layout::other;
}

/// Sets `member` of each tensor from a list such as "FLOAT;INT64". A profile has few distinct lists.
template <typename T>
void set_each(std::vector<Tensor>& tensors, T Tensor::* member, const std::string& list,
              T (*parse)(std::string_view)) {
  thread_local std::map<std::string, std::vector<T>> parsed;
  if (parsed.size() > 4096) parsed.clear();
  const auto [entry, is_new] = parsed.try_emplace(list);
  if (is_new) {
    for (const std::string_view word : split(list, ';')) entry->second.push_back(parse(word));
  }
  for (std::size_t i = 0; i < std::min(tensors.size(), entry->second.size()); ++i) {
    tensors[i].*member = entry->second[i];
  }
}

std::vector<Tensor> parse_tensors(const std::string& shapes, const std::string& dtypes,
                                  const std::string& layouts) {
  if (shapes.empty()) return {};
  std::vector<Tensor> tensors = parse_shapes(shapes).value_or(std::vector<Tensor>());
  set_each(tensors, &Tensor::dtype, dtypes, parse_dtype);
  set_each(tensors, &Tensor::layout, layouts, parse_layout);
  return tensors;
}

}  // namespace

Engine parse_engine(std::string_view text) {
  const std::string word = fold(text);
  if (is_one_of(word, "aicore cube kernelaicore")) return Engine::ai_core;
  if (is_one_of(word, "aivectorcore vector aiv kernelaivec")) return Engine::vector;
  if (is_one_of(word, "mixaic mix")) return Engine::mix_cube;
  if (word == "mixaiv") return Engine::mix_vector;
  if (is_one_of(word, "aicpu kernelaicpu")) return Engine::cpu;
  if (word == "communication" || word.starts_with("hccl")) return Engine::communication;
  if (word.starts_with("placeholder")) return Engine::placeholder;
  return word.starts_with("dsa") || word.starts_with("dvpp") ? Engine::accelerator : Engine::unknown;
}

Kernel parse_kernel(const std::function<std::string(KernelField)>& text_of) {
  using enum KernelField;
  Kernel kernel = {
      .name = text_of(name),
      .type = text_of(type),
      .engine = parse_engine(text_of(engine)),
      .blocks = parse_count(text_of(blocks), 0),
      .mix_blocks = parse_count(text_of(mix_blocks), 0),
      .inputs = parse_tensors(text_of(input_shapes), text_of(input_dtypes), text_of(input_layouts)),
      .outputs = parse_tensors(text_of(output_shapes), text_of(output_dtypes), text_of(output_layouts)),
  };
  if (known(parse_number(kernel.type))) kernel.type.clear();  // An id that the profiler failed to look up.
  if (kernel.name.empty()) kernel.name = kernel.type.empty() ? name_of(kernel.engine) : kernel.type;
  // Collectives are driven by tasks on the AI CPU or the vector cores, which msprof does not count as
  // compute.
  const std::string& text = kernel.name;
  if (text.starts_with("hcom") || text.starts_with("RunAicpuRpcSrv") || text.ends_with("AicpuKernel") ||
      text.ends_with("AivKernel")) {
    kernel.engine = Engine::communication;
  }
  if (const std::string word = fold(text_of(state)); !word.empty()) kernel.static_shape = word == "static";
  if (const std::string word = fold(text_of(hf32)); !word.empty())
    kernel.hf32 = is_one_of(word, "yes true 1");
  return kernel;
}

}  // namespace opsmith
