// A file that holds arrays over the whole grid, of which each rank moves its own part.
#pragma once

#include <functional>

#include "core/files.hpp"
#include "grid/crc.hpp"
#include "grid/partition.hpp"

namespace isokern::grid {

/// Where an array's items lie in a file, and which of them are this rank's.
struct Stretch {
  std::uint64_t start;
  Shape shape;
  Box own;
};
Stretch stretch_of(const Grid& grid, const Shape& components, std::uint64_t start);

class FileWriter {
 public:
  /// `shown` is the name for errors.
  FileWriter(const Communicator& communicator, const std::string& path, std::string shown);

  void write(std::uint64_t start, std::string_view bytes) const;
  /// `crc` counts from the file's byte `origin`.
  void write(const Stretch& stretch, const Array& part, CrcPart* crc = nullptr,
             std::uint64_t origin = 0) const;
  /// Returns once all is on the disk.
  void finish() const;

 private:
  void put(std::uint64_t start, std::string_view bytes) const;
  void with_lock(std::uint64_t start, std::size_t bytes, const std::function<void()>& work) const;

  File file_;
  std::string shown_;
  bool spans_machines_;
};

/// Rank 0 makes `PATH.partial`, `fill(partial)` writes it on all ranks, and rank 0 renames it. A job that is
/// killed leaves that file behind, and the next one takes it over. Collective.
void replace_together(const Communicator& communicator, const std::string& path,
                      const std::function<void(const std::string& partial)>& fill);

/// Calls `read` on every rank. Errors name the file, and reach all. Collective.
void read_together(const Communicator& communicator, const std::string& path,
                   const std::function<void(const File&)>& read);
HostArray read_stretch(const File& file, const Stretch& stretch, DType dtype, CrcPart* crc = nullptr,
                       std::uint64_t origin = 0);

}  // namespace isokern::grid
