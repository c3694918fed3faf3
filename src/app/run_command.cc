#include "app/command.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/units.h"
#include "execute/execute.h"

namespace opsmith {
namespace {

constexpr int kMaxThreads = 1024;

ExecuteOptions options_of(const Arguments& arguments) {
  // Apart, since g++ 12 destroys a nested aggregate twice if a later initialiser throws.
  const int threads = arguments.count("threads", 1).value_or(static_cast<int>(worker_count()));
  ExecuteOptions options = {.build = {arguments.all("files"), arguments.all("define"),
                                      arguments.all("include"), arguments.text("compiler")},
                            .arguments = arguments.all("args"),
                            .chip = arguments.text("chip"),
                            .threads = std::min(threads, kMaxThreads),
                            .keep = arguments.has("keep"),
                            .report_path = arguments.text("output")};
  if (arguments.has("auto-sync")) {
    const std::string mode = arguments.text("auto-sync");
    if (!is_one_of(mode, "on off")) fail("--auto-sync '{}': expected on or off", mode);
    options.auto_sync = mode == "on";
  }
  if (arguments.has("time-limit")) options.time_limit_s = parse_time_us(arguments.text("time-limit")) / 1e6;
  options.memory_limit_gib = value_or(arguments.positive("memory-limit"), options.memory_limit_gib);
  for (const std::string& definition : options.build.definitions) {
    const std::string name = definition.substr(0, definition.find_first_of("=("));
    if (fold(name).size() + std::ranges::count(name, '_') != name.size() || name.empty() ||
        contains(definition, "\n"))
      fail("-D '{}': expected NAME or NAME=VALUE", definition);
  }
  return options;
}

int run_program(const Arguments& arguments, const Context& context) {
  const Execution execution = execute(options_of(arguments), load_chips(arguments));
  context.show(execution_view(execution));
  if (!execution.obstacle.empty()) throw Error(execution.obstacle);
  return execution.passed() ? 0 : 1;
}

}  // namespace

std::vector<Command> run_commands() {
  return {{"run",
           "Run an Ascend C program on a virtual 910B, and report its races and memory faults",
           "opsmith run add.asc\n"
           "opsmith run kernel.asc main.cpp -DTILE=256 -Iinclude -- input.bin\n"
           "opsmith run add.asc --auto-sync off -o report.sarif",
           {{"files", "FILE", "The program's sources, host main included", Option::Kind::positionals, true},
            {"define,D", "NAME[=VALUE]", "Define a macro", Option::Kind::values},
            {"include,I", "FOLDER", "Search this folder for headers", Option::Kind::values},
            {"auto-sync", "on|off",
             "The vendor compiler's --cce-auto-sync (default: by the build files, else on)"},
            kChipOption,
            kChipFileOption,
            {"compiler", "CXX", "The host compiler (default: $CXX, else clang++, else g++)"},
            {"threads", "N", "Threads that run the cores (default: one for each CPU, up to 16)"},
            {"time-limit", "TIME", "End the program after this long (default: 60s)"},
            {"memory-limit", "GIB", "End the program if it takes more memory (default: 8)"},
            {"keep", "", "Build for a debugger, and leave the program in ./NAME.opsmith", Option::Kind::flag},
            {"args", "", "The program's arguments", Option::Kind::rest}},
           run_program,
           true}};
}

}  // namespace opsmith
