// A matrix times a few vectors on the CPU, by the tree, where its rows lie along the inner axis. A vector's
// lanes are neighbouring subtrees of one result, and two such vectors make one of the next level.

#if IK_LANES == 4
#define IK_EVERY_OTHER(k) k, k + 2, k + 4, k + 6
#elif IK_LANES == 8
#define IK_EVERY_OTHER(k) k, k + 2, k + 4, k + 6, k + 8, k + 10, k + 12, k + 14
#else
#define IK_EVERY_OTHER(k)                                                                                \
  k, k + 2, k + 4, k + 6, k + 8, k + 10, k + 12, k + 14, k + 16, k + 18, k + 20, k + 22, k + 24, k + 26, \
      k + 28, k + 30
#endif
#define IK_LEAF (4 * IK_LANES)
#define IK_EACH_OF_FOUR(i) IK_UNROLL for (int i = 0; i < 4; ++i)

IK_FN ik_vector ik_pairs(ik_vector x, ik_vector y) {
#if IK_LANES == 8 && IK_VALUE_BYTES == 4
  // With AVX2, shuffles within 16-byte halves are the cheap ones.
  typedef double Quarters __attribute__((vector_size(32)));
  const Quarters sums =
      (Quarters)(IK_SHUFFLED(x, y, 0, 2, 8, 10, 4, 6, 12, 14) + IK_SHUFFLED(x, y, 1, 3, 9, 11, 5, 7, 13, 15));
  return (ik_vector)IK_SHUFFLED(sums, sums, 0, 2, 1, 3);
#elif IK_LANES == 4 && IK_VALUE_BYTES == 8
  const ik_vector sums = IK_SHUFFLED(x, y, 0, 4, 2, 6) + IK_SHUFFLED(x, y, 1, 5, 3, 7);
  return IK_SHUFFLED(sums, sums, 0, 2, 1, 3);
#else
  return IK_SHUFFLED(x, y, IK_EVERY_OTHER(0)) + IK_SHUFFLED(x, y, IK_EVERY_OTHER(1));
#endif
}

IK_FN ik_vector ik_fours(const ik_vector* v) { return ik_pairs(ik_pairs(v[0], v[1]), ik_pairs(v[2], v[3])); }

// Of four rows. The inner axis has at least a vector's items.
IK_FN ik_vector ik_dots(const ik_args* a, const ik_tile* tile, long row, long column) {
  const auto products = [&](int i, long k) IK_INLINED {
    return ik_load_lanes(a, tile, IK_LEFT, true, ik_fewer(row + i, tile->rows - 1), k) *
           ik_load_lanes(a, tile, IK_RIGHT, true, column, k);
  };
  const ik_vector nothing = -ik_vector{};
  ik_vector waiting[64][4], sums[4], leaf[4];
  const long ahead = ik_fewer(1024 / IK_VALUE_BYTES, tile->end - tile->first),
             wrapped = tile->first + ahead - tile->end;
  long count = 0, k = tile->first;
  for (; k + IK_LEAF <= tile->end; k += IK_LEAF, ++count) {
    const bool is_near_end = k + ahead >= tile->end;
    IK_EACH_OF_FOUR(i) {
      IK_UNROLL for (int j = 0; j < IK_LEAF; j += 64 / IK_VALUE_BYTES) __builtin_prefetch(ik_address(
          a, tile, IK_LEFT, row + i + (is_near_end ? 4 : 0), k + j + (is_near_end ? wrapped : ahead)));
      IK_EACH_OF_FOUR(q) leaf[q] = products(i, k + q * IK_LANES);
      sums[i] = ik_fours(leaf);
    }
    int level = 0;
    IK_NO_UNROLL for (; count >> level & 1; ++level) {
      IK_EACH_OF_FOUR(i) sums[i] = ik_pairs(waiting[level][i], sums[i]);
    }
    IK_EACH_OF_FOUR(i) waiting[level][i] = sums[i];
  }

  // The last products are stored so that they end where the padding begins.
  ik_vector last[4][5];
  IK_EACH_OF_FOUR(i) { IK_EACH_OF_FOUR(q) last[i][q + 1] = nothing; }
  IK_NO_UNROLL for (long next = k; next < tile->end; next += IK_LANES) {
    const long from = ik_fewer(next, tile->end - IK_LANES);
    IK_EACH_OF_FOUR(i) {
      const ik_vector some = products(i, from);
      __builtin_memcpy((ik_value*)(last[i] + 1) + (from - k), &some, sizeof some);
    }
  }
  IK_EACH_OF_FOUR(i) sums[i] = ik_fours(last[i] + 1);
  IK_NO_UNROLL for (int level = 0; count >> level; ++level) {
    const bool waits = count >> level & 1;
    IK_EACH_OF_FOUR(i) sums[i] = waits ? ik_pairs(waiting[level][i], sums[i]) : ik_pairs(sums[i], nothing);
  }
  ik_vector totals = ik_fours(sums);
  IK_UNROLL for (int lanes = IK_LANES; lanes > 4; lanes /= 2) totals = ik_pairs(totals, totals);
  return totals;
}

IK_ENTRY(ik_product) {
  IK_BIND(a);
  for (long group = begin; group < end; ++group) {
    const ik_tile tile = ik_tile_of(a, IK_EXTRA(ik_result, results), group);
    for (long row = 0; row < tile.rows; row += 4) {
      for (long column = 0; column < tile.columns; ++column) {
        const ik_vector totals = ik_dots(a, &tile, row, column);
        IK_EACH_OF_FOUR(i) {
          if (row + i < tile.rows) *ik_result_at(a, &tile, row + i, column) = totals[i];
        }
      }
    }
  }
}
