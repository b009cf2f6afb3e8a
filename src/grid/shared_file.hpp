// A file that ranks on several machines write at once.
#pragma once

#include <cstddef>
#include <string>

#include "core/files.hpp"

namespace isokern::grid {

/// Marks the file as this job's until it is closed. False if another job has it.
bool claim_file(const File& file);

/// Makes this machine forget which files it last saw in the folder of `path`.
void refresh_folder_of(const std::string& path);

/// While it lives, no other rank writes to these bytes or the pages around them. Without it, an NFS client
/// writes back whole pages, and so zeroes what another has put in them.
class RangeLock {
 public:
  RangeLock(const File& file, std::size_t start, std::size_t bytes);
  RangeLock(const RangeLock&) = delete;
  ~RangeLock();

  /// Whether the file system needs the lock and refused it. errno says why.
  bool is_missed() const { return missed_; }

 private:
  int descriptor_;
  std::size_t start_, bytes_;
  bool held_ = false, missed_ = false;
};

}  // namespace isokern::grid
