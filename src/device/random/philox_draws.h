// provides: ik_philox_bits ik_philox_uniform32 ik_philox_uniform64 ik_philox_normal32 ik_philox_normal64
// provides: ik_philox_below32 ik_philox_below64 ik_builtin_philox_bits ik_builtin_philox_bits_block
// provides: ik_builtin_philox_uniform ik_builtin_philox_uniform_block ik_builtin_philox_normal
// provides: ik_builtin_philox_normal_block ik_builtin_philox_uniform_double ik_builtin_philox_normal_double
// provides: ik_builtin_philox_uniform_double_block ik_builtin_philox_normal_double_block

#if IK_CPU && defined(__AVX2__)
// Writes the words of at least `count` blocks. Each word has a 64-bit lane, whose upper half the
// multiplication ignores. Compilers do not find this form, which is three times as fast as theirs.
IK_FN long ik_philox_vectors(const ulong* key, ulong first, long count, uint* words) {
  typedef ulong Wide __attribute__((vector_size(32), aligned(4)));
  typedef int Narrow __attribute__((vector_size(32)));
  constexpr int chains = 3;  // independent, to hide the multiplication's latency
  const auto times = [](Wide x, ulong factor) {
    return (Wide)__builtin_ia32_pmuludq256((Narrow)x, (Narrow)(Wide{} + factor));
  };
  for (long k = 0; k < count; k += 4 * chains) {
    Wide x0[chains], x1[chains], x2[chains], x3[chains];
    IK_UNROLL for (int c = 0; c < chains; ++c) {
      x0[c] = Wide{0, 2, 1, 3} + (first + k + 4 * c), x1[c] = x0[c] >> 32, x2[c] = Wide{} + key[1],
      x3[c] = x2[c] >> 32;
    }
    IK_UNROLL for (ulong turn = 0; turn < 10; ++turn) {
      IK_UNROLL for (int c = 0; c < chains; ++c) {
        const Wide p = times(x0[c], 0xD2511F53), q = times(x2[c], 0xCD9E8D57);
        x0[c] = q >> 32 ^ (x1[c] ^ (key[0] + turn * 0x9E3779B9)), x1[c] = q;
        x2[c] = p >> 32 ^ (x3[c] ^ ((key[0] >> 32) + turn * 0xBB67AE85)), x3[c] = p;
      }
    }
    IK_UNROLL for (int c = 0; c < chains; ++c) {
      const Wide low = (x0[c] & 0xffffffff) | x1[c] << 32, high = (x2[c] & 0xffffffff) | x3[c] << 32;
      Wide* const out = (Wide*)(words + 4 * (k + 4 * c));
      out[0] = Wide{low[0], high[0], low[2], high[2]}, out[1] = Wide{low[1], high[1], low[3], high[3]};
    }
  }
  return count;
}
#define IK_VECTOR_WORDS_philox ik_philox_vectors
#else
#define IK_VECTOR_WORDS_philox(key, first, count, words) 0
#endif

IK_DEFINE_DRAWS(philox, ik_philox_words)
