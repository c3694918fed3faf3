#include <algorithm>

#include "analysis/diagnose.h"
#include "app/command.h"
#include "base/error.h"
#include "base/units.h"

namespace opsmith {
namespace {

DiagnoseOptions options_of(const Arguments& arguments) {
  // One by one, since g++ 12 destroys a nested aggregate twice if a later initialiser throws.
  DiagnoseOptions options = {.op = arguments.text("op"), .tasks = arguments.has("tasks")};
  options.chip = {arguments.text("chip"), arguments.positive("peak-tflops")};
  options.rank = arguments.count("rank", 0);
  options.step = arguments.count("step", 0);
  options.user_work = {.shape = arguments.text("shape"), .dtype = dtype_argument(arguments)};
  if (arguments.has("peak-memory-bw"))
    options.chip.memory_gbs = parse_bandwidth_gbs(arguments.text("peak-memory-bw"));
  if (arguments.has("flops")) options.user_work.flops = parse_flops(arguments.text("flops"));
  if (arguments.has("dtype") && !options.user_work.given()) fail("--dtype goes with --shape or --flops");
  return options;
}

int run_diagnose(const Arguments& arguments, const Context& context) {
  const DiagnoseOptions options = options_of(arguments);
  const std::optional<std::size_t> top = arguments.count("top", 1);
  const ChipTable chips = load_chips(arguments);
  if (arguments.has("chip")) require_chip(chips, options.chip.name);  // Before a long read.

  const auto report = std::make_shared<const Report>(
      diagnose(read_profile(arguments.all("paths"), context.progress), chips, options));
  std::ranges::for_each(report->warnings, context.warn);
  context.show(report_view(*report, top));
  context.discard(report);
  return 0;
}

}  // namespace

std::vector<Command> diagnose_commands() {
  return {{"diagnose",
           "Say where a profile's time went, why, and what to change first",
           "opsmith diagnose PROF_000001_*/\n"
           "opsmith diagnose rank_*_ascend_pt --step 13 -o report.md\n"
           "opsmith diagnose kernel_details.csv --op MatMulV3 --top 20\n"
           "opsmith diagnose OPPROF_*/ --shape m=4096,n=4096,k=1024 --dtype bf16",
           {{"paths", "PATH", "Files or folders from msprof, msprof op or torch_npu",
             Option::Kind::positionals, true},
            {"rank", "N", "Only this rank, or this device if there are no ranks"},
            {"step", "N", "Only this step"},
            {"op", "NAME", "Only operators with this name or type, or with it as a part"},
            {"top", "N", "How many findings and operators to show"},
            {"tasks", "", "Also list each row's FLOPs and MFU", Option::Kind::flag},
            kChipOption,
            kChipFileOption,
            {"peak-tflops", "X", "The fp16 cube peak; other types keep their ratio to it"},
            {"peak-memory-bw", "X", "The memory bandwidth: 1600 (GB/s) or 1.6TB/s"},
            {"shape", "SHAPE", "One launch's shape: m=M,n=N,k=K[,batch=B], or '64x4096;64x4096->64x4096'"},
            {"flops", "X", "One launch's operations: 3.4e10 or 34G"},
            {"dtype", "TYPE", "The type for --shape and --flops (default: fp16)"}},
           run_diagnose}};
}

}  // namespace opsmith
