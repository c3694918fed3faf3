#include "machine/polling.h"

#include <algorithm>

#include "machine/address_space.h"

namespace opsmith::machine {
namespace {

constexpr std::uint64_t kFlagBytes = 32;
constexpr std::size_t kMaxFlags = 128;
constexpr int kWritesHeldBack = 4;

bool holds_flags(const Operand& operand, std::uint64_t most_bytes) {
  return operand.element >= Element::i16 && operand.element <= Element::u64 &&
         operand.region.total_bytes() <= most_bytes;
}

}  // namespace

bool Polling::is_poll(Site site) const { return std::ranges::count(poll_sites_, site.return_address) > 0; }

FlagRole Polling::role_of(const Instruction& instruction, std::uint64_t loads, bool anyone_polls) {
  if (instruction.operation->kind != Kind::copy || instruction.operands.size() < 2) return FlagRole::none;
  const Operand& to = instruction.operands[0];
  const Operand& from = instruction.operands[1];
  const bool stores = in_shared_memory(to.region.address);
  if (!stores && !in_shared_memory(from.region.address)) return FlagRole::none;
  if (stores || !holds_flags(from, kMaxFlags * kFlagBytes)) {
    looks_.clear();
    if (!stores || !holds_flags(to, kFlagBytes)) return FlagRole::none;
    if (!anyone_polls && held_back_ == kWritesHeldBack) return FlagRole::none;
    held_back_ += anyone_polls ? 0 : 1;
    return FlagRole::write;
  }
  const auto look = std::ranges::find(looks_, from.region.address, &Look::address);
  if (look == looks_.end()) {
    if (looks_.size() == kMaxFlags) looks_.clear();
    looks_.push_back({from.region.address, loads, looks_.size() + 1});
    return FlagRole::read;
  }
  const bool spins = look->loads < loads && look->addresses_seen == looks_.size();
  *look = {look->address, loads, looks_.size()};
  if (spins && !is_poll(instruction.site)) poll_sites_.push_back(instruction.site.return_address);
  return spins ? FlagRole::spin : FlagRole::read;
}

}  // namespace opsmith::machine
