// Results whose every bit is pinned.
#pragma once

#include "common.hpp"

namespace released {

inline void product_bits() {
  const ik::Array a = uploaded<float>(1, {67, 301}), b = uploaded<float>(2, {301, 45});
  pinned("matmul float32", {ik::matmul(a, b)});
  pinned("matmul float64", {ik::matmul(uploaded(1, {64, 256}), uploaded(2, {256, 64}))});
  pinned("matmul with vectors", {ik::matmul(a, a[0]), ik::dot(a[0], a[1])});
}

inline void sum_bits() {
  const ik::Array x = uploaded<float>(5, {1000003}), cube = uploaded(6, {37, 129, 53});
  pinned("sum float32", {ik::sum(x[ik::Slice{0, 7}]), ik::sum(x[ik::Slice{0, 65537}]), ik::sum(x)});
  pinned("sum float64", {ik::sum(cube), ik::sum(cube, 1), ik::sum(cube, 2)});
  pinned("moments", {ik::mean(x), ik::var(x), ik::norm(x)});
}

inline void scan_bits() {
  pinned("cumsum float32", {ik::cumsum(uploaded<float>(7, {300007}))});
  const ik::Array x = uploaded(8, {301, 157});
  pinned("cumsum float64", {ik::cumsum(x, 0), ik::cumsum(x, 1)});
}

template <class T>
void math_bits_of() {
  const ik::Array unit = uploaded<T>(9, {2000}), wide = unit * 16, positive = ik::abs(wide);
  pinned("math " + ik::dtype_of<T>().name(),
         {ik::exp(wide), ik::expm1(wide), ik::log(positive), ik::log1p(positive), ik::sin(wide * 65536),
          ik::cos(wide), ik::tan(wide), ik::asin(unit), ik::atan2(wide, unit + 1), ik::tanh(wide),
          ik::erf(wide), ik::tgamma(wide), ik::pow(positive, unit), ik::sqrt(positive), ik::cbrt(wide),
          wide * unit + positive});
}

inline void math_bits() {
  math_bits_of<float>();
  math_bits_of<double>();
}

template <class T>
void host_math_bits_of() {
  namespace m = ik::math;
  std::vector<T> results;
  for (const T x : reals<T>(10, 200)) {
    const T y = x * 16, p = m::fabs(y);
    T cosine = 0, whole = 0, below = 0;
    int sign = 0, quotient = 0, exponent = 0;
    // clang-format off
    results.insert(results.end(), {
        m::exp(y), m::exp2(y), m::exp10(y), m::expm1(y), m::log(p), m::log2(p), m::log10(p), m::log1p(p),
        m::pow(p, x), m::powr(p, x), m::pown(y, 3), m::rootn(y, 3), m::sqrt(p), m::rsqrt(p), m::cbrt(y),
        m::hypot(x, y), m::sin(y), m::cos(y), m::tan(y), m::sincos(y, &cosine), m::sinpi(y), m::cospi(y),
        m::tanpi(y), m::asin(x), m::acos(x), m::atan(y), m::atan2(x, p), m::asinpi(x), m::acospi(x),
        m::atanpi(y), m::atan2pi(x, p), m::sinh(y), m::cosh(y), m::tanh(y), m::asinh(y), m::acosh(p + 1),
        m::atanh(x), m::erf(y), m::erfc(y), m::tgamma(y), m::lgamma(p), m::lgamma_r(y, &sign),
        m::copysign(p, x), m::fma(x, y, p), m::nextafter(x, y), m::floor(y), m::ceil(y), m::trunc(y),
        m::rint(y), m::round(y), m::modf(y, &whole), m::fract(y, &below), m::fmin(x, y), m::fmax(x, y),
        m::fdim(p, x), m::minmag(x, y), m::maxmag(x, y), m::fmod(y, T(3)), m::remainder(y, T(3)),
        m::remquo(y, T(3), &quotient), m::frexp(y, &exponent), m::ldexp(x, 5), m::logb(y), T(m::ilogb(y)),
        m::approx_exp(y, 5), m::approx_log(p, 5), m::approx_atan2(x, p, 5), m::fast_sin(y, 5),
        m::fast_cos(y, 5)});
    const std::complex<T> z(x, cosine), w(p, x);
    results.insert(results.end(), {cosine, whole, below, T(sign), T(quotient), T(exponent), m::abs(z), m::arg(z)});
    for (const std::complex<T> result : {
             m::mul(z, w), m::div(z, w), m::pow(z, w), m::exp(z), m::log(z), m::sqrt(z), m::sin(z), m::cos(z),
             m::tan(z), m::sinh(z), m::cosh(z), m::tanh(z), m::asin(z), m::acos(z), m::atan(z), m::asinh(z),
             m::acosh(z), m::atanh(z)})
      results.insert(results.end(), {result.real(), result.imag()});
    // clang-format on
  }
  for (const T result : results) CHECK(std::isfinite(result));
  pinned("host math " + ik::dtype_of<T>().name(), {ik::asarray(results)});
}

inline void host_math_bits() {
  host_math_bits_of<float>();
  host_math_bits_of<double>();
}

inline void draw_bits() {
  const auto draw = [](const std::string& name, ik::random::Generator rng) {
    CHECK(rng.device() == ik::Device());
    pinned(name, {rng.uniform({1001}), rng.uniform({1001}, ik::float64, -3, 0.7), rng.normal({1001}),
                  rng.normal({1001}, ik::float64, 2, 0.3), rng.integers({1001}, ik::int32, -5, 1000, true),
                  rng.bernoulli({1001}, 0.3), rng.spawn().uniform({1001})});
    CHECK(rng.next_draw() == 7 && rng.state().draws == 8);
  };
  draw("Philox", ik::random::Philox(12345));
  draw("Threefry", ik::random::Threefry(12345, ik::Device()));
}

inline void wave_bits() {
  const ik::grid::Grid grid({12, 10, 9}, {.box = {{1, 2, 3}}});
  const ik::grid::Field f(grid, {.halo = {1, 1, 1}}), v(grid);
  f.assign(uploaded(14, {12, 10, 9}));
  v.assign(uploaded(15, {12, 10, 9}));
  ik::grid::Stepper stepper({f, v}, [&](double) {
    return std::vector<ik::Array>{v, ik::grid::laplacian(f)};
  });
  for (int step = 0; step < 3; ++step) stepper.step(step / 128.0, 1 / 128.0);
  pinned("wave", {f, v, grid.reduce(ik::grid::Reduce::sum, f)});
}

}  // namespace released
