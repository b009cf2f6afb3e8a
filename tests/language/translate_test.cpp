// The front end alone: nothing here is compiled.
#include "language/translate.hpp"

#include "language/kernel_files.hpp"
#include "language/library.hpp"
#include "language/preprocessor.hpp"

namespace {

using namespace ik::language;

std::string preprocessed(const std::string& text, const std::vector<std::string>& options = {}) {
  SourceMap map;
  std::string out;
  for (const Token& token :
       Preprocessor(map, parse_options(options), {}, ik::Language::opencl).run("text", text)) {
    out += (out.empty() ? "" : " ") + token.text;
  }
  return out;
}

Translation translated(const std::string& arguments, const std::string& operation,
                       const std::string& preamble = "", Target target = {}) {
  return translate({arguments, preamble, {{"operation", operation}}, {"-I" + kernel_folder}}, target);
}

std::string refusal(const std::string& preamble, const std::string& arguments = "", Target target = {}) {
  return support::message_of<ik::CompileError>([&] { translated(arguments, "", preamble, target); });
}

std::string repeated(const std::string& text, int count) {
  std::string out;
  while (count-- > 0) out += text;
  return out;
}

TEST(Preprocessor, ExpandsAsCDoes) {
  EXPECT_EQ(preprocessed("#define a a + b\n#define b a\na b"), "a + a a + b");
  EXPECT_EQ(preprocessed("#define f(x) x * g\n#define g(x) f(x)\nf(2)(9) f"), "2 * 9 * g f");
  EXPECT_EQ(preprocessed("#define J(a, b, c) a##b##c\nJ(1,,3) J(,,) J(,x,) J(<,<,=)"), "13 x <<=");
  EXPECT_EQ(preprocessed("#define S(x) #x\n#define T(x) S(x)\n#define N 4\nS(N  \"a\") T(N)"),
            R"("N \"a\"" "4")");
  EXPECT_EQ(preprocessed("#define V(f, ...) f(0, ##__VA_ARGS__)\nV(g) V(g, 1, (2, 3))"),
            "g ( 0 ) g ( 0 , 1 , ( 2 , 3 ) )");
  EXPECT_EQ(preprocessed("#define A 1 \\\n + 2 /* a\nb */ + 3 // c\nA __LINE__"), "1 + 2 + 3 4");
  EXPECT_EQ(preprocessed("#if 0\n it's\n#if 1/0\n#endif\n#elif 2 > 1 || 1 / 0\nyes\n#else\nno\n#endif"),
            "yes");
  EXPECT_EQ(preprocessed("A B C M_PI", {"-DA -D B=\"1 + 2\"", "-DC=3", "-UM_PI", "-cl-mad-enable"}),
            "1 1 + 2 3 M_PI");
}

TEST(Translate, KnowsHowArraysAreUsed) {
  const auto uses = [](const std::string& operation) {
    const Parameter x = translated("float *x", operation).parameters[0];
    return std::string(x.used ? "used" : "unused") + (x.item_only ? " item" : "") +
           (x.written ? " written" : "");
  };
  EXPECT_EQ(uses("float y = v.x"), "unused item");
  EXPECT_EQ(uses("int y = k & x[i]"), "used item");
  EXPECT_EQ(uses("if (k) (x[i]) += 1"), "used item written");
  EXPECT_EQ(uses("if (k) ++x[i]"), "used item written");
  EXPECT_EQ(uses("y = x[i + 1]"), "used");
  EXPECT_EQ(uses("for (int i = 0; i < 3; ++i) y += x[i]"), "used");
  EXPECT_EQ(uses("f((global int *)&x[i])"), "used written");
  EXPECT_EQ(uses("f(x)"), "used written");
  EXPECT_FALSE(translated("const float *x", "f(x)").parameters[0].written);
}

TEST(Translate, ReadsArgumentTypes) {
  const Translation result =
      translated("__global const unsigned long long *restrict a, int8 b, T c[], size_t new,", "",
                 "typedef struct { uchar t; float v[3]; double d; } T;");
  ASSERT_EQ(result.parameters.size(), 4);
  EXPECT_EQ(result.parameters[0].dtype, ik::uint64);
  EXPECT_EQ(result.parameters[1].dtype, ik::DType::vector(ik::int32, 8));
  EXPECT_TRUE(result.parameters[2].is_array && !result.parameters[3].is_array);
  const ik::DType record = result.parameters[2].dtype;
  EXPECT_TRUE(record.size() == 24 && record.fields()[1].offset == 4 && record.fields()[2].offset == 16);
}

TEST(Translate, BringsInOnlyWhatIsUsed) {
  const auto source = [](const std::string& operation) {
    const Translation result = translated("float *x", operation);
    return with_library(result.preamble + result.snippets[0], {}, result.math);
  };
  EXPECT_EQ(source("x[i] = 2 * x[i]").find("template"), std::string::npos);
  EXPECT_EQ(source("x[i] = max(x[i], 0)").find("ik_vec<"), std::string::npos);
  EXPECT_EQ(source("x[i] = exp(x[i])").find("cfloat_t"), std::string::npos);
}

TEST(Translate, CallsBigFunctionsOnGpusAndInlinesThemOnTheCpu) {
  const std::string preamble = "float S(float x) { return " + repeated("sin(x) + ", 16) + "0; }",
                    calls = repeated("x[i] = S(x[i]);", 32);
  EXPECT_CONTAINS(translated("float *x", calls, preamble).preamble, "IK_FN float");
  const Translation result = translated("float *x", calls, preamble, {.kind = ik::DeviceKind::cuda});
  EXPECT_CONTAINS(result.preamble, "IK_CALLED float");
  EXPECT_GE(result.cost, 32 * 16 * 30);
}

TEST(Translate, UsesTheVendorsFunctionsOnlyWhenAsked) {
  KernelText text{"float *x", "", {{"operation", "x[i] = exp(x[i]) + native_sin(x[i])"}}};
  const Target opencl{.kind = ik::DeviceKind::opencl};
  EXPECT_CONTAINS(translate(text, opencl).preamble, "ik_exp_f32");
  EXPECT_CONTAINS(translate(text, opencl).preamble, ", native_sin,");
  text.options = {"-cl-fast-relaxed-math"};
  EXPECT_EQ(translate(text, opencl).math, ik::Math::native);
  EXPECT_CONTAINS(translate(text, opencl).preamble, ", exp, exp)");
}

TEST(BadInput, IsShownWhereItIs) {
  EXPECT_EQ(refusal("int f() {\n  return (1];\n}"),
            "preamble:2:12: this ']' meets the open '(' at preamble:2:10\n    return (1];\n             ^");
  const std::pair<const char*, const char*> cases[] = {
      {"int f() {", "1:9: this '{' is never closed"},
      {"}", "closes nothing"},
      {"\n /* a", "2:2: this comment is never closed"},
      {"constant char s[] = \"a;", "quote is never closed"},
      {"int @;", "1:5: this character"},
      {"#if 1", "no #endif"},
      {"#else", "has no #if"},
      {"#if 1 +\n#endif", "integer constant expression"},
      {"#error no", "#error no"},
      {"#define f(a, b) a\nf(1)", "takes 2 arguments, not 1"},
      {"#include \"absent.h\"", "cannot find this file"},
      {"#include \"itself.h\"", "does the file include itself"},
      {"int counter;", "must be a constant"},
      {"int f(int k) { return f(k); }", "recursion"},
      {"void f() { half h; }", "16-bit floats"},
      {"int f() { return get_global_id(0); }", "only a Program"},
      {"__device__ int f() { return __shfl_down_sync(1, 2, 3); }", "only a Program"}};
  for (const auto& [text, message] : cases) EXPECT_CONTAINS(refusal(text), message);
  EXPECT_CONTAINS(refusal("", "float *x, flaot y"), "arguments:1:11: the type of 'y' is unknown");
  EXPECT_CONTAINS(refusal("", "float *x, int x"), "two arguments are named 'x'");
  EXPECT_CONTAINS(refusal("", "float **x"), "a value or a pointer to values");
  EXPECT_CONTAINS(refusal("", "float"), "a type and a name");
  EXPECT_CONTAINS(refusal("", "double x", {.has_double = false}), "has no double");
  EXPECT_CONTAINS(
      refusal("template <class T> __device__ T f(T a) { return a; }", "", {.kind = ik::DeviceKind::opencl}),
      "is C++");
  EXPECT_CONTAINS(support::message_of<ik::CompileError>([] { parse_options({"-fplugin=x"}); }),
                  "unknown kernel option");
}

TEST(BadInput, ThatIsHardToParseIsLeftToTheCompiler) {
  for (const std::string& text :
       {repeated("- ", 10000) + "1", repeated("x[i] = ", 10000) + "1", repeated("if (n) ; else ", 3000),
        repeated("x[i] + ", 10000) + "1", std::string("struct S { struct S s[1]; } v = {1}; x[i] = (int)")})
    EXPECT_TRUE(
        translated("int *x", "x[i] = 0;" + text, "", {.kind = ik::DeviceKind::opencl}).parameters[0].written);
}

TEST(BadInput, StopsAtTheStatedLimits) {
  EXPECT_CONTAINS(refusal(std::string(5 << 20, ' ')), "over 4 MiB");
  EXPECT_CONTAINS(refusal(std::string(201, '(')), "nest more than 200");
  EXPECT_CONTAINS(refusal(repeated("#if 1\n", 201)), "nests more than 200");
  EXPECT_CONTAINS(refusal("#define f(x) x\n" + repeated("f(", 300) + repeated(")", 300)),
                  "nest more than 200");
  EXPECT_CONTAINS(refusal("#define f(x) x x x x\n" + repeated("f(", 30) + "1" + repeated(")", 30)),
                  "more than");
  EXPECT_CONTAINS(
      refusal("#define g(x) x##x\n#define f(x) g(x)\n" + repeated("f(", 50) + "a" + repeated(")", 50)),
      "more than");
  std::string arguments;
  for (int k = 0; k <= 1024; ++k) arguments += "int a" + std::to_string(k) + ",";
  EXPECT_CONTAINS(refusal("", arguments), "at most 1024 arguments");
}

}  // namespace
