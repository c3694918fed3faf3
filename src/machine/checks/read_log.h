#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "machine/checks/shared_history.h"

namespace opsmith::machine {

/// What one line of one block has read of an allocation that nobody has written. Most stay so, and then these
/// reads are never looked at.
class ReadLog {
 public:
  ReadLog(const Allocation* allocation, SharedAccess access)
      : allocation_(allocation), access_(std::move(access)) {}

  [[nodiscard]] bool is_for(const Allocation* allocation, Site site) const {
    return allocation == allocation_ && site.return_address == access_.site.return_address;
  }

  [[nodiscard]] Site site() const { return access_.site; }

  void add(const Region& region, std::uint64_t tick, std::uint32_t epoch);

  /// Empties it.
  void replay(SharedHistory& history);

 private:
  struct Read {
    Address address;
    std::uint64_t bytes;
    std::uint64_t tick;
    std::uint32_t epoch;
    std::uint32_t shape;  ///< Into `shapes_`, from 1. 0 is a single piece.
  };

  std::uint32_t shape_of(const Region& region);
  void compact();

  const Allocation* allocation_;
  SharedAccess access_;
  std::vector<Read> reads_;
  std::vector<std::array<Step, 3>> shapes_;
  std::map<std::array<Step, 3>, std::uint32_t> shape_numbers_;
  std::size_t compact_at_ = 1024;
};

}  // namespace opsmith::machine
