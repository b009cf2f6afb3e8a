#include <cmath>

#include "support/devices.hpp"
#include "support/reference.hpp"

namespace {

using support::noise;
using support::tree;

DEVICE_SUITE(Reduction);

constexpr std::int64_t lengths[] = {1,   2,   3,    7,    8,    9,     63,    64,    65,    255,    256,
                                    511, 513, 2049, 4097, 8191, 12289, 16384, 16385, 70001, 1100003};

TEST_P(Reduction, FollowsTheTree) {
  const ik::ReductionKernel dot({.dtype = ik::float32,
                                 .neutral = "0",
                                 .reduce_expr = "a + b",
                                 .map_expr = "x[i] * y[i]",
                                 .arguments = "const float *x, const float *y"});
  const ik::ReductionKernel total({.dtype = ik::float64, .reduce_expr = "a+b"});
  for (const std::int64_t n : lengths) {
    const std::vector<float> x = noise(n, 1), y = noise(n, 2);
    const float want = tree(
        n, [&](std::int64_t k) { return x[k] * y[k]; }, std::plus<>());
    EXPECT_EQ(dot(ik::asarray(x), ik::asarray(y)).item<float>(), want) << n;
    const std::vector<double> wide = noise<double>(n);
    EXPECT_EQ(total(ik::asarray(wide)).item<double>(), support::tree_sum(wide)) << n;
  }
  EXPECT_EQ(dot(ik::empty({0}, ik::float32), ik::empty({0}, ik::float32)).item<float>(), 0);
  EXPECT_THROW(total(ik::empty({0}, ik::float64)), ik::ValueError);
}

// This operator is neither associative nor commutative, and its "neutral" is none: only the exact tree
// passes.
TEST_P(Reduction, HasTheTreesShapeAndNeedsNoArrays) {
  const ik::ReductionKernel shape({.dtype = ik::uint32,
                                   .neutral = "77",
                                   .reduce_expr = "(a ^ a >> 7) * 2654435761u + b",
                                   .map_expr = "i * seed",
                                   .arguments = "uint seed"});
  const auto mix = [](std::uint32_t a, std::uint32_t b) { return (a ^ a >> 7) * 2654435761U + b; };
  for (const std::int64_t n : lengths) {
    const std::uint32_t want = tree(
        n, [](std::int64_t k) { return std::uint32_t((5 - 3 * k) * 11); }, mix);
    EXPECT_EQ(shape.run({11}, {.range = ik::Range{5, 5 - 3 * n, -3}}).item<std::uint32_t>(), want) << n;
  }
  EXPECT_EQ(shape.run({11}, {.range = ik::Range{}}).item<int>(), 77);
  EXPECT_THROW(shape(11), ik::ValueError);
}

TEST_P(Reduction, StepsAndArraysNamedAAndB) {
  const ik::ReductionKernel count({.dtype = ik::int32,
                                   .neutral = "0",
                                   .reduce_expr = "a + b",
                                   .map_expr = "a[i] * b[i]",
                                   .arguments = "const int *a, const int *b"});
  const ik::Array ones = ik::asarray(std::vector<int>(12289, 1));
  EXPECT_EQ(count.run({ones, ones}, {.slice = ik::Slice{.step = 3}}).item<int>(), 4097);
  EXPECT_EQ(count.run({ones, ones}, {.slice = ik::Slice{.step = -1}}).item<int>(), 12289);
}

TEST_P(Reduction, StructAccumulatorKeepsTheFirstOfTies) {
  struct Best {
    float value;
    std::int64_t index;
  };
  const ik::ReductionKernel least(
      {.dtype = ik::DType::structure("best", {{"value", ik::float32}, {"index", ik::int64}}),
       .neutral = "at(INFINITY, -1)",
       .reduce_expr = "b.value < a.value ? b : a",
       .map_expr = "at(x[i], i)",
       .arguments = "const float *x",
       .preamble = "best at(float v, long k) { best r; r.value = v; r.index = k; return r; }"});
  for (const std::int64_t n : lengths) {
    std::vector<float> x = noise(n);
    for (float& item : x) item = std::round(item * 50);
    EXPECT_EQ(least(ik::asarray(x)).item<Best>().index, std::min_element(x.begin(), x.end()) - x.begin())
        << n;
  }
  EXPECT_EQ(least(ik::empty({0}, ik::float32)).item<Best>().index, -1);
}

TEST_P(Reduction, MapMayWrite) {
  const ik::ReductionKernel step({.dtype = ik::int32,
                                  .neutral = "0",
                                  .reduce_expr = "max(a, b)",
                                  .map_expr = "(x[i] += 2)",
                                  .arguments = "int *x"});
  const ik::Array x = ik::asarray(std::vector<int>(20001, 1));
  EXPECT_EQ(step(x).item<int>(), 3);
  EXPECT_ITEMS(x, std::vector<int>(20001, 3));
}

TEST_P(Reduction, ScratchIsUnderOnePercent) {
  const ik::Array x = ik::asarray(noise(1 << 22));
  const std::uint64_t before = ik::counters().allocated_bytes;
  ik::eval(ik::sum(x));
  EXPECT_LT(ik::counters().allocated_bytes - before, x.nbytes() / 100);
}

TEST_P(Reduction, HugeRangePast2To32) {
  const ik::ReductionKernel count(
      {.dtype = ik::int64, .neutral = "0", .reduce_expr = "a + b", .map_expr = "(i >> 32) + 1"});
  EXPECT_EQ(count.run({}, {.range = ik::Range{0, (1LL << 32) + 5}}).item<std::int64_t>(), (1LL << 32) + 10);
}

}  // namespace
