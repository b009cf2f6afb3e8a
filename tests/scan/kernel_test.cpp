#include <numeric>

#include "support/one_pass.hpp"
#include "support/reference.hpp"

namespace {

using support::message_of;
using support::noise;
using support::prefixes;
using Words = std::vector<std::uint32_t>;

DEVICE_SUITE(Scan);

constexpr std::int64_t lengths[] = {1,    2,    3,    4,    7,    9,     33,    255,   1023,  1024,
                                    1025, 4096, 8191, 8192, 8193, 16384, 24577, 65536, 70001, 8192 * 67 + 5};

// Neither associative nor commutative, and the "neutral" is none: only the exact tree passes.
constexpr const char* mix_text = "(a ^ a >> 7) * 2654435761u + b";
std::uint32_t mix(std::uint32_t a, std::uint32_t b) { return (a ^ a >> 7) * 2654435761U + b; }

Words words(std::int64_t n) {
  Words x(n);
  for (std::int64_t k = 0; k < n; ++k) x[k] = std::uint32_t(k * k * 40503 + 11);
  return x;
}

TEST_P(Scan, HasTheTreesShapeInPlace) {
  const ik::ScanKernel scan({.dtype = ik::uint32,
                             .arguments = "uint *x, uint *before",
                             .input_expr = "x[i]",
                             .scan_expr = mix_text,
                             .neutral = "77",
                             .output_statement = "x[i] = item; before[i] = prev_item"});
  support::in_each_form(device(), [&] {
    for (const std::int64_t n : lengths) {
      const ik::Array x = ik::asarray(words(n)), before = ik::empty_like(x);
      scan(x, before);
      Words want = prefixes(words(n), mix);
      EXPECT_ITEMS(x, want) << n;
      want.insert(want.begin(), 77);
      want.pop_back();
      EXPECT_ITEMS(before, want) << n;
    }
    scan(ik::empty({0}, ik::uint32), ik::empty({0}, ik::uint32));
  });
}

// Large nodes make small tiles, so that few items reach three levels of tiles.
TEST_P(Scan, StructsAndVectorsThroughManyTiles) {
  const ik::ScanKernel scan(
      {.dtype = ik::DType::structure("counted",
                                     {{"lanes", ik::DType::vector(ik::uint32, 4)}, {"count", ik::uint64}}),
       .arguments = "uint *out",
       .input_expr = "start(i)",
       .scan_expr = "join(a, b)",
       .output_statement = "out[i] = item.count == i + 1 ? item.lanes.w : 0",
       .preamble = "counted start(uint k) { counted c; c.lanes = (uint4)(0, 1, 2, k * k * 40503u + 11u); "
                   "c.count = 1; return c; }\n"
                   "counted join(counted a, counted b) { b.lanes += (a.lanes ^ a.lanes >> 7) * 2654435761u; "
                   "b.count += a.count; return b; }"});
  const std::int64_t n = 1024 * 1090 + 3;
  const Words want = prefixes(words(n), mix);
  support::in_each_form(device(), [&] {
    const ik::Array out = ik::empty({n}, ik::uint32);
    scan(out);
    EXPECT_ITEMS(out, want);
  });
}

TEST_P(Scan, SegmentedVectorsAndLargeStructs) {
  if (support::compiles_slowly(device())) GTEST_SKIP() << "OpenCL on a CPU would compile for minutes";
  const std::int64_t n = 70001;
  const ik::Array out = ik::empty({n}, ik::uint32);
  const ik::ScanKernel vectors({.dtype = ik::DType::vector(ik::uint32, 3),
                                .arguments = "uint *out",
                                .input_expr = "(uint3)(1, 2, 3)",
                                .scan_expr = "a + b",
                                .neutral = "(uint3)(0)",
                                .output_statement = "out[i] = prev_item.z",
                                .is_segment_start_expr = "i % 9000 == 0"});
  vectors(out);
  Words want(n);
  for (std::int64_t k = 0; k < n; ++k) want[k] = k % 9000 * 3;
  EXPECT_ITEMS(out, want);

  const ik::ScanKernel large(
      {.dtype = ik::DType::structure("bins", {{"v", ik::uint32, 70}}),
       .arguments = "uint *out",
       .input_expr = "start(i)",
       .scan_expr = "join(a, b)",
       .output_statement = "out[i] = item.v[69]",
       .preamble =
           "bins start(uint k) { bins c; for (int j = 0; j < 70; ++j) c.v[j] = k * k * 40503u + 11u; return "
           "c; }\n"
           "bins join(bins a, bins b) { b.v[69] += (a.v[69] ^ a.v[69] >> 7) * 2654435761u; return b; }"});
  large(out);
  EXPECT_ITEMS(out, prefixes(words(n), mix));
}

TEST_P(Scan, SegmentsLastItemAndSize) {
  struct Node {
    std::uint32_t value;
    bool starts;
  };
  const ik::ScanKernel scan({.dtype = ik::uint32,
                             .arguments = "const uint *x, uint *out, uint *before",
                             .input_expr = "x[i]",
                             .scan_expr = mix_text,
                             .neutral = "77",
                             .output_statement = "out[i] = item + 3 * last_item + N; before[i] = prev_item",
                             .is_segment_start_expr = "x[i] % 1009 == 0 || i == 5"});
  for (const std::int64_t n : lengths) {
    const Words x = words(n + 2);
    std::vector<Node> nodes(n);
    for (std::int64_t k = 0; k < n; ++k) nodes[k] = {x[k], x[k] % 1009 == 0 || k == 5};
    const auto sums = prefixes(nodes, [](Node a, Node b) {
      return b.starts ? b : Node{mix(a.value, b.value), a.starts};
    });
    Words want = x, want_before = x;
    for (std::int64_t k = 0; k < n; ++k) {
      want[k] = sums[k].value + 3 * sums.back().value + n;
      want_before[k] = k == 0 || nodes[k].starts ? 77 : sums[k - 1].value;
    }
    const ik::Array out = ik::asarray(x), before = ik::asarray(x);
    scan.run({ik::asarray(x), out, before}, {.size = n});
    EXPECT_ITEMS(out, want) << n;
    EXPECT_ITEMS(before, want_before) << n;
  }
}

TEST_P(Scan, OperatorBLeavesTheInputAndAllInputIsReadFirst) {
  const ik::ScanKernel shift({.dtype = ik::uint32,
                              .arguments = "uint *idx",
                              .input_expr = "idx[i]",
                              .scan_expr = "b",
                              .output_statement = "if (i + 1 < N) idx[i + 1] = item"});
  Words x = words(300001);
  const ik::Array idx = ik::asarray(x);
  shift(idx);
  std::copy_backward(x.begin(), x.end() - 1, x.end());
  EXPECT_ITEMS(idx, x);
}

TEST(ScanOnCpu, InputWithEffectsRunsOnceAndTheOperatorMaySeeSegments) {
  const ik::ScanKernel scan({.dtype = ik::int32,
                             .arguments = "int *x, int *out,",
                             .input_expr = "(x[i] += N > 0)",
                             .scan_expr = "across_seg_boundary ? max(a, b) : a + b",
                             .output_statement = "out[i] = item",
                             .is_segment_start_expr = "i == 2"});
  const ik::Array x = ik::asarray({0, 1, 6, 0}, "cpu"), out = ik::empty_like(x);
  scan(x, out);
  EXPECT_ITEMS(x, std::vector{1, 2, 7, 1});
  EXPECT_ITEMS(out, std::vector{1, 3, 7, 8});
}

TEST(ScanOnCpu, BitsDoNotDependOnThreads) {
  const std::vector<float> x = noise(300007), want = prefixes(x, std::plus<>());
  const int threads = ik::cpu_threads();
  for (const int count : {1, 3, 16}) {
    ik::set_cpu_threads(count);
    EXPECT_ITEMS(ik::cumsum(ik::asarray(x, "cpu")), want) << count;
  }
  ik::set_cpu_threads(threads);
}

TEST(ScanOnCpu, BadInput) {
  ik::ScanKernel::Definition definition{
      .arguments = "const float *x, float *y", .input_expr = "x[i]", .scan_expr = "a + b"};
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] { ik::ScanKernel{definition}; }), "output_statement");
  const ik::Array x = ik::asarray(noise(9), "cpu"), y = ik::asarray(noise(8), "cpu");
  definition.output_statement = "y[i] = prev_item";
  const ik::ScanKernel scan(definition);
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] { scan(x, x); }), "neutral");
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] { scan(x, y); }), "'y' has 8 items");
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] { scan.run({x, x}, {.size = -1}); }), "size");
  definition.output_statement = "y[i] = itme";
  EXPECT_CONTAINS(message_of<ik::CompileError>([&] { ik::ScanKernel{definition}(x, x); }),
                  "output_statement:1:8");
  EXPECT_THROW(ik::cumsum(x, 1), ik::AxisError);
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] { ik::cumsum(x, 0, {}, y); }), "out has shape");
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] { ik::copy_if(x, y); }), "condition of shape");
}

}  // namespace
