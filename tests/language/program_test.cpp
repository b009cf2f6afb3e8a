#include <numeric>

#include "isokern/isokern.hpp"
#include "language/kernel_files.hpp"

namespace {

using support::message_of;
using Ints = std::vector<int>;
using Floats = std::vector<float>;

const ik::Program& groups() {
  static const ik::Program program(kernel_file("groups.cl"));
  return program;
}

const ik::Program& cuda_text() {
  static const ik::Program program(kernel_file("cuda.cu"));
  return program;
}

template <class T = int>
ik::Array counting(int count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T(0));
  return ik::asarray(values);
}

template <class T = int>
ik::Array cleared(int count) {
  return ik::asarray(std::vector<T>(count));
}

DEVICE_SUITE(Programs);

TEST_P(Programs, SumThroughALocalArgument) {
  const ik::Array out = cleared(300);
  groups().kernel("sums")({{300 * 128}, {128}}, counting(300 * 128), out, ik::LocalMemory{128 * 4});
  const Ints sums = out.to_vector<int>();
  for (int group = 0; group < 300; ++group) ASSERT_EQ(sums[group], 128 * 128 * group + 127 * 64);
}

TEST_P(Programs, TransposeWithTheGroupThatTheTextRequires) {
  const ik::Array out = cleared(16 * 24);
  groups().kernel("transpose")({{16, 24}}, counting(16 * 24), out);
  const Ints values = out.to_vector<int>();
  for (int k = 0; k < 16 * 24; ++k) ASSERT_EQ(values[k], k % 24 * 16 + k / 24);
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] {
                    groups().kernel("transpose")({{16, 24}, {4, 4}}, out, out);
                  }),
                  "requires groups of (8, 8, 1)");
}

TEST_P(Programs, KnowTheirPlacesInThreeDimensions) {
  for (const std::int64_t offset : {std::int64_t(5), std::int64_t(1) << 33}) {
    const ik::Array out = cleared<long>(4 * 6 * 4 * 2);
    groups().kernel("places")({{6, 4, 2}, {3, 2, 2}, {offset, 7, 0}}, out, 100, true);
    std::vector<long> expected;
    for (int k = 0; k < 48; ++k) {
      const int x = k % 6, y = k / 6 % 4, z = k / 24;
      expected.insert(expected.end(),
                      {(x + offset) * 100 + y + 7, x % 3 + y % 2 * 10 + z * 100, x / 3 + y / 2 * 10, 11223});
    }
    EXPECT_EQ(out.to_vector<long>(), expected);
  }
}

TEST_P(Programs, CountWithAtomicsOverAPrimeRange) {
  constexpr int n = 100003;
  const ik::Array counts = cleared(8), total = cleared<std::uint64_t>(1), real_total = cleared<float>(1);
  groups().kernel("count")({{n}}, counts, total, real_total);
  groups().kernel("count")({{0}}, counts, total, real_total);
  int parity = 0;
  for (int k = 0; k < n; ++k) parity ^= k;
  EXPECT_EQ(counts.to_vector<int>(), (Ints{n, -2 * n, n - 1, 1 - n, 0xfffff, parity, 1, 1}));
  EXPECT_EQ(total.item<std::uint64_t>(), std::uint64_t(n) << 32);
  EXPECT_EQ(real_total.item<float>(), n / 2.f);
}

TEST_P(Programs, KeepTheMeaningOfARangeTest) {
  const auto run = [](const char* name, const ik::Launch& launch, int n) {
    const ik::Array out = cleared(6);
    groups().kernel(name)(launch, out, n);
    return out.to_vector<int>();
  };
  EXPECT_EQ(run("guarded", {{6, 2}}, 4), (Ints{1, 1, 1, 0, 0, 0}));
  EXPECT_EQ(run("guarded", {{5}}, 0), (Ints{1, 1, 1, 1, 1, 0})) << "-1 is large beside a size_t";
  EXPECT_EQ(run("guarded_by_return", {{10000}, {}, {2}}, 5), (Ints{0, 0, 1, 1, 1, 0}));
  EXPECT_EQ(run("guarded_by_return", {{6}}, -1), Ints(6));
  EXPECT_EQ(run("guarded_by_return", {{6}, {}, {std::int64_t(1) << 32}}, 2), (Ints{1, 1, 0, 0, 0, 0}));
  EXPECT_EQ(run("not_guarded", {{6}}, 2), (Ints{1, 1, 2, 2, 2, 2}));
}

TEST_P(Programs, CopyToLocalMemory) {
  const ik::Array out = cleared(64);
  groups().kernel("staged")({{64}, {32}}, counting(64), out);
  const Ints values = out.to_vector<int>();
  for (int k = 0; k < 64; ++k) ASSERT_EQ(values[k], 32000 + (k ^ 31));
}

TEST_P(Programs, TakeViewsStructsAndRawBytes) {
  struct {
    char tag = 1;
    double scale = 2;
  } settings;
  const float shift[2] = {0, 10};
  const auto raw = [](const auto& value) {
    const auto bytes = std::as_bytes(std::span(&value, 1));
    return ik::RawValue{{bytes.begin(), bytes.end()}};
  };
  const ik::ProgramKernel scale = groups().kernel("scale");
  const ik::Array x = counting<float>(9);
  scale({{1}}, x[ik::Slice{4, 8}], raw(settings), raw(shift), nullptr);
  EXPECT_EQ(x.to_vector<float>(), (Floats{0, 1, 2, 3, 9, 21, 13, 25, 8}));
  // Off a float4's alignment, and as bytes.
  scale({{1}}, ik::RawArray{x[ik::Slice{1, 5}].view(ik::uint8)},
        ik::Scalar(*scale.parameters()[1].dtype, &settings), 0, x);
  EXPECT_EQ(x.to_vector<float>(), (Floats{0, 3, 5, 7, 19, 21, 13, 25, 8}));
}

TEST_P(Programs, RefuseWrongArgumentsAndSizes) {
  const ik::ProgramKernel sums = groups().kernel("sums");
  const ik::Array x = cleared(64);
  const ik::LocalMemory part{256};
  EXPECT_CONTAINS(message_of<ik::TypeError>([&] { sums({{64}}, x, x); }),
                  "takes 3 arguments (in, out, part), but 2");
  EXPECT_CONTAINS(message_of<ik::TypeError>([&] { sums({{64}}, cleared<float>(64), x, part); }),
                  "'in' is declared 'int *' (int32), but an array of float32");
  EXPECT_CONTAINS(message_of<ik::TypeError>([&] { sums({{64}}, x, 3, part); }),
                  "'out' is a pointer, but a scalar");
  EXPECT_CONTAINS(message_of<ik::TypeError>([&] { sums({{64}}, x, x, x); }), "takes a LocalMemory");
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] {
                    sums({{64}, {48}}, x, x, part);
                  }),
                  "not a multiple of the local size (48,)");
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] {
                    sums({{1 << 20}, {1 << 20}}, x, x, part);
                  }),
                  "must have from 1 to");
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] {
                    sums({{1, 1, 1, 1}}, x, x, part);
                  }),
                  "1, 2 or 3 dimensions");
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] { sums({{-1}}, x, x, part); }), "from 0 to");
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] { sums({{64}}, x, x, ik::LocalMemory{1UL << 40}); }),
                  "bytes of local memory");
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] { groups().kernel("sum"); }), "it has sums, transpose");
}

TEST_P(Programs, MultiplyMatricesInCudaC) {
  constexpr int n = 16;
  const ik::Array a = counting<float>(n * n), c = cleared<float>(n * n);
  cuda_text().kernel("multiply")(ik::Launch::grid({2, 2}, {8, 8}), a, a, c, n);
  const Floats product = c.to_vector<float>();
  for (int k = 0; k < n * n; ++k) {
    int expected = 0;
    for (int j = 0; j < n; ++j) expected += (k / n * n + j) * (j * n + k % n);
    ASSERT_EQ(product[k], expected);
  }
}

TEST_P(Programs, SumThroughDynamicSharedMemory) {
  const ik::Array out = cleared(1);
  cuda_text().kernel("sums")(ik::Launch::grid({5}, {64}, 64 * 4), counting(10001), out, 10001);
  EXPECT_EQ(out.item<int>(), 50005000);
}

TEST_P(Programs, KeepCudaMeanings) {
  const ik::Array points = counting<float>(6), out = cleared<float>(7);
  cuda_text().kernel("spellings")(ik::Launch::grid({1}, {1}), points, out);
  EXPECT_EQ(points.to_vector<float>(), (Floats{5, 4, 3, 3, 4, 5}));
  EXPECT_EQ(out.to_vector<float>(), (Floats{12, 27, 12.5, -1, 19, 81, 6}));
}

TEST_P(Programs, ShowErrorsAtTheUsersLine) {
  const std::string text =
      "#define SCALE 2\n"
      "kernel void f(global float *x) {\n"
      "  float4 new = SCALE; x[0] = new.x + missing;\n"
      "  x[1] = sqrt(1.f, 2.f);\n"
      "}";
  const auto check = [](const std::string& message) {
    EXPECT_CONTAINS(message, "program:3:38: ");
    EXPECT_CONTAINS(message,
                    "\n    float4 new = SCALE; x[0] = new.x + missing;\n" + std::string(39, ' ') + "^");
    EXPECT_CONTAINS(message, "program:4:");
    for (const char* generated : {"iku_", "ikf_", "ik_"})
      EXPECT_EQ(message.find(generated), std::string::npos) << message;
  };
  check(message_of<ik::CompileError>([&] { ik::Program(text).build(); }));
  if (device().info().kind == ik::DeviceKind::cpu && support::has_nvrtc())
    check(message_of<ik::CompileError>([&] { compile_for_cuda({text}); }));
}

TEST(Program, DescribesItsKernels) {
  EXPECT_EQ(cuda_text().kernel_names(), (std::vector<std::string>{"multiply", "sums", "spellings"}));
  const auto parameters = groups().kernel("sums").parameters(ik::device("cpu"));
  ASSERT_EQ(parameters.size(), 3);
  EXPECT_TRUE(parameters[0].name == "in" && parameters[0].is_const && parameters[0].dtype == ik::int32);
  EXPECT_TRUE(parameters[1].kind == ik::ProgramParameter::Kind::array && !parameters[1].is_const);
  EXPECT_EQ(parameters[2].kind, ik::ProgramParameter::Kind::local);
}

TEST(Program, RunsCudaTemplatesAndPrintsOnTheCpu) {
  const ik::Program program(R"(
    template <class T> __device__ void exchange(T& a, T& b) { T kept = a; a = b; b = kept; }
    __device__ int factorial(int k) { return k < 2 ? 1 : k * factorial(k - 1); }
    __global__ void f(int* x) { exchange(x[0], x[1]); x[2] = factorial(x[2]); })");
  const ik::Array x = ik::asarray({1, 2, 5}, ik::device("cpu"));
  program.kernel("f")({{1}}, x);
  EXPECT_EQ(x.to_vector<int>(), (Ints{2, 1, 120}));

  testing::internal::CaptureStdout();
  ik::Program(R"(kernel void f(int k) { printf("%d%% %.1v2hlf %v3hhx\n", k, (float2)(1, 2), (char3)(-1)); })")
      .kernel("f")({.global = {1}, .device = x.device()}, 7);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "7% 1.0,2.0 ff,ff,ff\n");
}

}  // namespace
