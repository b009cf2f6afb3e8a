#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "core/internal.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern {

/// Owns a file descriptor.
class File {
 public:
  explicit File(int descriptor = -1) : descriptor_(descriptor) {}
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~File();

  /// Throws IoError with the path and the system's reason.
  static File open(const std::string& path);
  /// An anonymous file in memory that holds `content`.
  static File in_memory(std::string_view content = {});

  int descriptor() const { return descriptor_; }
  explicit operator bool() const { return descriptor_ >= 0; }
  /// Fewer than `bytes` only at the end of the file.
  std::size_t read(void* to, std::size_t bytes) const;
  /// From the start if the file can seek, else what is left.
  std::string read_all() const;
  /// False on failure, with errno set.
  bool write(std::string_view bytes) const;

 private:
  int descriptor_;
};

/// Writes a file that appears under its name whole, on `commit`, or not at all.
class AtomicFile {
 public:
  explicit AtomicFile(const std::string& path, int permissions = 0666);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::string_view bytes);
  /// With `durable`, the content reaches the disk before the name does.
  void commit(bool durable = true);

 private:
  [[noreturn]] void fail() const;
  std::string shown_path_, path_, temporary_;
  File file_;
  bool named_ = false;     // `temporary_` exists and is ours to remove
  bool in_place_ = false;  // a device or a pipe, which cannot be replaced
};

/// The system's words for errno.
std::string system_reason();

/// Throws IoError with errno, as "cannot read 'PATH': the system's words".
[[noreturn]] void fail_on_file(std::string_view action, std::string_view path);

/// An environment variable, or "" if it is not set.
std::string setting(const char* name);

}  // namespace isokern
ISOKERN_INTERNAL_END
