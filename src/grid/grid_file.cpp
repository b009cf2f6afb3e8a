#include "grid/grid_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "core/faults.hpp"
#include "core/text.hpp"
#include "grid/collective.hpp"
#include "grid/shared_file.hpp"

namespace isokern::grid {
namespace {

// Calls `move(byte in the file, bytes)` for each run of this rank's part.
template <class Move>
void for_each_piece(const Stretch& stretch, HostArray& part, const Move& move) {
  const std::size_t item = part.dtype.size();
  if (stretch.shape.empty()) return move(stretch.start, std::span(part.bytes));
  char* at = part.bytes.data();
  for_each_run(stretch.shape, stretch.own, [&](std::int64_t offset, std::int64_t count) {
    move(stretch.start + offset * item, std::span(at, count * item));
    at += count * item;
  });
}

File claim_partial(const std::string& shown, const std::string& target, const std::string& partial) {
  struct stat existing {};
  const bool exists = stat(target.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode))
    throw IoError(cat("cannot write '", shown, "': it is not a plain file"));
  if (exists && access(target.c_str(), W_OK) != 0) fail_on_file("write", shown);
  File file(open(partial.c_str(), O_CREAT | O_WRONLY | O_CLOEXEC | O_NOFOLLOW, 0666));
  if (!file) fail_on_file("write", shown);
  // The job that had the lock may have renamed this very file since, and it is then the checkpoint.
  struct stat opened {
  }, named{};
  if (!claim_file(file) || fstat(file.descriptor(), &opened) != 0 || stat(partial.c_str(), &named) != 0 ||
      opened.st_ino != named.st_ino)
    throw IoError(cat("cannot write '", shown, "': another job is saving to it"));
  if (exists) fchmod(file.descriptor(), existing.st_mode & 0777);
  return file;
}

}  // namespace

Stretch stretch_of(const Grid& grid, const Shape& components, std::uint64_t start) {
  return {start, joined(components, grid.partition().points()), grid.partition().box_of(grid.rank())};
}

FileWriter::FileWriter(const Communicator& communicator, const std::string& path, std::string shown)
    : shown_(std::move(shown)), spans_machines_(communicator.node_size() < communicator.size()) {
  refresh_folder_of(path);  // The name may be known here as that of an earlier file.
  file_ = File(open(path.c_str(), O_WRONLY | O_CLOEXEC | (path == shown_ ? 0 : O_NOFOLLOW)));
  if (!file_) fail_on_file("write", shown_);
}

void FileWriter::with_lock(std::uint64_t start, std::size_t bytes, const std::function<void()>& work) const {
  const RangeLock lock(file_, start, bytes);
  if (lock.is_missed() && spans_machines_) {
    const int code = errno;
    throw IoError(
        cat("cannot write '", shown_, "' from several machines: NFS gives no locks: ", system_reason()),
        code);
  }
  work();
}

void FileWriter::put(std::uint64_t start, std::string_view bytes) const {
  lseek(file_.descriptor(), off_t(start), SEEK_SET);
  errno = ENOSPC;
  if (fault_due(Fault::file_write) || !file_.write(bytes)) fail_on_file("write", shown_);
}

void FileWriter::write(std::uint64_t start, std::string_view bytes) const {
  with_lock(start, bytes.size(), [&] { put(start, bytes); });
}

void FileWriter::write(const Stretch& stretch, const Array& part, CrcPart* crc, std::uint64_t origin) const {
  HostArray items = to_host(part);
  std::uint64_t first = 0, end = 0;
  for_each_piece(stretch, items, [&](std::uint64_t at, std::span<char> bytes) {
    if (end == 0) first = at;
    end = at + bytes.size();
    if (crc) crc->add(at - origin, {bytes.data(), bytes.size()});
  });
  with_lock(first, end - first, [&] {
    for_each_piece(stretch, items, [&](std::uint64_t at, std::span<char> bytes) {
      put(at, {bytes.data(), bytes.size()});
    });
  });
}

void FileWriter::finish() const {
  if (fsync(file_.descriptor()) != 0) fail_on_file("write", shown_);
}

void replace_together(const Communicator& communicator, const std::string& path,
                      const std::function<void(const std::string&)>& fill) {
  std::error_code ignored;
  const std::filesystem::path real =
      std::filesystem::weakly_canonical(path, ignored);  // A link stays a link.
  const std::string target = real.empty() ? path : real.string(), partial = target + ".partial";
  const bool leads = communicator.rank() == 0;
  File claim;
  try {
    together(communicator, [&] {
      if (!leads) return;
      claim = claim_partial(path, target, partial);
      if (ftruncate(claim.descriptor(), 0) != 0 || fsync(claim.descriptor()) != 0)
        fail_on_file("write", path);
    });
    fill(partial);
    together(communicator, [&] {
      if (leads && std::rename(partial.c_str(), target.c_str()) != 0) fail_on_file("write", path);
    });
  } catch (...) {
    if (claim) unlink(partial.c_str());
    throw;
  }
}

void read_together(const Communicator& communicator, const std::string& path,
                   const std::function<void(const File&)>& read) {
  together(communicator, [&] {
    refresh_folder_of(path);
    const File file = File::open(path);
    try {
      read(file);
    } catch (const IoError& error) {
      throw IoError(cat("cannot read '", path, "': ", error.what()), error.code);
    }
  });
}

HostArray read_stretch(const File& file, const Stretch& stretch, DType dtype, CrcPart* crc,
                       std::uint64_t origin) {
  HostArray part{dtype, Layout::contiguous(stretch.shape).narrowed(stretch.own).shape};
  part.bytes.resize(checked_size(part.shape, dtype.size()) * dtype.size());
  for_each_piece(stretch, part, [&](std::uint64_t at, std::span<char> bytes) {
    lseek(file.descriptor(), off_t(at), SEEK_SET);
    if (file.read(bytes.data(), bytes.size()) < bytes.size()) throw IoError("it is truncated");
    if (crc) crc->add(at - origin, {bytes.data(), bytes.size()});
  });
  return part;
}

}  // namespace isokern::grid
