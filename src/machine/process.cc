#include "machine/process.h"

#include <execinfo.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csetjmp>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <mutex>

#include "base/subprocess.h"
#include "base/text.h"
#include "chips/table.h"
#include "machine/device.h"
#include "model/wire.h"

namespace opsmith::machine {
namespace {

constexpr int kFailed = 1;
constexpr int kCouldNotDoTheJob = 2;

int log_descriptor = -1;  ///< None when started by hand.
std::atomic<bool> time_is_up;

/// Set while a signal handler does something that may fault in turn.
[[gnu::tls_model("initial-exec")]] thread_local sigjmp_buf* recovery = nullptr;

void write_to_log(std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = write(log_descriptor, text.data(), text.size());
    if (count < 0 && errno != EINTR) return;
    text.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

void log(const wire::Fields& fields) {
  static std::mutex mutex;
  const std::string line = wire::to_line(fields);
  const std::lock_guard lock(mutex);
  if (log_descriptor >= 0) write_to_log(line);
}

std::string own_path() {
  std::error_code unknown;
  return std::filesystem::read_symlink("/proc/self/exe", unknown);
}

int log_module(dl_phdr_info* module, std::size_t /*size*/, void* /*data*/) {
  for (const ElfW(Phdr) & segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
    const std::uintptr_t start = module->dlpi_addr + segment.p_vaddr;
    const bool is_runtime = reinterpret_cast<std::uintptr_t>(&log_module) - start < segment.p_memsz;
    log({std::string(wire::kModule), fmt::to_string(module->dlpi_addr), fmt::to_string(start),
         fmt::to_string(start + segment.p_memsz), *module->dlpi_name ? module->dlpi_name : own_path(),
         is_runtime ? "1" : "0"});
  }
  return 0;
}

/// For a program that was started by hand: "file:line", of the outermost frame as ours are inlined into it.
std::string describe(std::uintptr_t return_address) {
  Dl_info symbol = {};
  link_map* module = nullptr;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  if (!dladdr1(reinterpret_cast<void*>(return_address), &symbol, reinterpret_cast<void**>(&module),
               RTLD_DL_LINKMAP) ||
      find_program("addr2line").empty())
    return fmt::format("{:#x}", return_address);
  const std::string lines = run_tool({"addr2line", "-i", "-e", *module->l_name ? module->l_name : own_path(),
                                      fmt::format("{:#x}", return_address - 1 - module->l_addr)})
                                .output;
  const std::string_view last = split(trim(lines), '\n').back();
  return std::string(last.substr(0, last.rfind(" (discriminator")));
}

[[noreturn]] void end_program(int status) {
  std::fflush(nullptr);
  _exit(status);
}

/// Goes on if `work` crashes.
template <typename Work>
void attempt(const Work& work) {
  sigjmp_buf point;
  recovery = &point;
  if (sigsetjmp(point, 1) == 0) work();
  recovery = nullptr;
}

std::uintptr_t program_counter(const void* context) {
  const mcontext_t& registers = static_cast<const ucontext_t*>(context)->uc_mcontext;
#ifdef __aarch64__
  return registers.pc;
#else
  return registers.gregs[REG_RIP];
#endif
}

/// Allocates nothing, since the heap may be what broke.
void log_signal(int number, std::uintptr_t address, std::uintptr_t counter) {
  static std::array<void*, 48> frames;
  attempt([] { backtrace(frames.data(), frames.size()); });
  const char* kernel = running_kernel();
  fmt::basic_memory_buffer<char, 2048> line;
  // The first is made to look like the others, which are return addresses.
  fmt::format_to(std::back_inserter(line), "\n{}\t{}\t{}\t{:d}\t{:.200}\t{}", wire::kSignal, number, address,
                 is_device_address(address), kernel ? kernel : "", counter + 1);
  bool past_handler = false;
  for (const void* frame : frames) {
    const auto return_address = reinterpret_cast<std::uintptr_t>(frame);
    if (past_handler && frame) fmt::format_to(std::back_inserter(line), "\t{}", return_address);
    past_handler |= return_address == counter;
  }
  line.push_back('\n');
  write_to_log({line.data(), line.size()});
}

void on_fatal_signal(int number, siginfo_t* signal, void* context) {
  if (recovery) siglongjmp(*recovery, 1);
  static std::atomic<bool> handled;
  while (handled.exchange(true)) pause();
  // What follows may wait for a lock that the interrupted code holds.
  alarm(3);
  const bool has_address = number == SIGSEGV || number == SIGBUS;
  log_signal(number, has_address ? reinterpret_cast<std::uintptr_t>(signal->si_addr) : 0,
             program_counter(context));
  attempt([] { std::fflush(stdout); });
  if (running_kernel()) attempt(salvage_launch);
  end_program(kFailed);
}

void catch_signals() {
  prepare_thread_for_crashes();
  // Its first call loads a library.
  void* frame = nullptr;
  backtrace(&frame, 1);
  struct sigaction action = {};
  action.sa_sigaction = on_fatal_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, wire::kStopSignal})
    sigaction(number, &action, nullptr);
  std::signal(wire::kOutOfTimeSignal, [](int) { time_is_up = true; });
}

/// Started by hand, a program keeps the usual signals, which a debugger expects.
[[gnu::constructor]] void connect() {
  const char* number = std::getenv(wire::kLogVariable);
  if (!number) return;
  log_descriptor = parse_count(number, -1);
  unsetenv(wire::kLogVariable);
  fcntl(log_descriptor, F_SETFD, FD_CLOEXEC);
  dl_iterate_phdr(log_module, nullptr);
  catch_signals();
}

RunSettings read_settings() {
  if (const char* line = std::getenv(wire::kSettingsVariable))
    return wire::settings_from(wire::from_line(line));
  std::ifstream file(own_path() + wire::kSettingsSuffix);
  if (std::string line; std::getline(file, line)) return wire::settings_from(wire::from_line(line));
  const ChipTable chips = builtin_chips();
  return {.chip = require_chip(chips, "A2")};
}

}  // namespace

const RunSettings& run_settings() {
  // Never destroyed, as destructors of the program's globals may still use the device.
  static const RunSettings* const settings = new RunSettings(read_settings());
  return *settings;
}

bool out_of_time() { return time_is_up.load(std::memory_order_relaxed); }

void log_fault(const Fault& fault) {
  if (log_descriptor >= 0) return log(wire::fields_of(fault));
  std::string text = fmt::format("{}[{}]: {}\n", name_of(fault.severity), fault.rule, fault.evidence);
  for (const FaultSite& site : fault.sites)
    text += fmt::format("  --> {}  {}\n", describe(site.return_address), site.label);
  if (!fault.fix.empty()) text += fmt::format("  fix: {}\n", fault.fix);
  std::fputs(text.c_str(), stderr);
}

void log_launch(const LaunchRecord& launch) { log(wire::fields_of(launch)); }

void stop_program() {
  log({std::string(wire::kStopped)});
  end_program(kFailed);
}

void stop_unsupported(const std::string& what, std::uintptr_t return_address) {
  log({std::string(wire::kUnsupported), what, fmt::to_string(return_address)});
  if (log_descriptor < 0) fmt::print(stderr, "{}: {} is not supported yet\n", describe(return_address), what);
  end_program(kCouldNotDoTheJob);
}

void prepare_thread_for_crashes() {
  struct SpareStack {
    std::size_t bytes = 512 << 10;
    void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    stack_t earlier = {};

    SpareStack() {
      const stack_t stack = {.ss_sp = start, .ss_size = bytes};
      if (start != MAP_FAILED) sigaltstack(&stack, &earlier);
    }
    ~SpareStack() {
      if (start != MAP_FAILED && sigaltstack(&earlier, nullptr) == 0) munmap(start, bytes);
    }
  };
  thread_local const SpareStack stack;
}

}  // namespace opsmith::machine
