#include <cmath>

#include "support/devices.hpp"
#include "support/reference.hpp"

namespace {

using ik::Slice;
using support::noise;
using Floats = std::vector<float>;
using Ints = std::vector<int>;
using Longs = std::vector<std::int64_t>;

DEVICE_SUITE(Expressions);

template <class Work>
ik::Counters cost_of(const Work& work) {
  const ik::Counters before = ik::counters();
  work();
  const ik::Counters after = ik::counters();
  return {.compiles = after.compiles + after.disk_cache_hits - before.compiles - before.disk_cache_hits,
          .launches = after.launches - before.launches,
          .allocated_bytes = after.allocated_bytes - before.allocated_bytes};
}

TEST_P(Expressions, FuseIntoOneKernelThatAllocatesItsResult) {
  const Floats x = noise(1001, 1), y = noise(1001, 2);
  const ik::Array a = ik::asarray(x), b = ik::asarray(y), c = 5 * a + 6 * b;
  EXPECT_CONTAINS(ik::explain(c), "map over (1001,)");
  const ik::Counters cost = cost_of([&] { ik::eval(c); });
  EXPECT_EQ(cost.launches, 1);
  EXPECT_EQ(cost.allocated_bytes, c.nbytes());
  Floats want, errors;
  for (std::size_t k = 0; k < x.size(); ++k) {
    want.push_back(5 * x[k] + 6 * y[k]);
    errors.push_back((x[k] - y[k]) * (x[k] - y[k]));
  }
  EXPECT_ITEMS(c, want);
  EXPECT_EQ(cost_of([&] { ik::eval(7 * a[Slice{0, 5}] + 0.5 * b[Slice{0, 5}]); }).compiles, 0);
  EXPECT_EQ(cost_of([&] {
              EXPECT_ITEMS(ik::mean(ik::square(a - b)), Floats{support::tree_sum(errors) / 1001});
            }).allocated_bytes,
            4);
  const ik::Array shared = ik::exp(a), sum = shared + b, product = ik::exp(a) * b;
  const std::string text = ik::explain({sum, product});
  EXPECT_EQ(text.find("ik_exp"), text.rfind("ik_exp"));
  EXPECT_EQ(cost_of([&] { ik::eval({sum, product}); }).launches, 1);
}

TEST_P(Expressions, LazinessIsInvisible) {
  const ik::Array a = ik::asarray({1, 2, 3}), doubled = a * 2, total = ik::sum(a), next = a + 1;
  a.assign(next);
  a += 1;
  EXPECT_ITEMS(a, Ints{3, 4, 5});
  EXPECT_ITEMS(doubled, Ints{2, 4, 6});
  EXPECT_ITEMS(next, Ints{2, 3, 4});
  EXPECT_EQ(total.item<int>(), 6);
  total.assign(7);
  EXPECT_EQ(total.item<int>(), 7);

  const ik::Array lazy = a * 2, view = lazy[Slice{1}], reader = view + 1;
  view.assign(0);
  EXPECT_ITEMS(lazy, Ints{6, 0, 0});
  EXPECT_ITEMS(reader, Ints{9, 11});

  const ik::Array b = ik::asarray({7, 8, 9});
  ik::assign({{a, b}, {b, a}});
  EXPECT_ITEMS(a, Ints{7, 8, 9});
  EXPECT_ITEMS(b, Ints{3, 4, 5});
}

TEST_P(Expressions, OverlapActsAsInNumPy) {
  const ik::Array a = ik::arange(1000000);
  a[Slice{1}] += a[Slice{0, -1}];
  Longs want(1000000, 0);
  for (std::int64_t k = 1; k < 1000000; ++k) want[k] = 2 * k - 1;
  EXPECT_ITEMS(a, want);
  const ik::Array m = ik::asarray({1, 2, 3, 4}).reshape({2, 2});
  m.assign(m.transpose());
  EXPECT_ITEMS(m, Ints{1, 3, 2, 4});
  m -= m[0];
  EXPECT_ITEMS(m, Ints{0, 0, 1, 1});
}

TEST_P(Expressions, LongLoopsStayBounded) {
  ik::Array x = ik::asarray({0.0});
  const ik::Counters cost = cost_of([&] {
    for (int step = 0; step < 100000; ++step) x = x + 1;
    EXPECT_EQ(x.item<double>(), 100000);
  });
  EXPECT_LE(cost.compiles, 3);
}

TEST_P(Expressions, NumbersFollowNumPy) {
  const ik::Array x = ik::asarray({4097.F}), y = ik::asarray({4097.F});
  EXPECT_ITEMS(x * x - y * y, Floats{0});
  const ik::Array n = ik::asarray({7, -7, 0, INT32_MIN}), d = ik::asarray({0, 2, 0, -1});
  const ik::Array half = n / 2, quotient = ik::floor_divide(n, d), rest = n % d, shifted = n << 32,
                  negative = n < std::uint64_t(1) << 63;
  ik::eval({half, quotient, rest, shifted, negative});
  EXPECT_ITEMS(half, std::vector<double>{3.5, -3.5, 0, -0x1p30});
  EXPECT_ITEMS(quotient, Ints{0, -4, 0, INT32_MIN});
  EXPECT_ITEMS(rest, Ints{0, 1, 0, 0});
  EXPECT_ITEMS(shifted, Ints(4, 0));
  EXPECT_ITEMS(negative, std::vector<bool>(4, true));
  EXPECT_ITEMS(ik::asarray<float>({NAN, INFINITY, 3e9, -3e9, -1.9}).astype(ik::int32),
               Ints{0, INT32_MAX, INT32_MAX, INT32_MIN, -1});
  EXPECT_EQ((x * 2.5).dtype(), ik::float32);
  EXPECT_EQ((x * n).dtype(), ik::float64);
  EXPECT_THROW(n + (1LL << 40), ik::OverflowError);
  EXPECT_THROW(n += 0.5, ik::TypeError);
  EXPECT_THROW(x & y, ik::TypeError);
  EXPECT_CONTAINS(support::message_of<ik::ValueError>([&] { n + ik::asarray({1, 2}); }), "(4,) and (2,)");
}

TEST_P(Expressions, RootsAndQuotientsAreCorrectlyRounded) {
  const ik::Array x = ik::arange(0x3f000000, 0x40000000, 1, ik::int32).view(ik::float32);
  const ik::Array roots = ik::sqrt(x), thirds = x / 3;
  ik::eval({roots, thirds});
  Floats want_roots = x.to_vector<float>(), want_thirds = want_roots;
  for (float& item : want_roots) item = std::sqrt(item);
  for (float& item : want_thirds) item /= 3;
  EXPECT_EQ(std::memcmp(roots.to_vector<float>().data(), want_roots.data(), x.nbytes()), 0);
  EXPECT_EQ(std::memcmp(thirds.to_vector<float>().data(), want_thirds.data(), x.nbytes()), 0);
}

TEST_P(Expressions, AnyPermutationAndBroadcast) {
  const ik::Shape shape = {5, 67, 3, 132};
  const ik::Array a = ik::eval(ik::arange(5 * 67 * 3 * 132, ik::int32)).reshape(shape);
  for (const ik::Shape& axes : {ik::Shape{3, 1, 2, 0}, {2, 0, 1, 3}, {0, 2, 1, 3}, {3, 0, 1, 2}}) {
    const ik::Array view = a.transpose(axes);
    Ints want;
    for (std::int64_t k = 0; k < a.size(); ++k) {
      std::int64_t position = 0, rest = k;
      for (std::size_t d = 4; d-- > 0; rest /= view.shape()[d])
        position += rest % view.shape()[d] * a.strides()[axes[d]];
      want.push_back(int(position));
    }
    EXPECT_ITEMS(view, want);
  }
  EXPECT_ITEMS(ik::asarray({10, 20})(Slice{}, ik::newaxis) + ik::asarray({1, 2, 3}),
               Ints{11, 12, 13, 21, 22, 23});
}

TEST_P(Expressions, Diagonals) {
  const ik::Array a = ik::arange(12, ik::int32).reshape({3, 4});
  EXPECT_ITEMS(diagonal(a), Ints{0, 5, 10});
  EXPECT_ITEMS(diagonal(a, 2), Ints{2, 7});
  EXPECT_ITEMS(diagonal(a, -1), Ints{4, 9});
  EXPECT_ITEMS(diagonal(a.reshape({2, 3, 2}), 0, -1, 0), Ints{0, 7, 2, 9, 4, 11});
  EXPECT_EQ(diagonal(a, INT64_MIN).size() + diagonal(a, 4).size(), 0);
  EXPECT_THROW(diagonal(a, 0, 1, -1), ik::ValueError);
}

TEST_P(Expressions, IndexArrays) {
  const ik::Array a = ik::asarray({0, 1, 2, 3, 4, 5}).reshape({2, 3}), index = ik::asarray({2, -3, 2});
  EXPECT_ITEMS(a(Slice{}, index), Ints{2, 0, 2, 5, 3, 5});
  EXPECT_CONTAINS(support::message_of<ik::IndexError>([&] { a[index]; }),
                  "index -3 is out of bounds for axis 0 with size 2");
  a.set_at({1, index}, ik::asarray({7, 8, 9}));
  EXPECT_ITEMS(a, Ints{0, 1, 2, 8, 4, 9});
  EXPECT_ITEMS(ik::concatenate({a[0], ik::flip(a[1])}), Ints{0, 1, 2, 9, 4, 8});
  EXPECT_EQ(to_string(a), "[[0 1 2]\n [8 4 9]]");
}

TEST_P(Expressions, VectorsStructsAndComplexParts) {
  const ik::Array cells =
      ik::asarray<float>({1, 2, 3, 4, 5, 6, 7, 8}).view(ik::DType::vector(ik::float32, 4));
  EXPECT_ITEMS(ik::sum(cells * cells + 1, {}, true).view(ik::float32), Floats{28, 42, 60, 82});
  const ik::Array pairs = ik::asarray({1, 2, 3, 4})
                              .view(ik::DType::structure("pair", {{"key", ik::int32}, {"value", ik::int32}}));
  EXPECT_ITEMS(pairs.field("value"), Ints{2, 4});
  const ik::Array z = ik::asarray<std::complex<float>>({{1, 2}, {3, 4}});
  z.imag().assign(z.real());
  EXPECT_ITEMS((z * z).view(ik::float32), Floats{0, 2, 0, 18});
}

}  // namespace
