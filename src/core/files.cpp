#include "core/files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "core/faults.hpp"
#include "core/text.hpp"
#include "isokern/error.hpp"

namespace isokern {

std::string system_reason() { return std::generic_category().message(errno); }

void fail_on_file(std::string_view action, std::string_view path) {
  const int code = errno;
  throw IoError(cat("cannot ", action, " '", path, "': ", std::generic_category().message(code)), code);
}

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

File File::open(const std::string& path) {
  File file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  const bool is_folder = file && fstat(file.descriptor_, &status) == 0 && S_ISDIR(status.st_mode);
  if (is_folder) errno = EISDIR;
  if (!file || is_folder) fail_on_file("read", path);
  return file;
}

File File::in_memory(std::string_view content) {
  File file(memfd_create("isokern", MFD_CLOEXEC));
  if (!file || !file.write(content) || lseek(file.descriptor_, 0, SEEK_SET) != 0) {
    throw IoError(cat("cannot make a file in memory: ", system_reason()), errno);
  }
  return file;
}

std::size_t File::read(void* to, std::size_t bytes) const {
  std::size_t done = 0;
  while (done < bytes) {
    const ssize_t got = ::read(descriptor_, static_cast<char*>(to) + done, bytes - done);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) throw IoError(cat("read failed: ", system_reason()), errno);
    if (got > 0) done += got;
  }
  return done;
}

std::string File::read_all() const {
  struct stat status {};
  fstat(descriptor_, &status);
  lseek(descriptor_, 0, SEEK_SET);
  std::string out;
  for (std::size_t wanted = status.st_size + 4096;; wanted = out.size()) {
    const std::size_t had = out.size();
    out.resize(had + wanted);
    const std::size_t got = read(out.data() + had, wanted);
    out.resize(had + got);
    if (got < wanted) return out;
  }
}

bool File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t put = ::write(descriptor_, bytes.data(), bytes.size());
    if (put < 0 && errno != EINTR) return false;
    if (put > 0) bytes.remove_prefix(put);
  }
  return true;
}

AtomicFile::AtomicFile(const std::string& path, int permissions) : shown_path_(path), path_(path) {
  struct stat existing {};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) {
    in_place_ = true;
    file_ = File(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file_) fail();
    return;
  }
  if (exists && access(path.c_str(), W_OK) != 0) fail();
  if (char resolved[PATH_MAX]; exists && realpath(path.c_str(), resolved)) path_ = resolved;  // keep links
  const std::string folder =
      path_.find('/') == std::string::npos ? "./" : path_.substr(0, path_.rfind('/') + 1);
  temporary_ =
      cat(folder, ".isokern-", gettid(), "-", std::chrono::system_clock::now().time_since_epoch().count());
  // A file with no name vanishes even when the process is killed. Not every file system has them.
  if (access("/proc/self/fd", X_OK) == 0) {
    file_ = File(::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, permissions));
  }
  if (!file_) {
    file_ = File(::open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, permissions));
    named_ = bool(file_);
  }
  if (!file_) fail();
  if (exists) fchmod(file_.descriptor(), existing.st_mode & 0777);
}

AtomicFile::~AtomicFile() {
  if (named_) unlink(temporary_.c_str());
}

void AtomicFile::fail() const { fail_on_file("write", shown_path_); }

void AtomicFile::write(std::string_view bytes) {
  errno = ENOSPC;
  if (fault_due(Fault::file_write) || !file_.write(bytes)) fail();
}

void AtomicFile::commit(bool durable) {
  if (in_place_) return;
  if (durable && fsync(file_.descriptor()) != 0) fail();
  if (!named_) {
    const std::string self = cat("/proc/self/fd/", file_.descriptor());
    if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
    named_ = true;
  }
  if (std::rename(temporary_.c_str(), path_.c_str()) != 0) fail();
  named_ = false;
}

}  // namespace isokern
