#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace opsmith {

/// A database's ids to positions. Ids mostly count up from 0, so those are an array.
class IdIndex {
 public:
  static constexpr std::uint32_t kAbsent = UINT32_MAX;

  void set(std::int64_t id, std::uint32_t position) {
    if (id < 0 || id > 16 * ++count_ + (1 << 16)) {
      scattered_[id] = position;
      return;
    }
    if (id >= std::ssize(dense_)) dense_.resize(id + 1, kAbsent);
    dense_[id] = position;
  }

  [[nodiscard]] std::uint32_t find(std::int64_t id) const {
    if (id >= 0 && id < std::ssize(dense_) && dense_[id] != kAbsent) return dense_[id];
    const auto found = scattered_.find(id);
    return found == scattered_.end() ? kAbsent : found->second;
  }

 private:
  std::int64_t count_ = 0;
  std::vector<std::uint32_t> dense_;
  std::map<std::int64_t, std::uint32_t> scattered_;
};

}  // namespace opsmith
