// The library's vector routines, called by their ABI names: which of them a kernel uses is up to its
// compiler.
#ifdef __x86_64__
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <cstring>
#include <string>

#include "math/samples.hpp"

namespace {

// Each caller must be compiled for its vector's width. Unary routines ignore the second register.
#define CALLER(name, bytes, features)                                                                   \
  __attribute__((target(features))) void name(void* routine, const void* x, const void* y, void* out) { \
    using Vector = float __attribute__((vector_size(bytes)));                                           \
    Vector a, b;                                                                                        \
    std::memcpy(&a, x, bytes);                                                                          \
    std::memcpy(&b, y, bytes);                                                                          \
    a = reinterpret_cast<Vector (*)(Vector, Vector)>(routine)(a, b);                                    \
    std::memcpy(out, &a, bytes);                                                                        \
  }
CALLER(call_128, 16, "avx2")
CALLER(call_256, 32, "avx2")
CALLER(call_512, 64, "avx512f")

template <class T>
void expect_scalar_bits(char isa, std::size_t bytes, decltype(call_128)* call) {
  const auto all = samples::arguments<T>();
  const std::size_t lanes = bytes / sizeof(T);
  for (const auto& [function, arity] :
       {std::pair{"exp", "v"}, {"log", "v"}, {"sin", "v"}, {"general_pow", "vv"}}) {
    const std::string name = std::string("ik_") + function + (sizeof(T) == 4 ? "_f32" : "_f64");
    const std::string vector_name =
        std::string("_ZGV") + isa + "N" + std::to_string(lanes) + arity + "_" + name;
    const auto scalar = reinterpret_cast<T (*)(T, T)>(dlsym(RTLD_DEFAULT, name.c_str()));
    void* const vector = dlsym(RTLD_DEFAULT, vector_name.c_str());
    ASSERT_TRUE(scalar && vector) << vector_name;
    for (std::size_t k = 0; k + lanes <= all.x.size(); k += lanes) {
      T out[16];
      call(vector, &all.x[k], &all.y[k], out);
      for (std::size_t j = 0; j < lanes; ++j)
        ASSERT_PRED2(samples::same<T>, out[j], scalar(all.x[k + j], all.y[k + j])) << vector_name;
    }
  }
}

TEST(VectorRoutines, UpTo256BitsMatchTheScalarOnes) {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) GTEST_SKIP() << "no AVX2";
  for (const char isa : {'b', 'c', 'd'}) {
    expect_scalar_bits<float>(isa, isa == 'b' ? 16 : 32, isa == 'b' ? call_128 : call_256);
    expect_scalar_bits<double>(isa, isa == 'b' ? 16 : 32, isa == 'b' ? call_128 : call_256);
  }
}

TEST(VectorRoutines, Of512BitsMatchTheScalarOnes) {
  if (!__builtin_cpu_supports("avx512dq")) GTEST_SKIP() << "no AVX-512";
  expect_scalar_bits<float>('e', 64, call_512);
  expect_scalar_bits<double>('e', 64, call_512);
}

}  // namespace
#endif
