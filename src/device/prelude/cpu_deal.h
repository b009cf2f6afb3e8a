// Deals consecutive items out to several arrays in turn, so that a CPU's loop has them in one lane.
// provides: ik_deal
#pragma once

// Shuffles within 16-byte halves are the cheap ones, so the halves cross only once. `v` has one half's lanes
// of vectors.
template <class Vector, class Give>
IK_FN void ik_turn_halves(const Vector* v, const Give& give) {
  if constexpr (sizeof(v[0][0]) == 8) {
    give(0, IK_SHUFFLED(v[0], v[1], 0, 4, 2, 6));
    give(1, IK_SHUFFLED(v[0], v[1], 1, 5, 3, 7));
  } else {
    const auto evens = [](Vector x, Vector y) { return IK_SHUFFLED(x, y, 0, 2, 8, 10, 4, 6, 12, 14); };
    const auto odds = [](Vector x, Vector y) { return IK_SHUFFLED(x, y, 1, 3, 9, 11, 5, 7, 13, 15); };
    const Vector w[] = {evens(v[0], v[1]), odds(v[0], v[1]), evens(v[2], v[3]), odds(v[2], v[3])};
    IK_UNROLL for (int k = 0; k < 2; ++k) give(k, evens(w[k], w[k + 2])), give(k + 2, odds(w[k], w[k + 2]));
  }
}

// to[k][j] = from[j * hands + k], for j below `count` and up to the next multiple of 8.
template <class T, int hands, long room>
IK_FN void ik_deal(T (&to)[hands][room], const T* from, long count) {
  if constexpr (sizeof(T) < 4) {
    for (long j = 0; j < count * hands; ++j) to[j % hands][j / hands] = from[j];
  } else {
    typedef T Vector __attribute__((vector_size(32), aligned(sizeof(T))));
    constexpr int lanes = 32 / sizeof(T), half = lanes / 2;
    for (long j = 0; j < ((count + 7) & -8); j += lanes) {
      IK_UNROLL for (int k = 0; k < hands; k += lanes) {
        Vector low[half], high[half];
        IK_UNROLL for (int r = 0; r < half; ++r) {
          const Vector x = *(const Vector*)(from + (j + r) * hands + k),
                       y = *(const Vector*)(from + (j + half + r) * hands + k);
          if constexpr (lanes == 4) {
            low[r] = IK_SHUFFLED(x, y, 0, 1, 4, 5), high[r] = IK_SHUFFLED(x, y, 2, 3, 6, 7);
          } else {
            low[r] = IK_SHUFFLED(x, y, 0, 1, 2, 3, 8, 9, 10, 11),
            high[r] = IK_SHUFFLED(x, y, 4, 5, 6, 7, 12, 13, 14, 15);
          }
        }
        ik_turn_halves(low, [&](int hand, Vector items) { *(Vector*)&to[k + hand][j] = items; });
        ik_turn_halves(high, [&](int hand, Vector items) { *(Vector*)&to[k + half + hand][j] = items; });
      }
    }
  }
}
