#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "core/faults.hpp"
#include "core/files.hpp"
#include "support/one_pass.hpp"
#include "support/reference.hpp"

namespace {

using ik::Slice;
using support::message_of;
using Indices = std::vector<std::int64_t>;

DEVICE_SUITE(Sort);
DEVICE_SUITE(HugeSort);

// Any bits at all, with many ties and the values that orders get wrong.
template <class T>
std::vector<T> keys_of(std::size_t count, std::uint64_t mask = ~0ULL) {
  using Limits = std::numeric_limits<T>;
  const T special[] = {0,
                       T(-0.0),
                       Limits::max(),
                       Limits::lowest(),
                       Limits::infinity(),
                       T(-Limits::infinity()),
                       Limits::quiet_NaN(),
                       T(-Limits::quiet_NaN())};
  std::mt19937_64 random(count);
  std::vector<T> keys(count);
  for (std::size_t k = 0; k < count; ++k) {
    const std::uint64_t bits = random() & mask, choice = random() % 64;
    std::memcpy(&keys[k], &bits, sizeof(T));
    if (choice < 8 && mask == ~0ULL) keys[k] = special[choice];
    if (choice > 48 && k > 0) keys[k] = keys[random() % k];
  }
  return keys;
}

template <class T>
Indices stable_order(const std::vector<T>& keys, std::int64_t length, bool descending = false) {
  Indices order(keys.size());
  for (std::size_t first = 0; first < keys.size(); first += length) {
    std::int64_t* const row = &order[first];
    std::iota(row, row + length, 0);
    std::stable_sort(row, row + length, [own = &keys[first], descending](std::int64_t j, std::int64_t k) {
      const T x = own[j], y = own[k];
      return y != y ? x == x : descending ? y < x : x < y;
    });
  }
  return order;
}

template <class T>
std::vector<T> taken(const std::vector<T>& items, const Indices& order, std::int64_t length) {
  std::vector<T> result(items.size());
  for (std::size_t k = 0; k < items.size(); ++k) result[k] = items[k / length * length + order[k]];
  return result;
}

// Bytes, since a sort keeps a NaN's sign and payload.
template <class T>
bool same_bytes(const ik::Array& got, const std::vector<T>& want) {
  return want.empty() || std::memcmp(got.to_vector<T>().data(), want.data(), want.size() * sizeof(T)) == 0;
}

template <class T>
void check_with_indices(std::initializer_list<std::pair<int, int>> shapes) {
  bool descending = false;
  for (const auto& [rows, length] : shapes) {
    SCOPED_TRACE(testing::Message() << ik::dtype_of<T>().name() << " " << rows << " x " << length);
    descending = !descending;
    const std::vector<T> keys = keys_of<T>(rows * length);
    const Indices order = stable_order(keys, length, descending);
    const ik::Array x = ik::asarray(keys).reshape({rows, length});
    const auto [values, indices] = ik::sort_with_indices(x, -1, descending);
    EXPECT_ITEMS(indices, order);
    EXPECT_TRUE(same_bytes(values, taken(keys, order, length)));
    EXPECT_ITEMS(ik::argsort(x, -1, descending), order);
    EXPECT_TRUE(same_bytes(x, keys));
  }
}

TEST_P(Sort, ShortRowsOfAnyLength) {
  const auto shapes = {std::pair{1, 1}, {700, 2},  {600, 7}, {9, 9},    {130, 33},
                       {50, 100},       {17, 256}, {9, 257}, {3, 2049}, {2, 4096}};
  check_with_indices<float>(shapes);
  check_with_indices<std::int64_t>(shapes);
}

TEST_P(Sort, LongRows) {
  support::in_each_form(device(), [] {
    check_with_indices<float>({{1, 4097}, {1, 8192}, {1, 70001}, {3, 9001}});
  });
}

TEST_P(Sort, OtherDtypes) {
  if (support::compiles_slowly(device())) GTEST_SKIP() << "OpenCL on a CPU would compile for minutes";
  const auto shapes = {std::pair{5, 77}, {1, 20001}, {4, 31}, {2, 5003}};
  check_with_indices<std::int8_t>(shapes);
  check_with_indices<std::uint16_t>(shapes);
  check_with_indices<std::uint64_t>(shapes);
  check_with_indices<double>(shapes);
}

TEST_P(Sort, SkipsConstantDigitsAndTakesOneExtraCopy) {
  support::in_each_form(device(), [&] {
    std::vector<std::uint64_t> launches;
    for (const std::uint64_t mask : {0xffffffffULL, 0xff00ff00ULL, 0xffULL, 0ULL}) {
      std::vector<std::int32_t> keys = keys_of<std::int32_t>(120003, mask);
      const ik::Array x = ik::asarray(keys);
      const ik::Counters before = ik::counters();
      const ik::Array sorted = ik::sort(x);
      launches.push_back(ik::counters().launches - before.launches);
      EXPECT_LT(ik::counters().allocated_bytes - before.allocated_bytes, x.nbytes() * 22 / 10);
      std::sort(keys.begin(), keys.end());
      EXPECT_ITEMS(sorted, keys) << mask;
    }
    EXPECT_GT(launches[1], launches[2]);
    EXPECT_EQ(launches[0] - launches[1], 2 * (launches[1] - launches[2]));
  });
}

TEST_P(Sort, AnyAxisViewsAndEmptyArrays) {
  if (support::compiles_slowly(device())) GTEST_SKIP() << "OpenCL on a CPU would compile for minutes";
  const ik::Array x = ik::asarray(keys_of<float>(5 * 41 * 6)).reshape({5, 41, 6})[Slice{.step = -1}];
  const ik::Array order = ik::argsort(x, 1);
  EXPECT_TRUE(order.is_contiguous());
  EXPECT_ITEMS(ik::moveaxis(order, 1, -1), stable_order(ik::moveaxis(x, 1, -1).to_vector<float>(), 41));
  EXPECT_ITEMS(ik::argsort(x, std::nullopt), stable_order(x.to_vector<float>(), x.size()));
  EXPECT_EQ(ik::sort(ik::empty({3, 0}, ik::float32)).shape(), (ik::Shape{3, 0}));
  EXPECT_EQ(ik::argsort(ik::empty({0, 9000}, ik::float32)).dtype(), ik::int64);
  EXPECT_ITEMS(ik::argsort(ik::asarray({true, false, true, false})), Indices{1, 3, 0, 2});
}

TEST_P(Sort, CarriesArrays) {
  const std::int64_t n = 30011;
  const std::vector<float> keys = keys_of<float>(n);
  const std::vector<std::int32_t> tags = keys_of<std::int32_t>(n, 0xffffff);
  const std::vector<double> weights = support::noise<double>(n);
  const ik::Array x = ik::asarray(keys), tagged = ik::asarray(tags);
  const Indices order = stable_order(keys, n);
  const ik::SortedByKey one = ik::sort_by_key(x, {tagged});
  EXPECT_TRUE(same_bytes(one.keys, taken(keys, order, n)));
  EXPECT_ITEMS(one.values[0], taken(tags, order, n));

  const ik::RadixSort by_size({.key_dtype = ik::float32,
                               .arguments = "const double *w, int *tag, int m",
                               .key_expr = "tag[i] % m - 50",
                               .sorted = {"tag", "w"},
                               .descending = true});
  std::vector<int> made(n);
  for (std::int64_t k = 0; k < n; ++k) made[k] = tags[k] % 1000;
  const std::vector<ik::Array> both = by_size(ik::asarray(weights), tagged, 1000);
  EXPECT_ITEMS(both[0], taken(tags, stable_order(made, n, true), n));
  EXPECT_ITEMS(both[1], taken(weights, stable_order(made, n, true), n));
  EXPECT_ITEMS(tagged, tags);
}

TEST_P(Sort, WithoutScratchTheInputIsUnchanged) {
  const std::vector<std::int32_t> keys = keys_of<std::int32_t>(100000);
  const ik::Array x = ik::asarray(keys);
  const std::size_t in_use = device().memory_usage().in_use;
  for (const int k : {1, 2, 3, 4}) {
    ik::fault_countdown[int(ik::Fault::allocation)] = k;
    EXPECT_THROW(ik::sort(x), ik::MemoryError);
    EXPECT_ITEMS(x, keys);
    EXPECT_EQ(device().memory_usage().in_use, in_use);
  }
}

// Even digits leave buckets, some too large for the cache; uneven ones take a pass for every digit.
TEST(SortOnCpu, BucketsOnAnyNumberOfThreads) {
  const int threads = ik::cpu_threads();
  for (const auto& [rows, mask] : {std::pair{1, ~0ULL}, {2, 0x3ffffffULL}, {1, 0xc000ffffULL}}) {
    const std::vector<float> keys = keys_of<float>(300000, mask);
    const Indices order = stable_order(keys, 300000 / rows);
    for (const int count : {1, 5}) {
      ik::set_cpu_threads(count);
      EXPECT_ITEMS(ik::argsort(ik::asarray(keys, "cpu").reshape({rows, -1})), order) << mask << " " << count;
    }
  }
  ik::set_cpu_threads(threads);
}

TEST(SortOnCpu, BadInput) {
  const ik::Array x = ik::asarray({3, 1, 2}, "cpu"), y = ik::asarray({1, 2}, "cpu");
  EXPECT_THROW(ik::sort(x, 1), ik::AxisError);
  EXPECT_CONTAINS(message_of<ik::TypeError>([&] { ik::argsort(x.astype(ik::complex64)); }), "complex64");
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] { ik::sort_by_key(x, {x, y}); }), "values[1] has (2,)");
  ik::RadixSort::Definition definition{
      .arguments = "int *x, int *y", .key_expr = "x[i]", .sorted = {"x", "y"}};
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] { ik::RadixSort{definition}(x, y); }), "'y' has 2");
  EXPECT_CONTAINS(message_of<ik::TypeError>([&] { ik::RadixSort{definition}(x); }), "takes 2 arguments");
  definition.sorted = {"z"};
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] { ik::RadixSort{definition}(x, x); }), "'z'");
}

TEST_P(HugeSort, BytesPast2To32) {
  if (ik::setting("ISOKERN_TEST_HUGE") != "1") GTEST_SKIP() << "make test-huge runs it";
  const std::int64_t each = (1 << 24) + 1, n = 256 * each;
  const ik::Array sorted = ik::sort((ik::arange(n) * 77).astype(ik::uint8));
  EXPECT_TRUE(
      ik::all(sorted.reshape({256, each}) == ik::arange(256, ik::uint8).reshape({256, 1})).item<bool>());
}

}  // namespace
