// The real functions against MPFR, which also follows C's rules for special values and signed zeros.
// ISOKERN_TEST_POINTS=1000000 gives the figures in docs/math.md; --gtest_output=xml records them.
#include <gtest/gtest.h>
#include <mpfr.h>

#include <string>

#include "isokern/math.hpp"
#include "math/samples.hpp"

namespace {

namespace math = isokern::math;

struct Function {
  const char* name;
  float (*single)(float, float, int);
  double (*wide)(double, double, int);
  void (*exact)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, int);
  double bound;
};

void PrintTo(const Function& function, std::ostream* out) { *out << function.name; }

#define ROW(name, bound, arguments, reference)                                                             \
  Function {                                                                                               \
#name, [](float x, [[maybe_unused]] float y, [[maybe_unused]] int n) { return math::name arguments; },   \
        [](double x, [[maybe_unused]] double y, [[maybe_unused]] int n) { return math::name arguments; },    \
        [](mpfr_ptr r, mpfr_srcptr x, [[maybe_unused]] mpfr_srcptr y, [[maybe_unused]] int n) { reference; }, \
        bound \
  }
#define UNARY(name, bound) ROW(name, bound, (x), mpfr_##name(r, x, MPFR_RNDN))
#define BINARY(name, bound) ROW(name, bound, (x, y), mpfr_##name(r, x, y, MPFR_RNDN))

// rsqrt(-0) and powr(1, NaN) follow IEEE 754 and OpenCL, where MPFR's own functions differ.
const Function functions[] = {
    UNARY(exp, 1),
    UNARY(exp2, 2),
    UNARY(exp10, 2),
    UNARY(expm1, 2),
    UNARY(log, 1),
    UNARY(log2, 2),
    UNARY(log10, 2),
    UNARY(log1p, 2),
    BINARY(pow, 2),
    ROW(powr, 2, (x, y), mpfr_nan_p(y) ? mpfr_set_nan(r) : void(mpfr_powr(r, x, y, MPFR_RNDN))),
    ROW(pown, 2, (x, n), mpfr_pow_si(r, x, n, MPFR_RNDN)),
    ROW(rootn, 2, (x, n), mpfr_rootn_si(r, x, n, MPFR_RNDN)),
    UNARY(sqrt, 0.5),
    UNARY(cbrt, 1),
    BINARY(hypot, 2),
    ROW(rsqrt, 2, (x), (mpfr_sqrt(r, x, MPFR_RNDN), mpfr_ui_div(r, 1, r, MPFR_RNDN))),
    UNARY(sin, 2),
    UNARY(cos, 2),
    UNARY(tan, 2),
    UNARY(sinpi, 2),
    UNARY(cospi, 2),
    UNARY(tanpi, 2),
    UNARY(asin, 2),
    UNARY(acos, 2),
    UNARY(atan, 2),
    BINARY(atan2, 2),
    UNARY(asinpi, 3),
    UNARY(acospi, 3),
    UNARY(atanpi, 3),
    BINARY(atan2pi, 3),
    UNARY(sinh, 2),
    UNARY(cosh, 2),
    UNARY(tanh, 2),
    UNARY(asinh, 2),
    UNARY(acosh, 2),
    UNARY(atanh, 2),
    UNARY(erf, 2),
    UNARY(erfc, 4),
    ROW(tgamma, 4, (x), mpfr_gamma(r, x, MPFR_RNDN)),
    ROW(lgamma, 4, (x), mpfr_lgamma(r, &n, x, MPFR_RNDN)),
    BINARY(fmod, 0),
    BINARY(remainder, 0),
};

class Number {
 public:
  Number() { mpfr_init2(value_, 90); }
  ~Number() { mpfr_clear(value_); }
  operator mpfr_ptr() { return value_; }

 private:
  mpfr_t value_;
};

/// Infinite when a special value or a sign is wrong. Destroys `exact`.
template <class T>
double error_in_ulp(T result, mpfr_ptr exact) {
  const T rounded = sizeof(T) == 4 ? mpfr_get_flt(exact, MPFR_RNDN) : T(mpfr_get_d(exact, MPFR_RNDN));
  if (!mpfr_regular_p(exact) || !std::isfinite(rounded) || !std::isfinite(result))
    return samples::same(result, rounded) ? 0 : INFINITY;
  if (std::signbit(result) != std::signbit(rounded)) return INFINITY;
  const int place = samples::last_place<T>(mpfr_get_exp(exact) - 1);
  mpfr_sub_d(exact, exact, result, MPFR_RNDN);
  mpfr_mul_2si(exact, exact, -place, MPFR_RNDN);
  return std::fabs(mpfr_get_d(exact, MPFR_RNDN));
}

template <class T>
void check(const Function& function, T (*ours)(T, T, int)) {
  const auto [x, y, n] = samples::arguments<T>();
  const bool lgamma = function.name == std::string("lgamma");
  Number a, b, exact;
  double largest = 0;
  std::size_t worst = 0;
  for (std::size_t k = 0; k < x.size(); ++k) {
    mpfr_set_d(a, x[k], MPFR_RNDN);
    mpfr_set_d(b, y[k], MPFR_RNDN);
    function.exact(exact, a, b, n[k]);
    const T result = ours(x[k], y[k], n[k]);
    // Among lgamma's negative zeros, as in CUDA, results below 1 are only held to the last place of 1.
    const bool near_zero = lgamma && x[k] < -2.26 && x[k] > -23 && std::fabs(result) < 1;
    const double error =
        near_zero ? std::fabs(result - mpfr_get_ld(exact, MPFR_RNDN)) / std::numeric_limits<T>::epsilon()
                  : error_in_ulp(result, exact);
    if (error > largest) largest = error, worst = k;
  }
  testing::Test::RecordProperty("largest_error", std::to_string(largest));
  EXPECT_LE(largest, function.bound) << std::hexfloat << "x = " << x[worst] << ", y = " << y[worst]
                                     << ", n = " << n[worst] << " gave "
                                     << ours(x[worst], y[worst], n[worst]);
}

class Accuracy : public testing::TestWithParam<Function> {};
INSTANTIATE_TEST_SUITE_P(Of, Accuracy, testing::ValuesIn(functions), testing::PrintToStringParamName());

TEST_P(Accuracy, Float32) { check(GetParam(), GetParam().single); }
TEST_P(Accuracy, Float64) { check(GetParam(), GetParam().wide); }

}  // namespace
