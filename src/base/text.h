#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace opsmith {

inline std::string_view trim(std::string_view text, std::string_view characters = " \t\r\n") {
  const auto listed = [&](char c) { return std::ranges::find(characters, c) != characters.end(); };
  while (!text.empty() && listed(text.front())) text.remove_prefix(1);
  while (!text.empty() && listed(text.back())) text.remove_suffix(1);
  return text;
}

/// Keeps empty pieces: "a;;" has three.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string join(const std::vector<std::string>& pieces, std::string_view separator);

/// Lower-case letters and digits only, so that "Task Duration(us)" equals "task_duration_us".
std::string fold(std::string_view text);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Whether `word` is among, or contains one of, the space-separated `words`.
bool is_one_of(std::string_view word, std::string_view words);
bool contains_one_of(std::string_view word, std::string_view words);

/// "; did you mean 'x'?" for the closest of `names`, or nothing if none is close.
std::string suggestion(std::string_view typed, const std::vector<std::string>& names);

/// Cuts to `limit` bytes, between characters, and marks the cut.
std::string shorten(std::string_view text, std::size_t limit);

/// "1 call", "3 calls".
std::string counted(std::size_t count, std::string_view noun);

/// Replaces what a terminal would obey with '?'.
std::string printable(std::string_view text);

}  // namespace opsmith
