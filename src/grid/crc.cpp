#include "grid/crc.hpp"

#include <array>
#include <cstring>

namespace isokern::grid {
namespace {

// Polynomials have their constant term in the highest bit.
constexpr std::uint32_t crc_one = 1U << 31;
constexpr std::uint32_t times_x(std::uint32_t a) { return a >> 1 ^ (a & 1 ? 0xedb88320 : 0); }

std::uint32_t crc_product(std::uint32_t a, std::uint32_t b) {
  std::uint32_t product = 0;
  for (; a; a <<= 1, b = times_x(b)) product ^= a & crc_one ? b : 0;
  return product;
}

// What a byte adds when `k` more follow it.
constexpr auto crc_tables = [] {
  std::array<std::array<std::uint32_t, 256>, 8> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t value = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) value = times_x(value);
      table[byte] = value;
    }
  }
  return tables;
}();

}  // namespace

std::uint32_t CrcPart::after_zeros(std::uint32_t state, std::uint64_t count) {
  const auto [at, is_new] = factors_.try_emplace(count, crc_one);
  for (std::uint32_t power = crc_one >> 8; is_new && count; count >>= 1, power = crc_product(power, power)) {
    if (count & 1) at->second = crc_product(at->second, power);
  }
  return crc_product(at->second, state);
}

void CrcPart::add(std::uint64_t offset, std::string_view bytes) {
  std::uint32_t state = after_zeros(state_, offset - position_);
  position_ = offset + bytes.size();
  for (std::uint64_t word = 0; bytes.size() >= 8; bytes.remove_prefix(8)) {
    std::memcpy(&word, bytes.data(), 8);
    word ^= state;
    state = 0;
#pragma GCC unroll 8
    for (int k = 0; k < 8; ++k) state ^= crc_tables[7 - k][word >> 8 * k & 255];
  }
  for (const char byte : bytes) state = state >> 8 ^ crc_tables[0][(state ^ std::uint8_t(byte)) & 255];
  state_ = state;
}

std::uint32_t CrcPart::finish(std::uint64_t total_bytes, bool is_first) {
  add(total_bytes, {});
  return is_first ? ~(state_ ^ after_zeros(~0U, total_bytes)) : state_;
}

}  // namespace isokern::grid
