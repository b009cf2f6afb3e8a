// Inputs that are the same everywhere, and ways to check a result.
#pragma once

#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <vector>

#include "isokern/fft.hpp"
#include "isokern/grid.hpp"
#include "isokern/isokern.hpp"
#include "isokern/math.hpp"

namespace ik = isokern;

#define RELEASED_HERE (std::string(__FILE__) + ":" + std::to_string(__LINE__))
#define CHECK(...) released::require(bool(__VA_ARGS__), RELEASED_HERE + ": " #__VA_ARGS__)
/// `EXPECT(array, values, tolerance = 0)`, where the values are in C order.
#define EXPECT(...) released::expect(RELEASED_HERE, __VA_ARGS__)
#define THROWS(Kind, ...) CHECK(released::throws<Kind>([&] { (void)(__VA_ARGS__); }))

namespace released {

using Values = std::vector<double>;

inline std::string data_folder;
inline std::string data_file(const std::string& name) { return data_folder + "/" + name; }

inline void require(bool holds, const std::string& what) {
  if (!holds) throw std::logic_error(what);
}

template <class Kind, class Call>
bool throws(const Call& call) {
  try {
    call();
  } catch (const Kind&) {
    return true;
  }
  return false;
}

inline std::string contents(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  require(file.is_open(), "cannot open " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

class TemporaryFolder {
 public:
  TemporaryFolder() { CHECK(mkdtemp(path_.data())); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }
  std::string file(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "isokern-released-XXXXXX";
};

/// SplitMix64.
inline std::uint64_t word(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t z = (index + 1 + (seed << 32)) * 0x9E3779B97F4A7C15;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
  return z ^ (z >> 31);
}

template <class Function>
auto tabulated(std::int64_t count, const Function& function) {
  std::vector<decltype(function(count))> items(count);
  for (std::int64_t i = 0; i < count; ++i) items[i] = function(i);
  return items;
}

/// In [-1, 1), with every bit in use. Only the conversion to `T` rounds.
template <class T = double>
std::vector<T> reals(std::uint64_t seed, std::int64_t count) {
  return tabulated(count, [&](std::int64_t i) { return T(double(word(seed, i) >> 11) * 0x1p-52 - 1); });
}

template <class T = double>
ik::Array uploaded(std::uint64_t seed, const ik::Shape& shape) {
  std::int64_t count = 1;
  for (const std::int64_t extent : shape) count *= extent;
  return ik::asarray(reals<T>(seed, count)).reshape(shape);
}

/// Converted on the host. A complex item gives its two parts.
inline Values values_of(const ik::Array& array) {
  const ik::HostArray host = ik::to_host(array);
  const ik::DType part = host.dtype.element();
  return tabulated(std::int64_t(host.bytes.size() / part.size()), [&](std::int64_t i) {
    return ik::Scalar(part, &host.bytes[i * part.size()]).as<double>();
  });
}

struct Expectation {
  std::string place;
  ik::Array got;
  Values want;
  double tolerance;
};
inline std::vector<Expectation> waiting;

/// The comparison waits for `settle`, so that lazy results can share kernels.
inline void expect(const std::string& place, const ik::Array& got, const Values& want, double tolerance = 0) {
  waiting.push_back({place, got, want, tolerance});
}

inline void settle() {
  ik::eval(tabulated(std::ssize(waiting), [](std::int64_t i) { return waiting[i].got; }));
  for (const Expectation& one : waiting) {
    const Values got = values_of(one.got);
    bool right = got.size() == one.want.size();
    for (std::size_t i = 0; right && i < got.size(); ++i)
      right = std::abs(got[i] - one.want[i]) <= one.tolerance * (1 + std::abs(one.want[i]));
    if (!right) throw std::logic_error(one.place + ": wrong values: " + ik::to_string(one.got));
  }
  waiting.clear();
}

/// The arrays must have the bits that 0.1.0 gave. A NaN's bits are not promised, so there may be none.
inline void pinned(const std::string& name, const std::vector<ik::Array>& arrays) {
  ik::eval(arrays);
  std::uint64_t digest = 0xCBF29CE484222325;  // FNV-1a
  for (const ik::Array& array : arrays) {
    for (const char byte : ik::to_host(array).bytes) digest = (digest ^ std::uint8_t(byte)) * 0x100000001B3;
  }
  const std::string line = name + ": " + std::to_string(digest) + "\n";
  require(("\n" + contents(data_file("cpp_digests.txt"))).find("\n" + line) != std::string::npos,
          "the bits have changed, to " + line);
}

}  // namespace released
