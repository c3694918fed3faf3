// KEY.inputs lists the further files that the last build under that key read, and is its lock. The result is
// in a folder named after the key and those files' stamps, and gets there by one rename.

#include "toolchain/cache.h"

#include <sys/file.h>
#include <sys/stat.h>

#include <chrono>
#include <fstream>

#include "base/descriptor.h"
#include "base/digest.h"
#include "base/number.h"
#include "base/text.h"

namespace opsmith::toolchain {
namespace {

namespace fs = std::filesystem;

constexpr int kDefaultLimitMib = 2048;
constexpr auto kInUseFor = std::chrono::minutes(10);

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

bool can_write(const fs::path& folder) {
  std::error_code error;
  if (fs::create_directories(folder, error)) fs::permissions(folder, fs::perms::owner_all, error);
  return access(folder.c_str(), W_OK | X_OK) == 0;
}

fs::path default_root() {
  if (const std::string chosen = variable("OPSMITH_CACHE"); !chosen.empty()) return fs::absolute(chosen);
  for (const auto& [name, below] :
       {std::pair("XDG_CACHE_HOME", "opsmith"), std::pair("HOME", ".cache/opsmith")}) {
    fs::path root = fs::path(variable(name)) / below;
    if (root.is_absolute() && can_write(root)) return root;
  }
  // Programs are run from it, so it must not be a folder that someone else has prepared.
  fs::path root = fs::temp_directory_path() / fmt::format("opsmith-cache-{}", geteuid());
  struct stat status = {};
  if (!can_write(root) || lstat(root.c_str(), &status) != 0 || status.st_uid != geteuid() ||
      (status.st_mode & (S_IWGRP | S_IWOTH)) != 0)
    fail("no folder for the build cache; name one with OPSMITH_CACHE");
  return root;
}

std::uint64_t bytes_in(const fs::path& path) {
  std::uint64_t bytes = 4096;
  std::error_code gone;
  for (fs::directory_iterator file(path, gone); !gone && file != fs::directory_iterator();
       file.increment(gone)) {
    struct stat status = {};
    if (lstat(file->path().c_str(), &status) == 0) bytes += status.st_size;
  }
  return bytes;
}

/// Other files may share the folder that the user chose.
bool is_entry(const std::string& name) {
  return name.find_first_not_of("0123456789abcdef") >= 32 && name.size() >= 32;
}

void touch(const fs::path& path) { utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

}  // namespace

std::string hash_of(const CacheKey& key) {
  std::string bytes;
  for (const std::string& part : key) bytes.append(std::to_string(part.size())).append(":").append(part);
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string stamp_of(const std::string& path) {
  struct stat status = {};
  stat(path.c_str(), &status);
  return fmt::format("{} {} {}.{}", path, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

void write_file(const fs::path& path, const std::string& text) {
  std::ofstream out(path, std::ios::binary);
  if (!(out << text).flush()) fail("{}: cannot write: {}", path.string(), std::strerror(errno));
}

Cache::Cache()
    : Cache(default_root(), std::uint64_t(parse_count(variable("OPSMITH_CACHE_MIB"), kDefaultLimitMib))
                                << 20) {}

Cache::Cache(fs::path root, std::uint64_t limit_bytes) : root_(std::move(root)), limit_bytes_(limit_bytes) {
  if (!can_write(root_))
    fail("{}: cannot write the build cache there: {}", root_.string(), std::strerror(errno));
}

fs::path Cache::get(const CacheKey& key, const Maker& make) const {
  const std::string name = hash_of(key);
  const auto result_for = [&](const std::string& inputs) {
    CacheKey stamps = {name};
    for (const std::string_view input : split(inputs, '\n')) stamps.push_back(stamp_of(std::string(input)));
    return root_ / hash_of(stamps);
  };

  const fs::path list = root_ / (name + ".inputs");
  const Descriptor lock(open(list.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (lock.get() < 0) fail("{}: cannot write: {}", list.string(), std::strerror(errno));
  // Where a file system has no locks, work may be done twice, but the rename keeps each result whole.
  while (flock(lock.get(), LOCK_EX) != 0 && errno == EINTR) continue;
  std::string inputs;
  while (lock.read_some(inputs)) continue;
  fs::path result = result_for(inputs);
  touch(list);
  touch(result);
  if (fs::exists(result)) return result;

  std::string draft = (root_ / (name + ".XXXXXX")).string();
  if (!mkdtemp(draft.data())) fail("{}: cannot write: {}", root_.string(), std::strerror(errno));
  std::error_code error;
  try {
    inputs = join(make(draft), "\n");
    write_file(list, inputs);
  } catch (...) {
    fs::remove_all(draft, error);
    throw;
  }
  result = result_for(inputs);
  fs::rename(draft, result, error);
  fs::remove_all(draft, error);
  return result;
}

void Cache::trim() const {
  // Walking a full cache takes longer than a build that finds everything in it.
  const fs::path marker = root_ / "trimmed";
  std::error_code gone;
  const auto now = fs::file_time_type::clock::now();
  if (fs::last_write_time(marker, gone) > now - std::chrono::minutes(1)) return;
  write_file(marker, "");
  touch(marker);

  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(root_)) {
    if (is_entry(entry.path().filename())) entries.emplace_back(entry.last_write_time(gone), entry.path());
  }
  std::ranges::sort(entries, std::greater());
  std::uint64_t bytes = 0;
  for (const auto& [used, path] : entries) {
    bytes += bytes_in(path);
    if (bytes <= limit_bytes_ || used > now - kInUseFor) continue;
    // Renamed first, so that nobody finds half of it.
    const fs::path doomed = path.string() + ".old";
    fs::rename(path, doomed, gone);
    fs::remove_all(doomed, gone);
  }
}

}  // namespace opsmith::toolchain
