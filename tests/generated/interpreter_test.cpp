// The CPU's built-in loops give the bits of its compiled kernels.
#include <cfenv>

#include "generated/random_expression.hpp"
#include "graph/interpreter/loops.hpp"
#include "graph/interpreter/signature.hpp"
#include "support/compile_mode.hpp"
#include "support/devices.hpp"

namespace generated {
namespace {

using support::CompileMode;
using Results = std::vector<std::pair<std::string, ik::Array>>;

// `make` gives lazy arrays with names. Interpreting them must load no kernel.
void expect_same_both_ways(const std::function<Results()>& make) {
  const auto run = [&](CompileMode mode) {
    const support::Compiling compiling(mode);
    const Results results = make();
    std::vector<ik::Array> arrays;
    for (const auto& result : results) arrays.push_back(result.second);
    ik::eval(arrays);
    std::vector<std::pair<std::string, std::string>> bytes;
    for (const auto& [name, array] : results) bytes.emplace_back(name, bytes_of(array));
    return bytes;
  };
  const auto kernels = [] { return ik::counters().compiles + ik::counters().disk_cache_hits; };
  const std::uint64_t before = kernels();
  const auto interpreted = run(CompileMode::never);
  EXPECT_EQ(kernels(), before);
  const auto compiled = run(CompileMode::always);
  ASSERT_FALSE(compiled.empty());
  for (std::size_t k = 0; k < compiled.size(); ++k)
    EXPECT_TRUE(interpreted[k] == compiled[k]) << compiled[k].first;
}

TEST(Interpreter, HasEachFunctionAndCast) {
  support::Dice dice(0);
  const std::vector<ik::Array> inputs = special_inputs(dice);
  for (std::size_t first = 0; first < inputs.size(); first += 3) {
    const ik::Array &x = inputs[first], &y = inputs[first + 1], &z = inputs[first + 2];
    SCOPED_TRACE(x.dtype().name());
    expect_same_both_ways([&] {
      Results results = {{"where", ik::where(x, y, z)}};
      for (std::size_t to = 0; to < inputs.size(); to += 3)
        results.emplace_back("astype " + inputs[to].dtype().name(), x.astype(inputs[to].dtype()));
      for (const Step& step : all_steps()) {
        try {
          const ik::Array result = step.apply(x, y, z);
          if (x.dtype().element().is_real() || !result.dtype().is_real())
            results.emplace_back(step.name, result);
        } catch (const ik::TypeError&) {
          continue;  // The function does not take this dtype.
        }
      }
      return results;
    });
  }
}

// Only a processor without AVX2 would run the plain twins of the vectorised loops.
TEST(Interpreter, HasPlainLoopsThatEqualTheVectorisedOnes) {
  using namespace ik::interpreter;
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
    GTEST_SKIP() << "it needs AVX2 and FMA";
#endif
  support::Dice dice(1);
  const std::vector<ik::Array> inputs = special_inputs(dice);
  const auto results_of = [&](std::initializer_list<Loop> chain, const Signature& signature) {
    const auto input = [&](int k) { return bytes_of(inputs[3 * signature.inputs[k].id() + k]); };
    std::string x = input(0), y = input(1), z = input(2);
    long count = items;
    for (const Loop loop : chain) {  // The loop of pairs halves the count.
      std::string out(items * 64, '\0');
      loop(out.data(), x.data(), y.data(), z.data(), count);
      x = std::move(out);
      count = chain.size() > 1 ? items / 2 : count;
      if (chain.size() > 1 && loop == *chain.begin()) y = bytes_of(ik::asarray({2L}, "cpu"));
    }
    return bytes_of(ik::from_host(x.data(), {count}, signature.result, "cpu"));
  };
  std::size_t twins = 0;
  for (std::size_t at = 0; at < ik::detail::operations().size() * plain_loops.columns; ++at) {
    if (!vector_loops.operations[at]) continue;
    const auto& operation = ik::detail::operations()[at / plain_loops.columns];
    const Signature signature = signature_of(operation, ik::DType::from_id(at % plain_loops.columns));
    EXPECT_TRUE(results_of({plain_loops.operations[at]}, signature) ==
                results_of({vector_loops.operations[at]}, signature))
        << operation.name << " of " << signature.inputs[0].name();
    ++twins;
  }
  for (std::size_t at = 0; at < plain_loops.fold_kinds * plain_loops.columns; ++at) {
    const FoldLoops &plain = plain_loops.folds[at], &fast = vector_loops.folds[at];
    if (!fast.name) continue;
    const Signature signature = signature_of(ik::detail::Fold::Kind(at / plain_loops.columns),
                                             ik::DType::from_id(at % plain_loops.columns));
    EXPECT_TRUE(results_of({plain.start, plain.pairs, plain.finish}, signature) ==
                results_of({fast.start, fast.pairs, fast.finish}, signature))
        << fast.name << " of " << signature.inputs[0].name();
  }
  for (std::size_t k = 0; plain_loops.draws[k].name; ++k) {
    const unsigned long key[] = {dice.bits(), 5, 1000, 296};
    std::vector<std::uint64_t> plain(2 * most_draw_blocks), fast = plain;
    plain_loops.draws[k].blocks(key, 77, most_draw_blocks, plain.data());
    vector_loops.draws[k].blocks(key, 77, most_draw_blocks, fast.data());
    EXPECT_EQ(plain, fast) << plain_loops.draws[k].name;
  }
  EXPECT_GT(twins, 200);
}

// Some axes are long, and the view is transposed, stepped or reversed.
ik::Array random_view(support::Dice& dice, ik::random::Generator& generator) {
  constexpr std::int64_t extents[] = {1, 2, 3, 5, 8, 33, 130, 1025, 4099, 70001};
  constexpr ik::DType dtypes[] = {ik::float32, ik::float32, ik::float64, ik::int16, ik::complex64, ik::bool_};
  ik::Shape shape;
  for (std::int64_t size = 1, rank = 1 + std::int64_t(dice.below(3)); std::ssize(shape) < rank;) {
    const std::int64_t extent = dice.pick(extents);
    if (size * extent <= 400000) shape.push_back(extent), size *= extent;
  }
  const ik::DType dtype = dice.pick(dtypes);
  ik::Array x = generator.normal(shape, dtype.is_complex() ? dtype : ik::float32);
  x = dtype.element().is_real() ? x.astype(dtype) : ik::trunc(x * 2).astype(dtype);
  if (dice.below(3)) ik::eval(x);
  if (dice.below(3) == 0) x = x[ik::Slice{.step = dice.below(2) ? -1 : 3}];
  if (dice.below(3) == 0) x = x.transpose();
  return dice.below(4) ? x : ik::roll(x, 2, 0);
}

TEST(Interpreter, ReducesAlongAnyAxes) {
  for (std::uint64_t round = 0; round < support::test_rounds(4) * 4; ++round) {
    SCOPED_TRACE("seed " + std::to_string(support::test_seed()) + ", round " + std::to_string(round));
    expect_same_both_ways([&] {
      support::Dice dice(round);
      ik::random::Generator generator({ik::random::Engine(dice.below(2)), dice.bits()}, "cpu");
      const ik::Array x = random_view(dice, generator);
      ik::Shape axes;
      for (std::size_t axis = 0; axis < x.ndim(); ++axis) {
        if (dice.below(2) || (axes.empty() && axis + 1 == x.ndim())) axes.push_back(std::int64_t(axis));
      }
      const ik::Array side = x * x;
      Results results = {{"side", side},
                         {"sum", ik::sum(side, axes)},
                         {"argmax", ik::argmax(x, axes)},
                         {"min", ik::min(x, axes)},
                         {"std", ik::stddev(x, axes, false, 1)},
                         {"prod", ik::prod(x, axes)}};
      if (x.dtype().is_real()) {
        const ik::Array raised = ik::exp(x - ik::max(x, -1, true));
        results.emplace_back("softmax", raised / ik::sum(raised, -1, true));
        results.emplace_back("compensated mean", ik::statistics(x, axes, false, true).mean);
      }
      return results;
    });
  }
}

TEST(Interpreter, IgnoresTheCallersRoundingMode) {
  const support::Compiling compiling(CompileMode::never);
  const ik::Array x = ik::asarray({1.0f, 0x1p-30f}, "cpu");
  std::fesetround(FE_UPWARD);
  const ik::Array sum = ik::eval(ik::sum(x));
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(sum.to_vector<float>()[0], 1.0f);
}

}  // namespace
}  // namespace generated
