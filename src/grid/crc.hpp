#pragma once

#include <cstdint>
#include <map>
#include <string_view>

namespace isokern::grid {

/// One rank's part in the CRC-32 of bytes that several ranks have. The checksum is linear, so the parts of
/// all ranks, each with zeros for the others' bytes, combine by exclusive or.
class CrcPart {
 public:
  /// Pieces come in the order of their offsets.
  void add(std::uint64_t offset, std::string_view bytes);
  /// One rank must be the first.
  std::uint32_t finish(std::uint64_t total_bytes, bool is_first);

 private:
  std::uint32_t after_zeros(std::uint32_t state, std::uint64_t count);

  std::uint32_t state_ = 0;
  std::uint64_t position_ = 0;
  std::map<std::uint64_t, std::uint32_t> factors_;  // For the few gaps that occur.
};

}  // namespace isokern::grid
