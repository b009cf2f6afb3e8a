// One text means one thing, on every device. The expected values are worked out from C's and C++'s rules.
#include <cstdio>

#include "isokern/isokern.hpp"
#include "language/kernel_files.hpp"
#include "language/library.hpp"

namespace {

using support::message_of;

// Statements that leave a long in `r`, and what it must be.
struct Case {
  const char* text;
  long expected;
};

// `one` is 1 and `big` is 2^31 - 1, but no compiler knows that.
void expect_cases(const std::string& preamble, const std::vector<Case>& cases) {
  std::string operation;
  for (std::size_t k = 0; k < cases.size(); ++k) {
    operation += "{ long r = 0; int s = one - 1; " + std::string(cases[k].text) + "; out[" +
                 std::to_string(k) + "] = r; }\n";
  }
  const ik::Array out = ik::zeros({std::int64_t(cases.size())}, ik::int64);
  ik::ElementwiseKernel("long *out, int one, int big", operation, preamble)
      .run({out, 1, INT32_MAX}, {.range = ik::Range{0, 1}});
  const std::vector<long> results = out.to_vector<long>();
  for (std::size_t k = 0; k < cases.size(); ++k) EXPECT_EQ(results[k], cases[k].expected) << cases[k].text;
  compile_snippet_for_cuda({"long *out, int one, int big", preamble, {{"operation", operation}}},
                           out.device());
}

DEVICE_SUITE(Meaning);

bool compiles_cpp(ik::Device device) { return device.info().kind != ik::DeviceKind::opencl; }

TEST_P(Meaning, OperandsGoFromLeftToRight) {
  expect_cases(R"(
    typedef struct { int p, q; } Pair;
    int next(int *s) { return ++*s; }
    int later(int *s);
    int digits(int p, int q, int r) { return 100 * p + 10 * q + r; }
    int first(Pair pair, int more) { return 10 * pair.p + more; }
    int at(const int *p, int k) { return p[k]; }
    void keep(int *to, int p, int q) { *to = 10 * p + q; }
    int twice(int *s) { return next(s) - 2 * next(s); }
    int later(int *s) { return next(s); })",
               {{"r = (int2)(next(&s), next(&s)).x", 1},
                {"r = ((int4)(next(&s), (int2)(next(&s), next(&s)), s)).zy.x", 3},
                {"r = digits(next(&s), later(&s), next(&s))", 123},
                {"r = digits(s, next(&s), s)", 11},
                {"r = digits(s++, s++, s++)", 12},
                {"r = digits(s = 4, s, s += 2)", 446},
                {"r = s + 10 * next(&s)", 10},
                {"r = next(&s) - 10 * next(&s) + 100 * s", 181},
                {"r = s++ - s++", -1},
                {"r = twice(&s)", -3},
                {"r = min(next(&s) * 5, next(&s))", 2},
                {"r = pow((float)next(&s) + 1, (float)next(&s) + 1)", 8},
                {"r = make_int2(next(&s), next(&s)).y", 2},
                {"r = ((int2)(next(&s)) - (int2)(next(&s))).x", -1},
                {"r = ((int2)(next(&s)) > 0 ? (int2)(next(&s)) : (int2)(next(&s))).x", 2},
                {"keep(&s, next(&s), next(&s)); r = s", 12},
                {"Pair p = {1, 2}; r = first(p, next(&p.p))", 12},
                {"int v[3] = {4, 5, 6}, *p = v; r = at(p++, *p - 5) + 10 * at(v, 0)", 44},
                {"int v[3] = {0}; v[next(&s)] = next(&s); r = digits(v[0], v[1], v[2])", 20},
                {"int v[3] = {0}; v[s++] += s++ + 4; r = digits(v[0], v[1], v[2])", 500},
                {"int m[2][2] = {{1, 2}, {3, 4}}; r = m[s++][s++]", 2},
                {"int2 v[2] = {0, 0}; v[s++].yx = (int2)(s, 7); r = v[0].y", 1},
                {"s += next(&s); r = s", 2},
                {"out[0] = 1; r = digits(atomic_add(out, 1L), out[0], 0); out[0] = 1", 120},
                {"float w = 5; r = w + modf(2.f, &w) + w", 7}});
}

TEST_P(Meaning, OpenClCHasTheTypesOfC) {
  expect_cases(
      "enum colour { red, green };\nint shade(enum colour c);\nint shade(enum colour c) { return c; }",
      {{"uchar p = 133, q = 1; r = clz(s ? q : p)", 24},
       {"short p = -1; r = popcount((s ? p : p))", 32},
       {"char p = -128; r = sizeof(s ? p : p) + sizeof(abs(one ? p : p))", 8},
       {"uchar p = 200; r = add_sat(one ? p : p, one ? p : p)", 400},
       {"r = clz(one > 0) + clz(!one) + clz(one && one) + clz((s, one || s))", 125},
       {"r = sizeof(one < 2) + sizeof(!one) + sizeof(1.f == 2)", 12},
       {"r = as_int(one == 1) + rotate(one != 0, 9)", 513},
       {"r = sizeof('a') + clz('a')", 29},
       {"r = '\\xff'", -1},
       {"enum colour c = one ? red : green; r = (c - 1 < 0) + clz(green) + shade(green)", 33},
       {"uchar p = 255; r = clz(p += 2) + sizeof(p++) + sizeof(+p)", 12},
       {"bool b = one; r = ((int2)(b)).y + 10 * ((int2)(one > 0)).x", 9},
       {"__typeof__(one < 2) wide = 300; r = wide", 300},
       {"float f = one / 2.f; r = (f ? 3 : 4) + (f - f ? 10 : 20) + (sqrt(f) ? 100 : 0)", 123}});
}

TEST_P(Meaning, CudaCHasTheTypesOfCpp) {
  expect_cases(R"(
    __device__ int kind(char) { return 1; }
    __device__ int kind(int) { return 2; }
    __device__ int kind(bool) { return 3; }
    __device__ int next(int *s) { return ++*s; }
    __device__ int digits(int p, int q) { return 10 * p + q; })",
               {{"r = sizeof('a') + sizeof(one < 2) + sizeof(!one)", 3},
                {"char c = 1; r = 100 * kind('a') + 10 * kind(one > 0) + kind(one ? c : c)", 131},
                {"auto b = one > 0; r = sizeof b", 1},
                {"r = digits(next(&s), next(&s))", 12},
                {"int v[3] = {0}; v[next(&s)] = next(&s); r = digits(v[1], v[2])", 1}});
}

TEST_P(Meaning, SignedOverflowWraps) {
  expect_cases("int grows(int v) { return v + 1 > v; }\ntypedef struct { int v[2]; } Box;",
               {{"int h = (int)(i + 2) * 1103515245 + 12345; r = h % 100", -61},
                {"r = grows(big)", 0},
                {"r = big * 2 / 2", -1},
                {"r = (long)(big + one)", INT32_MIN},
                {"r = -(-big - one) < 0", 1},
                {"int h = big; h += 1; r = h > big", 0},
                {"int h = big; h *= 4; r = h / 4", -1},
                {"int h = big; r = h++; r += h < big", 1L << 31},
                {"int h = -big - 1; r = --h < -big", 0},
                {"for (int h = big - 2; h > 0 && r < 9; ++h) ++r", 3},
                {"long h = (long)big << 32; r = h * 4 / 4", -(1L << 32)},
                {"ushort h = big; r = h * h < 0", 1},
                {"Box b = {{big, 1}}; r = b.v[0] + 1 > b.v[0]", 0},
                {"r = max(big, 0) + 1 > max(big, 0)", 0},
                {"r = ((int2)(big) * 2 / 2).x + ((int2)(big) + 1 > big).y", -1},
                {"int v[2] = {5, 6}; r = *(v + (one * 2 - 1)) + (&v[1] - v) * -1", 5}});
  const ik::ReductionKernel total({.dtype = ik::int32, .neutral = "0", .reduce_expr = "(a * 2 + b * 2) / 2"});
  EXPECT_EQ(total(ik::asarray({1 << 29, 1 << 29})).item<int>(), -(1 << 30));
}

TEST_P(Meaning, TemplatesWrapAndKeepTheirOrder) {
  const auto run = [] {
    expect_cases(R"(
      template <class T> __device__ bool grows(T v) { T w = v; w += 1; return v + 1 > v || w > v || ++v > 0; }
      template <class T> __device__ T join(T p, T q) { T k = 0; k++; return -(p * -10) + q * k; }
      __device__ int pow(int p, int q) { return 7; }
      template <class T> __device__ T power(T p) { return pow(p, p); }
      __device__ int next(int &s) { return ++s; }
      __device__ int &pick(int *v, int p, int q) { return v[2 * p - q]; }
      namespace real { const float k = 0.5f; }
      namespace whole { const int k = 2; }
      struct Half { __device__ float next(float more) { return more / 2; } };
      struct Counter { int at; __device__ int next() { return ++at; } };)",
                 {{"r = grows(big) + 10 * grows(1.f)", 10},
                  {"r = join(next(s), next(s)) + join(1.f, 2.f)", 24},
                  {"Counter c = {0}; r = join(c.next(), c.next())", 12},
                  {"int v[4] = {}; pick(v, next(s), next(s)) = 3; r = v[0]", 3},
                  {"Half h; r = (real::k + one) * whole::k + (h.next(one) + one) * 2", 6},
                  {"r = power(3) + power(3.f)", 34}});
  };
  if (compiles_cpp(device())) return run();
  EXPECT_CONTAINS(message_of<ik::CompileError>(run), "is C++");
}

TEST_P(Meaning, PartialBracesLeaveZeros) {
  expect_cases(R"(
    struct Body { float4 at; int2 id; int tag; };
    __constant__ int4 table[2] = {{1}, {2, 3}};
    __device__ int digits(float4 v) { return 1000 * v.x + 100 * v.y + 10 * v.z + v.w; })",
               {{"float4 v = {7}; r = digits(v)", 7000},
                {"float4 v = {7, 8,}; r = digits(v)", 7800},
                {"float4 v = {}; r = digits(v)", 0},
                {"r = digits((float4){1, 2, 3})", 1230},
                {"float4 v[2] = {{1}, {2, 3}}; r = digits(v[0]) + digits(v[1])", 3300},
                {"float4 v[2] = {1, 2, 3, 4, 5}; r = digits(v[0]) + digits(v[1])", 6234},
                {"Body b = {{1}, {2}, 3}; r = digits(b.at) + 10 * b.id.y + b.tag", 1003},
                {"Body b = {7}; r = digits(b.at) + b.id.x", 7000},
                {"Body b = {.id = {4}}; r = 10 * b.id.x + b.id.y", 40},
                {"r = table[s].y + table[one].y + table[one].z", 3},
                {"float3 v = {7}; r = v.x + v.y", 7}});
  expect_cases("", {{"int4 v = {7}; r = v.x + v.w", 7}, {"int4 v = {(int2)(1, 2), 3}; r = v.z + v.w", 3}});
  if (!compiles_cpp(device())) return;
  expect_cases("__device__ int2 made() { return {5}; }\n__device__ int second(int2 v) { return v.y; }",
               {{"int2 v{5}; r = v.y + int2{5}.y + made().y + second({5}); v = {6}; r += v.x + v.y", 6}});
}

TEST_P(Meaning, CudaOverloadsAddToTheBuiltIns) {
  expect_cases(R"(
    __device__ int pow(int base, int count) { return 1000 + base + count; }
    __device__ float3 fminf(float3 p, float3 q) { return make_float3(fminf(p.x, q.x), fminf(p.y, q.y), 0); }
    __device__ float4 make_float4(float all) { return make_float4(all, all, all, all); }
    __device__ int max(int p, int q, int r) { return max(max(p, q), r); }
    __device__ float abs(float2 v) { return abs(v.x) + abs(v.y); }
    __device__ float sqrt(float v) { return -1; }
    __device__ float clamp(float v, float low, float high) { return 77; })",
               {{"r = 100 * pow(2.5f, 2.0f) + 100 * pow(1.5, 3.0)", 962},
                {"r = pow(2, 3) + pow((short)2, 'a')", 2104},
                {"r = fminf(make_float3(1, 5, 0), make_float3(2, 3, 0)).y", 3},
                {"r = make_float4(6).w", 6},
                {"r = max(1, 9, 3) + abs(make_float2(-1, 2)) + abs(-4)", 16},
                {"r = sqrt(16.f) + sqrt(16.0)", 3},
                {"r = clamp(1, 2, 3)", 77}});
}

TEST_P(Meaning, ChoicesChainBesideVectors) {
  std::string chain, lanewise;
  for (int k = 0; k < 40; ++k) {
    chain += "a == " + std::to_string(k) + " ? " + std::to_string(k * k) + " : ";
    lanewise += "v == " + std::to_string(k) + " ? (int2)(" + std::to_string(k * k) + ") : ";
  }
  const std::string scalar = "int a = 30 * one; float4 v = 1; r = " + chain + "v.x";
  const std::string vector = "int2 v = (int2)(3, 30 * one); r = (" + lanewise + "v).y";
  expect_cases("", {{scalar.c_str(), 900}, {vector.c_str(), 900}});
}

TEST_P(Meaning, CommasInSubscriptsAreRefused) {
  const ik::Array x = ik::zeros({4}, ik::int32);
  const std::string message =
      message_of<ik::CompileError>([&] { ik::ElementwiseKernel("int *o, int *m", "o[i] = m[i, 1]")(x, x); });
  EXPECT_CONTAINS(message, "operation:1:11: ");
  EXPECT_CONTAINS(message, "m[row * width + column]");
  EXPECT_CONTAINS(message_of<ik::CompileError>(
                      [] { ik::Program("kernel void f(global int *m) { m[0, 1] = 2; }").build(); }),
                  "one index");
  expect_cases("", {{"int v[2] = {3, 4}; r = v[(s, 1)] + v[min(0, 1)]", 7}});
}

TEST_P(Meaning, HugePrivateArraysAreRefused) {
  const ik::Array x = ik::zeros({64}, ik::int32);
  const auto run = [&](const std::string& declaration, const std::string& preamble = "") {
    ik::ElementwiseKernel(
        "int *x", declaration + "; for (int k = 0; k < 99; ++k) v[k * 7 % 99] = k; x[i] = v[x[i] + 7]",
        preamble)(x);
  };
  for (const char* declaration :
       {"int v[1 << 22]", "const int N = 2048; int v[N * N]", "enum { N = 1 << 22 }; int v[N]",
        "struct { int v[1 << 22]; } s; int *v = s.v", "int v[99]; x[i] = inner(x[i])"}) {
    EXPECT_CONTAINS(message_of<ik::CompileError>([&] {
                      run(declaration,
                          "int inner(int k) { char m[4096][4096]; m[k][k] = 1; return m[0][0]; }");
                    }),
                    "bytes of private memory")
        << declaration;
  }
  run("int v[7000]");
  EXPECT_EQ(x.to_vector<int>(), std::vector<int>(64, 1));
  if (device().info().kind != ik::DeviceKind::cpu) return;
  run("int v[98 + x[i]]");
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] { run("int v[(1 << 22) + x[i]]"); }), "'v' needs more than");
}

TEST_P(Meaning, LargeArraysRunOrSayWhyNot) {
  const ik::Program program(R"(
    kernel void own(global int *x) {
      int v[1 << 14];
      for (int k = 0; k < 1 << 14; ++k) v[k] = k;
      barrier(CLK_LOCAL_MEM_FENCE);
      x[get_global_id(0)] = v[x[get_global_id(0)] + 7];
    })");
  const ik::Array x = ik::zeros({256}, ik::int32);
  program.kernel("own")({{256}}, x);
  EXPECT_EQ(x.to_vector<int>(), std::vector<int>(256, 7));
  const ik::ReductionKernel total({ik::int32, "0", "a + b", "f(x[i])", "const int *x",
                                   "int f(int k) { int v[9000]; v[k] = 2; return v[2 * k - 7]; }"});
  EXPECT_EQ(total(x).item<int>(), 512);
  if (device().info().kind != ik::DeviceKind::opencl || device().info().is_gpu) return;
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] {
                    program.kernel("own")({{256}, {256}}, x);
                  }),
                  "bytes of private memory");
  const ik::Program greedy(
      "kernel void f(global int *x) { local int v[1 << 26]; v[x[0]] = 1; barrier(1); x[1] = v[x[2]]; }");
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] { greedy.kernel("f")({{1}}, x); }), "bytes of local memory");
}

TEST(Translate, CharIsSignedWhereTheCompilersIsNot) {
  const ik::language::Translation made =
      ik::language::translate({"",
                               "typedef char narrow;\nconstant char4 lanes = 0;",
                               {{"check", "(narrow)-1 < 0 && (int8_t)-1 < 0 && '\\xff' < 0"}}},
                              {});
  const std::string text = ik::language::with_library(
      made.preamble + "static_assert(" + made.snippets[0] +
          "&& ik_is_signed<decltype(iku_lanes.x)> && ik_is_signed<ik_signed<uchar>>);\n",
      {}, ik::Math::same_bits);
  std::FILE* compiler = popen("c++ -std=c++17 -funsigned-char -fsyntax-only -w -x c++ -", "w");
  ASSERT_NE(compiler, nullptr);
  std::fputs(text.c_str(), compiler);
  EXPECT_EQ(pclose(compiler), 0);
}

}  // namespace
