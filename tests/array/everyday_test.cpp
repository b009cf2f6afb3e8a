// What only C++ can reach of the everyday functions and strict mode. The Python tests compare with NumPy.
#include <cmath>

#include "support/devices.hpp"
#include "support/reference.hpp"

namespace {

DEVICE_SUITE(Everyday);

TEST_P(Everyday, TakesOptionsAndLists) {
  using Whole = std::vector<std::int64_t>;
  const ik::Array a = ik::arange(4).reshape({2, 2}), v = ik::asarray({1.0F, NAN, 3.0F});
  EXPECT_ITEMS(ik::reduce(ik::Ufunc::minimum, a, {.axes = 1, .where = a > 1, .initial = 9}), Whole{9, 2});
  EXPECT_ITEMS(ik::nanmean(v), std::vector{2.0F});
  EXPECT_ITEMS(ik::outer_with(ik::subtract, a[1], a[0]), Whole{2, 1, 3, 2});
  EXPECT_ITEMS(ik::pad(a, {{1, 0}}, {.values = {7, 0}}), Whole{7, 7, 7, 7, 0, 1, 7, 2, 3});
  EXPECT_ITEMS(ik::hsplit(a, 2)[1], Whole{1, 3});
  EXPECT_ITEMS(ik::einsum("ij,j", {a, a[1]}), Whole{3, 13});
  EXPECT_ITEMS(ik::select({a > 2, a > 0}, {a, -1}), Whole{0, -1, -1, 3});
  EXPECT_ITEMS(ik::ravel_multi_index({a[0], a[0]}, {2, 2}), Whole{0, 3});
  EXPECT_THROW(ik::pad(a, {{1, 1}, {1, 1}, {1, 1}}), ik::ValueError);
}

TEST_P(Everyday, AStrictScopeRefusesAtomicsOnReals) {
  const ik::Array total = ik::zeros({1}, ik::float32);
  const ik::ElementwiseKernel kernel("float *total", "atomic_add(total, 1.0f)");
  {
    const ik::Strict strict;
    EXPECT_THROW(kernel(total), ik::StrictError);
  }
  kernel(total);
  EXPECT_EQ(total.item<float>(), 1);
}

}  // namespace
