#include <cfenv>
#include <thread>

#include "support/devices.hpp"
#include "support/reference.hpp"

namespace {

using support::message_of;
using support::noise;
using Floats = std::vector<float>;
using Ints = std::vector<int>;

DEVICE_SUITE(Elementwise);

const ik::ElementwiseKernel combine("float p, const float *x, float *y, float q, float *z",
                                    "z[i] = p * x[i] + q * y[i]");

Floats combined(const Floats& x, const Floats& y) {
  Floats z(x.size());
  for (std::size_t k = 0; k < z.size(); ++k) z[k] = 2.5F * x[k] + 6 * y[k];
  return z;
}

TEST_P(Elementwise, AnyLengthWithOneCompile) {
  std::uint64_t compiles = 0;
  for (const std::size_t n : {5, 0, 1, 3, 4, 1023, 1025, 4099, 300001}) {
    const Floats x = noise(n, 1), y = noise(n, 2);
    const ik::Array z = ik::asarray(Floats(n + 1, 7));
    combine(2.5, ik::asarray(x), ik::asarray(y), 6, z);
    Floats want = combined(x, y);
    want.push_back(7);
    EXPECT_ITEMS(z, want) << n;
    if (n == 5) compiles = ik::counters().compiles;
  }
  EXPECT_EQ(ik::counters().compiles, compiles);
}

TEST_P(Elementwise, ViewsRangesAndSlices) {
  const ik::ElementwiseKernel mark("int *x", "if (i != 4) x[i] = 100 * n + i");
  const auto marked = [&](const ik::CallOptions& options) {
    ik::Array x = ik::asarray(Ints(8, 0));
    mark.run({x}, options);
    return x;
  };
  EXPECT_ITEMS(marked({.range = ik::Range{1, 8, 3}}), Ints{0, 301, 0, 0, 0, 0, 0, 307});
  EXPECT_ITEMS(marked({.slice = ik::Slice{-2, {}, -2}}), Ints{400, 0, 402, 0, 0, 0, 406, 0});
  EXPECT_ITEMS(marked({.range = ik::Range{5, 5}}), Ints(8, 0));
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] { marked({.range = ik::Range{0, 9}}); }), "too short");

  const ik::Array grid = ik::asarray(Ints(6, 0)).reshape({2, 3});
  mark(grid.transpose());
  EXPECT_ITEMS(grid, Ints{600, 602, 0, 601, 603, 605});
}

TEST_P(Elementwise, AliasesAndOverlaps) {
  const Floats host = noise(5000);
  const ik::Array x = ik::asarray(host);
  combine(2.5, x, x, 6, x);
  const Floats once = combined(host, host);
  EXPECT_ITEMS(x, once);
  const ik::Array earlier = x[ik::Slice{0, -1}], later = x[ik::Slice{1}];
  combine(2.5, earlier, earlier, 6, later);
  Floats twice = combined(once, once);
  twice.insert(twice.begin(), once[0]);
  twice.pop_back();
  EXPECT_ITEMS(x, twice);

  const ik::Array a = ik::asarray({1, 2, 3}), seen = ik::asarray({0, 0, 0});
  ik::ElementwiseKernel("int *p, int *q, int *seen", "p[i] += 10; seen[i] = q[i]")(a, a, seen);
  EXPECT_ITEMS(seen, Ints{11, 12, 13});
}

TEST_P(Elementwise, PointersPreambleOptionsAndStructs) {
  struct Mixed {
    std::uint8_t t;
    float v[3];
    double d;
  };
  const ik::DType mixed =
      ik::DType::structure("mixed", {{"t", ik::uint8}, {"v", ik::float32, 3}, {"d", ik::float64}});
  EXPECT_EQ(mixed.size(), 24);
  EXPECT_EQ(mixed.fields()[1].offset, 4);
  EXPECT_EQ(mixed.fields()[2].offset, 16);
  const ik::ElementwiseKernel kernel({.arguments = "mixed *out, char c, mixed m, const int *table",
                                      .operation = "out[i] = m; out[i].v[2] = twice(table[n - 1 - i]) + c",
                                      .preamble = "int twice(int x) { return FACTOR * x; }",
                                      .options = {"-DFACTOR=2"}});
  const Mixed given{9, {1, 2, 3}, 0.25};
  const ik::Array out = ik::empty({2}, mixed);
  kernel(out, -1, ik::Scalar(mixed, &given), ik::asarray({5, 0, 7, 0})[ik::Slice{.step = 2}]);
  const std::vector<Mixed> got = out.to_vector<Mixed>();
  EXPECT_EQ(got[0].t, 9);
  EXPECT_EQ(got[0].v[2], 13);
  EXPECT_EQ(got[1].v[2], 9);
  EXPECT_EQ(got[1].d, 0.25);
}

TEST_P(Elementwise, MoreScalarsThanArgumentsMayHold) {
  std::string arguments = "double *out", operation = "out[i] = 0";
  std::vector<ik::Argument> values = {ik::asarray({0.0})};
  for (int k = 1; k <= 600; ++k) {
    arguments += ", double s" + std::to_string(k);
    operation += k % 200 == 0 ? " + s" + std::to_string(k) : "";
    values.emplace_back(k);
  }
  ik::ElementwiseKernel(arguments, operation).run(values);
  EXPECT_EQ(values[0].array()->item<double>(), 1200);
}

TEST_P(Elementwise, IgnoresTheCallersRoundingAndKeepsSubnormals) {
  Floats x = noise(200000), y = noise(200000, 2);
  x[0] = y[0] = 1e-41F;
  const ik::Array z = ik::asarray(x), dx = ik::asarray(x), dy = ik::asarray(y);
  combine(2.5, dx, dy, 6, z);
  std::fesetround(FE_UPWARD);
  combine(2.5, dx, dy, 6, z);
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(mode, FE_UPWARD);
  EXPECT_ITEMS(z, combined(x, y));
}

TEST_P(Elementwise, EightThreadsShareOneKernel) {
  const ik::ElementwiseKernel fill("int *x, int value", "x[i] = value + i % 2");
  Ints wrong(8, 0);
  std::vector<std::thread> threads(8);
  for (int t = 0; t < 8; ++t) {
    threads[t] = std::thread([&, t] {
      for (int round = 0; round < 10; ++round) {
        const ik::Array x = ik::empty({100000}, ik::int32);
        fill(x, 100 * t + round);
        const Ints got = x.to_vector<int>();
        wrong[t] += got[0] != 100 * t + round || got.back() != 100 * t + round + 1;
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(wrong, Ints(8, 0));
}

TEST_P(Elementwise, RefusesBadCalls) {
  const ik::Array x = ik::asarray({1.F, 2.F, 3.F});
  const std::string wrong_type =
      message_of<ik::TypeError>([&] { ik::ElementwiseKernel("double *x", "x[i] = 0")(x); });
  for (const char* part : {"'x'", "double", "float32"}) EXPECT_CONTAINS(wrong_type, part);
  EXPECT_THROW(ik::ElementwiseKernel("int *x", "x[i] = 0")(x), ik::TypeError);
  EXPECT_CONTAINS(message_of<ik::TypeError>([&] { combine(1, x); }), "takes 5 arguments");
  EXPECT_CONTAINS(message_of<ik::TypeError>([&] { combine(1, 2, x, 1, x); }), "a scalar was given");
  EXPECT_CONTAINS(message_of<ik::TypeError>([&] { combine(x, x, x, 1, x); }), "'p'");
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] { combine(1, x, ik::asarray({1.F}), 1, x); }),
                  "'y' has 1 items");
  EXPECT_THROW(ik::ElementwiseKernel("float *x, int k", "x[i] = k")(x, 2.5), ik::TypeError);
  EXPECT_THROW(ik::ElementwiseKernel("float *x, uchar k", "x[i] = k")(x, 256), ik::OverflowError);
  for (const ik::Device& other : ik::devices()) {
    if (other == device()) continue;
    EXPECT_CONTAINS(message_of<ik::ValueError>([&] { combine(1, x, x.to_device(other), 1, x); }),
                    "different devices");
  }
  const std::string syntax = message_of<ik::CompileError>(
      [&] { ik::ElementwiseKernel("float *x", "x[i] = 1;\nx[i] = 2 * oops")(x); });
  EXPECT_CONTAINS(syntax, "operation:2:12");
  EXPECT_CONTAINS(syntax, "x[i] = 2 * oops");
  EXPECT_ITEMS(x, Floats{1, 2, 3});
}

TEST_P(Elementwise, SignednessAloneIsAccepted) {
  const ik::Array x = ik::asarray({-1, 5});
  ik::ElementwiseKernel("uint *x", "x[i] >>= 1")(x);
  EXPECT_ITEMS(x, Ints{INT32_MAX, 2});
}

TEST_P(Elementwise, HugePast2To32Items) {
  if (!device().info().is_gpu && device().kind() != ik::DeviceKind::cpu)
    GTEST_SKIP() << "PoCL caps a buffer's size";
  const std::int64_t n = (std::int64_t(1) << 32) + 3;
  const ik::Array x = ik::empty({n}, ik::uint8);
  ik::ElementwiseKernel("uchar *x", "x[i] = i % 251")(x);
  EXPECT_EQ(x[n - 1].item<int>(), (n - 1) % 251);
  EXPECT_EQ(ik::sum(x).item<std::int64_t>(), n / 251 * (250 * 251 / 2) + n % 251 * (n % 251 - 1) / 2);
}

}  // namespace
