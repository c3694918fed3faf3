// printf and assertions.
#include <fmt/core.h>

#include <bit>
#include <cstdio>
#include <cstring>
#include <utility>

#include "machine/process.h"
#include "opsmith/debug.h"
#include "runtime/launch.h"

namespace opsmith::ascendc {
namespace {

using abi::Printed;
using Kind = Printed::Kind;

/// The device drops a longer text.
constexpr int kMaxTextBytes = 30 * 1024;

struct OpenLine {
  bool is_open = false;
};

template <typename T>
std::string c_format(const std::string& conversion, T value) {
  const int bytes = std::snprintf(nullptr, 0, conversion.c_str(), value);
  if (bytes < 0 || bytes > kMaxTextBytes) return "";
  std::string text(bytes, '\0');
  std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
  return text;
}

/// `options` is the percent sign with the flags, width and precision. The argument's type decides what is
/// printed wherever the letter does not fit it.
std::string converted(const std::string& options, char letter, Printed argument) {
  const bool wants_real = std::strchr("fFeEgGaA", letter) != nullptr;
  const auto integer = static_cast<long long>(argument.bits);
  const auto natural = static_cast<unsigned long long>(argument.bits);
  if (argument.kind == Kind::real) {
    const double value = std::bit_cast<float>(static_cast<std::uint32_t>(argument.bits));
    return c_format(options + (wants_real ? letter : 'f'), value);
  }
  if (wants_real) {
    return c_format(options + letter, argument.kind == Kind::integer ? static_cast<double>(integer)
                                                                     : static_cast<double>(natural));
  }
  if (letter == 's' && argument.kind == Kind::pointer) {
    if (argument.bits == 0 || machine::is_device_address(argument.bits)) return c_format("0x%llx", natural);
    return c_format(options + 's', machine::pointer_to<const char>(argument.bits));
  }
  if (letter == 'p') return c_format("0x%llx", natural);
  if (letter == 'c') return c_format(options + 'c', static_cast<int>(integer));
  if (std::strchr("uxXo", letter)) return c_format(options + "ll" + letter, natural);
  return argument.kind == Kind::integer ? c_format(options + "lld", integer)
                                        : c_format(options + "llu", natural);
}

/// A conversion that is unknown or has no argument stays as it was written.
std::string formatted(const char* format, const Printed* argument) {
  std::string text;
  for (const char* at = format ? format : ""; *at != '\0';) {
    if (*at != '%' || at[1] == '%') {
      text += *at;
      at += *at == '%' ? 2 : 1;
      continue;
    }
    const char* options_end = at + 1 + std::strspn(at + 1, "-+ #0123456789.");
    const char* letter = options_end + std::strspn(options_end, "hlLjzt");
    if (*letter == '\0' || !std::strchr("diuxXofFeEgGaAcsp", *letter) || argument->kind == Kind::none) {
      text += *at++;
      continue;
    }
    text += converted({at, options_end}, *letter, *argument++);
    at = letter + 1;
  }
  return text;
}

[[noreturn]] void fail_assertion(machine::Site site, const char* condition, std::string message) {
  while (message.ends_with('\n')) message.pop_back();
  const std::string evidence =
      fmt::format("`{}` does not hold{}{}", condition, message.empty() ? "" : ": ", message);
  const Fault fault = {"assertion", Severity::error, evidence, "", {{site.return_address}}};
  if (machine::Core* core = machine::running_core) {
    core->report(fault);
    core->halt();
  }
  machine::log_fault(fault);
  machine::stop_program();
}

/// Puts the core's name before a text that begins a line, as the device does.
void print_from_core(const Call& call, std::string_view text) {
  if (text.empty()) return;
  if (std::exchange(call.state<OpenLine>().is_open, !text.ends_with('\n'))) return call.core.print(text);
  const abi::Kernel& kernel = current_kernel();
  const std::uint32_t per_block =
      call.on_cube() ? kernel.cube_cores_per_block : kernel.vector_cores_per_block;
  const machine::Place& place = call.core.place();
  call.core.print(fmt::format("[{} Block {}/{}] {}", call.on_cube() ? "AIC" : "AIV",
                              place.block * per_block + place.rank, kernel.blocks * per_block, text));
}

}  // namespace

// Functions that host and device share reach these from both.
OPSMITH_ENTRY void opsmith_print(const char* format, const Printed* arguments) {
  const std::string text = formatted(format, arguments);
  if (machine::running_core) return print_from_core(enter("printf"), text);
  std::fwrite(text.data(), 1, text.size(), stdout);
}

OPSMITH_ENTRY void opsmith_fail_assertion(const char* condition, const char* format,
                                          const Printed* arguments) {
  fail_assertion({machine::address_of(__builtin_return_address(0))}, condition, formatted(format, arguments));
}

OPSMITH_ENTRY void opsmith_assert_fail(const char* condition, const char*, unsigned, const char*) {
  fail_assertion({machine::address_of(__builtin_return_address(0))}, condition, "");
}

OPSMITH_ENTRY void opsmith_trap() {
  const Call call = enter("Trap");
  call.report("assertion", Severity::error, "stops the kernel");
  call.core.halt();
}

OPSMITH_ENTRY void opsmith_print_time_stamp(std::uint32_t label) {
  const Call call = enter("PrintTimeStamp");
  call.core.print(fmt::format("descId is {}, rsv is 0, timeStamp is {}, pcPtr is 0, entry is 0.\n", label,
                              call.core.cycles()));
}

}  // namespace opsmith::ascendc
