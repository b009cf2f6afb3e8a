#include <cmath>

#include "support/devices.hpp"
#include "support/reference.hpp"

namespace {

using support::noise;
using Floats = std::vector<float>;
using Longs = std::vector<std::int64_t>;
constexpr float inf = INFINITY;

DEVICE_SUITE(Reductions);

// The items of each result, in the order that the tree takes them.
std::vector<Floats> rows_of(const ik::Array& a, const ik::Shape& axes) {
  const Floats items = a.to_vector<float>();
  std::int64_t rows = a.size();
  for (std::int64_t axis : axes) rows /= a.shape()[axis];
  std::vector<Floats> out(rows);
  for (std::int64_t k = 0; k < a.size(); ++k) {
    std::int64_t row = 0, weight = 1, rest = k;
    for (std::size_t d = a.ndim(); d-- > 0; rest /= a.shape()[d]) {
      if (std::find(axes.begin(), axes.end(), d) != axes.end()) continue;
      row += rest % a.shape()[d] * weight;
      weight *= a.shape()[d];
    }
    out[row].push_back(items[k]);
  }
  return out;
}

ik::Array random_array(const ik::Shape& shape) {
  std::int64_t size = 1;
  for (std::int64_t extent : shape) size *= extent;
  return ik::asarray(noise(size)).reshape(shape);
}

void expect_tree_sums(const ik::Array& a, const ik::Shape& axes) {
  Floats want;
  for (const Floats& row : rows_of(a, axes)) want.push_back(support::tree_sum(row));
  EXPECT_ITEMS(ik::sum(a, axes), want) << ik::to_string(a.shape()) << " along " << ik::to_string(axes);
}

TEST_P(Reductions, AlongAxesFollowTheTree) {
  for (const ik::Shape& shape : {ik::Shape{3, 70001}, {70001, 3}, {1301, 1100}, {33, 64}, {5000, 9}}) {
    for (const std::int64_t axis : {0, 1}) expect_tree_sums(random_array(shape), {axis});
  }
  const ik::Array cube = random_array({37, 21, 48});
  for (const ik::Shape& axes : {ik::Shape{1}, {0, 2}}) expect_tree_sums(cube, axes);
  expect_tree_sums(cube.transpose(), {0, 1, 2});
  expect_tree_sums(cube(ik::Slice{1, -1}, ik::Slice{.step = -2}, ik::Slice{1, -2}), {0, 1, 2});
}

TEST_P(Reductions, IndicesOfExtremes) {
  const ik::Array a = ik::eval(ik::floor(random_array({70, 3001}) * 40));
  for (const std::int64_t axis : {0, 1}) {
    Longs want;
    for (const Floats& row : rows_of(a, {axis}))
      want.push_back(std::min_element(row.begin(), row.end()) - row.begin());
    EXPECT_ITEMS(ik::argmin(a, axis), want);
  }
  EXPECT_EQ(ik::argmin(ik::asarray<float>({2, NAN, -inf, NAN})).item<int>(), 1);
}

TEST_P(Reductions, EmptyInfiniteAndNan) {
  const ik::Array none = ik::empty({0}, ik::float32);
  EXPECT_ITEMS(ik::sum(none), Floats{0});
  EXPECT_ITEMS(ik::prod(none), Floats{1});
  EXPECT_THROW(ik::max(none), ik::ValueError);
  EXPECT_ITEMS(ik::sum(ik::zeros({0, 3}, ik::float32), 0), Floats{0, 0, 0});
  EXPECT_ITEMS(ik::sum(ik::zeros({0, 9}, ik::float32), 0), Floats(9, 0));
  EXPECT_ITEMS(ik::min(ik::asarray({inf, inf, inf})), Floats{inf});
  EXPECT_ITEMS(ik::min(ik::asarray({0.F, -0.F})), Floats{0.F});
  EXPECT_ITEMS(ik::max(ik::asarray<float>({2, NAN, 7})), Floats{NAN});
  Floats many = noise(5000);
  many[777] = NAN;
  EXPECT_ITEMS(ik::max(ik::asarray(many)), Floats{NAN});
  EXPECT_THROW(ik::sum(none, 1), ik::AxisError);
  EXPECT_THROW(ik::sum(none, {0, -1}), ik::ValueError);
}

TEST_P(Reductions, VarianceNeitherCancelsNorOverflows) {
  EXPECT_EQ(ik::var(ik::asarray<float>({1e6, 1e6 + 1, 1e6 + 2})).item<float>(), 0.6666667F);
  EXPECT_ITEMS(ik::var(ik::asarray({3e38F, 3e38F, 3e38F})), Floats{0});
  EXPECT_ITEMS(ik::var(ik::asarray({1.F, inf})), Floats{NAN});
  Floats outlier(1 << 20, 0);
  outlier[5] = 1e21F;
  EXPECT_NEAR(ik::var(ik::asarray(outlier)).item<double>() / (1e42 / (1 << 20)), 1, 1e-5);
}

TEST_P(Reductions, StatisticsTakeOnePass) {
  Floats x = noise(100003);
  long double sum = 0, squares = 0;
  for (float& item : x) sum += item += 1e5F;
  for (float item : x) squares += (item - sum / x.size()) * (item - sum / x.size());
  const ik::Array a = ik::asarray(x);
  const std::uint64_t before = ik::counters().launches;
  const ik::Statistics s = ik::statistics(a, {}, false, /*compensated=*/true);
  EXPECT_LE(ik::counters().launches - before, 2);
  EXPECT_EQ(s.count, 100003);
  EXPECT_EQ(s.min.item<float>(), *std::min_element(x.begin(), x.end()));
  EXPECT_EQ(s.max.item<float>(), *std::max_element(x.begin(), x.end()));
  EXPECT_EQ(s.sum.item<float>(), float(sum));
  EXPECT_EQ(s.mean.item<float>(), float(sum) / 100003);
  EXPECT_NEAR(s.variance.item<double>() / double(squares / x.size()), 1, 1e-6);
}

TEST_P(Reductions, ProductsAndNorms) {
  const ik::Array m = ik::asarray<float>({1, 2, 3, 4, 5, 6}).reshape({2, 3});
  EXPECT_ITEMS(ik::dot(m, ik::asarray<float>({1, 0, -1})), Floats{-2, -2});
  EXPECT_ITEMS(ik::matmul(m, m.transpose()), Floats{14, 32, 32, 77});
  EXPECT_THROW(ik::dot(m, m), ik::ValueError);
  // The second product is 1 - 2^-26, which only a fused multiply-add does not round.
  const ik::Array x = ik::asarray<float>({-1, 1 + 0x1p-13F}), y = ik::asarray<float>({1, 1 - 0x1p-13F});
  EXPECT_EQ(ik::dot(x, y).item<float>(), 0);
  EXPECT_EQ(ik::matmul_by(x, y, ik::ProductOrder::fma).item<float>(), -0x1p-26F);
  EXPECT_EQ(ik::norm(ik::asarray({3.F, 4.F})).item<float>(), 5);
  const ik::Array z = ik::asarray<std::complex<float>>({{1, 2}, {3, -1}});
  EXPECT_EQ(ik::vdot(z, z).item<std::complex<float>>(), std::complex<float>(15, 0));
}

TEST_P(Reductions, HugeSumsAreExact) {
  if (!device().info().is_gpu && device().kind() != ik::DeviceKind::cpu)
    GTEST_SKIP() << "PoCL caps a buffer's size";
  EXPECT_ITEMS(ik::sum(ik::ones({1 << 29}, ik::float32)), Floats{0x1p29});
  EXPECT_ITEMS(ik::sum(ik::ones({1 << 25, 2}, ik::float32), 0), Floats{0x1p25, 0x1p25});
  EXPECT_ITEMS(ik::sum(ik::ones({65537, 65536}, ik::int8), 1), Longs(65537, 65536));
  const ik::Array spike = ik::zeros({(1LL << 31) + 9}, ik::int8);
  spike[(1LL << 31) + 5].assign(1);
  EXPECT_ITEMS(ik::argmax(spike), Longs{2147483653});
}

}  // namespace
