// The skeleton for AVX2 and FMA, for which this file is compiled.
#ifdef __x86_64__
#include <immintrin.h>

#include <utility>

#include "primitives/fft/cpu_tiles.hpp"

namespace isokern::primitives::fft {
namespace {

constexpr int vector_bytes = 32, prime_block = 3;
using Floats = float __attribute__((vector_size(vector_bytes)));
using Doubles = double __attribute__((vector_size(vector_bytes)));

inline Floats fused(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
inline Doubles fused(Doubles a, Doubles b, Doubles c) { return _mm256_fmadd_pd(a, b, c); }
inline Floats fused_negated(Floats a, Floats b, Floats c) { return _mm256_fnmadd_ps(a, b, c); }
inline Doubles fused_negated(Doubles a, Doubles b, Doubles c) { return _mm256_fnmadd_pd(a, b, c); }

// Masked moves are slow on some processors, so whole vectors do without.
inline __m256i first_words(int count) {
  return _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}
inline void load_some(Floats& to, const float* from, int count) {
  to = count == 8 ? _mm256_loadu_ps(from) : _mm256_maskload_ps(from, first_words(count));
}
inline void load_some(Doubles& to, const double* from, int count) {
  to = count == 4 ? _mm256_loadu_pd(from) : _mm256_maskload_pd(from, first_words(2 * count));
}
inline void store_some(float* to, Floats from, int count) {
  count == 8 ? _mm256_storeu_ps(to, from) : _mm256_maskstore_ps(to, first_words(count), from);
}
inline void store_some(double* to, Doubles from, int count) {
  count == 4 ? _mm256_storeu_pd(to, from) : _mm256_maskstore_pd(to, first_words(2 * count), from);
}

#include "primitives/fft/cpu_precisions.inc"

}  // namespace

const Engine avx2_engine = engine;

}  // namespace isokern::primitives::fft
#endif
