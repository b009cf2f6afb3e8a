// The language as ElementwiseKernel and ReductionKernel see it.
#include <cmath>
#include <cstdlib>

#include "isokern/isokern.hpp"
#include "support/devices.hpp"

namespace {

using support::message_of;
using Floats = std::vector<float>;

DEVICE_SUITE(Snippets);

TEST_P(Snippets, MeanWhatOpenClCMeans) {
  const ik::ElementwiseKernel kernel("const float *x, float *out", R"(
    float new = x[0], class = x[1], min = min(new, class), abs = abs(-3), main = max(1);
    char least = -128;
    cfloat_t z = cfloat_mul(cfloat_new(new, class), cfloat_new(0, 1));
    *out++ = ((PAIR)(3, 4)).x + 10 * ((Point)(3, 4)).y;
    *out++ = min + abs + main;
    *out++ = sizeof(pow(new, 2)) + sizeof(sqrt(new)) + sizeof(fmax(new, 0)) + sizeof(sqrt(i));
    *out++ = clamp(NAN, 0.f, 1.f) + clamp(i, 1, 2) + pow(class, 2) + pow(2, 3) + sqrt(least * -2);
    *out++ = (abs(-3) - 4 > 0) + (int)sizeof(float3) + least;
    *out++ = z.real + abs(z) + exp(cfloat_new(0, 0)).real + native_sqrt(0.f)
  )",
                                     "#include <pyopencl-complex.h>\n#define PAIR float2\ntypedef PAIR "
                                     "Point;\nint max(int one) { return 100 * one; }");
  const ik::Array out = ik::asarray(Floats(6));
  kernel.run({ik::asarray({3.f, 4.f}), out}, {.range = ik::Range{0, 1}});
  EXPECT_EQ(out.to_vector<float>(), (Floats{43, 106, 20, 41, -111, 2}));
}

TEST_P(Snippets, TakeStructsBoolsAndEarlyExits) {
  struct Record {
    unsigned char t;
    float v[3];
    double d;
  };
  const ik::DType given =
      ik::DType::structure("Given", {{"t", ik::uint8}, {"v", ik::float32, 3}, {"d", ik::float64}});
  const Record records[3] = {{1, {2, 3, NAN}, 5}, {0, {}, 0}, {2, {}, 0}};
  const ik::ElementwiseKernel kernel("const Given *in, struct own *out, bool *flag, real s", R"(
    flag[i] = in[i].t * 256;
    if (in[i].t == 0) PYOPENCL_ELWISE_CONTINUE;
    if (in[i].t == 2) return;
    out[i].d = in[i].d * s + in[i].v[1] + max(in[i].v[2], 0.f);
  )",
                                     "typedef float real;\n#define COUNT (1 + 2)\nstruct own { unsigned char "
                                     "t; real v[COUNT]; double d; };");
  const ik::Array in = ik::from_host(records, {3}, given), out = ik::from_host(records, {3}, given);
  const ik::Array flag = ik::asarray({false, true, false});
  kernel(in, out, flag, 2.5);
  const std::vector<Record> results = out.to_vector<Record>();
  EXPECT_EQ(results[0].d, 15.5);
  EXPECT_EQ(results[1].d + results[2].d, 0);
  EXPECT_EQ(flag.view(ik::uint8).to_vector<std::uint8_t>(), (std::vector<std::uint8_t>{1, 0, 1}));
}

TEST_P(Snippets, MayBeCudaCWithPlainPointers) {
  const ik::ElementwiseKernel kernel(
      "const float *x, float *y", "const float *pair = x + 2 * i; y[i] = sum(pair)",
      "__device__ float sum(const float *p) { return fmaxf(p[0], 0) + p[1]; }");
  const ik::Array y = ik::asarray(Floats(2));
  kernel.run({ik::asarray({-1.f, 2.f, 3.f, 4.f}), y}, {.range = ik::Range{0, 2}});
  EXPECT_EQ(y.to_vector<float>(), (Floats{2, 7}));
}

TEST_P(Snippets, MayNameArraysLikeTheOperands) {
  const ik::ReductionKernel dot({.dtype = ik::float32,
                                 .neutral = "0",
                                 .reduce_expr = "a + b",
                                 .map_expr = "a[i] * b[i]",
                                 .arguments = "const float *a, const float *b"});
  EXPECT_EQ(dot(ik::asarray({1.f, 2.f}), ik::asarray({3.f, 4.f})).item<float>(), 11);
}

TEST_P(Snippets, ShowErrorsAtTheUsersLine) {
  const ik::ElementwiseKernel kernel("float *x", "x[i] = 1;\nx[i] += sin(x[i]) * oops",
                                     "float f(float a) {\n  return a.b;\n}");
  const std::string message = message_of<ik::CompileError>([&] { kernel(ik::asarray({1.f})); });
  EXPECT_CONTAINS(message, "preamble:2:");
  EXPECT_CONTAINS(message, "operation:2:21: ");
  EXPECT_CONTAINS(message, "\n  x[i] += sin(x[i]) * oops\n                      ^");
}

class Checked : public testing::Test {
 protected:
  void SetUp() override {
    if (const char* value = std::getenv("ISOKERN_CHECK")) before_ = value;
    setenv("ISOKERN_CHECK", "1", 1);
  }
  void TearDown() override { setenv("ISOKERN_CHECK", before_.c_str(), 1); }

 private:
  std::string before_;
};

TEST_F(Checked, ReportsWhatCLeavesUndefined) {
  const ik::ElementwiseKernel kernel("int *x, int which, int k, float f", R"(int own[2] = {1, 2};
if (which == 0) x[0] = x[k];
if (which == 1) x[0] = at(x + 1, k);
if (which == 2) x[0] = own[k];
if (which == 3) x[0] = 7 / (k - 3) * 2;
if (which == 4) x[0] %= k - 3;
if (which == 5) x[0] = 1 << k * 16 - 16;
if (which == 6) x[0] = (char)(f * k) + 1;
if (which == 7) x[0] = f * 1e7f * k;
if (which == 8) x[0] = ((int2)(1) / (int2)(1, k - 3)).x;
x[1] = f / (k - 3) > 0 && &x[3] > x)",
                                     "int at(global int *p, int k) { return p[k]; }");
  const ik::Array x = ik::asarray({1, 2, 3}, ik::device("cpu"));
  const char* const expected[] = {
      "operation:2:24: index 3 is outside x, which has 3 items\n  if (which == 0) x[0] = x[k];\n",
      "preamble:1:39: index 4 is outside x",
      "operation:4:24: index 3 is outside own, which has 2 items",
      "operation:5:26: integer division by zero",
      "operation:6:22: integer division by zero",
      "operation:7:26: a shift by 32 does not fit 32 bits",
      "operation:8:24: 300 does not fit a signed integer of 8 bits",
      "operation:9:22: 3e+09 does not fit",
      "operation:10:35: integer division by zero"};
  for (int which = 0; which < 9; ++which) {
    EXPECT_NO_THROW(kernel(x, which, 1, 100)) << which;
    EXPECT_CONTAINS(message_of<ik::ValueError>([&] { kernel(x, which, 3, 100); }), expected[which]);
  }
  EXPECT_NO_THROW(kernel(x, -1, 3, 100));
}

TEST_F(Checked, CoversOperandsThatArePutInOrder) {
  const ik::ElementwiseKernel kernel("int *x, int k", "x[k++] = k++");
  const ik::Array x = ik::asarray({0, 0}, ik::device("cpu"));
  kernel(x, 1);
  EXPECT_EQ(x.to_vector<int>(), (std::vector{0, 2}));
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] { kernel(x, 2); }), "index 2 is outside x");
}

TEST_F(Checked, CoversPrograms) {
  const ik::ProgramKernel fill =
      ik::Program("__global__ void fill(int *x) { x[threadIdx.x] = 1; }").kernel("fill");
  const ik::Array x = ik::asarray({0, 0, 0, 0}, ik::device("cpu"));
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] {
                    fill({{4}, {4}}, x[ik::Slice{0, 3}]);
                  }),
                  "program:1:32: index 3 is outside x");
  EXPECT_EQ(x.to_vector<int>(), (std::vector{1, 1, 1, 0}));
}

}  // namespace
