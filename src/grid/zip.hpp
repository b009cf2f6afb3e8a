// The records of a ZIP64 archive without compression, which is what a .npz file is.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/files.hpp"

namespace isokern::grid {

struct ZipMember {
  std::string name, comment;
  std::uint64_t header = 0, bytes = 0;  ///< Where its header is, and the size of its content.
  std::uint32_t crc = 0;
  bool is_compressed = false;
};

/// What stands before a member's content.
std::string zip_header(const ZipMember& member);
/// What follows the last member, from the byte `start` on.
std::string zip_directory(const std::vector<ZipMember>& members, std::uint64_t start);

/// These throw IoError.
std::vector<ZipMember> read_zip_directory(const File& file);
std::uint64_t find_content(const File& file, const ZipMember& member);

}  // namespace isokern::grid
