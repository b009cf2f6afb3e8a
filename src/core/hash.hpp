#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace isokern {

/// The same on every machine and in every release. It finds damage and names files; it proves no identity.
inline std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed = 0) {
  std::uint64_t state = seed ^ bytes.size();
  const auto absorb = [&](std::uint64_t word) {
    state = (state ^ word) * 0x9e3779b97f4a7c15;
    state ^= state >> 29;
  };
  for (std::uint64_t word; bytes.size() >= 8; bytes.remove_prefix(8)) {
    std::memcpy(&word, bytes.data(), 8);
    absorb(word);
  }
  std::uint64_t tail = 0;
  for (char c : bytes) tail = tail << 8 | static_cast<unsigned char>(c);
  absorb(tail);
  absorb(0);
  return state;
}

}  // namespace isokern
