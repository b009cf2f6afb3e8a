// What optimisers are known to get wrong, in expressions and in users' text, against the right answers.
#include <cmath>
#include <complex>

#include "support/devices.hpp"
#include "support/reference.hpp"

namespace {

using ik::Array;

DEVICE_SUITE(Optimiser);

constexpr std::size_t enough = 131;  // for vector loops and their scalar ends

template <class T>
std::vector<T> many(T value) {
  return std::vector<T>(enough, value);
}

TEST_P(Optimiser, ExpressionsKeepRoundingsZerosAndNaNs) {
  const Array tenth = ik::asarray(many(std::complex(0.1, 0.1))), half = ik::asarray(many(-0.5f));
  const Array one = ik::asarray(many(1.0f)), wide_one = ik::asarray(many(1.0));
  EXPECT_ITEMS(tenth.astype(ik::complex64).astype(ik::complex128), many(std::complex<double>(0.1f, 0.1f)));
  EXPECT_ITEMS(1 / half.astype(ik::int32).astype(ik::float32), many(HUGE_VALF));
  EXPECT_ITEMS(-ik::fma(one, one, -one), many(-0.0f));
  EXPECT_ITEMS(-ik::fma(wide_one, wide_one, -wide_one), many(-0.0));
  EXPECT_ITEMS(ik::sqrt(ik::asarray(many(std::complex(NAN, HUGE_VALF)))),
               many(std::complex(HUGE_VALF, HUGE_VALF)));
  EXPECT_ITEMS(ik::sqrt(ik::asarray(many(std::complex<double>(NAN, HUGE_VAL)))),
               many(std::complex(HUGE_VAL, HUGE_VAL)));
}

TEST_P(Optimiser, ComplexSignIsNumPys) {
  using Complex = std::complex<double>;
  const std::vector<Complex> z = {{-0.0, 0}, {0, -0.0}, {-HUGE_VAL, 1}, {NAN, HUGE_VAL}, {0, -2}};
  EXPECT_ITEMS(ik::sign(ik::asarray(z)), std::vector<Complex>{{0, 0}, {0, 0}, {-1, 0}, {0, 1}, {0, -1}});
}

TEST_P(Optimiser, UsersTextKeepsThemToo) {
  const auto run = [](const std::string& type, double input, const char* text) {
    const ik::DType dtype = type == "float" ? ik::float32 : ik::float64;
    const Array x = ik::asarray(many(input)).astype(dtype), out = ik::empty_like(x);
    ik::ElementwiseKernel("const " + type + " *x, " + type + " *out", text)(x, out);
    return out.astype(ik::float64);
  };
  EXPECT_ITEMS(run("float", -0.5, "out[i] = (float)(int)x[i]"), many(0.0));
  EXPECT_ITEMS(run("double", -0.5, "long k = x[i]; out[i] = k"), many(0.0));
  EXPECT_ITEMS(run("float", -0.5, "out[i] = trunc(x[i])"), many(-0.0));
  EXPECT_ITEMS(run("float", 1e20, "out[i] = convert_uint_sat(x[i])"), many(0x1p32));
  EXPECT_ITEMS(run("float", 1, "out[i] = -fma(x[i], x[i], -x[i])"), many(-0.0));
  EXPECT_ITEMS(run("float", 0, "out[i] = 0.0f - (int)x[i]"), many(0.0));
  EXPECT_ITEMS(run("double", 0, "out[i] = -(double)(uint)x[i] + 0.0"), many(0.0));
  EXPECT_ITEMS(run("float", HUGE_VAL,
                   "float a = fabs(x[i] - x[i]), b = fabs(x[i]);"
                   "float s = a + b > 1e30f ? 4 : a + b < 1e-20f ? 2 : 1, r = sqrt(a * s + b * s); out[i] = "
                   "b == INFINITY ? b : r"),
               many(HUGE_VAL));

  const Array pairs = ik::asarray(std::vector(2 * enough, 0.1)), narrowed = ik::empty_like(pairs);
  const ik::DType double2 = ik::DType::vector(ik::float64, 2);
  const ik::ElementwiseKernel there_and_back("const double2 *x, double2 *out",
                                             "out[i] = convert_double2(convert_float2(x[i]))");
  there_and_back(pairs.view(double2), narrowed.view(double2));
  EXPECT_ITEMS(narrowed, std::vector(2 * enough, double(0.1f)));
}

}  // namespace
