// Seeded choices for the generators, the same with every standard library.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <iterator>

namespace support {

inline std::uint64_t number_setting(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text && *text ? std::strtoull(text, nullptr, 10) : otherwise;
}

inline std::uint64_t test_seed() { return number_setting("ISOKERN_TEST_SEED", 1); }

/// ISOKERN_TEST_ROUNDS, else `quick`, or twenty times that with ISOKERN_TEST_THOROUGH=1.
inline std::uint64_t test_rounds(std::uint64_t quick) {
  return number_setting("ISOKERN_TEST_ROUNDS",
                        number_setting("ISOKERN_TEST_THOROUGH", 0) ? 20 * quick : quick);
}

class Dice {
 public:
  explicit Dice(std::uint64_t round, std::uint64_t stream = 0)
      : state_(test_seed() << 40 ^ round << 8 ^ stream) {}

  std::uint64_t bits() {  // SplitMix64
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }
  std::size_t below(std::size_t count) { return bits() % count; }
  template <class List>
  const auto& pick(const List& list) {
    return list[below(std::size(list))];
  }

 private:
  std::uint64_t state_;
};

}  // namespace support
