// A group's columns in shared memory, and the copies between there and the rows.

#if IK_SPLITS
typedef ik_real ik_cell;
#define IK_PUT(cell, z, part) cell = (part) ? (z).y : (z).x
#define IK_TAKE(z, cell, part) *((part) ? &(z).y : &(z).x) = cell
#else
typedef ik_complex ik_cell;
#define IK_PUT(cell, z, part) cell = z
#define IK_TAKE(z, cell, part) z = cell
#endif
typedef IK_LOCAL ik_cell* ik_tile;

// The gaps keep a warp's points in different banks.
IK_FN int ik_cell_of(int column, int point) {
  return column * IK_PITCH + point + (int)((uint)point / IK_GAP);
}

// Runs the statements for this thread's share of `count` things in each column: its u-th is j of `column`.
#define IK_SHARE(count, is_across, ...) IK_SHARE_OF(IK_WIDTH, count, is_across, __VA_ARGS__)
#define IK_SHARE_OF(width, count, is_across, ...)                                         \
  IK_UNROLL for (int u = 0; u < ((width) * (count) + IK_THREADS - 1) / IK_THREADS; ++u) { \
    const uint work = IK_THREAD + u * IK_THREADS;                                         \
    if ((u + 1) * IK_THREADS > (width) * (count) && work >= (width) * (count)) continue;  \
    const int column = is_across ? IK_REMAINDER(width) : IK_QUOTIENT(count);              \
    const int j = is_across ? IK_QUOTIENT(width) : IK_REMAINDER(count);                   \
    __VA_ARGS__                                                                           \
  }
// Of `work`, in forms that show the compiler what stays the same from one u to the next.
#define IK_QUOTIENT(n)                                                \
  (IK_THREADS % (n) == 0   ? IK_THREAD / (n) + u * (IK_THREADS / (n)) \
   : (n) % IK_THREADS == 0 ? u * IK_THREADS / (n)                     \
                           : work / (n))
#define IK_REMAINDER(n)                                       \
  (IK_THREADS % (n) == 0   ? IK_THREAD % (n)                  \
   : (n) % IK_THREADS == 0 ? IK_THREAD + u * IK_THREADS % (n) \
                           : work % (n))

#if IK_STAGES_INPUT
IK_FN void ik_fill_tile(ik_pass pass, ik_tile tile) {
  IK_SHARE(IK_RADIX, (IK_HAS_INNER || IK_COLUMNS > 1),
           tile[ik_cell_of(column, j)] = ik_read(pass, ik_column_at(pass.a, column), j);)
}
#endif

#if IK_PAIRS_COLUMNS
IK_FN void ik_empty_tile(ik_pass pass, ik_tile tile) {
  IK_SHARE_OF(IK_OWN_WIDTH, IK_RADIX, 1, {
    const ik_column to = ik_column_at(pass.a, column);
    const int opposite = to.output > 0 ? IK_RADIX - 1 - j : j > 0 ? IK_RADIX - j : 0;
    ik_write_untangled(pass, to, to.output + (ik_index)j * IK_SPAN, tile[ik_cell_of(column, j)],
                       tile[ik_cell_of(column + IK_OWN_WIDTH, opposite)]);
  })
}
#elif IK_UNTANGLES
// The middle points come last, so that the shares of the others come out even.
IK_FN void ik_empty_tile(ik_pass pass, ik_tile tile) {
  IK_SHARE((IK_RADIX + 1) / 2, IK_HAS_INNER, {
    const ik_column to = ik_column_at(pass.a, column);
    ik_write_untangled(pass, to, j, tile[ik_cell_of(column, j)],
                       tile[ik_cell_of(column, j > 0 ? IK_RADIX - j : 0)]);
  })
  if (IK_RADIX % 2 != 0) return;
  IK_SHARE(1, 1, {
    const ik_complex middle = tile[ik_cell_of(column, IK_RADIX / 2)];
    ik_write_untangled(pass, ik_column_at(pass.a, column), IK_RADIX / 2, middle, middle);
  })
}
#elif IK_STAGES_OUTPUT
IK_FN void ik_empty_tile(ik_pass pass, ik_tile tile) {
  IK_SHARE((IK_CONVOLVES ? IK_ROUGH : IK_RADIX), (IK_HAS_INNER || IK_SPAN > 1),
           ik_write(pass, ik_column_at(pass.a, column), j, tile[ik_cell_of(column, j)]);)
}
#endif

// One stage of a round, on the `size` points at `z`. `inner` is the product of the round's earlier radices.
#define IK_STAGE(radix, inner, span, twiddles, roots)                                                     \
  {                                                                                                       \
    ik_complex next[size];                                                                                \
    IK_UNROLL for (int b = 0; b < size / radix; ++b) {                                                    \
      ik_complex y[radix];                                                                                \
      IK_UNROLL for (int q = 0; q < radix; ++q) {                                                         \
        y[q] = z[b + q * (size / radix)];                                                                 \
        if (span > 1 && q > 0)                                                                            \
          y[q] = ik_times(y[q], ik_twiddle(pass.table, twiddles + (q - 1) * IK_TWIDDLE_PITCH(span), span, \
                                           twiddle + b % inner * (span / inner)));                        \
      }                                                                                                   \
      ik_butterfly(y, radix, pass.table, roots);                                                          \
      IK_UNROLL for (int q = 0; q < radix; ++q) next[(b / inner * radix + q) * inner + b % inner] = y[q]; \
    }                                                                                                     \
    IK_UNROLL for (int q = 0; q < size; ++q) z[q] = next[q];                                              \
  }
