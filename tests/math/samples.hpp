// Arguments for the math functions: the edges of the format and of the algorithms, then seeded random ones.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <numbers>
#include <type_traits>
#include <vector>

namespace samples {

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

/// Equal bits, or both NaN.
template <class T>
bool same(T a, T b) {
  return std::bit_cast<Bits<T>>(a) == std::bit_cast<Bits<T>>(b) || (std::isnan(a) && std::isnan(b));
}

/// The base-2 logarithm of T's spacing at a number in [2^exponent, 2^(exponent + 1)).
template <class T>
int last_place(long exponent) {
  using Limits = std::numeric_limits<T>;
  return int(std::max<long>(exponent, Limits::min_exponent - 1)) - Limits::digits + 1;
}

/// How many random points to try: ISOKERN_TEST_POINTS, or a quick sample.
inline std::size_t points() {
  const char* text = std::getenv("ISOKERN_TEST_POINTS");
  return text ? std::strtoul(text, nullptr, 10) : 4000;
}

class Random {
 public:
  std::uint64_t next() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    const std::uint64_t mixed = (state_ ^ state_ >> 31) * 0xd6e8feb86659fd93U;
    return mixed ^ mixed >> 32;
  }
  /// In [-1, 1].
  long double signed_unit() { return std::int64_t(next()) * 0x1p-63L; }

  template <class T>
  T argument() {
    const long double u = signed_unit();
    switch (next() % 10) {
      case 0: return std::bit_cast<T>(Bits<T>(next()));
      case 1: return T(u);
      case 2: return T(1 + 0.6 * u);
      case 3: return T(u * (sizeof(T) == 4 ? 110 : 760));
      case 4: return T(u * 4);
      case 5: return T(u * 40);
      case 6: return T(1 + std::ldexp(u, -int(next() % std::numeric_limits<T>::digits)));
      case 7: return T(std::rint(std::ldexp(u, int(next() % 48))) * std::numbers::pi_v<long double> / 2);
      default: return T(std::ldexp(u, int(next() % 60) - 30));
    }
  }

 private:
  std::uint64_t state_ = 2024;
};

/// The values that C's rules single out.
template <class T>
std::vector<T> specials() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{Limits::quiet_NaN()};
  for (const T x : {T(0), Limits::denorm_min(), Limits::min(), T(0.5), T(1), T(1.5), T(2), T(3),
                    1 / Limits::epsilon() + 1, Limits::max(), Limits::infinity()})
    values.insert(values.end(), {x, -x});
  return values;
}

/// Where a function changes method, overflows or underflows, with the neighbouring numbers.
template <class T>
std::vector<T> edges() {
  using Limits = std::numeric_limits<T>;
  // The last two are the float and the double nearest to a multiple of pi/2.
  std::vector<double> centres{0.625, 2.5, 6,   9,    10.5,           20,
                              23.5,  24,  26,  28,   35.04,          86,
                              171.6, 200, 707, 0.75, 0x1.f37c8ap+95, 0x1.6ac5b262ca1ffp+849};
  for (const int e :
       {-60, -30, -2, -1, 0, 1, 2, 17, 20, 22, 23, 24, 25, 40, 49, 51, 52, 53, 54, 60, 70, 100, 500})
    centres.push_back(std::ldexp(1.0, e));
  for (const double limit : {double(Limits::max()), double(Limits::min()), double(Limits::denorm_min())}) {
    centres.insert(centres.end(), {limit, std::sqrt(limit), std::log(limit), std::log(limit) + std::log(2.0),
                                   std::log(limit) - std::log(2.0), std::log2(limit), std::log10(limit)});
  }
  std::vector<T> values;
  for (const double centre : centres) {
    if (centre > Limits::max()) continue;
    for (const T x :
         {T(centre), std::nextafter(T(centre), T(0)), std::nextafter(T(centre), Limits::infinity())})
      values.insert(values.end(), {x, -x});
  }
  return values;
}

template <class T>
struct Arguments {
  std::vector<T> x, y;
  std::vector<int> n;
};

/// Every pair of special values, the edges, and `count` random points.
template <class T>
Arguments<T> arguments(std::size_t count = points()) {
  Arguments<T> all;
  Random random;
  const auto add = [&](T x, T y, int n) {
    all.x.push_back(x);
    all.y.push_back(y);
    all.n.push_back(n);
  };
  for (const T x : specials<T>()) {
    int n = -10;
    add(x, x, std::numeric_limits<int>::min());
    add(x, x, std::numeric_limits<int>::max());
    for (const T y : specials<T>()) add(x, y, n++);
  }
  const auto integer = [&] { return int(random.next()) >> random.next() % 32; };
  for (const T x : edges<T>()) add(x, random.argument<T>(), integer());
  for (std::size_t k = 0; k < count; ++k) {
    const T x = random.argument<T>();
    // Some powers are aimed at the whole range of results, where the logarithm's error counts most.
    const T aimed = T(random.signed_unit() * std::numeric_limits<T>::max_exponent / std::log2(std::fabs(x)));
    const T y = k % 4 ? random.argument<T>() : k % 8 ? aimed : std::rint(aimed);
    add(x, y, k % 4 == 0 && std::fabs(aimed) < 0x1p30 ? int(aimed) | 1 : integer());
  }
  return all;
}

}  // namespace samples
