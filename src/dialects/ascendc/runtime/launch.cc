// Describes the chip to the machine, and starts kernels on it.

#include "runtime/launch.h"

#include <mutex>

#include "machine/process.h"
#include "runtime/events.h"

__thread std::int64_t opsmith_block_idx;
__thread std::int64_t opsmith_block_num;

namespace opsmith::ascendc {
namespace {

constexpr std::uint32_t kMaxBlocks = 65535;

const machine::Launch* launch_in_progress = nullptr;
const abi::Kernel* kernel_in_progress = nullptr;

std::string event_name(machine::Pipe from, machine::Pipe to) {
  return fmt::format("{}_{}", kPipeNames[from], kPipeNames[to]);
}

std::string order_pipes(machine::Pipe earlier, machine::Pipe later) {
  if (earlier == later) return fmt::format("put PipeBarrier<PIPE_{}> between them", kPipeNames[earlier]);
  return fmt::format("use SetFlag and WaitFlag<HardEvent::{}>", event_name(earlier, later));
}

std::string order_before_flag(machine::Pipe pipe) {
  return fmt::format(
      "these cores do meet, but not between the two; add a SyncAll or a cross-core flag there, and make sure "
      "that it follows the work on {}",
      kPipeNames[pipe]);
}

std::string signal_name(std::uint8_t id) {
  return id < kUserSignals ? fmt::format("cross-core flag {}", id) : "its signal";
}

machine::Architecture describe_chip(const RunSettings& settings) {
  const Chip& chip = settings.chip;
  const auto memory = [](Memory which, double kib, std::uint16_t alignment) {
    return machine::MemoryKind{name_of(which), static_cast<std::uint32_t>(kib * 1024), alignment,
                               which == Memory::ub || which == Memory::registers, which == Memory::registers};
  };
  machine::Architecture architecture = {
      .pipes = kPipeNames,
      .memories = {memory(Memory::ub, chip.ub_kib, 32), memory(Memory::l1, chip.l1_kib, 32),
                   memory(Memory::l0a, chip.l0a_kib, 512), memory(Memory::l0b, chip.l0b_kib, 512),
                   memory(Memory::l0c, chip.l0c_kib, 64), memory(Memory::bias, 1, 64),
                   memory(Memory::fixpipe, 7, 64), memory(Memory::registers, kRegisterBytes / 1024.0, 1)},
      .cores = {{{"cube core", static_cast<std::uint32_t>(chip.cube_cores)},
                 {"vector core", static_cast<std::uint32_t>(chip.vector_cores)}}},
      .shared_memory = "GM",
      .remedies = {order_pipes, event_name, signal_name, order_before_flag,
                   "give each core its own range, or order the two with SyncAll or CrossCoreSetFlag and "
                   "CrossCoreWaitFlag; to sum, use SetAtomicAdd on both",
                   "DataCacheCleanAndInvalid",
                   "split the output among cores at multiples of 64 bytes, or write it with DataCopyPad",
                   "give unitFlag 2 to each Mmad but the last, and 3 to the last and to a Fixpipe that "
                   "covers the same area"}};
  if (settings.auto_sync) {
    architecture.cores[1].self_ordered_pipes = 1 << PIPE_V;
    architecture.cores[1].scalar_ordered_pipes = 1 << PIPE_V | 1 << PIPE_MTE2 | 1 << PIPE_MTE3;
  }
  return architecture;
}

/// Never destroyed, as destructors of the program's globals may still launch.
const machine::Architecture& chip_in_use() {
  static const auto* const architecture = new machine::Architecture(describe_chip(machine::run_settings()));
  return *architecture;
}

void run_kernel(machine::Core& core) {
  const abi::Kernel& kernel = *kernel_in_progress;
  (core.place().kind == 0 ? kernel.cube_entry : kernel.vector_entry)(kernel.arguments);
  if (const auto& [atomic, site] = core.state<AtomicRegister>(); atomic.mode != machine::Atomic::Mode::none) {
    Call{core, site}.report(
        "flag-left-set", Severity::warning,
        "is still in force when the kernel ends, and the next kernel on this core may inherit it",
        "call SetAtomicNone after the last atomic copy");
  }
}

void set_built_ins(machine::Core& core) {
  opsmith_block_idx = core.place().block;
  opsmith_block_num = launch_in_progress->blocks;
}

}  // namespace

const machine::Launch& current_launch() { return *launch_in_progress; }
const abi::Kernel& current_kernel() { return *kernel_in_progress; }

}  // namespace opsmith::ascendc

OPSMITH_ENTRY void opsmith_launch(const opsmith::abi::Kernel& kernel) {
  using namespace opsmith;
  using namespace opsmith::ascendc;
  const machine::Architecture& architecture = chip_in_use();
  const auto refuse = [&](const char* rule, const std::string& why) {
    machine::log_fault({rule, Severity::error, why, "", {{kernel.return_address}}, kernel.name});
  };
  if (kernel.blocks == 0 || kernel.blocks > kMaxBlocks)
    return refuse("invalid-argument",
                  fmt::format("a launch has 1 to {} blocks, not {}", kMaxBlocks, kernel.blocks));
  const std::uint64_t ub_bytes = kernel.dynamic_ub_bytes;
  if (ub_bytes > architecture.memories[0].bytes)
    return refuse("capacity", fmt::format("the launch asks for {} bytes of UB, which has {}", ub_bytes,
                                          architecture.memories[0].bytes));
  const Address arguments = machine::address_of(kernel.arguments);
  const machine::Launch launch = {kernel.name,
                                  kernel.blocks,
                                  {kernel.cube_cores_per_block, kernel.vector_cores_per_block},
                                  {arguments, arguments + kernel.argument_bytes},
                                  run_kernel,
                                  set_built_ins};
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  launch_in_progress = &launch;
  kernel_in_progress = &kernel;
  machine::run_launch(architecture, launch);
}
