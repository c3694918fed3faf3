#include "machine/checks/read_log.h"

#include <tuple>

namespace opsmith::machine {

std::uint32_t ReadLog::shape_of(const Region& region) {
  if (region.is_one_piece()) return 0;
  const auto [found, is_new] = shape_numbers_.try_emplace(region.steps, shapes_.size() + 1);
  if (is_new) shapes_.push_back(region.steps);
  return found->second;
}

/// Of reads of the same bytes the last stands for all: whatever follows it follows the others. Pieces that
/// adjoin become one, as the tiles of a stream do.
void ReadLog::compact() {
  std::ranges::sort(reads_, {}, [](const Read& read) {
    return std::tuple(read.shape, read.address, read.bytes, ~read.tick);
  });
  std::size_t kept = 0;
  for (const Read& read : std::span(reads_).subspan(1)) {
    Read& last = reads_[kept];
    if (read.shape == last.shape && read.address == last.address && read.bytes == last.bytes) continue;
    if (read.shape == 0 && read.epoch == last.epoch && read.address <= last.address + last.bytes) {
      last.bytes = std::max(last.bytes, read.address + read.bytes - last.address);
      last.tick = std::min(last.tick, read.tick);
    } else {
      reads_[++kept] = read;
    }
  }
  reads_.resize(kept + 1);
  compact_at_ = 2 * reads_.size() + 1024;
}

void ReadLog::add(const Region& given, std::uint64_t tick, std::uint32_t epoch) {
  const Region region = given.is_one_piece() ? given : simplified(given);
  const Read read = {region.address, region.bytes, tick, epoch, shape_of(region)};
  // As in the history, the tiles behind the head of a stream become one.
  if (const std::size_t size = reads_.size(); size >= 2) {
    Read& earlier = reads_[size - 2];
    Read& later = reads_[size - 1];
    if (earlier.address + earlier.bytes == later.address && earlier.shape == later.shape &&
        earlier.epoch == later.epoch) {
      earlier.bytes += later.bytes;
      later = read;
      return;
    }
  }
  if (reads_.size() >= compact_at_) compact();
  reads_.push_back(read);
}

void ReadLog::replay(SharedHistory& history) {
  std::ranges::sort(reads_, {}, &Read::tick);
  for (const Read& read : std::exchange(reads_, {})) {
    access_.stamp.tick = read.tick;
    access_.epoch = read.epoch;
    history.add({read.address, read.bytes, read.shape == 0 ? std::array<Step, 3>() : shapes_[read.shape - 1]},
                access_, {});
  }
}

}  // namespace opsmith::machine
