// Preloaded, it gives checkpoints two of NFS's ways: flock is a lock on every byte, and a write that holds no
// lock on its bytes takes the whole page with it.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>
#include <string>

namespace {

constexpr off_t page = 4096;

// A lock is this descriptor's own if it stands in the way of another, and not of this one.
bool holds_lock(int descriptor, const std::string& path, off_t start, off_t bytes) {
  struct flock seen_here = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = bytes};
  struct flock seen_there = seen_here;
  const int other = open(path.c_str(), O_WRONLY);
  fcntl(descriptor, F_OFD_GETLK, &seen_here);
  fcntl(other, F_OFD_GETLK, &seen_there);
  close(other);
  return seen_here.l_type == F_UNLCK && seen_there.l_type == F_WRLCK && seen_there.l_start <= start &&
         seen_there.l_start + seen_there.l_len >= start + bytes;
}

}  // namespace

extern "C" {
int flock(int descriptor, int operation) noexcept {
  struct flock all = {.l_type = short(operation & LOCK_UN ? F_UNLCK : F_WRLCK), .l_whence = SEEK_SET};
  return fcntl(descriptor, operation & LOCK_NB ? F_OFD_SETLK : F_OFD_SETLKW, &all);
}

ssize_t write(int descriptor, const void* from, size_t bytes) {
  const off_t at = lseek(descriptor, 0, SEEK_CUR);
  const std::string link = "/proc/self/fd/" + std::to_string(descriptor);
  std::error_code ignored;
  if (at > 0 && std::filesystem::read_symlink(link, ignored).extension() == ".partial" &&
      !holds_lock(descriptor, link, at, off_t(bytes))) {
    static const char zeros[page] = {};
    if (pwrite(descriptor, zeros, at % page, at - at % page) < 0) return -1;
  }
  return syscall(SYS_write, descriptor, from, bytes);
}
}
