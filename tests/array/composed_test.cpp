// The functions that are composed of others, from C++. The Python tests compare them with NumPy's.
#include <cmath>

#include "support/devices.hpp"
#include "support/reference.hpp"

namespace {

using Longs = std::vector<std::int64_t>;
using Reals = std::vector<float>;

ik::Array counted(std::int64_t rows, std::int64_t columns) {
  return ik::arange(rows * columns).reshape({rows, columns});
}

DEVICE_SUITE(Composed);

TEST_P(Composed, Rearranges) {
  const ik::Array a = counted(2, 2);
  EXPECT_ITEMS(ik::tile(a, {2}), Longs{0, 1, 0, 1, 2, 3, 2, 3});
  EXPECT_ITEMS(ik::repeat(a, 2, 0), Longs{0, 1, 0, 1, 2, 3, 2, 3});
  EXPECT_ITEMS(ik::repeat(a, ik::asarray({2, 0, 1, 3})), Longs{0, 0, 2, 3, 3, 3});
  EXPECT_ITEMS(ik::hstack({a, ik::matrix_transpose(a)}), Longs{0, 1, 0, 2, 2, 3, 1, 3});
  EXPECT_ITEMS(ik::vstack(ik::unstack(a, 1)), Longs{0, 2, 1, 3});
  EXPECT_ITEMS(ik::tril(a + 1) - ik::triu(a + 1, 1), Longs{1, -2, 3, 4});
  EXPECT_ITEMS(ik::meshgrid({ik::arange(3), ik::arange(2)})[1], Longs{0, 0, 0, 1, 1, 1});
  EXPECT_CONTAINS(support::message_of<ik::ValueError>([&] {
                    ik::repeat(a, ik::asarray({1, -1}), 0);
                  }),
                  "must not be negative");
}

TEST_P(Composed, RoundsAndCompares) {
  EXPECT_ITEMS(ik::round(ik::asarray({0.25f, 0.75f, -1.26f}), 1), Reals{0.2f, 0.8f, -1.3f});
  const ik::Array odd = ik::asarray({NAN, INFINITY, -INFINITY, 2.f});
  EXPECT_ITEMS(ik::nan_to_num(odd, 1, 5, -5), Reals{1, 5, -5, 2});
  EXPECT_ITEMS(ik::isclose(odd, 2.00001), std::vector<bool>{false, false, false, true});
  EXPECT_FALSE(ik::allclose(odd, odd));
  EXPECT_TRUE(ik::array_equal(odd, odd, true));
}

TEST_P(Composed, Multiplies) {
  const ik::Array a = counted(2, 3);
  EXPECT_ITEMS(ik::outer(a[1], ik::arange(2)), Longs{0, 3, 0, 4, 0, 5});
  EXPECT_ITEMS(ik::vecdot(a, a, 0), Longs{9, 17, 29});
  EXPECT_ITEMS(ik::tensordot(a, a), Longs{55});
  EXPECT_ITEMS(ik::tensordot(a, a, {1}, {1}), Longs{5, 14, 14, 50});
  ik::Shape deep(ik::max_dimensions, 1);
  deep[30] = 2, deep[31] = 3;
  EXPECT_ITEMS(ik::matmul(a.reshape(deep), a.transpose()), Longs{5, 14, 14, 50});
}

TEST_P(Composed, Searches) {
  const ik::Array a = ik::asarray<std::int64_t>({7, 0, 7, 3});
  EXPECT_ITEMS(ik::flatnonzero(a), Longs{0, 2, 3});
  EXPECT_ITEMS(ik::argwhere(a.reshape({2, 2})), Longs{0, 0, 1, 0, 1, 1});
  EXPECT_ITEMS(ik::searchsorted(ik::sort(a), a, ik::Side::right), Longs{4, 1, 4, 2});
  const ik::UniqueItems found = ik::unique_all(a);
  EXPECT_ITEMS(ik::concatenate({found.values, found.indices, found.inverse_indices, found.counts}),
               Longs{0, 3, 7, 1, 3, 0, 2, 0, 2, 1, 1, 1, 2});
}

}  // namespace
