#include "base/input_file.h"

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "base/error.h"
#include "base/units.h"

namespace opsmith {
namespace {

constexpr std::uint64_t kMaxBytesInMemory = std::uint64_t{2} << 30;

bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

std::string utf16_to_utf8(const std::string& path, std::string bytes) {
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0) fail("{}: byte {}: not valid UTF-16", path, bytes.size() - in_left);
  text.resize(text.size() - out_left);
  return text;
}

std::string read_stream(const std::string& path) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) fail("{}: {}", path, std::strerror(errno));
  std::string bytes;
  std::string piece(1 << 16, '\0');
  while (stream.read(piece.data(), std::ssize(piece)) || stream.gcount() > 0) {
    bytes.append(piece, 0, stream.gcount());
    if (bytes.size() > kMaxBytesInMemory) fail("{}: a pipe may carry 2 GiB at most; save it as a file", path);
  }
  return bytes;
}

}  // namespace

InputFile::InputFile(std::string path) : path_(std::move(path)) {
  struct stat status = {};
  if (stat(path_.c_str(), &status) != 0) fail("{}: {}", path_, std::strerror(errno));
  if (S_ISDIR(status.st_mode)) fail("{}: is a folder, not a file", path_);
  size_ = status.st_size;
  if (S_ISFIFO(status.st_mode)) {
    hold(read_stream(path_));
  } else if (is_utf16(head(2))) {
    hold(whole(kMaxBytesInMemory));
  }
}

InputFile::InputFile(std::string path, std::string bytes) : path_(std::move(path)) { hold(std::move(bytes)); }

void InputFile::hold(std::string bytes) {
  bytes_ = is_utf16(bytes) ? utf16_to_utf8(path_, std::move(bytes)) : std::move(bytes);
  size_ = bytes_.size();
  in_memory_ = true;
}

std::string InputFile::head(std::size_t count) const {
  std::string bytes(std::min<std::uint64_t>(count, size_), '\0');
  Reader(*this).read(0, bytes.data(), bytes.size());
  return bytes;
}

std::string InputFile::whole(std::uint64_t limit_bytes) const {
  if (size_ > limit_bytes) {
    fail("{}: {} is above the limit of {} for this kind of file", path_,
         format_bytes(static_cast<double>(size_)), format_bytes(static_cast<double>(limit_bytes)));
  }
  return head(size_);
}

InputFile::Reader::Reader(const InputFile& file) : file_(file) {
  if (file.in_memory_) return;
  descriptor_ = open(file.path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) fail("{}: {}", file.path_, std::strerror(errno));
}

InputFile::Reader::~Reader() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::size_t InputFile::Reader::read(std::uint64_t offset, char* buffer, std::size_t count) const {
  if (offset >= file_.size_) return 0;
  count = std::min<std::uint64_t>(count, file_.size_ - offset);
  if (file_.in_memory_) return file_.bytes_.copy(buffer, count, offset);
  for (std::size_t done = 0; done < count;) {
    const ssize_t got = pread(descriptor_, buffer + done, count - done, static_cast<off_t>(offset + done));
    if (got < 0) fail("{}: {}", file_.path_, std::strerror(errno));
    if (got == 0) fail("{}: the file shrank while it was being read", file_.path_);
    done += got;
  }
  return count;
}

}  // namespace opsmith
