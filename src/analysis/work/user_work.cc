#include "analysis/work/user_work.h"

#include <algorithm>
#include <map>

#include "analysis/work/work.h"
#include "base/error.h"
#include "base/text.h"

namespace opsmith {
namespace {

[[noreturn]] void refuse(const std::string& shape, std::string_view cause) {
  fail(
      "--shape '{}': {}. A matmul is m=M,n=N,k=K[,batch=B], MxNxK or its operands, 12x256x256;12x256x32. "
      "A vector kernel is its inputs and outputs, 64x4096;64x4096->64x4096",
      shape, cause);
}

void set_matmul(Kernel& kernel, std::int64_t batch, std::int64_t m, std::int64_t n, std::int64_t k) {
  kernel.inputs = {{{batch, m, k}}, {{batch, k, n}}};
  kernel.outputs = {{{batch, m, n}}};
}

void parse_named_sizes(const std::string& shape, Kernel& kernel) {
  std::map<std::string, int> sizes = {{"b", 1}};
  for (const std::string_view part : split(shape, ',')) {
    const std::vector<std::string_view> sides = split(part, '=');
    const std::string name = fold(sides[0]);
    if (sides.size() != 2 || !is_one_of(name, "m n k b batch")) refuse(shape, "expected m, n, k or batch");
    sizes[name.substr(0, 1)] = parse_count(trim(sides[1]), 0);
  }
  set_matmul(kernel, sizes["b"], sizes["m"], sizes["n"], sizes["k"]);
}

std::vector<Tensor> parse_tensors(const std::string& shape, std::string list) {
  if (contains(list, "x")) std::ranges::replace(list, ',', ';');
  const auto tensors = parse_shapes(list);
  if (!tensors) refuse(shape, "a size is not a whole number");
  return *tensors;
}

/// The output of A[..., M, K] times B[..., K, N], or B[..., N, K] if only that fits.
void complete_matmul(const std::string& shape, Kernel& kernel) {
  const std::vector<std::int64_t> a = kernel.inputs[0].dims;
  if (kernel.inputs.size() == 1 && (a.size() == 3 || a.size() == 4)) {
    set_matmul(kernel, a.size() == 4 ? a[0] : 1, a[a.size() - 3], a[a.size() - 2], a.back());
    return;
  }
  if (kernel.inputs.size() < 2 || a.size() < 2 || kernel.inputs[1].dims.size() < 2)
    refuse(shape, "expected two matrices");
  const std::vector<std::int64_t>& b = kernel.inputs[1].dims;
  std::vector<std::int64_t> out = a.size() >= b.size() ? a : b;
  out[out.size() - 2] = a[a.size() - 2];
  out.back() = b[b.size() - 2] == a.back() ? b.back() : b[b.size() - 2];
  kernel.outputs = {{out}};
}

Kernel described_kernel(const UserWork& user, bool on_cube, DType dtype) {
  Kernel kernel;
  const std::size_t arrow = user.shape.find("->");
  if (contains(user.shape, "=")) {
    parse_named_sizes(user.shape, kernel);
  } else {
    kernel.inputs = parse_tensors(user.shape, user.shape.substr(0, arrow));
    if (arrow != std::string::npos) kernel.outputs = parse_tensors(user.shape, user.shape.substr(arrow + 2));
  }
  if (kernel.outputs.empty() && on_cube) complete_matmul(user.shape, kernel);
  if (kernel.outputs.empty()) kernel.outputs = {*largest_tensor(kernel.inputs)};
  for (std::vector<Tensor>* tensors : {&kernel.inputs, &kernel.outputs}) {
    for (Tensor& tensor : *tensors) {
      if (elements(tensor) <= 0) refuse(user.shape, "a size is missing or 0");
      tensor.dtype = dtype;
    }
  }
  return kernel;
}

}  // namespace

void apply_user_work(const UserWork& user, bool on_cube, Operator& op) {
  const bool assumed = user.dtype == DType::unknown && op.work.dtype == DType::unknown;
  const DType dtype = assumed ? DType::fp16 : user.dtype != DType::unknown ? user.dtype : op.work.dtype;
  Work work = {.family = op.work.on_cube() ? op.work.family
                         : on_cube         ? WorkFamily::matmul
                                           : WorkFamily::vector};
  if (!user.shape.empty()) {
    const bool is_matmul = on_cube || contains(user.shape, "=");
    const Kernel kernel = described_kernel(user, is_matmul, dtype);
    const std::string type = is_matmul ? "matmul" : "add";
    const Work counted = count_work({kernel, type, LogicalShapes({})});
    if (!known(counted.flops)) refuse(user.shape, counted.note);
    op.traffic = count_traffic(kernel, type, counted);
    work.flops = counted.flops;
  }
  work.flops = value_or(user.flops, work.flops);
  work.kind = known(user.flops) ? FlopsKind::user_flops : FlopsKind::user_shape;
  work.dtype = dtype;
  work.note = assumed ? "fp16 is assumed; --dtype says otherwise" : "";
  op.work = work;
}

}  // namespace opsmith
