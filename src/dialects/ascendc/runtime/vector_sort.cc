#include "opsmith/vector_sort.h"

#include <array>
#include <bit>

#include "machine/ops/copy.h"
#include "machine/ops/sort.h"
#include "runtime/vector_call.h"

namespace opsmith::ascendc {
namespace {

using machine::kRecordBytes;
using machine::Merge;

constexpr std::uint32_t kRepeatRecords = kRepeatBytes / kRecordBytes;

bool takes_repeats(const Call& call, Element element, std::int32_t repeats) {
  return call.require_type(element, kFloatTypes) && require_range(call, "repeatTime", repeats, kMaxRepeats) &&
         repeats > 0;
}

}  // namespace

OPSMITH_ENTRY void opsmith_sort(const char* name, Tensor dst, Tensor scores, Tensor indices, Tensor work,
                                bool whole, std::int32_t repeats) {
  const Call call = enter(name);
  if (!takes_vectors(call, dst, scores, indices) || !takes_repeats(call, dst.element, repeats)) return;
  const std::uint32_t count = repeats * kRepeatRecords;
  const Region records = {.bytes = count * kRecordBytes};
  std::array operands = {operand(dst, Use::write, records), elements(scores, Use::read, count),
                         elements(indices, Use::read, count)};
  call.issue(PIPE_V, machine::kSortGroups, operands, machine::SortGroups{whole ? count : kRepeatRecords});
  if (!whole) return;
  call.order(PIPE_V, PIPE_V);
  // The chip merges to and fro between the two.
  if (repeats == 1 || !call.require_in(work, Memory::ub)) return;
  std::array scratch = {operand(work, Use::write, records)};
  call.issue(PIPE_V, machine::kFill, scratch, machine::Pattern());
  call.order(PIPE_V, PIPE_V);
}

OPSMITH_ENTRY void opsmith_merge(Tensor dst, abi::MergedLists sources, AscendC::MrgSort4Info params) {
  const Call call = enter("MrgSort");
  if (!takes_vectors(call, dst) || !takes_repeats(call, dst.element, params.repeatTimes) ||
      !call.require(params.validBit == 3 || params.validBit == 7 || params.validBit == 15,
                    "takes 3, 7 or 15 as validBit, and is given {}", params.validBit))
    return;
  const std::size_t lists = std::popcount(params.validBit);
  std::array<Operand, 2 + Merge::kMaxLists> operands = {
      operand(dst, Use::write, {}), register_operand(call, kMergedCountsRegister, Use::write)};
  Region& merged = operands[0].region;
  bool may_repeat = lists == Merge::kMaxLists && !params.ifExhaustedSuspension;
  for (std::size_t i = 0; i < lists; ++i) {
    const std::uint16_t length = params.elementLengths[i];
    if (!require_range(call, "list lengths", length, 4095) ||
        (length > 0 && !call.require_in(sources.lists[i], Memory::ub)))
      return;
    operands[2 + i] = operand(sources.lists[i], Use::read, {.bytes = length * kRecordBytes});
    operands[2 + i].alignment = kRecordBytes;
    merged.bytes += length * kRecordBytes;
    may_repeat = may_repeat && length == params.elementLengths[0];
  }
  merged.steps[1] = {may_repeat ? params.repeatTimes : 1U, merged.bytes};
  for (Operand& list : std::span(operands).subspan(2, lists)) {
    list.region.steps[1] = merged.steps[1];
    const bool overlaps = list.region.bytes > 0 && hull_of(list.region).overlaps(hull_of(merged));
    if (!call.require(!overlaps || params.ifExhaustedSuspension,
                      "has a destination that overlaps one of its lists"))
      return;
  }
  call.issue(PIPE_V, machine::kMerge, std::span(operands).first(2 + lists),
             Merge{params.ifExhaustedSuspension});
}

OPSMITH_ENTRY void opsmith_extract(Tensor scores, Tensor indices, Tensor records, std::int32_t repeats) {
  const Call call = enter("Extract");
  if (!takes_vectors(call, scores, indices, records) || !takes_repeats(call, scores.element, repeats)) return;
  const auto take = [&](const Tensor& dst, Address offset) {
    const std::uint64_t bytes = byte_size(dst.element);
    const std::uint32_t count = repeats * kRepeatRecords;
    std::array operands = {operand(dst, Use::write, {0, bytes, {{{count, bytes}}}}),
                           operand(records, Use::read, {offset, bytes, {{{count, kRecordBytes}}}})};
    if (offset > 0) operands[1].alignment = offset;
    call.issue(PIPE_V, machine::kCopy, operands);
  };
  take(scores, 0);
  call.order(PIPE_V, PIPE_V);
  take(indices, kRecordBytes / 2);
}

}  // namespace opsmith::ascendc
