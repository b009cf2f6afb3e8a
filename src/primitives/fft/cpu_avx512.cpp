// The skeleton for AVX-512 F and DQ, for which this file is compiled.
#ifdef __x86_64__
#include <immintrin.h>

#include <utility>

#include "primitives/fft/cpu_tiles.hpp"

namespace isokern::primitives::fft {
namespace {

constexpr int vector_bytes = 64, prime_block = 5;
using Floats = float __attribute__((vector_size(vector_bytes)));
using Doubles = double __attribute__((vector_size(vector_bytes)));

inline Floats fused(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
inline Doubles fused(Doubles a, Doubles b, Doubles c) { return _mm512_fmadd_pd(a, b, c); }
inline Floats fused_negated(Floats a, Floats b, Floats c) { return _mm512_fnmadd_ps(a, b, c); }
inline Doubles fused_negated(Doubles a, Doubles b, Doubles c) { return _mm512_fnmadd_pd(a, b, c); }

inline unsigned first_lanes(int count) { return count <= 0 ? 0 : (1U << count) - 1; }
inline void load_some(Floats& to, const float* from, int count) {
  to = _mm512_maskz_loadu_ps(first_lanes(count), from);
}
inline void load_some(Doubles& to, const double* from, int count) {
  to = _mm512_maskz_loadu_pd(first_lanes(count), from);
}
inline void store_some(float* to, Floats from, int count) {
  _mm512_mask_storeu_ps(to, first_lanes(count), from);
}
inline void store_some(double* to, Doubles from, int count) {
  _mm512_mask_storeu_pd(to, first_lanes(count), from);
}

#include "primitives/fft/cpu_precisions.inc"

}  // namespace

const Engine avx512_engine = engine;

}  // namespace isokern::primitives::fft
#endif
