// Blocks of random values, for any engine. docs/random.md gives this mapping, which never changes.
// provides: IK_DEFINE_DRAWS
//
// A key is the seed, the draw's number, and for integers their range and the rejection threshold.

IK_FN ulong ik_joined(const uint* words) { return (ulong)words[1] << 32 | words[0]; }

IK_FN ulong ik_high_product(ulong a, ulong b) {
  const ulong low = (a & 0xffffffff) * (b >> 32) + ((a & 0xffffffff) * (b & 0xffffffff) >> 32);
  return (a >> 32) * (b >> 32) + (low >> 32) + (((a >> 32) * (b & 0xffffffff) + (low & 0xffffffff)) >> 32);
}

// Defines `name(seed, draw, index)` for kernel text, from the function that makes blocks of `group`.
#define IK_DEFINE_ITEM(type, name, blocks, group)                                          \
  IK_FN type ik_builtin_##name(ulong seed, ulong draw, ulong index) {                      \
    const ulong key[2] = {seed, draw};                                                     \
    type block[group];                                                                     \
    blocks(key, index / group, block);                                                     \
    type item = block[0];                                                                  \
    IK_UNROLL for (int k = 1; k < group; ++k) item = index % group == k ? block[k] : item; \
    return item;                                                                           \
  }                                                                                        \
  IK_FN void ik_builtin_##name##_block(ulong seed, ulong draw, ulong block, type* out) {   \
    const ulong key[2] = {seed, draw};                                                     \
    blocks(key, block, out);                                                               \
  }

IK_FN void ik_make_bits(const uint* x, uint* out) { IK_UNROLL for (int k = 0; k < 4; ++k) out[k] = x[k]; }
IK_FN void ik_make_uniform32(const uint* x, float* out) {
  IK_UNROLL for (int k = 0; k < 4; ++k) out[k] = ik_unit_f32(x[k]);
}
IK_FN void ik_make_normal32(const uint* x, float* out) {
  IK_UNROLL for (int k = 0; k < 4; k += 2) ik_gauss_pair_f32(x[k], x[k + 1], out + k);
}
#if IK_HAS_DOUBLE
IK_FN void ik_make_uniform64(const uint* x, double* out) {
  IK_UNROLL for (int k = 0; k < 2; ++k) out[k] = ik_unit_f64(ik_joined(x + 2 * k));
}
IK_FN void ik_make_normal64(const uint* x, double* out) {
  ik_gauss_pair_f64(ik_joined(x), ik_joined(x + 2), out);
}
#endif

// The CPU makes a stage's words first and its values after, each in a loop that suits its vectors.
#if IK_CPU
#define IK_ON_CPU(...) __VA_ARGS__
#else
#define IK_ON_CPU(...)
#endif
#define IK_DEFINE_DRAW(engine, name, type, group)                                                            \
  IK_FN void ik_##engine##_##name(const ulong* key, ulong block, type* out) {                                \
    uint x[4];                                                                                               \
    ik_##engine##_attempt(key, block, 0, x);                                                                 \
    ik_make_##name(x, out);                                                                                  \
  }                                                                                                          \
  IK_ON_CPU(IK_FN void ik_##engine##_##name##_blocks(const ulong* key, ulong first, long count, type* out) { \
    uint words[4 * 528]; /* a stage's blocks, and what the last vector overshoots */                         \
    long k = IK_VECTOR_WORDS_##engine(key, first, count, words);                                             \
    IK_SIMD_LOOP for (; k < count; ++k) ik_##engine##_attempt(key, first + k, 0, words + 4 * k);             \
    IK_SIMD_LOOP for (k = 0; k < count; ++k) ik_make_##name(words + 4 * k, out + group * k);                 \
  })
#define IK_DEFINE_BLOCKS(draw, type, group)                                                  \
  IK_ON_CPU(IK_FN void draw##_blocks(const ulong* key, ulong first, long count, type* out) { \
    for (long k = 0; k < count; ++k) draw(key, first + k, out + group * k);                  \
  })

// Integers are Lemire's: the high half of word * range, unless the low half falls in the uneven part.
// Then the same word of the next attempt takes its place.
#define IK_DEFINE_DRAWS(engine, words)                                                     \
  IK_FN void ik_##engine##_attempt(const ulong* key, ulong block, uint attempt, uint* x) { \
    x[0] = (uint)block, x[1] = (uint)(block >> 32), x[2] = (uint)key[1],                   \
    x[3] = (uint)(key[1] >> 32) | attempt << 24;                                           \
    words(key[0], x);                                                                      \
  }                                                                                        \
  IK_DEFINE_DRAW(engine, bits, uint, 4)                                                    \
  IK_DEFINE_DRAW(engine, uniform32, float, 4)                                              \
  IK_DEFINE_DRAW(engine, normal32, float, 4)                                               \
  IK_FN void ik_##engine##_below32(const ulong* key, ulong block, uint* out) {             \
    for (uint attempt = 0, open = 15; open && attempt < 255; ++attempt) {                  \
      uint x[4];                                                                           \
      ik_##engine##_attempt(key, block, attempt, x);                                       \
      IK_UNROLL for (int k = 0; k < 4; ++k) {                                              \
        if (open >> k & 1) out[k] = (uint)(x[k] * key[2] >> 32);                           \
        if ((uint)(x[k] * key[2]) >= key[3]) open &= ~(1U << k);                           \
      }                                                                                    \
    }                                                                                      \
  }                                                                                        \
  IK_FN void ik_##engine##_below64(const ulong* key, ulong block, ulong* out) {            \
    for (uint attempt = 0, open = 3; open && attempt < 255; ++attempt) {                   \
      uint x[4];                                                                           \
      ik_##engine##_attempt(key, block, attempt, x);                                       \
      IK_UNROLL for (int k = 0; k < 2; ++k) {                                              \
        const ulong word = ik_joined(x + 2 * k);                                           \
        if (open >> k & 1) out[k] = key[2] ? ik_high_product(word, key[2]) : word;         \
        if (word * key[2] >= key[3]) open &= ~(1U << k);                                   \
      }                                                                                    \
    }                                                                                      \
  }                                                                                        \
  IK_DEFINE_BLOCKS(ik_##engine##_below32, uint, 4)                                         \
  IK_DEFINE_BLOCKS(ik_##engine##_below64, ulong, 2)                                        \
  IK_DEFINE_ITEM(uint, engine##_bits, ik_##engine##_bits, 4)                               \
  IK_DEFINE_ITEM(float, engine##_uniform, ik_##engine##_uniform32, 4)                      \
  IK_DEFINE_ITEM(float, engine##_normal, ik_##engine##_normal32, 4)                        \
  IK_DEFINE_DOUBLE_DRAWS(engine)

#if IK_HAS_DOUBLE
#define IK_DEFINE_DOUBLE_DRAWS(engine)                                        \
  IK_DEFINE_DRAW(engine, uniform64, double, 2)                                \
  IK_DEFINE_DRAW(engine, normal64, double, 2)                                 \
  IK_DEFINE_ITEM(double, engine##_uniform_double, ik_##engine##_uniform64, 2) \
  IK_DEFINE_ITEM(double, engine##_normal_double, ik_##engine##_normal64, 2)
#else
#define IK_DEFINE_DOUBLE_DRAWS(engine)
#endif
