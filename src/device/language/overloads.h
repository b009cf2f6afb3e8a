// The overloads that users call, over one function for float and one for double. The translator writes one
// line, such as IK_REAL_1(ikf_exp, ik_exp_f32, ik_exp_f64), for each built-in that a kernel names.
//
// Arguments of different types are converted as C converts operands. If all are integers, they become doubles.
// provides: IK_REAL_* IK_NUMBER_* IK_COMPLEX_1 IK_COMPLEX_2 IK_COMPLEX_TO_REAL IK_ABS
#pragma once

#include "base.h"

IK_OVERLOAD float ik_as_real(float x) { return x; }
IK_IF_DOUBLE(IK_OVERLOAD double ik_as_real(double x) { return x; })
IK_OVERLOAD ik_widest_real ik_as_real(int x) { return x; }
IK_OVERLOAD ik_widest_real ik_as_real(uint x) { return x; }
IK_OVERLOAD ik_widest_real ik_as_real(long x) { return x; }
IK_OVERLOAD ik_widest_real ik_as_real(ulong x) { return x; }

// `name` converts its arguments to the type of as(a + b), and calls `same`.
#if IK_OPENCL
#define IK_TYPES_A(X, f, g, as) \
  X(f, g, as, int) X(f, g, as, uint) X(f, g, as, long) X(f, g, as, ulong) X(f, g, as, float) \
  IK_IF_DOUBLE(X(f, g, as, double))
#define IK_TYPES_B(X, f, g, as, A) \
  X(f, g, as, A, int) X(f, g, as, A, uint) X(f, g, as, A, long) X(f, g, as, A, ulong) X(f, g, as, A, float) \
  IK_IF_DOUBLE(X(f, g, as, A, double))
#define IK_TYPES_C(X, f, g, as, A, B) \
  X(f, g, as, A, B, int) X(f, g, as, A, B, uint) X(f, g, as, A, B, long) X(f, g, as, A, B, ulong) \
  X(f, g, as, A, B, float) IK_IF_DOUBLE(X(f, g, as, A, B, double))
#define IK_ONE(name, same, as, A) \
  IK_OVERLOAD IK_TYPEOF(as((A)0)) name(A a) { return same(as(a)); }
#define IK_PAIR(name, same, as, A, B) \
  IK_OVERLOAD IK_TYPEOF(as((A)0 + (B)0)) name(A a, B b) { \
    typedef IK_TYPEOF(as(a + b)) R; \
    return same((R)a, (R)b); \
  }
#define IK_TRIPLE(name, same, as, A, B, C) \
  IK_OVERLOAD IK_TYPEOF(as((A)0 + (B)0 + (C)0)) name(A a, B b, C c) { \
    typedef IK_TYPEOF(as(a + b + c)) R; \
    return same((R)a, (R)b, (R)c); \
  }
#define IK_PAIRS_FROM(name, same, as, A) IK_TYPES_B(IK_PAIR, name, same, as, A)
#define IK_TRIPLES_FROM_TWO(name, same, as, A, B) IK_TYPES_C(IK_TRIPLE, name, same, as, A, B)
#define IK_TRIPLES_FROM(name, same, as, A) IK_TYPES_B(IK_TRIPLES_FROM_TWO, name, same, as, A)
#define IK_MIXED_1(name, same, as) IK_TYPES_A(IK_ONE, name, same, as)
#define IK_MIXED_2(name, same, as) IK_TYPES_A(IK_PAIRS_FROM, name, same, as)
#define IK_MIXED_3(name, same, as) IK_TYPES_A(IK_TRIPLES_FROM, name, same, as)
#define IK_AS_IT_IS(x) (x)
#else
#define IK_MIXED_1(name, same, as) \
  template <class A, class R = decltype(as(A()))> IK_FN R name(A a) { return same((R)a); }
#define IK_MIXED_2(name, same, as) \
  template <class A, class B, class R = decltype(as(A() + B()))> IK_FN R name(A a, B b) { \
    return same((R)a, (R)b); \
  }
#define IK_MIXED_3(name, same, as) \
  template <class A, class B, class C, class R = decltype(as(A() + B() + C()))> IK_FN R name(A a, B b, C c) { \
    return same((R)a, (R)b, (R)c); \
  }
#define IK_AS_IT_IS ik_promoted
#endif

#define IK_BOTH(X, name, f32, f64) X(name, f32, float) IK_IF_DOUBLE(X(name, f64, double))
#define IK_BOTH_IN_SPACES(X, name, f32, f64) \
  IK_EACH_SPACE(X, name, f32, float) IK_IF_DOUBLE(IK_EACH_SPACE(X, name, f64, double))

#define IK_CALL_1(name, f, T) IK_OVERLOAD T name(T a) { return f(a); }
#define IK_CALL_2(name, f, T) IK_OVERLOAD T name(T a, T b) { return f(a, b); }
#define IK_CALL_3(name, f, T) IK_OVERLOAD T name(T a, T b, T c) { return f(a, b, c); }
#define IK_CALL_1_INT(name, f, T) IK_OVERLOAD T name(T a, int k) { return f(a, k); }
#define IK_CALL_2_INT(name, f, T) IK_OVERLOAD T name(T a, T b, int k) { return f(a, b, k); }
#define IK_CALL_TO_INT(name, f, T) IK_OVERLOAD int name(T a) { return f(a); }
#define IK_CALL_OUT(call, T, Out) { Out second; const T first = call; *out = second; return first; }
#define IK_CALL_1_OUT(name, f, T, space) IK_OVERLOAD T name(T a, space T* out) IK_CALL_OUT(f(a, &second), T, T)
#define IK_CALL_1_OUT_INT(name, f, T, space) \
  IK_OVERLOAD T name(T a, space int* out) IK_CALL_OUT(f(a, &second), T, int)
#define IK_CALL_2_OUT_INT(name, f, T, space) \
  IK_OVERLOAD T name(T a, T b, space int* out) IK_CALL_OUT(f(a, b, &second), T, int)

#define IK_REAL_1(name, f32, f64) IK_BOTH(IK_CALL_1, name##_of, f32, f64) IK_MIXED_1(name, name##_of, ik_as_real)
#define IK_REAL_2(name, f32, f64) IK_BOTH(IK_CALL_2, name##_of, f32, f64) IK_MIXED_2(name, name##_of, ik_as_real)
#define IK_REAL_3(name, f32, f64) IK_BOTH(IK_CALL_3, name##_of, f32, f64) IK_MIXED_3(name, name##_of, ik_as_real)
#define IK_REAL_1_INT(name, f32, f64) IK_BOTH(IK_CALL_1_INT, name, f32, f64)
#define IK_REAL_2_INT(name, f32, f64) IK_BOTH(IK_CALL_2_INT, name, f32, f64)
#define IK_REAL_TO_INT(name, f32, f64) IK_BOTH(IK_CALL_TO_INT, name, f32, f64)
#define IK_REAL_1_OUT(name, f32, f64) IK_BOTH_IN_SPACES(IK_CALL_1_OUT, name, f32, f64)
#define IK_REAL_1_OUT_INT(name, f32, f64) IK_BOTH_IN_SPACES(IK_CALL_1_OUT_INT, name, f32, f64)
#define IK_REAL_2_OUT_INT(name, f32, f64) IK_BOTH_IN_SPACES(IK_CALL_2_OUT_INT, name, f32, f64)

#define IK_NUMBER_2(name, same) IK_MIXED_2(name, same, IK_AS_IT_IS)
#define IK_NUMBER_3(name, same) IK_MIXED_3(name, same, IK_AS_IT_IS)

// The complex types are pasted together, since naming them here would bring them into every kernel.
#define IK_COMPLEX_BOTH(X, name, f32, f64) X(name, f32, cfloat##_t) IK_IF_DOUBLE(X(name, f64, cdouble##_t))
#define IK_COMPLEX_1(name, f32, f64) IK_COMPLEX_BOTH(IK_CALL_1, name, f32, f64)
#define IK_COMPLEX_2(name, f32, f64) IK_COMPLEX_BOTH(IK_CALL_2, name, f32, f64)
#define IK_CALL_TO_REAL(name, f, T) IK_OVERLOAD IK_TYPEOF(f(*(T*)0)) name(T a) { return f(a); }
#define IK_COMPLEX_TO_REAL(name, f32, f64) IK_COMPLEX_BOTH(IK_CALL_TO_REAL, name, f32, f64)

// OpenCL's abs gives an unsigned integer, CUDA's a signed one.
#define IK_UNSIGNED(S, U) U
#define IK_SIGNED(S, U) IK_TYPEOF((S)0 + 0)
#define IK_ABS_OF(name, result, S, U) \
  IK_OVERLOAD result(S, U) name(S a) { return a < 0 ? (U)(0 - (U)a) : (U)a; } \
  IK_OVERLOAD U name(U a) { return a; }
#define IK_ABS(name, result) \
  IK_ABS_OF(name, result, ik_char, uchar) IK_ABS_OF(name, result, short, ushort) \
  IK_ABS_OF(name, result, int, uint) IK_ABS_OF(name, result, long, ulong) \
  IK_BOTH(IK_CALL_1, name, ik_magnitude, ik_magnitude)
#if IK_CPU
IK_FN float ik_magnitude(float a) { return __builtin_fabsf(a); }
IK_FN double ik_magnitude(double a) { return __builtin_fabs(a); }
#else
#define ik_magnitude fabs
#endif
