// A short kernel of what compilers are known to get wrong, in the forms that kernels' text gives them.
#pragma once

#include <string_view>

namespace isokern::cpu {

struct TrapReport {
  unsigned failed = 0;  ///< Bit k stands for `trap_names[k]`.
  unsigned is_old_gcc = 0;
};

inline constexpr const char* trap_names[] = {"reals to integers and back",
                                             "rounding to float",
                                             "unfused products",
                                             "negated fma",
                                             "the sign of zero",
                                             "comparisons with NaN",
                                             "the order of additions",
                                             "division and roots",
                                             "subnormals",
                                             "integers that wrap"};
/// Those that `Compiler` can see coming, in g++'s dumps.
inline constexpr unsigned curable_traps = 0b111;

// Inputs come from volatile memory, and results are compared as integers.
inline constexpr std::string_view traps_text = R"(
#define TRAP __attribute__((noinline, used)) static
asm(".pushsection .rodata; .balign 8; ik_unknown_zero: .quad 0; .popsection");
extern "C" __attribute__((visibility("hidden"))) const unsigned long ik_unknown_zero;
static inline unsigned bits(float x) { unsigned u; __builtin_memcpy(&u, &x, 4); return u; }
static inline unsigned long bits(double x) { unsigned long u; __builtin_memcpy(&u, &x, 8); return u; }
static inline float real(unsigned u) { float x; __builtin_memcpy(&x, &u, 4); return x; }
static inline float sealed(float x) { return real(bits(x) ^ (unsigned)ik_unknown_zero); }
template <class T> static inline T hidden(T x) { volatile T kept = x; return kept; }

TRAP float whole(float x) { return (float)(int)x; }
TRAP void narrow(double* __restrict out, const double* x) { out[0] = (float)x[0], out[1] = (float)x[1]; }
TRAP void alternate(double* __restrict out, const double* x, const double* y) {
  out[0] = x[0] * x[0] - y[0], out[1] = x[1] * x[1] + y[1];
}
TRAP float product_less(float x, float y) { return x * x - y; }
TRAP float negated_fma(float x) { return -sealed(__builtin_fmaf(x, x, -x)); }
TRAP float from_zero(int k) { return 0.0f - k; }
TRAP float plus_zero(unsigned k) { return -(float)k + 0.0f; }
TRAP float times_zero(float x) { return x * 0.0f; }
TRAP float root_part(float x, float y) {
  const float a = __builtin_fabsf(x), b = __builtin_fabsf(y);
  const float scale = a + b > 0x1p100f ? 0.25f : a + b < 0x1p-60f ? 0x1p80f : 1.0f;
  const float root = __builtin_sqrtf(a * scale + b * scale);
  return b == __builtin_inff() ? b : root;
}
TRAP bool unordered(float x, float y) { return x != x && !(x < y) && !(x >= y); }
TRAP float rounded(float x) { return (x + 0x1p23f) - 0x1p23f; }
TRAP float third(float x) { return x / 3.0f; }
TRAP float inverse_root(float x) { return 1.0f / __builtin_sqrtf(x); }
TRAP float half(float x) { return x * 0.5f; }
TRAP bool grows(int k) { return k + 1 > k; }

extern "C" __attribute__((visibility("default"))) void ik_traps(void* const* arguments, long, long) {
  const float nan = real(hidden(0x7fc00000u)), infinity = real(hidden(0x7f800000u));
  const double near_one = hidden(1 + 0x1p-30), x[] = {near_one, near_one}, y[] = {hidden(1 + 0x1p-29), hidden(-1 - 0x1p-29)};
  double narrowed[2], products[2];
  narrow(narrowed, x);
  alternate(products, x, y);
  const bool fused = bits(product_less(hidden(1 + 0x1p-13f), hidden(1 + 0x1p-12f))) != 0;
  unsigned* report = (unsigned*)arguments[0];
  report[0] = (bits(whole(hidden(-0.5f))) != 0) |
              (bits(narrowed[0]) != 0x3ff0000000000000 || bits(narrowed[1]) != 0x3ff0000000000000) << 1 |
              (bits(products[0]) != 0 || bits(products[1]) != 0 || fused) << 2 |
              (bits(negated_fma(hidden(1.0f))) != 0x80000000) << 3 |
              (bits(from_zero(hidden(0))) != 0 || bits(plus_zero(hidden(0u))) != 0 ||
               bits(times_zero(hidden(-1.0f))) != 0x80000000) << 4 |
              (bits(root_part(nan, infinity)) != 0x7f800000 || !unordered(nan, hidden(1.0f))) << 5 |
              (bits(rounded(hidden(1.25f))) != 0x3f800000) << 6 |
              (bits(third(hidden(5.0f))) != 0x3fd55555 || bits(inverse_root(hidden(4.0f))) != 0x3f000000) << 7 |
              (bits(half(real(hidden(2u)))) != 1) << 8 |
              grows(hidden(0x7fffffff)) << 9;
#if __GNUC__ < 13 && !defined(__clang__)
  report[1] = 1;
#endif
}
)";

}  // namespace isokern::cpu
