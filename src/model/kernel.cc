#include "model/kernel.h"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <memory>

#include "base/text.h"

namespace opsmith {
namespace {

constexpr std::size_t kMaxRank = 16;

std::optional<Tensor> parse_shape(std::string_view text) {
  std::array<std::int64_t, kMaxRank> dims = {};
  std::size_t rank = 0;
  for (text = trim(text, " \"[]()"); !text.empty(); text = trim(text, " ")) {
    if (rank == kMaxRank) return std::nullopt;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), dims[rank]);
    if (error != std::errc() || dims[rank++] < 0) return std::nullopt;
    text = trim(text.substr(end - text.data()), " ");
    if (text.empty()) break;
    if (!contains(",xX", text.substr(0, 1)) || text.size() == 1) return std::nullopt;
    text.remove_prefix(1);
  }
  return Tensor{.dims = {dims.begin(), dims.begin() + rank}};
}

/// "_Z3addIfEvPT_" gives "add<float>".
std::string demangled(const std::string& name) {
  if (!name.starts_with("_Z") || name.size() > 1024) return name;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!text) return name;
  std::string_view call = text.get();
  if (call.starts_with("void ")) call.remove_prefix(5);
  return std::string(call.substr(0, call.find('(', 1)));
}

}  // namespace

double elements(const Tensor& tensor) {
  double count = tensor.dims.empty() ? 0 : 1;
  for (const std::int64_t dim : tensor.dims) count *= static_cast<double>(dim);
  return count;
}

double bytes_of(const Tensor& tensor) {
  return tensor.dims.empty() ? 0 : elements(tensor) * element_bytes(tensor.dtype);
}

double total_bytes(std::span<const Tensor> tensors) {
  double bytes = 0;
  for (const Tensor& tensor : tensors) bytes += bytes_of(tensor);
  return bytes;
}

const Tensor* largest_tensor(const std::vector<Tensor>& tensors) {
  return tensors.empty() ? nullptr : &*std::ranges::max_element(tensors, {}, elements);
}

std::string shapes_text(const std::vector<Tensor>& tensors) {
  std::string text;
  for (const Tensor& tensor : tensors) {
    for (std::size_t axis = 0; axis < tensor.dims.size(); ++axis) {
      text += axis > 0 ? "x" : text.empty() ? "" : ", ";
      text += fmt::format_int(tensor.dims[axis]).c_str();
    }
  }
  return text;
}

std::optional<std::vector<Tensor>> parse_shapes(std::string_view text) {
  const std::vector<std::string_view> shapes = split(text, ';');
  std::vector<Tensor> tensors;
  tensors.reserve(shapes.size());
  for (const std::string_view shape : shapes) {
    std::optional<Tensor> tensor = parse_shape(shape);
    if (!tensor) return std::nullopt;
    tensors.push_back(std::move(*tensor));
  }
  return tensors;
}

std::string_view name_of(Engine engine) {
  static constexpr std::array kNames = {"",    "ai_core",       "vector",      "mix_cube",   "mix_vector",
                                        "cpu", "communication", "accelerator", "placeholder"};
  return kNames[static_cast<std::size_t>(engine)];
}

std::string kernel_label(std::string_view name) { return shorten(demangled(std::string(name)), 48); }

}  // namespace opsmith
