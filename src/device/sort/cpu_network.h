// Batcher's bitonic network on vectors of unsigned words. Every exchange puts the smaller word first, so
// those with places past the end can be left out.

#ifdef __AVX512F__
#define IK_NETWORK_BYTES 64
#elif defined(__AVX2__)
#define IK_NETWORK_BYTES 32
#else
#define IK_NETWORK_BYTES 16
#endif

template <class Word>
struct ik_network {
  typedef Word Lanes __attribute__((vector_size(IK_NETWORK_BYTES)));
  static constexpr int lanes = IK_NETWORK_BYTES / sizeof(Word);

  IK_FN Lanes numbers() {
    Lanes all = {};
    IK_UNROLL for (int k = 0; k < lanes; ++k) all[k] = k;
    return all;
  }

  IK_FN Lanes partners(Lanes x, int mask) {
#ifdef __clang__
    Lanes other = x;
    IK_UNROLL for (int k = 0; k < lanes; ++k) other[k] = x[k ^ mask];
    return other;
#else
    return __builtin_shuffle(x, numbers() ^ (Word)mask);
#endif
  }

  IK_FN void exchange(Lanes& x, Lanes& y) {
    const Lanes low = x < y ? x : y;
    y = x < y ? y : x, x = low;
  }

  IK_FN Lanes exchanged(Lanes x, int mask, int upper) {
    Lanes y = partners(x, mask);
    exchange(x, y);
    return (numbers() & (Word)upper) != 0 ? y : x;
  }

  IK_FN Lanes merged(Lanes x, int gap = lanes / 2) {
    IK_UNROLL for (int step = 8; step > 0; step /= 2) x = step <= gap ? exchanged(x, step, step) : x;
    return x;
  }

  IK_FN Lanes sorted(Lanes x) {
    IK_UNROLL for (int run = 1; run < lanes; run *= 2) x = merged(exchanged(x, 2 * run - 1, run), run / 2);
    return x;
  }

  // `count` is even. Depth first, so that most steps stay in the nearest cache.
  static void merge(Lanes* v, long count, long gap) {
    for (; gap >= 128; gap /= 2) {
      if (count <= gap) continue;
      for (long k = gap; k < count; ++k) exchange(v[k - gap], v[k]);
      merge(v + gap, count - gap, gap / 2);
      count = gap;
    }
    for (; gap > 1; gap /= 2) {
      for (long first = gap; first < count; first += 2 * gap) {
        for (long k = first; k < ik_fewer(first + gap, count); k += 2)
          exchange(v[k - gap], v[k]), exchange(v[k + 1 - gap], v[k + 1]);
      }
    }
    for (long k = 0; k < count; k += 2) {
      Lanes x = v[k], y = v[k + 1];
      exchange(x, y);
      v[k] = merged(x), v[k + 1] = merged(y);
    }
  }

  // There must be room for two more vectors.
  static void sort(Word* words, long length) {
    Lanes* const v = (Lanes*)words;
    const long count = (length + 2 * lanes - 1) / (2 * lanes) * 2;
    for (int k = 0; k < 2 * lanes; ++k) words[length + k] = ~(Word)0;
    for (long k = 0; k < count; k += 2) {
      Lanes x = sorted(v[k]), y = partners(sorted(v[k + 1]), lanes - 1);
      exchange(x, y);
      v[k] = merged(x), v[k + 1] = merged(y);
    }
    for (long run = 2; run < count; run *= 2) {
      for (long middle = run; middle < count; middle += 2 * run) {
        const long later = ik_fewer(run, count - middle);
        for (long k = 0; k < later; ++k) {
          Lanes y = partners(v[middle + k], lanes - 1);
          exchange(v[middle - 1 - k], y);
          v[middle + k] = partners(y, lanes - 1);
        }
        merge(v + middle - run, run, run / 2);
        merge(v + middle, later, run / 2);
      }
    }
  }

  // For each word, in sixteenths of a cycle.
  IK_FN long cost(long length) {
    const long levels = 64 - __builtin_clzl(length | 1), slowness = sizeof(Word) == 8 && lanes < 8 ? 3 : 1;
    return (levels * (levels + 1) / 2 + 5 * levels) * 16 * slowness / lanes;
  }
};
