// Vectors of complex numbers, with the real parts in one register and the imaginary parts in another.

constexpr int lanes = vector_bytes / sizeof(Real);
constexpr long real_bytes = sizeof(Real), complex_bytes = 2 * sizeof(Real);
using Mask = LaneNumber __attribute__((vector_size(vector_bytes)));
using ik_index = long;
using ik_count = unsigned long;

struct ik_complex {
  ik_real x, y;
};

struct ik_table {
  const Real *x, *y;
};

IK_FN ik_real ik_fma(ik_real a, ik_real b, ik_real c) { return fused(a, b, c); }
IK_FN ik_real ik_fnma(ik_real a, ik_real b, ik_real c) { return fused_negated(a, b, c); }

template <int (*source)(int), int... lane>
IK_FN ik_real shuffle_lanes(ik_real a, ik_real b, std::integer_sequence<int, lane...>) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, source(lane)...);
#else
  return __builtin_shuffle(a, b, Mask{source(lane)...});
#endif
}
/// Lane k is lane `source(k)` of the two together.
template <int (*source)(int)>
IK_FN ik_real shuffle(ik_real a, ik_real b) {
  return shuffle_lanes<source>(a, b, std::make_integer_sequence<int, lanes>());
}

constexpr int first_lane(int) { return 0; }
template <int part>
constexpr int every_other(int k) {
  return 2 * k + part;
}
template <int part>
constexpr int every_other_reversed(int k) {
  return 2 * (lanes - 1 - k) + part;
}
template <int half>
constexpr int in_turn(int k) {
  return k / 2 + half * lanes / 2 + k % 2 * lanes;
}
template <int block, int half>
constexpr int blocks_in_turn(int k) {
  return (k & block ? lanes + k - block : k) + half * block;
}

IK_FN ik_real splat(Real x) { return shuffle<first_lane>(ik_real{x}, ik_real{x}); }
IK_FN ik_complex ik_entry(ik_table table, long at) { return {splat(table.x[at]), splat(table.y[at])}; }

#include "device/fft/butterflies.h"

IK_FN ik_real load(const void* from) {
  ik_real vector;
  __builtin_memcpy(&vector, from, sizeof vector);
  return vector;
}
IK_FN ik_complex entries(ik_table table, long at) { return {load(table.x + at), load(table.y + at)}; }

/// `ik_twiddle` for k and those after it.
IK_FN ik_complex twiddles(ik_table table, long at, long count, ik_count k) {
  if (count <= IK_MOST_DIRECT) return entries(table, at + long(k));
  const long fine = long(k % IK_FINE), coarse = at + IK_FINE + IK_SLACK + long(k / IK_FINE);
  ik_complex w = ik_entry(table, coarse);
  for (long lane = IK_FINE - fine; lane < lanes; ++lane)
    w.x[lane] = table.x[coarse + 1], w.y[lane] = table.y[coarse + 1];
  return ik_refined(w, entries(table, at + fine));
}

/// The lanes past `count` are zero.
IK_FN ik_complex load_consecutive(const char* from, long count) {
  ik_real low, high;
  if (count >= lanes) {
    low = load(from), high = load(from + vector_bytes);
  } else {
    load_some(low, reinterpret_cast<const Real*>(from), int(2 * count));
    load_some(high, reinterpret_cast<const Real*>(from + vector_bytes), int(2 * count - lanes));
  }
  return {shuffle<every_other<0>>(low, high), shuffle<every_other<1>>(low, high)};
}

IK_FN void store_consecutive(char* to, ik_complex z, long count) {
  const ik_real low = shuffle<in_turn<0>>(z.x, z.y), high = shuffle<in_turn<1>>(z.x, z.y);
  if (count >= lanes) {
    __builtin_memcpy(to, &low, vector_bytes), __builtin_memcpy(to + vector_bytes, &high, vector_bytes);
  } else {
    store_some(reinterpret_cast<Real*>(to), low, int(2 * count));
    store_some(reinterpret_cast<Real*>(to + vector_bytes), high, int(2 * count - lanes));
  }
}

/// Items that lie `step` bytes apart.
struct Line {
  char* first;
  long step;

  char* at(long k) const { return first + k * step; }
};

IK_FN ik_real load_reals(Line line, long first, long count) {
  ik_real x = {};
  if (line.step == real_bytes) {
    load_some(x, reinterpret_cast<const Real*>(line.at(first)), int(fewer(count, lanes)));
    return x;
  }
  for (long k = 0; k < fewer(count, lanes); ++k) x[k] = *reinterpret_cast<const Real*>(line.at(first + k));
  return x;
}

IK_FN void store_reals(Line line, long first, ik_real x, long count) {
  if (line.step == real_bytes)
    return store_some(reinterpret_cast<Real*>(line.at(first)), x, int(fewer(count, lanes)));
  for (long k = 0; k < fewer(count, lanes); ++k) *reinterpret_cast<Real*>(line.at(first + k)) = x[k];
}

/// `item(k)` says where the one for lane k lies.
template <class Item>
IK_FN ik_complex gathered(long count, const Item& item) {
  alignas(vector_bytes) char items[lanes * complex_bytes] = {};
  for (long k = 0; k < fewer(count, lanes); ++k)
    __builtin_memcpy(items + k * complex_bytes, item(k), complex_bytes);
  return load_consecutive(items, lanes);
}

IK_FN ik_complex load_items(Line line, long first, long count) {
  if (line.step == complex_bytes) return load_consecutive(line.at(first), count);
  if (line.step != -complex_bytes || count < lanes)
    return gathered(count, [&](long k) { return line.at(first + k); });
  const ik_real low = load(line.at(first + lanes - 1)), high = load(line.at(first + lanes / 2 - 1));
  return {shuffle<every_other_reversed<0>>(low, high), shuffle<every_other_reversed<1>>(low, high)};
}

IK_FN void store_items(Line line, long first, ik_complex z, long count) {
  if (line.step == complex_bytes) return store_consecutive(line.at(first), z, count);
  alignas(vector_bytes) char items[lanes * complex_bytes];
  store_consecutive(items, z, lanes);
  for (long k = 0; k < fewer(count, lanes); ++k)
    __builtin_memcpy(line.at(first + k), items + k * complex_bytes, complex_bytes);
}

template <int block = lanes / 2>
IK_FN void transpose(ik_real* square) {
  IK_UNROLL for (int k = 0; k < lanes; ++k) {
    if (k & block) continue;
    const ik_real a = square[k], b = square[k + block];
    square[k] = shuffle<blocks_in_turn<block, 0>>(a, b),
    square[k + block] = shuffle<blocks_in_turn<block, 1>>(a, b);
  }
  if constexpr (block > 1) transpose<block / 2>(square);
}

/// Of a square of vectors. The two may be the same.
__attribute__((noinline)) void transpose(ik_complex* to, const ik_complex* from) {
  for (const auto part : {&ik_complex::x, &ik_complex::y}) {
    ik_real square[lanes];
    IK_UNROLL for (int k = 0; k < lanes; ++k) square[k] = from[k].*part;
    transpose(square);
    IK_UNROLL for (int k = 0; k < lanes; ++k) to[k].*part = square[k];
  }
}
