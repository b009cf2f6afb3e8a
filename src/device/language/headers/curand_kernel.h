// What `#include <curand_kernel.h>` gives. isokern's preprocessor reads this file. Every kind of state is a place
// in one of Philox's draws: docs/random.md has the mapping, which never changes.
#pragma once

// It has the 48 bytes that programs allot for cuRAND's default state.
typedef struct curandStateXORWOW {
  ulong ik_seed, ik_draw, ik_next;
  uint ik_words[4];
  float ik_spare;
  int ik_has_spare;
} curandStateXORWOW;
typedef curandStateXORWOW curandState, curandState_t, curandStateXORWOW_t, curandStateMRG32k3a, curandStateMRG32k3a_t,
    curandStatePhilox4_32_10, curandStatePhilox4_32_10_t;

__device__ void ik_fill_words(curandState* ik_state) {
  uint ik_block[4];
  philox_bits_block(ik_state->ik_seed, ik_state->ik_draw, ik_state->ik_next / 4, ik_block);
  for (int ik_k = 0; ik_k < 4; ++ik_k) ik_state->ik_words[ik_k] = ik_block[ik_k];
}
void curand_init(ulong ik_seed, ulong ik_sequence, ulong ik_offset, curandState* ik_state) {
  ik_state->ik_seed = ik_seed, ik_state->ik_draw = ik_sequence, ik_state->ik_next = ik_offset;
  ik_state->ik_spare = 0, ik_state->ik_has_spare = 0;
  ik_fill_words(ik_state);
}
void skipahead(ulong ik_count, curandState* ik_state) {
  curand_init(ik_state->ik_seed, ik_state->ik_draw, ik_state->ik_next + ik_count, ik_state);
}
void skipahead_sequence(ulong ik_count, curandState* ik_state) {
  curand_init(ik_state->ik_seed, ik_state->ik_draw + ik_count, ik_state->ik_next, ik_state);
}

// The word is chosen, since an index that varies would keep a GPU's state out of its registers.
uint curand(curandState* ik_state) {
  const uint ik_at = ik_state->ik_next++ % 4;
  const uint ik_word = ik_at == 0 ? ik_state->ik_words[0] : ik_at == 1 ? ik_state->ik_words[1] : ik_at == 2 ? ik_state->ik_words[2] : ik_state->ik_words[3];
  if (ik_at == 3) ik_fill_words(ik_state);
  return ik_word;
}
float curand_uniform(curandState* ik_state) { return 1 - ik_unit_f32(curand(ik_state)); }
float2 curand_normal2(curandState* ik_state) {
  const uint ik_radius = curand(ik_state), ik_angle = curand(ik_state);
  float ik_pair[2];
  ik_gauss_pair_f32(ik_radius, ik_angle, ik_pair);
  return make_float2(ik_pair[0], ik_pair[1]);
}
float curand_normal(curandState* ik_state) {
  if (!(ik_state->ik_has_spare ^= 1)) return ik_state->ik_spare;
  const float2 ik_pair = curand_normal2(ik_state);
  ik_state->ik_spare = ik_pair.y;
  return ik_pair.x;
}
float curand_log_normal(curandState* ik_state, float ik_mean, float ik_sigma) {
  return exp(fma(curand_normal(ik_state), ik_sigma, ik_mean));
}
#define ik_four_of(V, T, one) \
  V one##4(curandState* ik_state) { \
    const T ik_x = one(ik_state), ik_y = one(ik_state), ik_z = one(ik_state), ik_w = one(ik_state); \
    return make_##V(ik_x, ik_y, ik_z, ik_w); \
  }
ik_four_of(uint4, uint, curand) ik_four_of(float4, float, curand_uniform) ik_four_of(float4, float, curand_normal)

#ifdef cl_khr_fp64
ulong ik_two_words(curandState* ik_state) {
  const uint ik_low = curand(ik_state), ik_high = curand(ik_state);
  return (ulong)ik_high << 32 | ik_low;
}
double curand_uniform_double(curandState* ik_state) { return 1 - ik_unit_f64(ik_two_words(ik_state)); }
double2 curand_normal2_double(curandState* ik_state) {
  const ulong ik_radius = ik_two_words(ik_state), ik_angle = ik_two_words(ik_state);
  double ik_pair[2];
  ik_gauss_pair_f64(ik_radius, ik_angle, ik_pair);
  return make_double2(ik_pair[0], ik_pair[1]);
}
double curand_normal_double(curandState* ik_state) { return curand_normal2_double(ik_state).x; }
double curand_log_normal_double(curandState* ik_state, double ik_mean, double ik_sigma) {
  return exp(fma(curand_normal_double(ik_state), ik_sigma, ik_mean));
}

// Small means count the uniforms whose product stays large. Others take Hormann's transformed rejection (1993).
uint curand_poisson(curandState* ik_state, double ik_mean) {
  if (!(ik_mean >= 10)) {
    uint ik_count = 0;
    for (double ik_left = exp(ik_mean); (ik_left *= curand_uniform_double(ik_state)) > 1;) ++ik_count;
    return ik_count;
  }
  const double ik_b = 0.931 + 2.53 * sqrt(ik_mean), ik_a = 0.02483 * ik_b - 0.059;
  for (int ik_try = 0; ik_try < 1000; ++ik_try) {
    const double ik_u = curand_uniform_double(ik_state) - 0.5, ik_v = curand_uniform_double(ik_state), ik_s = 0.5 - fabs(ik_u);
    const double ik_k = floor((2 * ik_a / ik_s + ik_b) * ik_u + ik_mean + 0.43);
    const double ik_hat = ik_v * (1.1239 + 1.1328 / (ik_b - 3.4)) / (ik_a / (ik_s * ik_s) + ik_b);
    if (ik_k >= 0 && log(ik_hat) <= ik_k * log(ik_mean) - ik_mean - lgamma(ik_k + 1)) return convert_uint_sat(ik_k);
  }
  return convert_uint_sat(ik_mean);
}
#endif
