#include "runtime/call.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.h"
#include "machine/process.h"
#include "runtime/buffers.h"
#include "runtime/launch.h"

namespace opsmith::ascendc {

const char* name_of(Memory memory) {
  static constexpr std::array kNames = {
      "UB", "L1", "L0A", "L0B", "L0C", "the bias table", "the fixpipe buffer", "a register", "GM"};
  return kNames[static_cast<std::size_t>(memory)];
}

void Call::issue(machine::Instruction instruction) const {
  instruction.site = site;
  if (instruction.pipe == PIPE_MTE3 || instruction.pipe == PIPE_FIX)
    instruction.atomic = state<AtomicRegister>().atomic;
  core.issue(instruction);
}

void Call::report(const char* rule, Severity severity, const std::string& evidence,
                  const std::string& fix) const {
  core.report({rule, severity, fmt::format("{} {}", site.name, evidence), fix, {{site.return_address}}});
}

bool Call::warn_if_absent(abi::CoreKind kind) const {
  if (current_launch().cores_per_block[static_cast<std::size_t>(kind)] == 0) {
    report("invalid-argument", Severity::warning,
           fmt::format("does nothing, as this kernel starts no {} cores",
                       kind == abi::CoreKind::cube ? "cube" : "vector"),
           "declare the kernel __mix__(1, 2), or for the kind of core that it uses");
  }
  return false;
}

bool Call::require_type(Element element, std::initializer_list<Element> supported, const char* when) const {
  if (std::ranges::find(supported, element) != supported.end()) return true;
  std::vector<std::string> names;
  for (const Element each : supported) names.emplace_back(name_of(each));
  report("unsupported-dtype", Severity::error,
         fmt::format("does not take {}{} on this chip", name_of(element), when),
         "convert to a type that it takes: " + join(names, ", "));
  return false;
}

bool Call::require_in(const Tensor& tensor, Memory memory) const {
  if (tensor.start == 0 && !machine::is_device_address(tensor.address)) {
    report("out-of-bounds", Severity::error, "is given a tensor that has no buffer",
           tensor.memory == Memory::gm ? "call SetGlobalBuffer with a device address first"
                                       : "take the tensor from a queue, a TBuf or an allocator first");
    return false;
  }
  if (tensor.buffer != 0) warn_if_freed(*this, tensor);
  return require(tensor.memory == memory, "needs a tensor in {}, and is given one in {}", name_of(memory),
                 name_of(tensor.memory));
}

OPSMITH_ENTRY void opsmith_unsupported(const char* what) {
  machine::salvage_launch();
  machine::stop_unsupported(what, machine::address_of(__builtin_return_address(0)));
}

void Call::unsupported(const std::string& what) const {
  machine::salvage_launch();
  machine::stop_unsupported(fmt::format("{} {}", site.name, what), site.return_address);
}

}  // namespace opsmith::ascendc
