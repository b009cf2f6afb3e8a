// Conversions of float16 by F16C, under the names of the x86-64 vector function ABI. g++ makes no vectors of
// its own conversions. So that all lanes are alike, a half travels in the low bits of a float.
#ifdef __x86_64__
#include <immintrin.h>

#define IK_F16C extern "C" __attribute__((visibility("default"), target("avx2,f16c")))
#define IK_AVX512 extern "C" __attribute__((visibility("default"), target("avx512f")))

namespace isokern::cpu {

constexpr int nan_bits = 0x7fffffff;  // Every NaN becomes the half 0x7fff, as on GPUs.

IK_F16C __m256 _ZGVdN8v_ik_from_half(__m256 x) {
  const __m256i bits = _mm256_castps_si256(x);
  return _mm256_cvtph_ps(_mm_packus_epi32(_mm256_castsi256_si128(bits), _mm256_extracti128_si256(bits, 1)));
}
IK_F16C __m256 _ZGVdN8v_ik_to_half(__m256 x) {
  x = _mm256_blendv_ps(x, _mm256_castsi256_ps(_mm256_set1_epi32(nan_bits)),
                       _mm256_cmp_ps(x, x, _CMP_UNORD_Q));
  return _mm256_castsi256_ps(_mm256_cvtepu16_epi32(_mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT)));
}

IK_AVX512 __m512 _ZGVeN16v_ik_from_half(__m512 x) {
  return _mm512_maskz_cvtph_ps(0xffff, _mm512_maskz_cvtepi32_epi16(0xffff, _mm512_castps_si512(x)));
}
IK_AVX512 __m512 _ZGVeN16v_ik_to_half(__m512 x) {
  x = _mm512_mask_mov_ps(x, _mm512_cmp_ps_mask(x, x, _CMP_UNORD_Q),
                         _mm512_castsi512_ps(_mm512_set1_epi32(nan_bits)));
  return _mm512_castsi512_ps(
      _mm512_maskz_cvtepu16_epi32(0xffff, _mm512_maskz_cvtps_ph(0xffff, x, _MM_FROUND_TO_NEAREST_INT)));
}

#define IK_NARROWER_FORMS(name)                                            \
  IK_F16C __m256 _ZGVcN8v_##name(__m256 x) { return _ZGVdN8v_##name(x); }  \
  IK_F16C __m128 _ZGVbN4v_##name(__m128 x) {                               \
    return _mm256_castps256_ps128(_ZGVdN8v_##name(_mm256_set_m128(x, x))); \
  }                                                                        \
  IK_F16C float name(float x) { return _mm256_cvtss_f32(_ZGVdN8v_##name(_mm256_set1_ps(x))); }
IK_NARROWER_FORMS(ik_from_half)
IK_NARROWER_FORMS(ik_to_half)

}  // namespace isokern::cpu
#endif
