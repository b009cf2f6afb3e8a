// A pass's stages on one vector of columns. They work in place, on points that start out in digit-reversed
// order.

constexpr long nearest_cache_points = (16 << 10) / sizeof(ik_complex);

/// Point j of a tile's transforms takes the twiddles numbered `first + j * span`.
struct Phase {
  ik_table table;
  long first, span;
  bool rises;  ///< from lane to lane

  __attribute__((always_inline)) ik_complex twiddle(const Stage& stage, int q, long j) const {
    const long at = stage.twiddles + (q - 1) * IK_TWIDDLE_PITCH(stage.span), k = first + j * span;
    return rises ? twiddles(table, at, stage.span, k) : ik_twiddle(table, at, stage.span, k);
  }
};

/// Each `radix` neighbouring transforms of `span` points become one.
template <int radix, bool has_twiddles>
void small_stage(ik_complex* __restrict points, long count, long span, const Stage stage, const Phase phase) {
  for (long j = 0; j < span; ++j) {
    ik_complex w[radix], z[radix];
    IK_UNROLL for (int q = 1; q < radix; ++q) w[q] = has_twiddles ? phase.twiddle(stage, q, j) : ik_zero();
    for (ik_complex* at = points + j; at < points + count; at += radix * span) {
      IK_UNROLL for (int q = 0; q < radix; ++q) z[q] =
          has_twiddles && q > 0 ? ik_times(at[q * span], w[q]) : at[q * span];
      ik_butterfly(z, radix, phase.table, stage.roots);
      IK_UNROLL for (int q = 0; q < radix; ++q) at[q * span] = z[q];
    }
  }
}

void prime_stage(ik_complex* points, long count, long span, const Stage& stage, const Phase& phase) {
  const int radix = int(stage.radix);
  for (long j = 0; j < span; ++j) {
    for (ik_complex* at = points + j; at < points + count; at += radix * span) {
      ik_complex z[IK_MOST_RADIX], out[2 * prime_block] = {};
      for (int q = 0; q < radix; ++q)
        z[q] = stage.span > 1 && q > 0 ? ik_times(at[q * span], phase.twiddle(stage, q, j)) : at[q * span];
      for (int first = 0; 2 * first < radix; first += prime_block) {
        ik_prime_outputs(z, 1, radix, first, phase.table, stage.roots, out);
        IK_UNROLL for (int k = 0; k < prime_block; ++k) {
          if (2 * (first + k) < radix) at[(first + k) * span] = out[2 * k];
          if (2 * (first + k) < radix && first + k > 0) at[(radix - first - k) * span] = out[2 * k + 1];
        }
      }
    }
  }
}

template <int radix, int... others>
void run_stage(ik_complex* points, long count, const Stage& stage, const Phase& phase) {
  if (stage.radix == radix)
    return (stage.span > 1 ? small_stage<radix, true>
                           : small_stage<radix, false>)(points, count, stage.span / phase.span, stage, phase);
  if constexpr (sizeof...(others) > 0) return run_stage<others...>(points, count, stage, phase);
  prime_stage(points, count, stage.span / phase.span, stage, phase);
}

/// Depth first, until the points fit the nearest cache.
void run_stages(ik_complex* points, long count, const Stage* first, const Stage* last, const Phase& phase) {
  if (count > nearest_cache_points && last - first > 1) {
    const long part = count / last[-1].radix;
    for (long at = 0; at < count; at += part) run_stages(points + at, part, first, last - 1, phase);
    first = last - 1;
  }
  for (; first < last; ++first) run_stage<4, 2, 3, 5, 7, 11, 13>(points, count, *first, phase);
}
