// DumpTensor and its kin, in the layout that the device's runtime prints.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <vector>

#include "base/small_float.h"
#include "opsmith/debug.h"
#include "runtime/launch.h"

namespace opsmith::ascendc {
namespace {

using AscendC::ShapeInfo;
using machine::Span;

constexpr std::uint64_t kMaxDumpBytes = 30 * 1024;

struct Home {
  Memory memory;
  Span span;
};

std::optional<Home> home_of(const Call& call, Address address) {
  for (std::size_t i = 0; i < static_cast<std::size_t>(Memory::registers); ++i) {
    if (call.core.memory(i).contains(address)) return Home{static_cast<Memory>(i), call.core.memory(i)};
  }
  if (const std::optional<Span> allocation = machine::allocation_at(address))
    return Home{Memory::gm, *allocation};
  return std::nullopt;
}

const char* dump_name_of(Element element) {
  return element == Element::f16 ? "float16" : element == Element::f32 ? "float32" : name_of(element);
}

std::string text_of(Element element, Address address) {
  const unsigned unused_bits = 64 - machine::bit_size(element);
  std::uint64_t bits = 0;
  std::memcpy(&bits, machine::pointer_to(address), machine::byte_size(element));
  switch (element) {
    case Element::f16: return fmt::format("{:f}", fp16_to_float(bits));
    case Element::bf16: return fmt::format("{:f}", bf16_to_float(bits));
    case Element::f32: return fmt::format("{:f}", float_from_bits(bits));
    case Element::i8:
    case Element::i16:
    case Element::i32:
    case Element::i64: return fmt::to_string(static_cast<std::int64_t>(bits << unused_bits) >> unused_bits);
    default: return fmt::to_string(bits);
  }
}

/// Nested brackets, with a line for each innermost row.
std::string shaped(const std::vector<std::string>& values, std::span<const std::uint32_t> sizes) {
  std::uint64_t total = 1;
  for (const std::uint32_t size : sizes) total = std::min(total * size, kMaxDumpBytes + 1);
  std::string text;
  if (total != values.size()) {
    text = fmt::format("shape is [{}], dumpSize is {}, {}.\n", fmt::join(sizes, ", "), values.size(),
                       total < values.size() ? "dumpSize is greater than shapeSize" : "data is not enough");
  }
  if (total == 0 || total > kMaxDumpBytes) return text;
  text.append(sizes.size(), '[');
  for (std::uint64_t i = 1; i <= total; ++i) {
    text += i <= values.size() ? values[i - 1] : "-";
    std::size_t closed = 0;
    for (std::uint64_t span = 1;
         closed < sizes.size() && i % (span *= sizes[sizes.size() - 1 - closed]) == 0;)
      ++closed;
    text.append(closed, ']');
    if (i < total) text += (closed > 0 ? ",\n" : ",") + std::string(closed, '[');
  }
  return text + "\n";
}

}  // namespace

OPSMITH_ENTRY void opsmith_dump(std::uintptr_t address, Element element, std::uint32_t label,
                                std::uint32_t count, const ShapeInfo* shape) {
  using enum Element;
  const Call call = enter("DumpTensor");
  const std::optional<Home> home = home_of(call, address);
  const bool is_other_cores =
      home ? home->memory != Memory::gm && (home->memory == Memory::ub) == call.on_cube()
           : current_kernel().mixed && !machine::is_device_address(address);
  if (count == 0 || is_other_cores ||
      !call.require_type(element, {boolean, i8, u8, i16, u16, f16, bf16, i32, u32, f32, i64, u64}))
    return;
  const std::uint64_t bytes = machine::byte_size(element, count);
  if (!home || bytes > home->span.end - address) {
    return call.report("out-of-bounds", Severity::error,
                       home ? fmt::format("reads {} bytes where {} are left in {}", bytes,
                                          home->span.end - address, name_of(home->memory))
                            : "is given a tensor that has no buffer");
  }
  if (bytes > kMaxDumpBytes) {
    return call.report("invalid-argument", Severity::warning,
                       fmt::format("prints nothing of {} bytes, as 30 KiB is its limit", bytes));
  }
  // The device waits for all pipes too. The read is no instruction, so garbage may be looked at.
  call.core.drain(call.site);
  std::vector<std::string> values;
  for (std::uint64_t i = 0; i < count; ++i)
    values.push_back(text_of(element, address + machine::byte_size(element, i)));
  const std::uint64_t offset = address - home->span.start;
  call.core.print(fmt::format("DumpTensor: desc={}, addr={:#x}, data_type={}, position={}, dump_size={}\n",
                              label, offset, dump_name_of(element), name_of(home->memory), count));
  if (shape && shape->shapeDim > 0 && shape->shapeDim <= AscendC::K_MAX_DIM) {
    call.core.print(shaped(values, {shape->shape, shape->shapeDim}));
  } else {
    call.core.print(fmt::format("[{}]\n", fmt::join(values, ", ")));
  }
}

}  // namespace opsmith::ascendc
