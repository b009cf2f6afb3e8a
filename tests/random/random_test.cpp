#include <cmath>
#include <numbers>

#include "core/hash.hpp"
#include "support/devices.hpp"
#include "support/reference.hpp"

#ifdef ISOKERN_HAVE_RANDOM123
#include <Random123/philox.h>
#include <Random123/threefry.h>
#endif

namespace {

using ik::random::Engine;
using ik::random::Generator;
using ik::random::Philox;
using Words = std::vector<std::uint32_t>;

DEVICE_SUITE(Random);

constexpr std::uint64_t seed = 0x123456789abcdef0;

Words words(Engine engine, std::int64_t count, std::uint64_t draw = 0) {
  return Generator({engine, seed, draw})
      .integers({count}, ik::uint32, 0, 1LL << 32)
      .to_vector<std::uint32_t>();
}

TEST_P(Random, EnginesMatchRandom123) {
#ifdef ISOKERN_HAVE_RANDOM123
  Words philox, threefry;
  for (std::uint32_t block = 0; block < 1000; ++block) {
    for (auto word : philox4x32_R(10, {{block, 0, 7, 5}}, {{0x9abcdef0, 0x12345678}}).v)
      philox.push_back(word);
    for (auto word : threefry4x32_R(20, {{block, 0, 7, 5}}, {{0x9abcdef0, 0x12345678, 0, 0}}).v)
      threefry.push_back(word);
  }
  EXPECT_EQ(words(Engine::philox, 4000, (5ULL << 32) + 7), philox);
  EXPECT_EQ(words(Engine::threefry, 4000, (5ULL << 32) + 7), threefry);
#else
  SKIP_FOR_LACK_OF("Random123");
#endif
}

TEST_P(Random, ValuesFollowTheDocumentedMapping) {
  const Words w = words(Engine::philox, 4000);
  const auto uniform = Philox(seed).uniform({4000}).to_vector<float>(),
             normal = Philox(seed).normal({4000}).to_vector<float>();
  const auto wide = Philox(seed).normal({2000}, ik::float64).to_vector<double>();
  const auto gauss = [](long double u, long double quarters, int part) {
    const long double angle = std::numbers::pi_v<long double> / 2 * quarters;
    return double(std::sqrt(-2 * std::log(u)) * (part ? std::sin(angle) : std::cos(angle)));
  };
  for (std::size_t k = 0; k < 4000; ++k) {
    ASSERT_EQ(uniform[k], float(w[k] >> 8) * 0x1p-24F);
    const float u = std::fma(float(w[k & ~1] >> 1), 0x1p-31F, 0x1p-32F);
    ASSERT_NEAR(normal[k], gauss(u, (w[k | 1] >> 30) + int(w[k | 1] << 2) * 0x1p-32L, k & 1), 1e-6);
    if (k >= 2000) continue;
    const std::uint32_t* block = &w[k / 2 * 4];
    const std::uint64_t first = std::uint64_t(block[1]) << 32 | block[0],
                        second = std::uint64_t(block[3]) << 32 | block[2];
    ASSERT_NEAR(wide[k],
                gauss(std::fma(double(first >> 1), 0x1p-63, 0x1p-64),
                      (second >> 62) + std::int64_t(second << 2) * 0x1p-64L, k & 1),
                2e-15);
  }
}

// These digests must never change.
TEST_P(Random, StreamsAreFrozen) {
  for (const auto& [engine, digest] :
       {std::pair{Engine::philox, 7870801898286118369ULL}, {Engine::threefry, 12529217363332462045ULL}}) {
    Generator rng({engine, seed});
    const std::vector<ik::Array> draws = {rng.uniform({999}, ik::float32, -1, 3),
                                          rng.uniform({999}, ik::float64),
                                          rng.normal({999}, ik::float32, 1, 2),
                                          rng.normal({999}, ik::float64),
                                          rng.integers({999}, ik::int32, INT32_MIN, 1 << 30),
                                          rng.integers({999}, ik::uint64, 5, 3ULL << 62),
                                          rng.spawn().bernoulli({999}, 0.3)};
    ik::eval(draws);
    std::uint64_t hash = 0;
    for (const ik::Array& draw : draws) {
      const ik::HostArray items = ik::to_host(draw);
      hash = ik::hash_bytes({items.bytes.data(), items.bytes.size()}, hash);
    }
    EXPECT_EQ(hash, digest);
  }
}

TEST_P(Random, ExtremeWordsStayInRange) {
  const ik::Array out = ik::empty({5}, ik::float32);
  ik::ElementwiseKernel(
      "uint word, float *out",
      "float low[2], high[2]; ik_gauss_pair_f32(word, word, low); ik_gauss_pair_f32(~word, ~word, high);"
      "out[i] = i == 0 ? ik_unit_f32(~word) : i < 3 ? low[i - 1] : high[i - 3]")(0, out);
  const auto got = out.to_vector<float>();
  EXPECT_LT(got[0], 1);
  EXPECT_NEAR(got[1], std::sqrt(64 * std::log(2.0)), 1e-5);
  for (const float item : got) EXPECT_TRUE(std::isfinite(item));
  EXPECT_EQ(ik::max(Philox(1).uniform({10000}, ik::float32, 0x1p24, 0x1p24 + 2)).item<float>(), 0x1p24);
}

TEST_P(Random, PartsOfADrawNeedNoMore) {
  const auto whole = Philox(seed).normal({4000}).to_vector<float>();
  EXPECT_ITEMS(Philox(seed).normal({7}), std::vector(whole.begin(), whole.begin() + 7));
  EXPECT_ITEMS(Philox(seed).normal({1 << 20, 1 << 20})(0, ik::Slice{1001, 3000}).copy(),
               std::vector(whole.begin() + 1001, whole.begin() + 3000));
  EXPECT_ITEMS(Philox(seed).normal({2000}, ik::complex64).view(ik::float32), whole);
  const ik::Array own = ik::empty({4000}, ik::float32);
  ik::ElementwiseKernel("float *x, ulong seed, ulong draw", "x[i] = philox_normal(seed, draw, i)")(own, seed,
                                                                                                   0);
  EXPECT_ITEMS(own, whole);

  Philox rng(seed);
  rng.next_draw();
  const auto saved = rng.state();
  EXPECT_ITEMS(rng.normal({9}), Generator(saved).normal({9}).to_vector<float>());
  EXPECT_NE(rng.spawn().state().seed, rng.spawn().state().seed);
}

TEST_P(Random, TheLastDrawIsNotFollowedByTheFirst) {
  constexpr std::uint64_t last = (std::uint64_t(1) << 56) - 1;
  Generator rng({Engine::philox, 3, last});
  EXPECT_EQ(rng.next_draw(), last);
  EXPECT_CONTAINS(support::message_of<ik::OverflowError>([&] { rng.uniform({4}); }), "2^56 draws");
  EXPECT_THROW(rng.spawn(), ik::OverflowError);
  EXPECT_EQ(rng.state().draws, last + 1);
}

TEST_P(Random, DistributionsFuseAndAreRight) {
  constexpr std::int64_t n = 1000000;
  Philox rng(3);
  const ik::Array z = rng.normal({n}), u = rng.uniform({n});
  const std::vector<ik::Array> means = {ik::mean(z),
                                        ik::mean(z * z),
                                        ik::mean(z * z * z * z),
                                        ik::mean(z > 2),
                                        ik::mean(u),
                                        ik::mean(u * z),
                                        ik::mean(rng.integers({n}, ik::uint32, 0, 3LL << 30) < 1 << 30),
                                        ik::mean(rng.bernoulli({n}, 0.1))};
  const std::uint64_t before = ik::counters().allocated_bytes;
  ik::eval(means);
  EXPECT_LT(ik::counters().allocated_bytes - before, n / 10);
  const double expected[][2] = {{0, 1},         {1, 2},      {3, 96},          {0.02275, 0.0222},
                                {0.5, 1. / 12}, {0, 1. / 3}, {1. / 3, 2. / 9}, {0.1, 0.09}};
  for (std::size_t k = 0; k < means.size(); ++k)
    EXPECT_NEAR(means[k].item<double>(), expected[k][0], 4 * std::sqrt(expected[k][1] / n)) << k;
}

TEST_P(Random, RefusesBadRanges) {
  Philox rng(1);
  EXPECT_THROW(rng.uniform({1}, ik::float32, 1, 1), ik::ValueError);
  EXPECT_THROW(rng.uniform({1}, ik::float32, 0, 1e39), ik::OverflowError);
  EXPECT_THROW(rng.uniform({1}, ik::int32), ik::TypeError);
  EXPECT_THROW(rng.normal({1}, ik::float32, 0, -1), ik::ValueError);
  EXPECT_THROW(rng.integers({1}, ik::int8, 3, 3), ik::ValueError);
  EXPECT_THROW(rng.integers({1}, ik::int8, 0, 129), ik::OverflowError);
  EXPECT_THROW(rng.bernoulli({1}, 1.5), ik::ValueError);
  EXPECT_EQ(rng.state().draws, 0);
}

}  // namespace
