#include "base/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"

namespace opsmith {
namespace {

struct Unit {
  std::string_view names;  ///< Folded and space-separated.
  double scale;
};

/// A positive number followed by one of `units`; `bare_scale` applies without one.
double parse_quantity(std::string_view text, std::initializer_list<Unit> units, double bare_scale) {
  const std::size_t digits_end = text.find_last_of("0123456789") + 1;
  const double number = positive_or_unknown(parse_number(trim(text.substr(0, digits_end))));
  const std::string_view suffix = trim(text.substr(digits_end));
  if (suffix.empty()) return number * bare_scale;
  const bool micro = suffix.starts_with("µ") || suffix.starts_with("μ");  // The sign and the Greek letter.
  const std::string name = (micro ? "u" : "") + fold(suffix);
  for (const Unit& unit : units) {
    if (is_one_of(name, unit.names)) return number * unit.scale;
  }
  return kUnknown;
}

std::string format_scaled(double value, double step, std::initializer_list<std::string_view> units) {
  if (!known(value)) return "-";
  const auto* unit = units.begin();
  for (; std::abs(value) >= 999.5 && unit + 1 != units.end(); ++unit) value /= step;
  return fmt::format("{} {}", format_digits(value), *unit);
}

}  // namespace

double parse_time_us(std::string_view text) {
  if (known(parse_number(trim(text)))) fail("the time '{0}' has no unit; write {0}us, {0}ms or {0}s", text);
  const double us = parse_quantity(text, {{"ns", 1e-3}, {"us", 1}, {"ms", 1e3}, {"s sec", 1e6}}, kUnknown);
  if (!known(us)) fail("'{}' is not a time; write a positive number with ns, us, ms or s", text);
  return us;
}

double parse_bandwidth_gbs(std::string_view text) {
  const double gbs =
      parse_quantity(text, {{"gbs", 1}, {"tbs", 1e3}, {"gibs", 0x1p30 / 1e9}, {"tibs", 0x1p40 / 1e9}}, 1);
  if (!known(gbs)) fail("'{}' is not a bandwidth; write GB/s, such as 1600 or 1.6TB/s", text);
  return gbs;
}

double parse_flops(std::string_view text) {
  const double flops = parse_quantity(text,
                                      {{"flop flops", 1},
                                       {"k kflop kflops", 1e3},
                                       {"m mflop mflops", 1e6},
                                       {"g gflop gflops", 1e9},
                                       {"t tflop tflops", 1e12},
                                       {"p pflop pflops", 1e15}},
                                      1);
  if (!known(flops)) fail("'{}' is not a FLOP count; write a positive number, such as 3.4e10 or 34G", text);
  return flops;
}

std::string format_digits(double value) {
  if (!known(value)) return "-";
  const double size = std::abs(value);
  if (size > 0 && size < 0.1) return fmt::format("{:.2g}", value);
  const int decimals = size == 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f}", value, decimals);
}

std::string format_time(double us) { return format_scaled(us, 1000, {"us", "ms", "s"}); }

std::string format_share(double fraction) {
  if (!known(fraction)) return "-";
  if (fraction > 0 && fraction < 0.0005) return "<0.1%";
  return fmt::format("{:.{}f}%", fraction * 100, fraction > 0 && fraction < 0.0995 ? 1 : 0);
}

std::string format_bytes(double bytes) {
  if (bytes < 999.5) return fmt::format("{:.0f} B", bytes);
  return format_scaled(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB"});
}

std::string format_flops(double flops) {
  return format_scaled(flops, 1000, {"FLOP", "kFLOP", "MFLOP", "GFLOP", "TFLOP", "PFLOP"});
}

std::string format_count(double count) {
  if (!known(count)) return "-";
  std::string digits = fmt::format("{:.0f}", count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

}  // namespace opsmith
