// Calls with tens of thousands of arrays. Quadratic work would take minutes here.
#include <numeric>

#include "support/devices.hpp"
#include "support/reference.hpp"

namespace {

constexpr std::int64_t thousands = 30'000;

std::vector<std::int64_t> counting(std::int64_t first) {
  std::vector<std::int64_t> numbers(thousands);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

TEST(ManyArrays, AreEvaluatedAndAssignedAtOnce) {
  ik::set_default_device("cpu");
  const ik::Array all = ik::asarray(counting(0));
  std::vector<ik::Array> apart;
  for (std::int64_t k = 0; k < thousands; ++k) apart.push_back(all[k] + 1);
  ik::eval(apart);

  std::vector<ik::Assignment> rotation, of_views;
  for (std::int64_t k = 0; k < thousands; ++k) {
    rotation.push_back({apart[k], apart[(k + 1) % thousands] + 0});
    of_views.push_back({all[k], all[thousands - 1 - k] + 2});
  }
  ik::assign(rotation);
  ik::assign(of_views);
  std::vector<std::int64_t> rotated = counting(2), reversed = counting(2);
  rotated.back() = 1;
  std::reverse(reversed.begin(), reversed.end());
  EXPECT_ITEMS(ik::stack(apart), rotated);
  EXPECT_ITEMS(all, reversed);
}

}  // namespace
