// Rank 0 makes `NAME.partial`, every rank writes its part there, and rank 0 renames it. A job that is killed
// leaves that file behind, and the next save takes it over.
#include "isokern/grid/checkpoint.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "core/faults.hpp"
#include "core/text.hpp"
#include "grid/collective.hpp"
#include "grid/partition.hpp"
#include "grid/shared_file.hpp"
#include "io/npy_header.hpp"

namespace isokern::grid {
namespace {

class Checkpoint {
 public:
  Checkpoint(std::string path, std::span<const Field> fields, bool stacked)
      : path_(std::move(path)), fields_(fields) {
    if (fields.empty()) throw ValueError("a checkpoint needs a field");
    for (const Field& field : fields) {
      if (field.dtype() != dtype() || field.shape() != fields[0].shape() ||
          Partition::of(field.grid()) != Partition::of(grid()))
        throw ValueError(
            "the fields of one checkpoint must have one grid, one dtype and the same components");
    }
    field_shape_ = joined(fields[0].options().components, as_shape(grid().shape()));
    shape_ = stacked ? joined({std::int64_t(fields.size())}, field_shape_) : field_shape_;
    field_bytes_ = checked_size(field_shape_, dtype().size()) * dtype().size();
  }

  void save() const {
    std::error_code ignored;
    const std::filesystem::path real =
        std::filesystem::weakly_canonical(path_, ignored);  // A link stays a link.
    const std::string target = real.empty() ? path_ : real.string(), partial = target + ".partial";
    const std::string preamble = io::npy_preamble(dtype(), shape_);
    const bool leads = grid().rank() == 0;
    File claim;
    try {
      together(grid().communicator(), [&] {
        if (leads) begin(target, partial, preamble, claim);
      });
      together(grid().communicator(), [&] { write_part(partial, preamble.size()); });
      together(grid().communicator(), [&] {
        if (leads && std::rename(partial.c_str(), target.c_str()) != 0) fail_to_write();
      });
    } catch (...) {
      if (claim) unlink(partial.c_str());
      throw;
    }
  }

  void load() const {
    std::vector<HostArray> parts;
    together(grid().communicator(), [&] {
      refresh_folder_of(path_);
      const File file = File::open(path_);
      try {
        parts = read_part(file);
      } catch (const IoError& error) {
        throw IoError(cat("cannot read '", path_, "': ", error.what()), error.code);
      }
    });
    std::vector<Array> uploaded;
    together(grid().communicator(), [&] {
      for (HostArray& part : parts) uploaded.push_back(asarray(std::exchange(part, {}), grid().device()));
    });
    for (std::size_t k = 0; k < fields_.size(); ++k) fields_[k].assign(uploaded[k]);
  }

 private:
  const Grid& grid() const { return fields_[0].grid(); }
  DType dtype() const { return fields_[0].dtype(); }
  [[noreturn]] void fail_to_write() const { fail_on_file("write", path_); }

  // Calls `move(bytes)` with the file at each run of this rank's part of field `k`.
  template <class Move>
  void for_each_piece(const File& file, std::size_t start, std::size_t k, std::vector<char>& items,
                      const Move& move) const {
    const std::size_t item = dtype().size();
    char* at = items.data();
    for_each_run(field_shape_, Partition::of(grid()).box_of(grid().rank()),
                 [&](std::int64_t offset, std::int64_t count) {
                   lseek(file.descriptor(), off_t(start + k * field_bytes_ + offset * item), SEEK_SET);
                   move(std::span(at, count * item));
                   at += count * item;
                 });
  }

  void begin(const std::string& target, const std::string& partial, const std::string& preamble,
             File& claim) const {
    struct stat existing {};
    const bool exists = stat(target.c_str(), &existing) == 0;
    if (exists && !S_ISREG(existing.st_mode))
      throw IoError(cat("cannot write '", path_, "': it is not a plain file"));
    if (exists && access(target.c_str(), W_OK) != 0) fail_to_write();
    File file(open(partial.c_str(), O_CREAT | O_WRONLY | O_CLOEXEC | O_NOFOLLOW, 0666));
    if (!file) fail_to_write();
    // The job that had the lock may have renamed this very file since, and it is then the checkpoint.
    struct stat opened {
    }, named{};
    if (!claim_file(file) || fstat(file.descriptor(), &opened) != 0 || stat(partial.c_str(), &named) != 0 ||
        opened.st_ino != named.st_ino)
      throw IoError(cat("cannot write '", path_, "': another job is saving to it"));
    claim = std::move(file);
    if (exists) fchmod(claim.descriptor(), existing.st_mode & 0777);
    if (ftruncate(claim.descriptor(), 0) != 0 || !claim.write(preamble) || fsync(claim.descriptor()) != 0)
      fail_to_write();
  }

  void write_part(const std::string& partial, std::size_t start) const {
    refresh_folder_of(partial);  // The name may be known here as that of the last checkpoint.
    const File file(open(partial.c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW));
    if (!file) fail_to_write();
    const std::size_t item = dtype().size();
    std::int64_t first = 0, end = 0;
    for_each_run(field_shape_, Partition::of(grid()).box_of(grid().rank()),
                 [&](std::int64_t offset, std::int64_t count) {
                   if (end == 0) first = offset;
                   end = offset + count;
                 });
    for (std::size_t k = 0; k < fields_.size(); ++k) {
      HostArray items = to_host(fields_[k]);
      const RangeLock lock(file, start + k * field_bytes_ + first * item, (end - first) * item);
      if (lock.is_missed() && grid().communicator().node_size() < grid().communicator().size()) {
        const int code = errno;
        throw IoError(
            cat("cannot write '", path_, "' from several machines: NFS gives no locks: ", system_reason()),
            code);
      }
      for_each_piece(file, start, k, items.bytes, [&](std::span<char> bytes) {
        errno = ENOSPC;
        if (fault_due(Fault::file_write) || !file.write({bytes.data(), bytes.size()})) fail_to_write();
      });
    }
    if (fsync(file.descriptor()) != 0) fail_to_write();
  }

  std::vector<HostArray> read_part(const File& file) const {
    const io::NpyHeader header = io::read_npy_header(file);
    if (header.shape != shape_ || header.dtype != dtype()) {
      throw ValueError(cat("the checkpoint '", path_, "' holds ", header.dtype.name(), " of shape ",
                           to_string(header.shape), ", but ", dtype().name(), " of shape ", to_string(shape_),
                           " is needed"));
    }
    if (header.fortran_order) throw IoError("it is in Fortran order: save it in C order");
    const std::size_t start = lseek(file.descriptor(), 0, SEEK_CUR);
    std::vector<HostArray> parts;
    for (std::size_t k = 0; k < fields_.size(); ++k) {
      HostArray& part =
          parts.emplace_back(HostArray{dtype(), fields_[k].shape(), std::vector<char>(fields_[k].nbytes())});
      for_each_piece(file, start, k, part.bytes, [&](std::span<char> bytes) {
        if (file.read(bytes.data(), bytes.size()) < bytes.size()) throw IoError("it is truncated");
      });
      io::to_native_order(header, part.bytes);
    }
    return parts;
  }

  std::string path_;
  std::span<const Field> fields_;
  Shape field_shape_, shape_;
  std::size_t field_bytes_;
};

}  // namespace

void save(const std::string& path, const Field& field) { Checkpoint(path, {&field, 1}, false).save(); }
void save(const std::string& path, ListOf<Field> fields) { Checkpoint(path, fields, true).save(); }
void load(const std::string& path, const Field& field) { Checkpoint(path, {&field, 1}, false).load(); }
void load(const std::string& path, ListOf<Field> fields) { Checkpoint(path, fields, true).load(); }

}  // namespace isokern::grid
