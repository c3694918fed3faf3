#include "base/number.h"

#include <fast_float/fast_float.h>

#include <algorithm>

namespace opsmith {

double parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const char* end = text.data() + text.size();
  const auto result = fast_float::from_chars(text.data(), end, value);
  return result.ec == std::errc() && result.ptr == end && known(value) ? value : kUnknown;
}

int to_count(double value, int fallback) {
  const bool whole = value >= 0 && value <= std::numeric_limits<int>::max() && value == std::floor(value);
  return whole ? static_cast<int>(value) : fallback;
}

int parse_count(std::string_view text, int fallback) { return to_count(parse_number(text), fallback); }

double median(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !known(value); });
  if (values.empty()) return kUnknown;
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace opsmith
