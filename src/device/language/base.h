// What the built-ins' definitions share: overloading, and lists of the scalar types.
// provides: IK_OVERLOAD IK_TYPEOF ik_plain_t
#pragma once

#if IK_OPENCL
#define IK_OVERLOAD IK_FN __attribute__((overloadable))
#define IK_TYPEOF(x) __typeof__(x)
// NVIDIA's compiler takes a spelled-out __private for another address space than the default one.
#define IK_EACH_SPACE(X, a, b, c) X(a, b, c, ) X(a, b, c, __global) X(a, b, c, __local)
#else
#define IK_OVERLOAD IK_FN
template <class T> struct ik_plain { typedef T type; };
template <class T> struct ik_plain<T&> : ik_plain<T> {};
template <class T> struct ik_plain<const T> : ik_plain<T> {};
template <class T> struct ik_plain<volatile T> : ik_plain<T> {};
template <class T> struct ik_plain<const volatile T> : ik_plain<T> {};
template <class T> using ik_plain_t = typename ik_plain<T>::type;
#define IK_TYPEOF(x) ik_plain_t<decltype(x)>
#define IK_EACH_SPACE(X, a, b, c) X(a, b, c, )

template <bool, class T> struct ik_if {};
template <class T> struct ik_if<true, T> { typedef T type; };
template <bool holds, class T> using ik_if_t = typename ik_if<holds, T>::type;

template <class T> constexpr bool ik_is_class = __is_class(T);
template <class T> constexpr bool ik_is_real = false;
template <> constexpr bool ik_is_real<float> = true;
template <> constexpr bool ik_is_real<double> = true;
template <class T> constexpr bool ik_is_signed = T(-1) < T(0);

template <int bytes> struct ik_integers;
template <> struct ik_integers<1> { typedef ik_char signed_type; typedef uchar unsigned_type; };
template <> struct ik_integers<2> { typedef short signed_type; typedef ushort unsigned_type; };
template <> struct ik_integers<4> { typedef int signed_type; typedef uint unsigned_type; };
template <> struct ik_integers<8> { typedef long signed_type; typedef ulong unsigned_type; };
template <class T> using ik_signed = typename ik_integers<sizeof(T)>::signed_type;
template <class T> using ik_unsigned = typename ik_integers<sizeof(T)>::unsigned_type;

// These name T only if it is of the kind, which takes a template out of the running otherwise.
IK_FN int ik_promoted(int);
IK_FN uint ik_promoted(uint);
IK_FN long ik_promoted(long);
IK_FN ulong ik_promoted(ulong);
IK_FN float ik_promoted(float);
IK_FN double ik_promoted(double);
template <class T> using ik_scalar = ik_if_t<sizeof(ik_promoted(T())) != 0, T>;
template <class T> using ik_integer = ik_if_t<!ik_is_real<T>, ik_scalar<T>>;
template <class T> using ik_real = ik_if_t<ik_is_real<T>, T>;

template <class To, class From> IK_FN To ik_same_bits(From from) {
  To to;
#if IK_CUDA
  memcpy(&to, &from, sizeof to);
#else
  __builtin_memcpy(&to, &from, sizeof to);
#endif
  return to;
}
#endif

#if IK_HAS_DOUBLE
#define IK_IF_DOUBLE(code) code
typedef double ik_widest_real;
#else
#define IK_IF_DOUBLE(code)
typedef float ik_widest_real;
#endif
