// OpenCL's convert_* and as_*, for the back ends that compile C++.
// provides: ikf_convert ikf_as
#pragma once

#include "vector_type.h"

template <class T, int N> struct ik_with_lanes { typedef ik_vec<T, N> type; };
template <class T> struct ik_with_lanes<T, 1> { typedef T type; };

template <class T, int N, class From, class To = typename ik_with_lanes<T, N>::type>
IK_FN ik_if_t<sizeof(To) == sizeof(From), To> ikf_as(From from) { return ik_same_bits<To>(from); }

// `rounding` is the last letter of _rte, _rtz, _rtp or _rtn, or 'd' for the default.
template <char rounding, class T> IK_FN T ik_to_whole(T x) {
  if (rounding == 'd' || rounding == 'z') return x;
  // Adding and taking away a large number rounds to the nearest.
  const T large = sizeof(T) == 4 ? T(0x1p23) : T(0x1p52), shift = x < 0 ? -large : large;
  const T nearest = x > -large && x < large ? (x + shift) - shift : x;
  return rounding == 'p' && nearest < x ? nearest + 1 : rounding == 'n' && nearest > x ? nearest - 1 : nearest;
}

template <class To, bool saturates, char rounding, class From> IK_FN To ik_convert_lane(From x) {
  if constexpr (ik_is_real<To>) {
    const To nearest = To(x);
    if (rounding == 'd' || rounding == 'e') return nearest;
    bool above, below;
    if constexpr (ik_is_real<From>) {
      above = nearest > x, below = nearest < x;
    } else {
      const bool past_end = nearest >= To(2) * To(1UL << (8 * sizeof(From) - 1 - ik_is_signed<From>));
      above = past_end || From(nearest) > x, below = !past_end && From(nearest) < x;
    }
    const bool rounds_up = rounding == 'p' || (rounding == 'z' && x < 0);
    const int step = rounds_up ? int(below) : -int(above);
    const ik_signed<To> bits = ik_same_bits<ik_signed<To>>(nearest);
    return ik_same_bits<To>(ik_signed<To>(bits + (bits < 0 ? -step : step)));
  } else {
    constexpr To highest = To(~0UL >> (64 - 8 * sizeof(To) + ik_is_signed<To>)), lowest = To(~highest);
    if constexpr (ik_is_real<From>) {
      const From whole = ik_to_whole<rounding>(x);
      if (!saturates) return To(whole);
      return whole != whole ? To(0) : whole >= From(highest) ? highest : whole <= From(lowest) ? lowest : To(whole);
    } else {
      if (!saturates) return To(x);
      return x < 0 ? (long(x) < long(lowest) ? lowest : To(x)) : ulong(x) > ulong(highest) ? highest : To(x);
    }
  }
}

template <class To, int N, bool saturates, char rounding, class From>
IK_FN ik_if_t<N == 1 && sizeof(ik_scalar<From>) != 0, To> ikf_convert(From x) {
  return ik_convert_lane<To, saturates, rounding>(x);
}
template <class To, int N, bool saturates, char rounding, class From, class V = ik_vec<To, N>>
IK_FN V ikf_convert(ik_vec<From, N> x) IK_LANEWISE(V, N, (ik_convert_lane<To, saturates, rounding>(x.v[k])))
