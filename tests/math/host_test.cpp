// The exact functions, the complex ones and the approximations, against the C library.
#include <gtest/gtest.h>

#include <climits>
#include <complex>
#include <string>

#include "isokern/math.hpp"
#include "math/samples.hpp"

namespace {

namespace math = isokern::math;
using samples::same;

template <class T>
class Host : public testing::Test {};
using Precisions = testing::Types<float, double>;
TYPED_TEST_SUITE(Host, Precisions);

#define ASSERT_SAME(ours, theirs) \
  ASSERT_PRED2(same<T>, ours, theirs) << std::hexfloat << "x = " << x << ", y = " << y << ", n = " << n

TYPED_TEST(Host, ExactFunctionsMatchTheCLibrary) {
  using T = TypeParam;
  const auto all = samples::arguments<T>();
  for (std::size_t k = 0; k < all.x.size(); ++k) {
    const T x = all.x[k], y = all.y[k];
    const int n = all.n[k];
    ASSERT_SAME(math::floor(x), std::floor(x));
    ASSERT_SAME(math::ceil(x), std::ceil(x));
    ASSERT_SAME(math::trunc(x), std::trunc(x));
    ASSERT_SAME(math::rint(x), std::rint(x));
    ASSERT_SAME(math::round(x), std::round(x));
    ASSERT_SAME(math::fabs(x), std::fabs(x));
    ASSERT_SAME(math::copysign(x, y), std::copysign(x, y));
    ASSERT_SAME(math::fdim(x, y), std::fdim(x, y));
    ASSERT_SAME(math::nextafter(x, y), std::nextafter(x, y));
    ASSERT_SAME(math::ldexp(x, n), std::ldexp(x, n));
    ASSERT_SAME(math::logb(x), std::logb(x));
    ASSERT_SAME(math::fmod(x, y), std::fmod(x, y));
    ASSERT_EQ(math::ilogb(x), std::isnan(x) ? INT_MAX : x == 0 ? INT_MIN : std::ilogb(x));
    T ours = 0, theirs = 0;
    ASSERT_SAME(math::modf(x, &ours), std::modf(x, &theirs));
    ASSERT_SAME(ours, theirs);
    int our_int = 0, their_int = 0;
    ASSERT_SAME(math::frexp(x, &our_int), std::frexp(x, &their_int));
    ASSERT_EQ(our_int, their_int);
    if (!std::isfinite(x) || std::isnan(y) || y == 0) continue;
    ASSERT_SAME(math::remquo(x, y, &our_int), std::remquo(x, y, &their_int));
    ASSERT_EQ(our_int % 8, their_int % 8) << x << ", " << y;
    if (x == 0) continue;
    ASSERT_SAME(math::fmin(x, y), std::fmin(x, y));
    ASSERT_SAME(math::fmax(x, y), std::fmax(x, y));
  }
}

TYPED_TEST(Host, CasesThatCLeavesOpenFollowOpenCL) {
  using T = TypeParam;
  const T zero = 0, one = 1, nan = NAN, infinity = INFINITY;
  for (const T z : {zero, -zero}) {
    EXPECT_PRED2(same<T>, math::fmin(z, -z), -zero);
    EXPECT_PRED2(same<T>, math::fmax(z, -z), zero);
  }
  EXPECT_EQ(math::fmin(nan, one) + math::fmin(one, nan) + math::fmax(nan, one) + math::fmax(one, nan), 4);
  EXPECT_EQ(math::maxmag(-2 * one, one), -2);
  EXPECT_EQ(math::minmag(-2 * one, one), 1);
  EXPECT_EQ(math::maxmag(-one, one), 1);
  EXPECT_EQ(math::minmag(one, -one), -1);
  T whole = 0;
  EXPECT_EQ(math::fract(T(-1e-30), &whole), std::nextafter(one, zero));
  EXPECT_EQ(whole, -1);
  EXPECT_PRED2(same<T>, math::fract(-infinity, &whole), -zero);
  int integer = 0;
  EXPECT_EQ(math::remquo(T(-1001), T(4), &integer), -1);
  EXPECT_EQ(integer, -250 % 128);
  for (const auto& [x, sign] : {std::pair{2.5, 1}, {-0.5, -1}, {-1.5, 1}, {-2.5, -1}, {-3.0, 0}, {0.0, 0}}) {
    EXPECT_EQ(math::lgamma_r(T(x), &integer), math::lgamma(T(x)));
    EXPECT_EQ(integer, sign) << x;
  }
}

TYPED_TEST(Host, ResultsStayInRange) {
  using T = TypeParam;
  for (const T x : samples::arguments<T>().x) {
    if (!std::isfinite(x)) continue;
    T cosine = 0;
    ASSERT_EQ(math::sincos(x, &cosine), math::sin(x)) << x;
    ASSERT_EQ(cosine, math::cos(x)) << x;
    for (const T y : {math::sin(x), cosine, math::sinpi(x), math::cospi(x), math::tanh(x), math::erf(x)})
      ASSERT_LE(std::fabs(y), 1) << x;
    ASSERT_GE(math::cosh(x), 1) << x;
    ASSERT_LE(std::fabs(math::atan(x)), std::numbers::pi_v<T> / 2) << x;
    ASSERT_EQ(math::pow(x, T(2)), x * x) << x;
  }
}

TYPED_TEST(Host, FamiliarExactResultsAreExact) {
  using T = TypeParam;
  T factorial = 1, power = 1;
  for (int n = 1; n <= 10; ++n) {
    EXPECT_EQ(math::tgamma(T(n)), factorial);
    factorial *= T(n);
    power *= 10;
    EXPECT_EQ(math::pow(T(10), T(n)), power);
    EXPECT_EQ(math::exp10(T(n)), power);
    EXPECT_EQ(math::log10(power), n);
    EXPECT_EQ(math::log2(std::ldexp(T(1), -n)), -n);
    EXPECT_EQ(math::cbrt(T(n * n * n)), n);
    EXPECT_EQ(math::hypot(T(3 * n), T(4 * n)), 5 * n);
  }
  EXPECT_EQ(math::acos(T(-1)), std::numbers::pi_v<T>);
  EXPECT_EQ(math::asin(T(1)), std::numbers::pi_v<T> / 2);
  EXPECT_EQ(math::atan(T(1)), std::numbers::pi_v<T> / 4);
  EXPECT_EQ(math::pow(std::complex<T>(0, 1), std::complex<T>(2)), std::complex<T>(-1));
  EXPECT_EQ(math::div(std::complex<T>(3, 1), std::complex<T>(1, 1)), std::complex<T>(2, -1));
}

using Exact = std::complex<long double>;

/// In last places of the larger part. Infinite if a part has the wrong sign or the wrong special value.
template <class T>
double complex_error(std::complex<T> z, std::complex<T> ours, Exact exact) {
  const long double larger = std::max(std::fabs(exact.real()), std::fabs(exact.imag()));
  // Where an input is NaN, or a periodic function's is infinite, C leaves most signs open.
  const bool signs = !std::isnan(z.real() + z.imag()) && !std::isnan(larger + exact.imag()) &&
                     std::isfinite(std::min(std::fabs(z.real()), std::fabs(z.imag())));
  double error = 0;
  for (const auto& [part, wanted] : {std::pair{ours.real(), exact.real()}, {ours.imag(), exact.imag()}}) {
    if (signs && std::signbit(part) != std::signbit(wanted)) return INFINITY;
    if (!std::isfinite(part) || !std::isfinite(T(wanted))) {
      if (!same(std::fabs(part), std::fabs(T(wanted)))) return INFINITY;
      continue;
    }
    const int place = samples::last_place<T>(std::ilogb(std::isfinite(larger) ? larger : wanted));
    error = std::max(error, double(std::ldexp(std::fabs(std::fabs(part) - std::fabs(wanted)), -place)));
  }
  return error;
}

template <class T>
void check_complex(const char* name, double bound, std::complex<T> (*ours)(const std::complex<T>&),
                   Exact (*exact)(const Exact&)) {
  static const auto all = samples::arguments<T>();
  double largest = 0;
  std::complex<T> worst;
  for (std::size_t k = 0; k < all.x.size(); ++k) {
    const std::complex<T> z(all.x[k], all.y[k]);
    const double error = complex_error(z, ours(z), exact(z));
    if (error > largest) largest = error, worst = z;
  }
  testing::Test::RecordProperty(name, std::to_string(largest));
  EXPECT_LE(largest, bound) << name << std::hexfloat << worst << " gave " << ours(worst) << ", not "
                            << exact(worst);
}

TYPED_TEST(Host, ComplexFunctionsMatchLongDouble) {
  using T = TypeParam;
  if (std::numeric_limits<long double>::digits < 64) GTEST_SKIP() << "long double is no longer than double";
#define CHECK(name, bound)                                       \
  check_complex<T>(                                              \
      #name, bound, [](const auto& z) { return math::name(z); }, \
      [](const Exact& z) { return std::name(z); })
  CHECK(exp, 3);
  CHECK(log, 2);
  CHECK(sqrt, 2);
  CHECK(sin, 4);
  CHECK(cos, 4);
  CHECK(tan, 5);
  CHECK(sinh, 4);
  CHECK(cosh, 4);
  CHECK(tanh, 5);
  CHECK(asin, 4);
  CHECK(acos, 4);
  CHECK(atan, 3);
  CHECK(asinh, 4);
  CHECK(acosh, 4);
  CHECK(atanh, 3);
}

TYPED_TEST(Host, ComplexPowerErrorGrowsOnlyWithItsExponent) {
  using T = TypeParam;
  samples::Random random;
  const auto draw = [&] { return T(4 * random.signed_unit()); };
  for (int k = 0; k < 2000; ++k) {
    const std::complex<T> z{draw(), draw()}, w = k % 2 ? std::complex<T>{draw(), draw()} : std::rint(draw());
    const Exact exponent = Exact(w) * std::log(Exact(z)), exact = std::exp(exponent);
    const long double bound = 3 * (1 + std::abs(w) + std::abs(exponent)) * std::numeric_limits<T>::epsilon();
    ASSERT_LE(std::abs(Exact(math::pow(z, w)) / exact - 1.0L), bound) << z << w;
  }
}

/// `bounds` are those of docs/math.md, for the degrees from `lowest` up in steps of `step`.
template <class Error>
void check_degrees(const std::string& name, int lowest, int step, const std::vector<double>& bounds,
                   Error error) {
  for (std::size_t k = 0; k < bounds.size(); ++k) {
    const int degree = lowest + step * int(k);
    samples::Random random;
    long double largest = 0;
    for (std::size_t point = 0; point < samples::points(); ++point)
      largest = std::max(largest, std::fabs(error(random.signed_unit(), degree)));
    testing::Test::RecordProperty(name + std::to_string(degree), testing::PrintToString(double(largest)));
    EXPECT_LE(largest, bounds[k]) << name << " of degree " << degree;
  }
}

TYPED_TEST(Host, ApproximationsKeepTheirStatedErrors) {
  using T = TypeParam;
  using Long = long double;
  check_degrees("approx_exp", 2, 1, {2e-3, 1.1e-4, 4.2e-6, 1.4e-6, 1.3e-6}, [](Long u, int degree) {
    const T x = T(87 * u);
    return math::approx_exp(x, degree) / std::exp(Long(x)) - 1;
  });
  check_degrees("approx_log", 2, 1, {2e-2, 2.6e-3, 3.6e-4, 5.1e-5, 7.6e-6, 1.3e-6, 3e-7},
                [](Long u, int degree) {
                  const T x = T(std::exp(87 * u * u * u));
                  return x == 1 ? 0 : math::approx_log(x, degree) / std::log(Long(x)) - 1;
                });
  check_degrees("approx_atan2", 3, 2, {5e-3, 6.2e-4, 8.3e-5, 1.2e-5, 2e-6, 5.5e-7, 3.5e-7},
                [](Long u, int degree) {
                  const T y = T(7 * std::sin(4 * u)), x = T(7 * std::cos(4 * u));
                  return math::approx_atan2(y, x, degree) - std::atan2(Long(y), Long(x));
                });
  check_degrees("fast_sin", 3, 2, {4.6e-3, 6.9e-5, 7.5e-7, 1.5e-7}, [](Long u, int degree) {
    const T x = T(1000 * u);
    return math::fast_sin(x, degree) - std::sin(Long(x));
  });
  check_degrees("fast_cos", 3, 2, {4.6e-3, 6.9e-5, 7.5e-7, 1.5e-7}, [](Long u, int degree) {
    const T x = T(1000 * u);
    return math::fast_cos(x, degree) - std::cos(Long(x));
  });
  EXPECT_EQ(math::approx_exp(T(-1e30), 4), 0);
  EXPECT_EQ(math::approx_exp(T(1e30), 4), INFINITY);
  EXPECT_EQ(math::approx_exp(T(0.3), 99), math::approx_exp(T(0.3), 6));
  EXPECT_EQ(math::approx_atan2(T(0), T(0), 5), 0);
}

}  // namespace
