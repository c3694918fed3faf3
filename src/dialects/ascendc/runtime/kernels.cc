// From `<<<>>>` to a launch: finds the versions of a kernel that were compiled for each kind of core.

#include <dlfcn.h>

#include <optional>
#include <utility>
#include <vector>

#include "machine/process.h"
#include "opsmith/keywords.h"
#include "runtime/acl_call.h"
#include "runtime/call.h"

namespace opsmith::ascendc {
namespace {

struct Configuration {
  std::uint32_t blocks;
  std::uint32_t dynamic_ub_bytes;
  aclrtStream stream;
  Address return_address;
};

/// A launch's arguments may themselves launch kernels.
thread_local std::vector<Configuration> configurations;

/// Null if the program has no such function for this kind of core.
template <typename Function>
Function* find_in(const char* library, const std::string& symbol) {
  void* const handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  return handle ? reinterpret_cast<Function*>(dlsym(handle, symbol.c_str())) : nullptr;
}

std::optional<abi::KernelKind> kind_of(int task_type) {
  switch (task_type) {
    case KERNEL_TYPE_AIV_ONLY: return {{0, 1, false}};
    case KERNEL_TYPE_AIC_ONLY: return {{1, 0, false}};
    case KERNEL_TYPE_MIX_AIV_1_0: return {{0, 1, true}};
    case KERNEL_TYPE_MIX_AIC_1_0: return {{1, 0, true}};
    case KERNEL_TYPE_MIX_AIC_1_1: return {{1, 1, true}};
    case KERNEL_TYPE_MIX_AIC_1_2: return {{1, 2, true}};
    default: return std::nullopt;
  }
}

[[noreturn]] void stop(const char* rule, const std::string& evidence, const char* fix,
                       Address return_address) {
  machine::log_fault({.rule = rule, .evidence = evidence, .fix = fix, .sites = {{return_address}}});
  machine::stop_program();
}

}  // namespace

OPSMITH_ENTRY bool opsmith_configure(std::uint32_t blocks, std::uint32_t dynamic_ub_bytes,
                                     const void* stream) {
  configurations.push_back({blocks, dynamic_ub_bytes, const_cast<aclrtStream>(stream),
                            machine::address_of(__builtin_return_address(0))});
  return false;
}

OPSMITH_ENTRY void opsmith_start_kernel(unsigned long key, const char* name, abi::KernelKind kind,
                                        const void* arguments, std::uint64_t argument_bytes) {
  const Address definition = machine::address_of(__builtin_return_address(0));
  if (configurations.empty()) {
    stop("runtime-misuse", fmt::format("the kernel {} is called like a function", name),
         "launch it with <<<blocks, nullptr, stream>>>", definition);
  }
  const Configuration configuration = configurations.back();
  configurations.pop_back();
  // The scheduler looks at the time only in a launch that lasts.
  if (machine::out_of_time())
    stop("timeout",
         fmt::format("the program was still launching kernels at the time limit of {} s",
                     machine::run_settings().time_limit_s),
         "", configuration.return_address);

  constexpr std::array kLibraries = {"libopsmith_cube.so", "libopsmith_vector.so"};
  std::array<void (*)(const void*), kLibraries.size()> entries = {};
  for (std::size_t i = 0; i < kLibraries.size(); ++i) {
    const std::string id = fmt::format("10opsmith_idILm{}EE", key);
    entries[i] = find_in<void(const void*)>(kLibraries[i], "_Z13opsmith_entry" + id + "PKv");
    const auto task_type = find_in<int()>(kLibraries[i], "_Z17opsmith_task_type" + id);
    // Sources for several chips name the types of others unconditionally.
    if (task_type) kind = kind_of(task_type()).value_or(kind);
  }
  if (kind.cube_cores > 1 || kind.vector_cores > 1 + kind.cube_cores ||
      kind.cube_cores + kind.vector_cores == 0) {
    stop("invalid-argument", fmt::format("{} is of a kernel type that this chip lacks", name),
         "use __vector__, __cube__, or __mix__ with (1, 0), (0, 1), (1, 1) or (1, 2)", definition);
  }
  if ((kind.cube_cores > 0 && !entries[0]) || (kind.vector_cores > 0 && !entries[1])) {
    stop("runtime-misuse", fmt::format("{} is launched, but was not compiled for the device", name),
         "do not hide a kernel, or the launch of a template, from code that has __NPU_ARCH__",
         configuration.return_address);
  }
  // A stream that is being captured keeps the launch, and so needs its own copy of the arguments.
  const auto* first = static_cast<const std::byte*>(arguments);
  const HostCall call = {{configuration.return_address, name}};
  (void)call.submit(configuration.stream, [=, kept = std::vector(first, first + argument_bytes)] {
    opsmith_launch({.name = name,
                    .blocks = configuration.blocks,
                    .cube_cores_per_block = kind.cube_cores,
                    .vector_cores_per_block = kind.vector_cores,
                    .mixed = kind.mixed,
                    .cube_entry = entries[0],
                    .vector_entry = entries[1],
                    .arguments = kept.data(),
                    .argument_bytes = argument_bytes,
                    .dynamic_ub_bytes = configuration.dynamic_ub_bytes,
                    .return_address = configuration.return_address});
    return ACL_SUCCESS;
  });
}

OPSMITH_ENTRY void opsmith_expect_arguments(std::uint64_t wanted, std::uint64_t given) {
  if (wanted == given) return;
  stop("runtime-misuse", fmt::format("the kernel takes {} arguments, and is given {}", wanted, given), "",
       configurations.back().return_address);
}

// These are reported before the program starts.
OPSMITH_ENTRY void opsmith_uses_double() {}
OPSMITH_ENTRY void opsmith_uses_new() {}
OPSMITH_ENTRY void opsmith_uses_host_global() {}

OPSMITH_ENTRY void opsmith_device_only() {
  stop("runtime-misuse", "host code calls an __aicore__ function", "call it from a kernel",
       machine::address_of(__builtin_return_address(0)));
}

}  // namespace opsmith::ascendc
