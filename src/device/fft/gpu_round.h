// One round. The host repeats this file for each, with the round's number at the end of the names.
//
// Butterfly j of a column takes the points j + q * count, and gives those from its first output on, a span
// apart.

#define IK_COUNT_rN (IK_RADIX / IK_RADIX_rN)
#define IK_OUTPUT_rN(j) ((int)((uint)(j) / IK_SPAN_rN * (IK_SPAN_rN * IK_RADIX_rN) + (uint)(j) % IK_SPAN_rN))
#define IK_TWIDDLE_rN(column, j) \
  (ik_column_at(pass.a, column).twiddle + (ik_index)((uint)(j) % IK_SPAN_rN) * IK_SPAN)

#if !IK_BLOCKS_rN
// For each of this thread's points, which is `z`: point q of butterfly j.
#define IK_EACH_POINT_rN(...)                           \
  IK_SHARE(IK_COUNT_rN, IK_IS_ACROSS_rN, {              \
    IK_UNROLL for (int q = 0; q < IK_RADIX_rN; ++q) {   \
      ik_complex* const z = held + u * IK_RADIX_rN + q; \
      __VA_ARGS__;                                      \
    }                                                   \
  })

IK_FN void ik_read_rN(ik_pass pass, ik_complex* held){
    IK_EACH_POINT_rN(*z = ik_read(pass, ik_column_at(pass.a, column), j + q * IK_COUNT_rN))}

IK_FN void ik_take_rN(ik_pass pass, ik_tile tile, ik_complex* held, int part){IK_EACH_POINT_rN(
    IK_TAKE(*z,
            tile[IK_COUNT_rN % IK_GAP == 0 ? ik_cell_of(column, j) + ik_cell_of(0, q* IK_COUNT_rN)
                                           : ik_cell_of(column, j + q * IK_COUNT_rN)],
            part))}

IK_FN void ik_compute_rN(ik_pass pass, ik_complex* held) {
  enum { size = IK_RADIX_rN };
  IK_SHARE(IK_COUNT_rN, IK_IS_ACROSS_rN, {
    ik_complex* const z = held + u * size;
    const ik_index twiddle = IK_TWIDDLE_rN(column, j);
    IK_STAGES_rN(IK_STAGE)
  })
}

IK_FN void ik_put_rN(ik_tile tile, ik_complex* held, int part) {
  enum { is_linear = IK_SPAN_rN % IK_GAP == 0 || IK_GAP % (IK_SPAN_rN * IK_RADIX_rN) == 0 };
  IK_EACH_POINT_rN(IK_PUT(tile[is_linear ? ik_cell_of(column, IK_OUTPUT_rN(j)) + ik_cell_of(0, q * IK_SPAN_rN)
                                         : ik_cell_of(column, IK_OUTPUT_rN(j) + q * IK_SPAN_rN)],
                          *z, part))
}

#if IK_SPAN_rN == IK_COUNT_rN  // It is the last.
IK_FN void ik_filter(ik_pass pass,
                     ik_complex* held){IK_EACH_POINT_rN(*z = ik_filtered(pass, *z, j + q * IK_SPAN_rN))}

IK_FN void ik_write_points(ik_pass pass, ik_complex* held) {
  IK_EACH_POINT_rN(ik_write(pass, ik_column_at(pass.a, column), j + q * IK_SPAN_rN, *z))
}
#endif

#else
// A large prime's inputs stay in shared memory, and a thread works out one block of its outputs.
#define IK_EACH_BLOCK_rN(...)                                                                    \
  IK_SHARE(IK_COUNT_rN* IK_BLOCKS_rN, 1, {                                                       \
    const int butterfly = (uint)j % IK_COUNT_rN, first = (uint)j / IK_COUNT_rN * IK_PRIME_BLOCK; \
    ik_complex* const z = held + u * 2 * IK_PRIME_BLOCK;                                         \
    __VA_ARGS__                                                                                  \
  })

#define IK_PRIME_STAGE_rN(radix, inner, span, twiddles, roots)                                            \
  if (span > 1) {                                                                                         \
    IK_SHARE(IK_RADIX - IK_COUNT_rN, 1, {                                                                 \
      const ik_tile z = tile + ik_cell_of(column, IK_COUNT_rN + j);                                       \
      *z = ik_times(*z, ik_twiddle(pass.table, twiddles + j / IK_COUNT_rN * IK_TWIDDLE_PITCH(span), span, \
                                   IK_TWIDDLE_rN(column, j % IK_COUNT_rN)));                              \
    })                                                                                                    \
    IK_BARRIER();                                                                                         \
  }                                                                                                       \
  IK_EACH_BLOCK_rN(ik_prime_outputs(tile + ik_cell_of(column, butterfly), IK_COUNT_rN, radix, first,      \
                                    pass.table, roots, z);)

IK_FN void ik_take_rN(ik_pass pass, ik_tile tile, ik_complex* held, int part){
    IK_STAGES_rN(IK_PRIME_STAGE_rN)} IK_FN void ik_compute_rN(ik_pass pass, ik_complex* held) {}

IK_FN void ik_put_rN(ik_tile tile, ik_complex* held, int part) {
  IK_EACH_BLOCK_rN(IK_UNROLL for (int k = 0; k < IK_PRIME_BLOCK; ++k) {
    const ik_tile outputs = tile + ik_cell_of(column, IK_OUTPUT_rN(butterfly));
    if (2 * (first + k) < IK_RADIX_rN) outputs[(first + k) * IK_SPAN_rN] = z[2 * k];
    if (2 * (first + k) < IK_RADIX_rN && first + k > 0)
      outputs[(IK_RADIX_rN - first - k) * IK_SPAN_rN] = z[2 * k + 1];
  })
}
#endif
