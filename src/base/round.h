#pragma once

#include <cstdint>

namespace opsmith {

constexpr std::uint64_t divide_up(std::uint64_t count, std::uint64_t unit) {
  return (count + unit - 1) / unit;
}
constexpr std::uint64_t round_up(std::uint64_t count, std::uint64_t unit) {
  return divide_up(count, unit) * unit;
}

}  // namespace opsmith
