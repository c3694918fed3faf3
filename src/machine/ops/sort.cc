#include "machine/ops/sort.h"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <vector>

#include "machine/ops/loops.h"
#include "machine/ops/rows.h"

namespace opsmith::machine {
namespace {

/// Above 0, and in the order of the scores.
std::uint32_t key_of(Element element, std::uint32_t score) {
  const std::uint32_t bits = element == Element::f16 ? score << 16 : score;
  const std::uint32_t size = bits & 0x7FFFFFFF;
  return bits == size ? 0x80000000 + size : 0x80000000 - size;
}

void sort_groups(const Instruction& instruction) {
  const std::span<const Operand> operands = instruction.operands;
  const Element element = operands[1].element;
  const std::uint32_t group = instruction.as<SortGroups>().group_records;
  // The key, above the place turned round so that the first of equals is the highest.
  std::vector<std::uint64_t> ranks(group);
  std::vector<std::uint64_t> records(group);
  for (std::size_t first = 0; first < operands[0].region.bytes / kRecordBytes; first += group) {
    for (std::uint32_t i = 0; i < group; ++i) {
      const std::uint32_t score = element == Element::f16
                                      ? load<std::uint16_t>(operands[1].data(), first + i)
                                      : load<std::uint32_t>(operands[1].data(), first + i);
      records[i] = score | std::uint64_t{load<std::uint32_t>(operands[2].data(), first + i)} << 32;
      ranks[i] = std::uint64_t{key_of(element, score)} << 32 | ~i;
    }
    std::ranges::sort(ranks, std::greater());
    for (std::uint32_t i = 0; i < group; ++i)
      store(operands[0].data(), first + i, records[~static_cast<std::uint32_t>(ranks[i])]);
  }
}

using Counts = std::array<std::uint16_t, Merge::kMaxLists>;

/// Stores as many records as `room` allows.
Counts merge_row(const Instruction& instruction, std::uint32_t row, std::byte* to, std::size_t room) {
  const std::span<const Operand> lists = instruction.operands.subspan(2);
  const bool stops_early = instruction.as<Merge>().stops_early;
  Counts taken = {};
  std::array<std::uint64_t, Merge::kMaxLists> heads = {};
  std::array<std::uint32_t, Merge::kMaxLists> keys = {};
  const auto advance = [&](std::size_t list) {
    keys[list] = 0;
    if (taken[list] == lists[list].region.bytes / kRecordBytes) return false;
    heads[list] = load<std::uint64_t>(row_start(lists[list].region, row), taken[list]);
    keys[list] = key_of(lists[list].element, heads[list]);
    return true;
  };
  for (std::size_t list = 0; list < lists.size(); ++list) advance(list);
  for (std::size_t stored = 0;; ++stored) {
    const std::size_t best = std::ranges::max_element(keys) - keys.begin();
    if (keys[best] == 0) return taken;
    if (stored < room) store(to, stored, heads[best]);
    ++taken[best];
    if (!advance(best) && stops_early) return taken;
  }
}

void merge(const Instruction& instruction) {
  const Region& destination = instruction.operands[0].region;
  for (std::uint32_t row = 0; row < row_count(destination); ++row) {
    store(instruction.operands[1].data(), 0,
          merge_row(instruction, row, row_start(destination, row), destination.bytes / kRecordBytes));
  }
}

void locate_merged(std::span<Operand> operands, const Instruction& instruction) {
  if (!instruction.as<Merge>().stops_early ||
      !std::ranges::all_of(operands.subspan(2), is_mapped, &Operand::region))
    return;
  const Counts taken = merge_row(instruction, 0, nullptr, 0);
  operands[0].region.bytes = std::accumulate(taken.begin(), taken.end(), std::uint64_t{0}) * kRecordBytes;
}

}  // namespace

const Operation kSortGroups = {Kind::sort, sort_groups};
const Operation kMerge = {Kind::sort, merge, locate_merged};

}  // namespace opsmith::machine
