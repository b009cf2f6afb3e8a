// What `.xy`, `.lo` and a vector's `?:` become in C++: `v.xy` is `v[ik_lanes_read<ik_lanes<0, 1>>()]`.
// provides: ik_lanes_read ik_lanes_write ik_choose ik_either IK_FIELD_OR_LANES
#pragma once

#include "vector_type.h"

template <int... lanes> struct ik_lanes {
  template <int N> static constexpr int count = ((lanes < N) && ...) ? sizeof...(lanes) : 0;
  static IK_METHOD constexpr int at(int, int k) {
    int found = 0, index = 0;
    ((found = index++ == k ? lanes : found), ...);
    return found;
  }
};

// Three lanes are halved as if they were four.
template <int which, int step> struct ik_half_lanes {
  template <int N> static constexpr int count = (N + 1) / 2;
  static IK_METHOD constexpr int at(int N, int k) { return step == 1 ? which * ((N + 1) / 2) + k : 2 * k + which; }
};

template <class Lanes> struct ik_lanes_read {
  template <class T, int N, int M = Lanes::template count<N>>
  static IK_METHOD ik_if_t<M == 1, T> of(const ik_vec<T, N>& a) { return a.v[Lanes::at(N, 0)]; }
  template <class T, int N, int M = Lanes::template count<N>, class V = ik_vec<T, M>>
  static IK_METHOD ik_if_t<(M > 1), V> of(const ik_vec<T, N>& a) IK_LANEWISE(V, M, a.v[Lanes::at(N, k)])
};

// Some lanes of a vector, on the left of an assignment.
template <class T, int N> struct ik_places {
  typedef ik_vec<T, N> V;
  T* place[N == 3 ? 4 : N];

  IK_METHOD V get() const IK_LANEWISE(V, N, *place[k])
  IK_METHOD V operator=(V value) const {
    IK_EACH_LANE(k, N) *place[k] = value.v[k];
    return value;
  }
#define IK_UPDATE(op) \
  template <class B> IK_METHOD V operator op##=(B b) const { return *this = get() op b; }
  IK_UPDATE(+) IK_UPDATE(-) IK_UPDATE(*) IK_UPDATE(/) IK_UPDATE(%)
  IK_UPDATE(&) IK_UPDATE(|) IK_UPDATE(^) IK_UPDATE(<<) IK_UPDATE(>>)
  IK_METHOD V operator++() const { return *this += 1; }
  IK_METHOD V operator--() const { return *this -= 1; }
  IK_METHOD V operator++(int) const { return (*this += 1) - 1; }
  IK_METHOD V operator--(int) const { return (*this -= 1) + 1; }
  template <class Selector> IK_METHOD auto operator[](Selector) const -> decltype(Selector::of(*this)) { return Selector::of(*this); }
};

template <class Lanes> struct ik_lanes_write {
  template <class T, int N, int M = Lanes::template count<N>>
  static IK_METHOD ik_if_t<M == 1, T&> of(const ik_places<T, N>& all) { return *all.place[Lanes::at(N, 0)]; }
  template <class T, int N, int M = Lanes::template count<N>>
  static IK_METHOD ik_if_t<(M > 1), ik_places<T, M>> of(const ik_places<T, N>& all) {
    ik_places<T, M> some = {};
    IK_EACH_LANE(k, M) some.place[k] = all.place[Lanes::at(N, k)];
    return some;
  }
  template <class T, int N> static IK_METHOD auto of(ik_vec<T, N>& a) -> decltype(of(ik_places<T, N>())) {
    ik_places<T, N> all;
    IK_EACH_LANE(k, (N == 3 ? 4 : N)) all.place[k] = &a.v[k];
    return of(all);
  }
};

// For a name such as `lo` that one of the user's structs has too.
template <class S> constexpr bool ik_has_lanes = ik_is_vector<S>;
#define IK_FIELD_OR_LANES(name) \
  template <class S, class Selector, class = ik_if_t<!ik_has_lanes<S>, int>> \
  IK_FN auto ik_member_##name(S&& s, Selector) -> decltype((s.name)) { return s.name; } \
  template <class S, class Selector> \
  IK_FN auto ik_member_##name(S&& s, Selector lanes) -> decltype(s[lanes]) { return s[lanes]; }

// `c ? a : b` where c is a vector.
template <class C, int N, class A, class B, class T = decltype(true ? ik_lane(A(), 0) : ik_lane(B(), 0)),
          class V = ik_plain_t<decltype(true ? A() : B())>>
IK_FN auto ik_choose(ik_vec<C, N> c, A a, B b) {
  if constexpr (ik_is_vector<V>) {
    IK_LANEWISE(V, N, ik_signed<C>(c.v[k]) < 0 ? ik_lane(a, k) : ik_lane(b, k))
  } else {
    typedef ik_vec<V, N> R;
    IK_LANEWISE(R, N, ik_signed<C>(c.v[k]) < 0 ? a : b)
  }
}

// The same where only the compiler can tell whether it is one.
template <class C, class A, class B> IK_FN auto ik_either_of(C c, A a, B b) {
  if constexpr (ik_is_vector<C>) return ik_choose(c, a(), b());
  else return c ? a() : b();
}
#define ik_either(c, a, b) ik_either_of(c, [&] { return a; }, [&] { return b; })
