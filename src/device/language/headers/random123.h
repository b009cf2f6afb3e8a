// Random123's interface to the generators of Salmon, Moraes, Dror and Shaw's "Parallel random numbers: as easy as
// 1, 2, 3" (2011), for any counter and key. It stands in for PyOpenCL's philox.cl and threefry.cl.

#define IK_COUNTER_TYPES(name, Word, words, key_words) \
  typedef struct {                                     \
    Word v[words];                                     \
  } name##_ctr_t;                                      \
  typedef struct {                                     \
    Word v[key_words];                                 \
  } name##_key_t;                                      \
  typedef name##_key_t name##_ukey_t;                  \
  name##_key_t name##keyinit(name##_ukey_t key) { return key; }

// Pair p of the words takes its product from the other pair, if there are two.
#define IK_PHILOX(name, Word, words, factor0, factor1, step0, step1)               \
  IK_COUNTER_TYPES(name, Word, words, words / 2)                                   \
  name##_ctr_t name##_R(uint rounds, name##_ctr_t x, name##_key_t key) {           \
    _Pragma("unroll") for (uint turn = 0; turn < rounds; ++turn) {                 \
      const name##_ctr_t old = x;                                                  \
      _Pragma("unroll") for (int p = 0; p < words / 2; ++p) {                      \
        const int from = words - 2 - 2 * p;                                        \
        const Word factor = from ? factor1 : factor0;                              \
        x.v[2 * p] = mul_hi(factor, old.v[from]) ^ key.v[p] ^ old.v[2 * p + 1];    \
        x.v[2 * p + 1] = factor * old.v[from];                                     \
        key.v[p] += p ? step1 : step0;                                             \
      }                                                                            \
    }                                                                              \
    return x;                                                                      \
  }                                                                                \
  name##_ctr_t name(name##_ctr_t x, name##_key_t key) { return name##_R(10, x, key); }

IK_PHILOX(philox2x32, uint, 2, 0xD256D193U, 0U, 0x9E3779B9U, 0U)
IK_PHILOX(philox4x32, uint, 4, 0xD2511F53U, 0xCD9E8D57U, 0x9E3779B9U, 0xBB67AE85U)
IK_PHILOX(philox2x64, ulong, 2, 0xD2B74407B1CE6E93UL, 0UL, 0x9E3779B97F4A7C15UL, 0UL)
IK_PHILOX(philox4x64, ulong, 4, 0xD2E7470EE14C6C93UL, 0xCA5A826395121157UL, 0x9E3779B97F4A7C15UL, 0xBB67AE8584CAA73BUL)

// The bytes of `turns0` and `turns1`, from the highest, are each pair's rotations in eight rounds.
#define IK_THREEFRY(name, Word, words, parity, turns0, turns1)                            \
  IK_COUNTER_TYPES(name, Word, words, words)                                              \
  name##_ctr_t name##_R(uint rounds, name##_ctr_t x, name##_key_t key) {                  \
    Word keys[words + 1];                                                                 \
    keys[words] = parity;                                                                 \
    for (int k = 0; k < words; ++k) keys[k] = key.v[k], keys[words] ^= key.v[k];          \
    for (int k = 0; k < words; ++k) x.v[k] += keys[k];                                    \
    _Pragma("unroll") for (uint turn = 0; turn < rounds; ++turn) {                        \
      _Pragma("unroll") for (int p = 0; p < words / 2; ++p) {                             \
        const int other = (2 * p + 1 + 2 * (turn % 2)) % words;                           \
        const Word bits = (p ? turns1 : turns0) >> (56 - 8 * (turn % 8)) & 0xff;          \
        x.v[2 * p] += x.v[other];                                                         \
        x.v[other] = rotate(x.v[other], bits) ^ x.v[2 * p];                               \
      }                                                                                   \
      if (turn % 4 != 3) continue;                                                        \
      for (int k = 0; k < words; ++k) x.v[k] += keys[(turn / 4 + 1 + k) % (words + 1)];   \
      x.v[words - 1] += turn / 4 + 1;                                                     \
    }                                                                                     \
    return x;                                                                             \
  }                                                                                       \
  name##_ctr_t name(name##_ctr_t x, name##_key_t key) { return name##_R(20, x, key); }

IK_THREEFRY(threefry2x32, uint, 2, 0x1BD11BDAU, 0x0d0f1a06111d1018UL, 0UL)
IK_THREEFRY(threefry4x32, uint, 4, 0x1BD11BDAU, 0x0a0b0d1706111912UL, 0x1a151b05140b0a14UL)
IK_THREEFRY(threefry2x64, ulong, 2, 0x1BD11BDAA9FC1A22UL, 0x102a0c1f10201815UL, 0UL)
IK_THREEFRY(threefry4x64, ulong, 4, 0x1BD11BDAA9FC1A22UL, 0x0e341705192e3a20UL, 0x10392825210c1620UL)
