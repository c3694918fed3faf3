#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace opsmith {

/// Bytes that any thread can read at any offset. Files are read piece by piece and never mapped, so
/// memory stays flat and a file that shrinks gives an Error, not a signal.
class InputFile {
 public:
  /// A pipe is read into memory. So is text with a UTF-16 byte order mark, which becomes UTF-8.
  explicit InputFile(std::string path);
  InputFile(std::string path, std::string bytes);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// Holds the file open. A cluster's profile has more files than a process may keep open.
  class Reader {
   public:
    explicit Reader(const InputFile& file);
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader();

    /// Fills `buffer`, or up to the end of the file. Returns the count.
    std::size_t read(std::uint64_t offset, char* buffer, std::size_t count) const;

   private:
    const InputFile& file_;
    int descriptor_ = -1;
  };

  [[nodiscard]] std::string head(std::size_t count) const;

  /// For formats that are parsed in one piece; refuses a file above `limit_bytes`.
  [[nodiscard]] std::string whole(std::uint64_t limit_bytes) const;

 private:
  void hold(std::string bytes);

  std::string path_;
  std::uint64_t size_ = 0;
  bool in_memory_ = false;
  std::string bytes_;
};

}  // namespace opsmith
