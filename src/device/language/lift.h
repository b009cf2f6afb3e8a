// Makes a function of scalars work on vectors, lane by lane. A scalar beside a vector stands for every lane.
// provides: IK_LIFT_*
#pragma once

#include "vector_type.h"

#if IK_OPENCL
#define IK_AT(T, a) ((T*)&a)[k]
#define IK_LANE_LOOP(T, N, lane) T##N r = 0; for (int k = 0; k < N; ++k) IK_AT(T, r) = lane;
#define IK_LIFT_1(f, T, N) IK_OVERLOAD T##N f(T##N a) { IK_LANE_LOOP(T, N, f(IK_AT(T, a))) return r; }
#define IK_LIFT_2(f, T, N) \
  IK_OVERLOAD T##N f(T##N a, T##N b) { IK_LANE_LOOP(T, N, f(IK_AT(T, a), IK_AT(T, b))) return r; }
#define IK_LIFT_3(f, T, N) \
  IK_OVERLOAD T##N f(T##N a, T##N b, T##N c) { IK_LANE_LOOP(T, N, f(IK_AT(T, a), IK_AT(T, b), IK_AT(T, c))) return r; }
#define IK_LIFT_1_INT(f, T, N) \
  IK_OVERLOAD T##N f(T##N a, int##N b) { IK_LANE_LOOP(T, N, f(IK_AT(T, a), IK_AT(int, b))) return r; }
#define IK_LIFT_2_INT(f, T, N) \
  IK_OVERLOAD T##N f(T##N a, T##N b, int c) { IK_LANE_LOOP(T, N, f(IK_AT(T, a), IK_AT(T, b), c)) return r; }
#define IK_LIFT_TO_INT(f, T, N) IK_OVERLOAD int##N f(T##N a) { IK_LANE_LOOP(int, N, f(IK_AT(T, a))) return r; }
#define IK_WITH_OUT(T, Out, N, lane) { Out##N second = 0; IK_LANE_LOOP(T, N, lane) *out = second; return r; }
#define IK_OUT_IN(f, T, N, space) \
  IK_OVERLOAD T##N f(T##N a, space T##N* out) IK_WITH_OUT(T, T, N, f(IK_AT(T, a), &IK_AT(T, second)))
#define IK_OUT_INT_IN(f, T, N, space) \
  IK_OVERLOAD T##N f(T##N a, space int##N* out) IK_WITH_OUT(T, int, N, f(IK_AT(T, a), &IK_AT(int, second)))
#define IK_2_OUT_INT_IN(f, T, N, space) \
  IK_OVERLOAD T##N f(T##N a, T##N b, space int##N* out) \
      IK_WITH_OUT(T, int, N, f(IK_AT(T, a), IK_AT(T, b), &IK_AT(int, second)))
#define IK_LIFT_1_OUT(f, T, N) IK_EACH_SPACE(IK_OUT_IN, f, T, N)
#define IK_LIFT_1_OUT_INT(f, T, N) IK_EACH_SPACE(IK_OUT_INT_IN, f, T, N)
#define IK_LIFT_2_OUT_INT(f, T, N) IK_EACH_SPACE(IK_2_OUT_INT_IN, f, T, N)
#define IK_VECTOR_ABS(f, T, N) IK_OVERLOAD IK_TYPEOF(abs((T##N)0)) f(T##N a) { return abs(a); }

#define IK_WIDTHS(X, f, T) X(f, T, 2) X(f, T, 3) X(f, T, 4) X(f, T, 8) X(f, T, 16)
#define IK_LIFT_INTEGER(X, f) \
  IK_WIDTHS(X, f, char) IK_WIDTHS(X, f, uchar) IK_WIDTHS(X, f, short) IK_WIDTHS(X, f, ushort) \
  IK_WIDTHS(X, f, int) IK_WIDTHS(X, f, uint) IK_WIDTHS(X, f, long) IK_WIDTHS(X, f, ulong)
#define IK_LIFT_REAL(X, f) IK_WIDTHS(X, f, float) IK_IF_DOUBLE(IK_WIDTHS(X, f, double))
#define IK_LIFT_NUMBER(X, f) IK_LIFT_INTEGER(X, f) IK_LIFT_REAL(X, f)
#define IK_LIFT_ABS(f) IK_LIFT_INTEGER(IK_VECTOR_ABS, f) IK_LIFT_REAL(IK_LIFT_1, f)
#else
template <class... A> struct ik_first_vector {};
template <class A, class... More> struct ik_first_vector<A, More...> : ik_first_vector<More...> {};
template <class T, int N, class... More> struct ik_first_vector<ik_vec<T, N>, More...> { typedef ik_vec<T, N> type; };

#define IK_LIFT_1(f, kind) \
  template <class... A, class V = typename ik_first_vector<A...>::type, class = kind<ik_element<V>>, \
            class = decltype(f(ik_lane(V(A()), 0)...))> \
  IK_FN V f(A... a) IK_LANEWISE(V, ik_width<V>, f(V(a).v[k]...))
#define IK_LIFT_2 IK_LIFT_1
#define IK_LIFT_3 IK_LIFT_1
#define IK_OF_VECTOR(kind) template <class T, int N, class V = ik_vec<kind<T>, N>, class I = ik_vec<int, N>>
#define IK_LIFT_1_INT(f, kind) \
  IK_OF_VECTOR(kind) IK_FN V f(ik_vec<T, N> a, ik_plain_t<I> b) IK_LANEWISE(V, N, f(a.v[k], b.v[k]))
#define IK_LIFT_2_INT(f, kind) \
  IK_OF_VECTOR(kind) IK_FN V f(ik_vec<T, N> a, ik_plain_t<V> b, int c) IK_LANEWISE(V, N, f(a.v[k], b.v[k], c))
#define IK_LIFT_TO_INT(f, kind) IK_OF_VECTOR(kind) IK_FN I f(ik_vec<T, N> a) IK_LANEWISE(I, N, f(a.v[k]))
#define IK_LIFT_1_OUT(f, kind) \
  IK_OF_VECTOR(kind) IK_FN V f(ik_vec<T, N> a, ik_plain_t<V>* out) IK_LANEWISE(V, N, f(a.v[k], &out->v[k]))
#define IK_LIFT_1_OUT_INT(f, kind) \
  IK_OF_VECTOR(kind) IK_FN V f(ik_vec<T, N> a, ik_plain_t<I>* out) IK_LANEWISE(V, N, f(a.v[k], &out->v[k]))
#define IK_LIFT_2_OUT_INT(f, kind) \
  IK_OF_VECTOR(kind) IK_FN V f(ik_vec<T, N> a, ik_plain_t<V> b, ik_plain_t<I>* out) \
      IK_LANEWISE(V, N, f(a.v[k], b.v[k], &out->v[k]))

#define IK_LIFT_REAL(X, f) X(f, ik_real)
#define IK_LIFT_NUMBER(X, f) X(f, ik_scalar)
// The lanes of the result are of whatever type the function gives.
#define IK_LIFT_TYPED(f) \
  template <class... A, class V = typename ik_first_vector<A...>::type, \
            class = ik_if_t<((ik_width<A> == 1 || ik_width<A> == ik_width<V>) && ...), int>, \
            class R = ik_vec<decltype(f(ik_lane(A(), 0)...)), ik_width<V>>> \
  IK_FN R f(A... a) IK_LANEWISE(R, ik_width<V>, f(ik_lane(a, k)...))
#define IK_LIFT_ABS IK_LIFT_TYPED
#endif
