// Right answers, computed on the host from the definitions.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "isokern/isokern.hpp"

namespace support {

/// The reduction tree over `item(first)` to `item(first + count - 1)`.
template <class Item, class Combine>
auto tree(std::int64_t count, const Item& item, const Combine& combine, std::int64_t first = 0) {
  if (count == 1) return item(first);
  std::int64_t half = 1;
  while (2 * half < count) half *= 2;
  return combine(tree(half, item, combine, first), tree(count - half, item, combine, first + half));
}

/// The scan tree: entry `k - 1` is P(k), from its definition.
template <class T, class Combine>
std::vector<T> prefixes(const std::vector<T>& items, const Combine& combine) {
  std::vector<T> result(items.size());
  for (std::int64_t k = 1; k <= std::int64_t(items.size()); ++k) {
    const std::int64_t low = k & -k;
    const T last = tree(
        low, [&](std::int64_t j) { return items[j]; }, combine, k - low);
    result[k - 1] = low == k ? last : combine(result[k - low - 1], last);
  }
  return result;
}

template <class T>
T tree_sum(const std::vector<T>& items) {
  return tree(
      std::int64_t(items.size()), [&](std::int64_t k) { return items[k]; }, [](T a, T b) { return a + b; });
}

/// Seeded values in [-0.4, 0.6) that use every bit, so that any change of order shows in a sum.
template <class T = float>
std::vector<T> noise(std::size_t count, std::uint64_t seed = 1) {
  std::vector<T> items(count);
  for (T& item : items) {
    seed = seed * 6364136223846793005 + 1442695040888963407;
    item = T(double(seed >> 11) * 0x1p-53 - 0.4);
  }
  return items;
}

/// All NaNs count as one.
template <class T>
bool same_bits(const T& a, const T& b) {
  using Bytes = std::array<char, sizeof a>;
  return std::bit_cast<Bytes>(a) == std::bit_cast<Bytes>(b) || (a != a && b != b);
}
template <class T>
bool same_bits(const std::complex<T>& a, const std::complex<T>& b) {
  return same_bits(a.real(), b.real()) && same_bits(a.imag(), b.imag());
}

/// "" if the bits are the same, else where they first differ.
template <class T>
std::string difference(const std::vector<T>& got, const std::vector<T>& want) {
  if (got.size() != want.size())
    return "sizes " + std::to_string(got.size()) + " and " + std::to_string(want.size());
  for (std::size_t k = 0; k < got.size(); ++k) {
    const T a = got[k], b = want[k];
    if (support::same_bits(a, b)) continue;
    return "item " + std::to_string(k) + " is " + to_string(isokern::Scalar(a)) + ", not " +
           to_string(isokern::Scalar(b));
  }
  return "";
}

template <class T>
std::string difference(const isokern::Array& got, const std::vector<T>& want) {
  return difference(got.to_vector<T>(), want);
}

}  // namespace support

#define EXPECT_ITEMS(got, ...) EXPECT_EQ(support::difference(got, __VA_ARGS__), "")
