#include "analysis/calculator.h"
#include "analysis/identify_chip.h"
#include "app/command.h"
#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

namespace opsmith {
namespace {

double time_argument_us(const Arguments& arguments) {
  const int given =
      int{arguments.has("time")} + int{arguments.has("time-us")} + int{arguments.has("time-ms")};
  if (given != 1) fail("give the time once: --time 170us, --time-us 170 or --time-ms 0.17");
  if (arguments.has("time")) return parse_time_us(arguments.text("time"));
  return value_or(arguments.positive("time-us"), 1000 * arguments.positive("time-ms"));
}

double size(const Arguments& arguments, std::string_view name, double fallback = 1) {
  const std::optional<int> value = arguments.count(name, 1);
  return value ? *value : fallback;
}

/// "3" or "3x5", for height and width.
std::pair<double, double> size_pair(const Arguments& arguments, std::string_view name, int least) {
  if (!arguments.has(name)) return {least, least};
  const auto sizes = parse_shapes(arguments.text(name));
  const std::vector<std::int64_t> dims =
      sizes && sizes->size() == 1 ? sizes->front().dims : std::vector<std::int64_t>();
  if (dims.empty() || dims.size() > 2 || std::min(dims.front(), dims.back()) < least) {
    fail("--{} '{}': expected a whole number from {} up, or HEIGHTxWIDTH", name, arguments.text(name), least);
  }
  return {static_cast<double>(dims.front()), static_cast<double>(dims.back())};
}

Derivation matmul(const Arguments& arguments) {
  return derive_matmul(size(arguments, "batch"), size(arguments, "m"), size(arguments, "n"),
                       size(arguments, "k"));
}

Derivation attention(const Arguments& arguments) {
  const double heads = size(arguments, "heads");
  const double length = size(arguments, "seq");
  const double head_dim = size(arguments, "head-dim");
  if (std::fmod(heads, size(arguments, "kv-heads")) != 0) fail("--kv-heads must divide --heads");
  const int mode = arguments.count("sparse-mode", 0).value_or(arguments.has("causal") ? 3 : 0);
  if (mode > 3 || (mode < 2 && arguments.has("causal")))
    fail("--sparse-mode is 0 or 1 (dense), 2 (causal, top left) or 3 (causal, bottom right)");
  return derive_attention({size(arguments, "batch"), heads, length, size(arguments, "kv-seq", length),
                           head_dim, size(arguments, "v-head-dim", head_dim), arguments.has("backward")},
                          mode < 2    ? Mask::none
                          : mode == 2 ? Mask::causal_top_left
                                      : Mask::causal_bottom_right);
}

Derivation conv(const Arguments& arguments) {
  const auto input = size_pair(arguments, "size", 1);
  const auto kernel = size_pair(arguments, "kernel", 1);
  const auto stride = size_pair(arguments, "stride", 1);
  const auto padding = size_pair(arguments, "padding", 0);
  const auto dilation = size_pair(arguments, "dilation", 1);
  return derive_conv(
      {size(arguments, "batch"), size(arguments, "cin"), size(arguments, "cout"), size(arguments, "groups"),
       conv_output_size(input.first, kernel.first, stride.first, padding.first, dilation.first),
       conv_output_size(input.second, kernel.second, stride.second, padding.second, dilation.second),
       kernel.first, kernel.second});
}

Derivation flops(const Arguments& arguments) {
  if (arguments.has("count") == arguments.has("flops"))
    fail("give the FLOP count once: opsmith mfu flops 3.4e10 --time 170us");
  return derive_flops(parse_flops(arguments.text("count") + arguments.text("flops")));
}

template <Derivation (*derive)(const Arguments&)>
int run_mfu(const Arguments& arguments, const Context& context) {
  const double time_us = time_argument_us(arguments);
  std::vector<std::string> no_profile_to_contradict;
  const ChipChoice chip =
      choose_chip(load_chips(arguments), {arguments.text("chip")}, {}, {}, no_profile_to_contradict);
  const DType dtype = arguments.has("dtype") ? dtype_argument(arguments) : DType::fp16;
  const Calculation result = calculate_mfu(derive(arguments), time_us, dtype, chip,
                                           arguments.positive("peak-tflops"), arguments.has("vector"));
  if (!result.warning.empty()) context.warn(result.warning);
  context.show(calculation_view(result));
  return 0;
}

std::vector<Option> with_common_options(std::vector<Option> options) {
  options.insert(options.end(), {{"time", "TIME", "The duration with its unit: 170us, 1.5ms, 2s"},
                                 {"time-us", "X", "The duration in microseconds"},
                                 {"time-ms", "X", "The duration in milliseconds"},
                                 {"dtype", "TYPE", "The input type, which sets the peak (default: fp16)"},
                                 kChipOption,
                                 kChipFileOption,
                                 {"peak-tflops", "X", "The peak for that type, in place of a chip's"}});
  return options;
}

constexpr Option required(std::string_view name, std::string_view help) {
  return {name, "N", help, Option::Kind::value, true};
}
constexpr Option kBatch = {"batch,b", "N", "Batch size (default: 1)"};

}  // namespace

std::vector<Command> mfu_commands() {
  return {
      {"mfu", "Work out an MFU from a shape and a time, step by step",
       "opsmith mfu matmul --m 4096 --n 4096 --k 1024 --time 170us --chip 910B4\nopsmith mfu attention "
       "--help"},
      {"mfu matmul", "A matmul, or a batch of them",
       "opsmith mfu matmul --m 4096 --n 4096 --k 1024 --time 170us --chip 910B4\n"
       "opsmith mfu matmul --batch 12 --m 256 --n 32 --k 256 --time-us 5.4 --dtype int8 --chip 910B2",
       with_common_options({required("m", "Rows of the result"), required("n", "Columns of the result"),
                            required("k", "The inner dimension"), kBatch}),
       run_mfu<matmul>},
      {"mfu attention", "Flash attention, forward or backward",
       "opsmith mfu attention --heads 16 --seq 4096 --head-dim 128 --causal --time 877us --chip 910B4",
       with_common_options({required("heads", "Query heads"),
                            required("seq,seq-len,sq", "Query length"),
                            required("head-dim,dim", "Head size of query and key"),
                            kBatch,
                            {"kv-seq,seq-kv,skv", "N", "Key length (default: the query's)"},
                            {"kv-heads", "N", "Key heads; fewer of them save no FLOPs"},
                            {"v-head-dim", "N", "Head size of the value (default: the query's)"},
                            {"causal", "", "A causal mask, aligned bottom right", Option::Kind::flag},
                            {"sparse-mode", "N", "2 or 3: causal, aligned top left or bottom right"},
                            {"backward", "", "The gradient, recomputation included", Option::Kind::flag}}),
       run_mfu<attention>},
      {"mfu conv", "A 2-D convolution, or either of its gradients",
       "opsmith mfu conv --batch 32 --cin 64 --cout 192 --size 27 --kernel 5 --padding 2 --time 159us --chip "
       "910B2",
       with_common_options({required("cin", "Input channels"),
                            required("cout", "Output channels"),
                            required("size", "Input height and width: 224 or 224x192"),
                            required("kernel", "Filter height and width"),
                            kBatch,
                            {"stride", "N", "Default: 1"},
                            {"padding", "N", "On each side (default: 0)"},
                            {"dilation", "N", "Default: 1"},
                            {"groups", "N", "Default: 1"}}),
       run_mfu<conv>},
      {"mfu flops", "A bare count of operations",
       "opsmith mfu flops 3.4e10 --time 170us --chip 910B4\nopsmith mfu flops 15360 --vector --time 7.26us "
       "--chip 910B4",
       with_common_options({{"count", "COUNT", "Operations, such as 3.4e10 or 34G; a multiply-add is two",
                             Option::Kind::positional},
                            {"flops", "COUNT", "The same as an option"},
                            {"vector", "", "Hold them against the vector peak", Option::Kind::flag}}),
       run_mfu<flops>},
  };
}

}  // namespace opsmith
