#pragma once

#include <cmath>
#include <limits>
#include <string_view>
#include <vector>

namespace opsmith {

/// An unknown quantity is NaN. It spreads through arithmetic and fails every comparison, so no rule
/// fires on it, and it is written as `null`.
inline constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

inline bool known(double value) { return std::isfinite(value); }
inline double value_or(double value, double fallback) { return known(value) ? value : fallback; }
inline double positive_or_unknown(double value) { return value > 0 && known(value) ? value : kUnknown; }

/// Unknown unless the divisor is above zero.
inline double ratio(double part, double whole) { return whole > 0 ? part / whole : kUnknown; }

inline bool near(double value, double expected, double tolerance) {
  return std::abs(value - expected) <= tolerance * std::abs(expected);
}

/// The whole text as a finite number, or unknown.
double parse_number(std::string_view text);

/// The whole text as a whole number from 0 to 2^31 - 1, or `fallback`.
int parse_count(std::string_view text, int fallback);
int to_count(double value, int fallback);

/// Of the known values; unknown if there are none.
double median(std::vector<double> values);

}  // namespace opsmith
