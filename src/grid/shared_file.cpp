#include "grid/shared_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/vfs.h>

#include <cerrno>
#include <filesystem>

namespace isokern::grid {
namespace {

constexpr std::size_t largest_page = 64 << 10, past_any_file = std::size_t{3} << 61;
constexpr long nfs_magic = 0x6969, lustre_magic = 0x0BD00BD0, gpfs_magic = 0x47504653;

bool set_lock(int descriptor, int command, short type, std::size_t start, std::size_t bytes) {
  struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = off_t(start), .l_len = off_t(bytes)};
  while (fcntl(descriptor, command, &range) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

}  // namespace

// On NFS, flock covers every byte, and would hold up the ranks' own locks. So it is only tried.
bool claim_file(const File& file) {
  if (flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return false;
  flock(file.descriptor(), LOCK_UN);
  return set_lock(file.descriptor(), F_OFD_SETLK, F_WRLCK, past_any_file, 1) ||
         (errno != EAGAIN && errno != EACCES);
}

// NFS asks its server about whatever is opened.
void refresh_folder_of(const std::string& path) {
  const std::filesystem::path folder = std::filesystem::path(path).replace_filename(".");
  const File opened(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

RangeLock::RangeLock(const File& file, std::size_t start, std::size_t bytes)
    : descriptor_(file.descriptor()),
      start_(start / largest_page * largest_page),
      bytes_((start + bytes + largest_page - 1) / largest_page * largest_page - start_) {
  struct statfs system {};
  fstatfs(descriptor_, &system);
  // These keep their clients in step themselves, and a lock would only make the ranks take turns.
  if (bytes == 0 || system.f_type == lustre_magic || system.f_type == gpfs_magic) return;
  held_ = set_lock(descriptor_, F_OFD_SETLKW, F_WRLCK, start_, bytes_);
  missed_ = !held_ && system.f_type == nfs_magic;
}

RangeLock::~RangeLock() {
  if (held_) set_lock(descriptor_, F_OFD_SETLK, F_UNLCK, start_, bytes_);
}

}  // namespace isokern::grid
