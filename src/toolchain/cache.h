// Build results by the hash of what they were made from. Any number of processes may share it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace opsmith::toolchain {

/// Texts that together decide a result.
using CacheKey = std::vector<std::string>;

std::string hash_of(const CacheKey& key);

/// A file's path, size and time of change.
std::string stamp_of(const std::string& path);

class Cache {
 public:
  /// Fills a new folder, and returns the files that it read and that the key does not cover.
  using Maker = std::function<std::vector<std::string>(const std::filesystem::path& folder)>;

  /// In $OPSMITH_CACHE, else in $XDG_CACHE_HOME or ~/.cache, else in a private temporary folder.
  Cache();
  Cache(std::filesystem::path root, std::uint64_t limit_bytes);

  /// The folder with the result, which never changes again. Its name identifies its content.
  [[nodiscard]] std::filesystem::path get(const CacheKey& key, const Maker& make) const;

  /// Drops the results that were used longest ago until the rest fit. Those of the last minutes stay, as
  /// another process may be reading them.
  void trim() const;

 private:
  std::filesystem::path root_;
  std::uint64_t limit_bytes_;
};

void write_file(const std::filesystem::path& path, const std::string& text);

}  // namespace opsmith::toolchain
