// The skeleton for any processor.
#include <utility>

#include "primitives/fft/cpu_tiles.hpp"

namespace isokern::primitives::fft {
namespace {

constexpr int vector_bytes = 16, prime_block = 3;
using Floats = float __attribute__((vector_size(vector_bytes)));
using Doubles = double __attribute__((vector_size(vector_bytes)));

Floats fused(Floats a, Floats b, Floats c) {
  const auto lane = [&](int k) { return __builtin_fmaf(a[k], b[k], c[k]); };
  return Floats{lane(0), lane(1), lane(2), lane(3)};
}
Doubles fused(Doubles a, Doubles b, Doubles c) {
  return Doubles{__builtin_fma(a[0], b[0], c[0]), __builtin_fma(a[1], b[1], c[1])};
}
template <class Vector>
Vector fused_negated(Vector a, Vector b, Vector c) {
  return fused(-a, b, c);
}

template <class Vector, class Real>
void load_some(Vector& to, const Real* from, int count) {
  Real items[vector_bytes / sizeof(Real)] = {};
  for (int k = 0; k < count && k < int(vector_bytes / sizeof(Real)); ++k) items[k] = from[k];
  __builtin_memcpy(&to, items, sizeof to);
}
template <class Vector, class Real>
void store_some(Real* to, Vector from, int count) {
  for (int k = 0; k < count && k < int(vector_bytes / sizeof(Real)); ++k) to[k] = from[k];
}

#include "primitives/fft/cpu_precisions.inc"

}  // namespace

const Engine plain_engine = engine;

}  // namespace isokern::primitives::fft
