#pragma once

#include <string>
#include <string_view>

namespace opsmith {

/// "170us", "1.5 ms", "2s". A bare number is an Error, since a guessed unit is off by a thousand.
double parse_time_us(std::string_view text);

/// "1600", "1600GB/s", "1.6TB/s".
double parse_bandwidth_gbs(std::string_view text);

/// "3.4e10", "34G", "34 GFLOP".
double parse_flops(std::string_view text);

// For people: about three digits, and "-" for unknown.
std::string format_digits(double value);
std::string format_time(double us);
std::string format_share(double fraction);
std::string format_bytes(double bytes);
std::string format_flops(double flops);

/// Every digit, in groups: "34,359,738,368".
std::string format_count(double count);

}  // namespace opsmith
