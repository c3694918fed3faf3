#include "execute/child.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <chrono>
#include <fstream>
#include <map>
#include <set>
#include <thread>

#include "base/descriptor.h"
#include "base/subprocess.h"
#include "model/wire.h"

namespace opsmith {
namespace {

using Clock = std::chrono::steady_clock;
using wire::number_at;
using wire::text_at;

constexpr int kCannotStart = 127;

class LogReader {
 public:
  explicit LogReader(ChildResult& result) : result_(result) {}

  /// Takes one piece; false if there was none.
  bool read(const Descriptor& log) {
    const bool more = log.read_some(pending_);
    std::size_t done = 0;
    for (std::size_t end = 0; (end = pending_.find('\n', done)) != std::string::npos; done = end + 1)
      take(wire::from_line(std::string_view(pending_).substr(done, end - done)));
    pending_.erase(0, done);
    return more;
  }

  [[nodiscard]] bool was_stopped() const { return stopped_ || result_.signal || result_.unsupported; }

 private:
  void take(const wire::Fields& fields) {
    const std::string kind = text_at(fields, 0);
    if (kind == wire::kModule) {
      result_.modules.push_back({number_at(fields, 1), number_at(fields, 2), number_at(fields, 3),
                                 text_at(fields, 4), number_at(fields, 5) != 0});
    }
    if (kind == wire::kFault) add_fault(wire::fault_from(fields));
    if (kind == wire::kLaunch) add_launch(wire::launch_from(fields));
    if (kind == wire::kUnsupported && !result_.unsupported)
      result_.unsupported = {number_at(fields, 2), text_at(fields, 1)};
    if (kind == wire::kSignal) {
      FatalSignal signal = {static_cast<int>(number_at(fields, 1)), number_at(fields, 2),
                            number_at(fields, 3) != 0, text_at(fields, 4)};
      for (std::size_t i = 5; i < fields.size(); ++i) signal.stack.push_back(number_at(fields, i));
      result_.signal = std::move(signal);
    }
    stopped_ |= kind == wire::kStopped;
  }

  void add_fault(Fault fault) {
    std::string identity = fault.rule + std::string(name_of(fault.severity));
    for (const FaultSite& site : fault.sites) identity += " " + std::to_string(site.return_address);
    if (faults_.insert(identity).second) result_.faults.push_back(std::move(fault));
  }

  void add_launch(const LaunchRecord& launch) {
    const auto [entry, is_new] = groups_.try_emplace({launch.kernel, launch.blocks}, result_.launches.size());
    if (is_new) return result_.launches.push_back({launch, 1});
    LaunchGroup& group = result_.launches[entry->second];
    ++group.calls;
    group.launch.instructions += launch.instructions;
    group.launch.host_us += launch.host_us;
  }

  ChildResult& result_;
  std::string pending_;
  std::set<std::string> faults_;
  std::map<std::pair<std::string, std::size_t>, std::size_t> groups_;
  bool stopped_ = false;
};

pid_t start(const std::vector<std::string>& command, const RunSettings& settings, int log) {
  const std::vector<std::string> environment = environment_with(
      {fmt::format("{}={}", wire::kLogVariable, log),
       fmt::format("{}={}", wire::kSettingsVariable, wire::to_line(wire::fields_of(settings)))});
  const std::vector<char*> arguments = c_strings(command);
  const std::vector<char*> variables = c_strings(environment);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) fail("cannot start the program: {}", std::strerror(errno));
  if (child > 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  fcntl(log, F_SETFD, 0);
  if (getppid() == parent) execve(arguments[0], arguments.data(), variables.data());
  _exit(kCannotStart);
}

/// The runtime reserves far more address space than it touches, so that is not what is limited.
double resident_bytes(pid_t child) {
  double total_pages = 0;
  double resident_pages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", child)) >> total_pages >> resident_pages;
  return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

/// Ends a program that has exceeded a limit, more firmly each time.
class Watchdog {
 public:
  Watchdog(pid_t child, double time_limit_s, double memory_limit_bytes)
      : child_(child), due_s_(time_limit_s), memory_limit_bytes_(memory_limit_bytes) {}

  void check(ChildResult::Limit& exceeded) {
    constexpr std::array kSignals = {wire::kOutOfTimeSignal, wire::kStopSignal, SIGKILL};
    constexpr std::array kGraceSeconds = {1.0, 2.0, 1.0};
    const double now_s = std::chrono::duration<double>(Clock::now() - start_).count();
    if (step_ < 2 && resident_bytes(child_) > memory_limit_bytes_) {
      exceeded = ChildResult::Limit::memory;
      step_ = 1;
    } else if (!(now_s > due_s_) || step_ == kSignals.size()) {
      return;
    }
    if (exceeded == ChildResult::Limit::none) exceeded = ChildResult::Limit::time;
    kill(child_, kSignals[step_]);
    due_s_ = now_s + kGraceSeconds[step_++];
  }

 private:
  pid_t child_;
  Clock::time_point start_ = Clock::now();
  double due_s_;
  double memory_limit_bytes_;
  std::size_t step_ = 0;
};

}  // namespace

const Module* ChildResult::module_at(std::uint64_t address) const {
  const auto found = std::ranges::find_if(
      modules, [&](const Module& module) { return address >= module.start && address < module.end; });
  return found == modules.end() ? nullptr : &*found;
}

ChildResult run_child(const std::vector<std::string>& command, const RunSettings& settings,
                      double memory_limit_bytes) {
  constexpr int kCheckEveryMs = 10;
  Channel log;
  fcntl(log.output.get(), F_SETFL, O_NONBLOCK);
  // If it is ignored, as some parents leave it, no status can be collected.
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = start(command, settings, log.input.get());
  log.input.close();

  ChildResult result;
  LogReader reader(result);
  Watchdog watchdog(child, settings.time_limit_s, memory_limit_bytes);
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    pollfd waiting = {log.output.get(), POLLIN};
    if (poll(&waiting, 1, kCheckEveryMs) > 0 && !reader.read(log.output))
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    watchdog.check(result.exceeded);
  }
  while (reader.read(log.output)) continue;

  if (WIFSIGNALED(status) && !result.signal) result.signal = {.number = WTERMSIG(status)};
  if (!reader.was_stopped()) result.exit_status = WEXITSTATUS(status);
  if (result.modules.empty() && result.exceeded == ChildResult::Limit::none)
    fail("{} could not be started; if it gave no reason, set OPSMITH_CACHE to where programs may run",
         command[0]);
  return result;
}

}  // namespace opsmith
