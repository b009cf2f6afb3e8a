// The kernels' math functions for host C++ and nvcc code, giving the kernels' bits. See docs/math.md.
//
// Link the CMake target isokern::math, or pass -ffp-contract=off (to nvcc, --fmad=false as well).
// Nothing here needs libisokern.
#pragma once

#include <type_traits>
#include <utility>

#ifdef __FAST_MATH__
#error "isokern/math.hpp needs IEEE arithmetic: compile this file without -ffast-math"
#endif

// Internal linkage throughout, so that the linker cannot substitute a copy compiled with other flags.
#ifdef __CUDACC__
#define IK_FN [[maybe_unused]] static inline __host__ __device__
#define IK_ANY_SPACE _Pragma("nv_exec_check_disable")
#else
#define IK_FN [[maybe_unused]] static inline
#define IK_ANY_SPACE
#endif
#ifdef __CUDA_ARCH__
#define IK_TABLE static __device__ const
#else
#define IK_TABLE static const
#endif
#define IK_CALLED IK_FN
#define IK_HAS_DOUBLE 1

namespace isokern::math {

namespace detail {
#include "isokern/detail/math/complex_types.h"

namespace f32 {
#define IK_fN 32
#define IK_PICK_fN IK_PICK_f32
#include "isokern/detail/math/all.h"
#undef IK_PICK_fN
#undef IK_fN
}  // namespace f32

namespace f64 {
#define IK_fN 64
#define IK_PICK_fN IK_PICK_f64
#include "isokern/detail/math/all.h"
#undef IK_PICK_fN
#undef IK_fN
}  // namespace f64

/// Enables an overload for complex types whose parts have the type Real.
template <class Complex, class Real>
using IfComplexOf =
    std::enable_if_t<std::is_same_v<decltype(std::declval<const Complex&>().imag()), Real>, int>;
}  // namespace detail

#define IK_UNARY(T, f, name) \
  IK_FN T name(T x) { return detail::f::ik_##name##_fN(x); }
#define IK_BINARY(T, f, name, Second) \
  IK_FN T name(T x, Second y) { return detail::f::ik_##name##_fN(x, y); }
#define IK_TERNARY(T, f, name, Third) \
  IK_FN T name(T x, T y, Third z) { return detail::f::ik_##name##_fN(x, y, z); }
#define IK_COMPLEX(T, f, name)                                                            \
  IK_ANY_SPACE template <class Complex, detail::IfComplexOf<Complex, T> = 0>              \
  IK_FN Complex name(const Complex& z) {                                                  \
    const auto w = detail::f::ik_c##name##_fN(detail::f::ik_cnew_fN(z.real(), z.imag())); \
    return Complex(w.real, w.imag);                                                       \
  }
#define IK_COMPLEX_TO_REAL(T, f, name)                                            \
  IK_ANY_SPACE template <class Complex, detail::IfComplexOf<Complex, T> = 0>      \
  IK_FN T name(const Complex& z) {                                                \
    return detail::f::ik_c##name##_fN(detail::f::ik_cnew_fN(z.real(), z.imag())); \
  }
#define IK_COMPLEX_BINARY(T, f, name)                                                     \
  IK_ANY_SPACE template <class Complex, detail::IfComplexOf<Complex, T> = 0>              \
  IK_FN Complex name(const Complex& a, const Complex& b) {                                \
    const auto w = detail::f::ik_c##name##_fN(detail::f::ik_cnew_fN(a.real(), a.imag()),  \
                                              detail::f::ik_cnew_fN(b.real(), b.imag())); \
    return Complex(w.real, w.imag);                                                       \
  }

// Each function has OpenCL C's name and arguments, with T either float or double. The complex ones take
// std::complex<T>, or any type like it, such as cuda::std::complex<T>.
// clang-format off
#define IK_FUNCTIONS(T, f)                                                                                 \
  IK_UNARY(T, f, exp) IK_UNARY(T, f, exp2) IK_UNARY(T, f, exp10) IK_UNARY(T, f, expm1)                     \
  IK_UNARY(T, f, log) IK_UNARY(T, f, log2) IK_UNARY(T, f, log10) IK_UNARY(T, f, log1p)                     \
  IK_BINARY(T, f, pow, T) IK_BINARY(T, f, powr, T) IK_BINARY(T, f, pown, int) IK_BINARY(T, f, rootn, int)  \
  IK_UNARY(T, f, sqrt) IK_UNARY(T, f, rsqrt) IK_UNARY(T, f, cbrt) IK_BINARY(T, f, hypot, T)                \
  IK_UNARY(T, f, sin) IK_UNARY(T, f, cos) IK_UNARY(T, f, tan) IK_BINARY(T, f, sincos, T*)                  \
  IK_UNARY(T, f, sinpi) IK_UNARY(T, f, cospi) IK_UNARY(T, f, tanpi)                                        \
  IK_UNARY(T, f, asin) IK_UNARY(T, f, acos) IK_UNARY(T, f, atan) IK_BINARY(T, f, atan2, T)                 \
  IK_UNARY(T, f, asinpi) IK_UNARY(T, f, acospi) IK_UNARY(T, f, atanpi) IK_BINARY(T, f, atan2pi, T)         \
  IK_UNARY(T, f, sinh) IK_UNARY(T, f, cosh) IK_UNARY(T, f, tanh)                                           \
  IK_UNARY(T, f, asinh) IK_UNARY(T, f, acosh) IK_UNARY(T, f, atanh)                                        \
  IK_UNARY(T, f, erf) IK_UNARY(T, f, erfc)                                                                 \
  IK_UNARY(T, f, tgamma) IK_UNARY(T, f, lgamma) IK_BINARY(T, f, lgamma_r, int*)                            \
  IK_UNARY(T, f, fabs) IK_BINARY(T, f, copysign, T) IK_BINARY(T, f, nextafter, T)                          \
  IK_FN T fma(T x, T y, T z) { return detail::f::ik_sealed_fma_fN(x, y, z); }                              \
  IK_UNARY(T, f, floor) IK_UNARY(T, f, ceil) IK_UNARY(T, f, trunc) IK_UNARY(T, f, rint)                    \
  IK_UNARY(T, f, round) IK_BINARY(T, f, modf, T*) IK_BINARY(T, f, fract, T*)                               \
  IK_BINARY(T, f, fmin, T) IK_BINARY(T, f, fmax, T) IK_BINARY(T, f, fdim, T)                               \
  IK_BINARY(T, f, minmag, T) IK_BINARY(T, f, maxmag, T)                                                    \
  IK_BINARY(T, f, fmod, T) IK_BINARY(T, f, remainder, T) IK_TERNARY(T, f, remquo, int*)                    \
  IK_BINARY(T, f, frexp, int*) IK_BINARY(T, f, ldexp, int) IK_UNARY(T, f, logb)                            \
  IK_FN int ilogb(T x) { return detail::f::ik_ilogb_fN(x); }                                               \
  IK_BINARY(T, f, approx_exp, int) IK_BINARY(T, f, approx_log, int) IK_TERNARY(T, f, approx_atan2, int)    \
  IK_BINARY(T, f, fast_sin, int) IK_BINARY(T, f, fast_cos, int)                                            \
  IK_COMPLEX_TO_REAL(T, f, abs) IK_COMPLEX_TO_REAL(T, f, arg)                                              \
  IK_COMPLEX_BINARY(T, f, mul) IK_COMPLEX_BINARY(T, f, div) IK_COMPLEX_BINARY(T, f, pow)                   \
  IK_COMPLEX(T, f, exp) IK_COMPLEX(T, f, log) IK_COMPLEX(T, f, sqrt)                                       \
  IK_COMPLEX(T, f, sin) IK_COMPLEX(T, f, cos) IK_COMPLEX(T, f, tan)                                        \
  IK_COMPLEX(T, f, sinh) IK_COMPLEX(T, f, cosh) IK_COMPLEX(T, f, tanh)                                     \
  IK_COMPLEX(T, f, asin) IK_COMPLEX(T, f, acos) IK_COMPLEX(T, f, atan)                                     \
  IK_COMPLEX(T, f, asinh) IK_COMPLEX(T, f, acosh) IK_COMPLEX(T, f, atanh)
// clang-format on

IK_FUNCTIONS(float, f32)
IK_FUNCTIONS(double, f64)

}  // namespace isokern::math

#undef IK_FUNCTIONS
#undef IK_COMPLEX_BINARY
#undef IK_COMPLEX_TO_REAL
#undef IK_COMPLEX
#undef IK_TERNARY
#undef IK_BINARY
#undef IK_UNARY
#undef IK_HAS_DOUBLE
#undef IK_CALLED
#undef IK_TABLE
#undef IK_ANY_SPACE
#undef IK_FN
