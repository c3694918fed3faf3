#include "base/output_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>

#include "base/error.h"

namespace opsmith {
namespace {

namespace fs = std::filesystem;

void write_in_place(const fs::path& file, const std::string& shown_path,
                    const std::function<void(std::ostream&)>& write) {
  std::ofstream out(file, std::ios::binary | std::ios::app);
  if (out) write(out);
  if (!out.flush()) fail("{}: cannot write: {}", shown_path, std::strerror(errno));
}

}  // namespace

void write_atomically(const std::string& path, const std::function<void(std::ostream&)>& write) {
  std::error_code error;
  const fs::file_status old = fs::status(path, error);
  const bool replaces = fs::exists(old);
  if (replaces && (!fs::is_regular_file(old) || path == "/dev/stdout" || path == "/dev/stderr")) {
    write_in_place(path, path, write);
    return;
  }
  if (replaces && access(path.c_str(), W_OK) != 0) fail("{}: cannot write: {}", path, std::strerror(errno));

  const fs::path target = replaces ? fs::canonical(path) : fs::path(path);
  const fs::path draft = target.parent_path() / fmt::format(".opsmith-{:08x}.tmp", std::random_device()());
  const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) fail("{}: cannot write: {}", path, std::strerror(errno));
  close(descriptor);
  try {
    if (replaces) fs::permissions(draft, old.permissions());
    write_in_place(draft, path, write);
    fs::rename(draft, target);
  } catch (...) {
    fs::remove(draft, error);
    throw;
  }
}

}  // namespace opsmith
