// Any operation that writes shared memory can do so atomically: its result is combined with what it replaced.

#include <algorithm>
#include <cmath>

#include "base/small_float.h"
#include "machine/engine.h"
#include "machine/ops/loops.h"

namespace opsmith::machine {
namespace {

template <typename T>
T combined(Atomic::Mode mode, T old, T added) {
  if constexpr (std::is_floating_point_v<T>) {
    if (mode == Atomic::Mode::add || std::isnan(old) || std::isnan(added)) return old + added;
  } else if (mode == Atomic::Mode::add) {
    return static_cast<T>(static_cast<std::uint32_t>(old) + static_cast<std::uint32_t>(added));
  }
  return mode == Atomic::Mode::max ? std::max(old, added) : std::min(old, added);
}

template <typename Stored, auto kWiden = std::identity(), auto kNarrow = std::identity()>
void combine_as(Atomic::Mode mode, const std::byte* old, Span span) {
  std::byte* const fresh = pointer_to(span.start);
  for (std::size_t i = 0; i < span.bytes() / sizeof(Stored); ++i)
    store<Stored>(fresh, i,
                  kNarrow(combined(mode, kWiden(load<Stored>(old, i)), kWiden(load<Stored>(fresh, i)))));
}

void combine(Atomic atomic, const std::byte* old, Span span) {
  switch (atomic.element) {
    case Element::f16: return combine_as<std::uint16_t, fp16_to_float, float_to_fp16>(atomic.mode, old, span);
    case Element::bf16:
      return combine_as<std::uint16_t, bf16_to_float, float_to_bf16>(atomic.mode, old, span);
    case Element::i8: return combine_as<std::int8_t>(atomic.mode, old, span);
    case Element::i16: return combine_as<std::int16_t>(atomic.mode, old, span);
    case Element::i32: return combine_as<std::int32_t>(atomic.mode, old, span);
    default: return combine_as<float>(atomic.mode, old, span);
  }
}

}  // namespace

void perform(const Instruction& instruction) {
  if (instruction.atomic.mode == Atomic::Mode::none) return instruction.operation->execute(instruction);
  const Region& target = instruction.operands[0].region;
  thread_local std::vector<std::byte> old;
  old.clear();
  for_each_span(target,
                [&](Span span) { old.insert(old.end(), pointer_to(span.start), pointer_to(span.end)); });
  instruction.operation->execute(instruction);
  const std::byte* next = old.data();
  for_each_span(target, [&](Span span) {
    combine(instruction.atomic, std::exchange(next, next + span.bytes()), span);
  });
}

}  // namespace opsmith::machine
