#include "execute/execute.h"

#include <csignal>
#include <cstring>

#include "base/error.h"
#include "base/text.h"
#include "execute/child.h"
#include "execute/findings.h"
#include "model/wire.h"
#include "toolchain/cache.h"
#include "toolchain/device_code.h"
#include "toolchain/diagnostics.h"
#include "toolchain/project.h"

namespace opsmith {
namespace {

namespace fs = std::filesystem;

constexpr int kArchitecture = 2201;
constexpr double kGib = 1 << 30;

ChipChoice choose_chip(const std::string& option, const toolchain::Project& project, const ChipTable& chips) {
  const bool from_project = option.empty() && !project.chip.empty();
  const std::string name = from_project ? project.chip : option.empty() ? "A2" : option;
  const bool is_known = find_chip(chips, name) || find_family(chips, name);
  ChipChoice choice = {.chip = is_known || !from_project ? require_chip(chips, name) : Chip(),
                       .source = from_project     ? project.chip_source
                                 : option.empty() ? ""
                                                  : "--chip"};
  if (choice.chip.arch != kArchitecture) {
    fail("{} (from {}) is not supported yet: only dav-2201, the 910B, runs{}", name, choice.source,
         from_project ? "; if the code suits that too, add --chip 910B" : "");
  }
  if (!known(choice.chip.cube_cores) || !known(choice.chip.vector_cores))
    fail("{}: its cores are not known", name);
  if (!find_chip(chips, name)) choice.remark = choice.source.empty() ? "assumed" : "variant assumed";
  return choice;
}

void check_report_path(const std::string& path, const std::set<std::string>& user_files) {
  for (const std::string& file : user_files) {
    std::error_code absent;
    if (fs::equivalent(file, path, absent)) fail("-o {}: that is a source file, and would be lost", path);
  }
}

/// Copies the program out of the cache, with its settings, and returns its new path.
std::string keep(const toolchain::Program& program, const std::string& source, RunSettings settings) {
  const std::string name = fs::path(source).stem();
  const fs::path folder = name + ".opsmith";
  fs::create_directory(folder);
  const auto copy = [](const fs::path& from, const fs::path& to) {
    fs::remove(to);  // A debugger may still be running the old one.
    fs::copy_file(from, to);
  };
  copy(program.executable, folder / name);
  for (const fs::path& library : program.device_libraries) copy(library, folder / library.filename());
  settings.threads = 1;
  settings.time_limit_s = kUnknown;
  toolchain::write_file(folder / (name + wire::kSettingsSuffix), wire::to_line(wire::fields_of(settings)));
  return folder / name;
}

/// The user's lines for the return addresses in a program's log.
class Lines {
 public:
  Lines(const ChildResult& child, const toolchain::Program& program) : child_(child), program_(program) {
    std::vector<std::uint64_t> wanted = child.signal ? child.signal->stack : std::vector<std::uint64_t>();
    if (child.unsupported) wanted.push_back(child.unsupported->return_address);
    for (const Fault& fault : child.faults) {
      for (const FaultSite& site : fault.sites) wanted.push_back(site.return_address);
    }
    std::set<toolchain::CodeAddress> addresses;
    for (const std::uint64_t address : wanted) addresses.insert(call_before(address));
    addresses.erase(toolchain::CodeAddress());
    chains_ = toolchain::find_lines(addresses, program.user_files);
  }

  [[nodiscard]] CallChain at(std::uint64_t return_address) const {
    const auto found = chains_.find(call_before(return_address));
    return found == chains_.end() ? CallChain() : found->second;
  }

  /// Those of the innermost frame that has any, then those of the frames around it.
  [[nodiscard]] CallChain along(const std::vector<std::uint64_t>& stack) const {
    CallChain chain;
    for (const std::uint64_t address : stack) std::ranges::copy(at(address), std::back_inserter(chain));
    return chain;
  }

  /// Whether the runtime, and not the program, was running or had called into a library.
  [[nodiscard]] bool is_in_runtime(const std::vector<std::uint64_t>& stack) const {
    // The runtime is never so deep. A recursion of the user's may well run out of stack inside it.
    constexpr std::size_t kDeepStack = 40;
    if (stack.size() >= kDeepStack) return false;
    for (const std::uint64_t address : stack) {
      const Module* module = child_.module_at(address);
      if (!module || !call_before(address).module.empty()) return false;
      if (module->is_runtime) return true;
    }
    return false;
  }

 private:
  /// Empty outside what was built from the user's code.
  [[nodiscard]] toolchain::CodeAddress call_before(std::uint64_t return_address) const {
    // A call that does not return may be the last instruction of its module.
    const Module* module = child_.module_at(return_address - 1);
    std::error_code gone;
    if (!module ||
        !fs::equivalent(fs::path(module->path).parent_path(), program_.executable.parent_path(), gone))
      return {};
    return {module->path, return_address - 1 - module->load_bias};
  }

  const ChildResult& child_;
  const toolchain::Program& program_;
  std::map<toolchain::CodeAddress, CallChain> chains_;
};

std::string cause_of(const FatalSignal& signal) {
  constexpr std::uint64_t kNearNull = 65536;
  switch (signal.number) {
    case SIGSEGV:
    case SIGBUS:
      if (signal.stack.empty()) break;
      if (signal.address < kNearNull) return "used a null or invalid pointer";
      return fmt::format("touched {:#x}, where it has no memory: a bad pointer, or an overflow of the stack",
                         signal.address);
    case SIGFPE: return "divided an integer by zero";
    case SIGABRT: return "aborted";
    default: break;
  }
  return fmt::format("was ended by signal {} ({})", signal.number, strsignal(signal.number));
}

/// Why the program did not end by itself, unless the runtime has said so.
std::optional<Fault> fault_of_ending(const ChildResult& child, const ExecuteOptions& options) {
  const FatalSignal signal = child.signal.value_or(FatalSignal());
  const std::string who = signal.kernel.empty() ? "the program" : signal.kernel;
  Fault fault = {.sites = {{}}, .kernel = signal.kernel};
  if (child.exceeded == ChildResult::Limit::memory) {
    fault.rule = "memory-limit";
    fault.evidence = fmt::format("the program took more than {} GiB of memory", options.memory_limit_gib);
  } else if (child.exceeded == ChildResult::Limit::time) {
    if (!child.signal || std::ranges::count(child.faults, "timeout", &Fault::rule) > 0) return std::nullopt;
    fault.rule = "timeout";
    fault.evidence = fmt::format("{} was still running after {} s", who, options.time_limit_s);
  } else if (signal.in_device_memory && signal.kernel.empty()) {
    fault.rule = "host-access";
    fault.evidence = "host code touches device memory";
  } else if (child.signal) {
    fault.rule = "crash";
    fault.evidence = who + " " + cause_of(signal);
  } else {
    return std::nullopt;
  }
  return fault;
}

std::string place_of(const CallChain& chain, const FindingList& findings) {
  return chain.empty() ? "" : findings.describe(chain[0]) + ": ";
}

void collect(const ChildResult& child, const toolchain::Program& program, const ExecuteOptions& options,
             FindingList& findings, Execution& execution) {
  execution.ran = true;
  execution.exit_status = child.exit_status;
  execution.launches = child.launches;
  const Lines lines(child, program);
  for (const Fault& fault : child.faults) {
    std::vector<CallChain> chains;
    for (const FaultSite& site : fault.sites) chains.push_back(lines.at(site.return_address));
    findings.add(fault, chains);
  }
  if (child.unsupported) {
    execution.obstacle = place_of(lines.at(child.unsupported->return_address), findings) +
                         toolchain::not_supported_yet(child.unsupported->label);
  }
  const std::optional<Fault> ending = fault_of_ending(child, options);
  if (!ending) return;
  const std::vector<std::uint64_t> stack = child.signal.value_or(FatalSignal()).stack;
  // Outside a kernel the runtime merely follows the host pointers that it is given.
  if (ending->rule == "crash" && !ending->kernel.empty() && lines.is_in_runtime(stack)) {
    execution.obstacle = fmt::format(
        "{}opsmith's runtime crashed while running {}. That is a fault in opsmith; please report it",
        place_of(lines.along(stack), findings), ending->kernel);
  } else {
    findings.add(*ending, {lines.along(stack)});
  }
}

void explain(const toolchain::BuildFailure& failure, FindingList& findings, Execution& execution) {
  const toolchain::Diagnosis diagnosis = toolchain::diagnose(failure);
  std::vector<std::string> gaps;
  for (const toolchain::Complaint& gap : diagnosis.gaps)
    gaps.push_back(place_of(gap.lines, findings) + gap.text);
  execution.obstacle = join(gaps, "\n");
  for (const toolchain::Complaint& error : diagnosis.errors)
    findings.add({.rule = "compile-error", .evidence = error.text, .fix = error.note, .sites = {{}}},
                 {error.lines});
}

}  // namespace

Execution execute(ExecuteOptions options, const ChipTable& chips) {
  const toolchain::Project project = toolchain::read_project(options.build);
  Execution execution = {.chip = choose_chip(options.chip, project, chips),
                         .auto_sync = options.auto_sync.value_or(project.auto_sync),
                         .auto_sync_source = options.auto_sync ? "--auto-sync" : project.auto_sync_source};
  toolchain::BuildRequest& request = options.build;
  request.definitions.insert(request.definitions.begin(), project.definitions.begin(),
                             project.definitions.end());
  std::ranges::copy(project.include_folders, std::back_inserter(request.include_folders));
  request.debuggable = options.keep;

  toolchain::Program program;
  try {
    program = toolchain::build(request);
  } catch (const toolchain::BuildFailure& failure) {
    check_report_path(options.report_path, failure.user_files);
    FindingList findings(execution, request.sources);
    explain(failure, findings, execution);
    return execution;
  }
  check_report_path(options.report_path, program.user_files);
  FindingList findings(execution, request.sources);
  for (const toolchain::Complaint& use : toolchain::host_only_uses(program))
    findings.add({.rule = "device-code", .evidence = use.text, .fix = use.note, .sites = {{}}}, {use.lines});

  const RunSettings settings = {execution.chip.chip, execution.auto_sync, options.threads,
                                options.time_limit_s};
  if (options.keep) execution.kept_program = keep(program, request.sources[0], settings);
  options.arguments.insert(options.arguments.begin(), program.executable);
  collect(run_child(options.arguments, settings, options.memory_limit_gib * kGib), program, options, findings,
          execution);
  return execution;
}

}  // namespace opsmith
