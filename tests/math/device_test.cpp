// Every function gives the host header's bits in a kernel, on every device.
#include <complex>
#include <functional>
#include <string>

#include "isokern/creation.hpp"
#include "isokern/kernel.hpp"
#include "isokern/math.hpp"
#include "math/samples.hpp"
#include "support/devices.hpp"

namespace {

/// An expression that means the same in a kernel and, with isokern::math, on the host.
template <class T>
struct Case {
  std::string text;
  std::function<T(T x, T y, int n)> host;
};

// `other` and `whole` take second results.
#define CASE(...)                                                                       \
  Case<T> {                                                                             \
#__VA_ARGS__, [](T x, [[maybe_unused]] T y, [[maybe_unused]] int n) -> T {            \
      [[maybe_unused]] T other = 0;                                                       \
      [[maybe_unused]] int whole = 0;                                                     \
      return ik::math::__VA_ARGS__;                                                       \
    } \
  }

// These have no loops or branches, so on the CPU the kernel that holds them calls the vector routines.
template <class T>
std::vector<Case<T>> vector_cases() {
  return {CASE(exp(x)),   CASE(exp2(x)),    CASE(exp10(x)),    CASE(expm1(x)),   CASE(log(x)),
          CASE(log2(x)),  CASE(log10(x)),   CASE(log1p(x)),    CASE(pow(x, y)),  CASE(sqrt(x)),
          CASE(rsqrt(x)), CASE(cbrt(x)),    CASE(hypot(x, y)), CASE(sin(x)),     CASE(cos(x)),
          CASE(tan(x)),   CASE(sinpi(x)),   CASE(cospi(x)),    CASE(tanpi(x)),   CASE(asin(x)),
          CASE(acos(x)),  CASE(atan(x)),    CASE(atan2(x, y)), CASE(sinh(x)),    CASE(cosh(x)),
          CASE(tanh(x)),  CASE(asinh(x)),   CASE(acosh(x)),    CASE(atanh(x)),   CASE(erf(x)),
          CASE(erfc(x)),  CASE(fmod(x, y)), CASE(floor(x)),    CASE(ceil(x)),    CASE(trunc(x)),
          CASE(rint(x)),  CASE(round(x)),   CASE(fmin(x, y)),  CASE(fmax(x, y)), CASE(fma(x, y, x))};
}

template <class T>
std::vector<Case<T>> other_cases() {
  return {CASE(powr(x, y)),
          CASE(pown(x, n)),
          CASE(rootn(x, n)),
          CASE(asinpi(x)),
          CASE(acospi(x)),
          CASE(atanpi(x)),
          CASE(atan2pi(x, y)),
          CASE(tgamma(x)),
          CASE(lgamma(x)),
          CASE(fdim(x, y)),
          CASE(minmag(x, y)),
          CASE(maxmag(x, y)),
          CASE(remainder(x, y)),
          CASE(ldexp(x, n)),
          CASE(logb(x)),
          CASE(ilogb(x)),
          CASE(nextafter(x, y)),
          CASE(sincos(x, &other), other),
          CASE(modf(x, &other)),
          CASE(fract(x, &other)),
          CASE(frexp(x, &whole)),
          CASE(frexp(x, &whole), whole),
          CASE(remquo(x, y, &whole), whole),
          CASE(lgamma_r(x, &whole), whole),
          CASE(approx_exp(x, 6)),
          CASE(approx_log(x, 6)),
          CASE(approx_atan2(x, y, 9)),
          CASE(fast_sin(x, 5)),
          CASE(fast_cos(x, n))};
}

template <class T>
std::vector<Case<T>> complex_cases() {
  using Complex = std::complex<T>;
  std::vector<Case<T>> cases;
  const auto add = [&](const std::string& text, const std::function<Complex(Complex)>& host) {
    cases.push_back({"w = " + text + ", w.real", [host](T x, T y, int) { return host({x, y}).real(); }});
    cases.push_back({"w.imag", [host](T x, T y, int) { return host({x, y}).imag(); }});
  };
#define COMPLEX(name) add(#name "(z)", [](Complex z) { return ik::math::name(z); })
  COMPLEX(exp), COMPLEX(log), COMPLEX(sqrt), COMPLEX(sin), COMPLEX(cos), COMPLEX(tan), COMPLEX(sinh),
      COMPLEX(cosh);
  COMPLEX(tanh), COMPLEX(asin), COMPLEX(acos), COMPLEX(atan), COMPLEX(asinh), COMPLEX(acosh), COMPLEX(atanh);
  add("NAMED(pow)(z, z)", [](Complex z) { return ik::math::pow(z, z); });
  add("NAMED(mul)(z, NAMED(new)(y, 3))", [](Complex z) { return ik::math::mul(z, {z.imag(), 3}); });
  add("NAMED(rdivide)(3, NAMED(conj)(z))", [](Complex z) { return ik::math::div(Complex(3), std::conj(z)); });
  add("NAMED(radd)(1, NAMED(rmul)(2, z))", [](Complex z) { return T(1) + T(2) * z; });
  add("NAMED(fromreal)(NAMED(abs)(z))", [](Complex z) { return Complex(ik::math::abs(z)); });
  return cases;
}

template <class T>
void expect_host_bits(ik::Device device, const std::vector<Case<T>>& cases) {
  if (sizeof(T) == 8 && !device.info().has_double) GTEST_SKIP() << "no double";
  const std::string real = sizeof(T) == 4 ? "float" : "double";
  std::string parameters = "const " + real + "* xs, const " + real + "* ys, const int* ns";
  std::string body = "const " + real + " x = xs[i], y = ys[i]; " + real + " other; int whole; c" + real +
                     "_t w, z = NAMED(new)(x, y); { const int n = ns[i];";
  const auto all = samples::arguments<T>();
  std::vector<ik::Argument> arguments{ik::asarray(all.x), ik::asarray(all.y), ik::asarray(all.n)};
  for (std::size_t k = 0; k < cases.size(); ++k) {
    parameters += ", " + real + "* out" + std::to_string(k);
    body += "\nout" + std::to_string(k) + "[i] = (" + cases[k].text + ");";
    arguments.emplace_back(ik::empty_like(*arguments[0].array()));
  }
  const std::string preamble = "#include <pyopencl-complex.h>\n#define NAMED(name) c" + real + "_##name\n";
  ik::ElementwiseKernel(parameters, body + "}", preamble).run(arguments);
  for (std::size_t k = 0; k < cases.size(); ++k) {
    const std::vector<T> results = arguments[3 + k].array()->template to_vector<T>();
    for (std::size_t j = 0; j < results.size(); ++j) {
      const T expected = cases[k].host(all.x[j], all.y[j], all.n[j]);
      if (samples::same(results[j], expected)) continue;
      ADD_FAILURE() << "case " << k << ", " << cases[k].text << std::hexfloat << ", at x = " << all.x[j]
                    << ", y = " << all.y[j] << ", n = " << all.n[j] << " gave " << results[j] << ", not "
                    << expected;
      break;
    }
  }
}

DEVICE_SUITE(SameBits);

TEST_P(SameBits, Float32VectorRoutines) { expect_host_bits(device(), vector_cases<float>()); }
TEST_P(SameBits, Float64VectorRoutines) { expect_host_bits(device(), vector_cases<double>()); }
TEST_P(SameBits, Float32Others) { expect_host_bits(device(), other_cases<float>()); }
TEST_P(SameBits, Float64Others) { expect_host_bits(device(), other_cases<double>()); }
TEST_P(SameBits, Complex64) { expect_host_bits(device(), complex_cases<float>()); }
TEST_P(SameBits, Complex128) { expect_host_bits(device(), complex_cases<double>()); }

// The shape of a complex product, which g++ 12.2 fuses against orders.
TEST_P(SameBits, AlternatingSumsOfProductsAreNotFused) {
  samples::Random random;
  std::vector<float> a(2048);
  for (float& value : a) value = float(random.signed_unit());
  const ik::Array in = ik::asarray(a), out = ik::empty_like(in), complex_out = ik::empty_like(in);
  ik::ElementwiseKernel("const float* a, float* out",
                        "const float x = a[2 * i], y = a[2 * i + 1];"
                        "out[2 * i] = x * 0.3f - y * 0.7f; out[2 * i + 1] = y * 0.3f + x * 0.7f;")
      .run({in, out}, {.range = ik::Range{0, 1024}});
  ik::ElementwiseKernel("const cfloat_t* z, cfloat_t* out",
                        "out[i] = cfloat_mul(z[i], cfloat_new(0.3f, 0.7f))", "#include <pyopencl-complex.h>")(
      in.view(ik::complex64), complex_out.view(ik::complex64));
  std::vector<float> expected;
  for (std::size_t k = 0; k < a.size(); k += 2)
    expected.insert(expected.end(), {a[k] * 0.3F - a[k + 1] * 0.7F, a[k + 1] * 0.3F + a[k] * 0.7F});
  EXPECT_EQ(out.to_vector<float>(), expected);
  EXPECT_EQ(complex_out.to_vector<float>(), expected);
}

}  // namespace
