// No write is lost: not to a copy of a view, and not for want of being seen.
#include "isokern/isokern.hpp"
#include "language/kernel_files.hpp"

namespace {

using support::message_of;
using Values = std::vector<float>;

ik::Array six() { return ik::asarray({0.f, 1.f, 2.f, 3.f, 4.f, 5.f}); }
ik::Array evens(const ik::Array& x) { return x[ik::Slice{0, 6, 2}]; }
ik::Array odds(const ik::Array& x) { return x[ik::Slice{1, 6, 2}]; }
ik::Array front(const ik::Array& x) { return x[ik::Slice{0, 3}]; }

DEVICE_SUITE(Writes);

TEST_P(Writes, ReachAProgramsOverlappingViews) {
  const ik::Program program(R"(
    #define I get_global_id(0)
    kernel void add(global float *a, global float *b) { a[I] = b[I] + 10; }
    kernel void both(global float *a, global float *b) { a[I] += 10; b[I] *= 2; }
    void set(global float *p) { *p = 7; }
    kernel void cast(global const float *a, global const float *b) { set((global float *)a + I); })");
  const auto after = [&](const char* name, auto first, auto second) {
    const ik::Array x = six();
    program.kernel(name)({{3}}, first(x), second(x));
    return x.to_vector<float>();
  };
  EXPECT_EQ(after("add", evens, evens), (Values{10, 1, 12, 3, 14, 5}));
  EXPECT_EQ(after("add", front, evens), (Values{10, 12, 14, 3, 4, 5}));
  EXPECT_EQ(after("add", evens, front), (Values{10, 1, 11, 3, 12, 5}));
  EXPECT_EQ(after("both", evens, evens), (Values{20, 1, 24, 3, 28, 5}));
  EXPECT_EQ(after("both", evens, odds), (Values{10, 2, 12, 6, 14, 10}));
  EXPECT_EQ(after("cast", evens, odds), (Values{7, 1, 7, 3, 7, 5}));
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] { after("both", front, evens); }),
                  "the outputs 'b' and 'a' overlap");

  // Blocks of columns lie within each other's bounds, and share nothing.
  const ik::Array m = ik::asarray({0.f, 1.f, 2.f, 3.f, 4.f, 5.f, 6.f, 7.f}).reshape({2, 4}),
                  columns = m.transpose();
  program.kernel("both")({{4}}, columns[ik::Slice{0, 2}].transpose(), columns[ik::Slice{2, 4}].transpose());
  EXPECT_EQ(m.to_vector<float>(), (Values{10, 11, 4, 6, 14, 15, 12, 14}));
}

TEST_P(Writes, ReachASnippetsOverlappingViews) {
  const auto after = [&](const char* operation, auto first, auto second) {
    const ik::Array x = six();
    ik::ElementwiseKernel("float *a, float *b", operation)(first(x), second(x));
    return x.to_vector<float>();
  };
  for (const char* operation : {"a[i] += 10; b[i] *= 2", "a[i + 0] += 10; b[i + 0] *= 2"}) {
    EXPECT_EQ(after(operation, evens, evens), (Values{20, 1, 24, 3, 28, 5})) << operation;
    EXPECT_EQ(after(operation, evens, odds), (Values{10, 2, 12, 6, 14, 10})) << operation;
    EXPECT_CONTAINS(message_of<ik::ValueError>([&] { after(operation, front, evens); }), "overlap");
  }
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] { after("a[i] += 10; b[i + 0] *= 2", evens, evens); }),
                  "overlap");
}

// Each adds 1 to x[i]. A lazy array that read x must keep the old values.
void expect_write(const char* arguments, const char* operation, const char* preamble) {
  const ik::Array x = six(), before = x * 1;
  ik::ElementwiseKernel(arguments, operation, preamble)(evens(x));
  EXPECT_EQ(x.to_vector<float>(), (Values{1, 1, 3, 3, 5, 5})) << operation;
  EXPECT_EQ(before.to_vector<float>(), six().to_vector<float>()) << operation;
  compile_snippet_for_cuda({arguments, preamble, {{"operation", operation}}}, x.device());
}

TEST_P(Writes, AreSeenThroughReferences) {
  const char* const cuda = R"(
    typedef float &Place;
    __device__ void inc(float &v) { v += 1; }
    __device__ void add(Place v, float more) { v += more; }
    __device__ void sly(const float &v) { (float &)v += 1; }
    struct Handle { float &v; };
    struct Adder { __device__ Adder(float &v) { v += 1; } };
    struct One {};
    __device__ void operator+(One, float &v) { v += 1; })";
  const auto run = [&] {
    expect_write("float *x", "inc(x[i])", "void inc(float &a) { a += 1; }");
    for (const char* operation :
         {"add((x[i]), 1)", "sly(x[i])", "auto &v = x[i]; ++v", "float y; (i < 0 ? y : x[i]) += 1",
          "Handle h{x[i]}; h.v++", "Adder adder(x[i])", "One() + x[i]", "[](float &v) { ++v; }(x[i])"})
      expect_write("float *x", operation, cuda);
    expect_write("const float *x", "inc(x[i])", cuda);
  };
  if (device().info().kind != ik::DeviceKind::opencl) return run();
  EXPECT_THROW(run(), ik::CompileError);
}

TEST_P(Writes, AreSeenThroughPointersToConst) {
  expect_write("const float *x", "((global float *)x)[i] += 1", "");
  expect_write("const float *x", "global float *p = (global float *)&x[i]; inc(p)",
               "void inc(global float *p) { ++*p; }");
  const std::string message =
      message_of<ik::CompileError>([] { ik::ElementwiseKernel("const float *x", "x[i] += 1")(six()); });
  EXPECT_CONTAINS(message, "operation:1:6: 'x' is declared const");
  EXPECT_FALSE(ik::ElementwiseKernel("const float *x, float *y", "y[i] = ((global float2 *)x)[i].x")
                   .parameters()[0]
                   .is_written);
}

TEST_P(Writes, AreNotFooledByAnotherIndex) {
  const ik::Array x = six();
  ik::ElementwiseKernel("float *x", "{ int k = 0, i = 5; x[i] = k; }").run({x}, {.range = ik::Range{0, 1}});
  EXPECT_EQ(x.to_vector<float>(), (Values{0, 1, 2, 3, 4, 0}));
}

}  // namespace
