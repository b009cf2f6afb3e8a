// One pass of an FFT on a GPU. A group has a tile of columns. Its threads do a few stages at a time in their
// registers, and between these rounds they trade points through shared memory.

#define IK_TRADE(from, to, is_tile_in_use)                  \
  IK_UNROLL for (int part = 0; part <= IK_SPLITS; ++part) { \
    if (is_tile_in_use || part > 0) IK_BARRIER();           \
    from(tile, held, part);                                 \
    IK_BARRIER();                                           \
    to(pass, tile, held, part);                             \
  }
#define IK_ROUND(before, own, number)                                                  \
  IK_TRADE(ik_put##before, ik_take##own, number > 1 || IK_STAGES_INPUT || is_way_back) \
  ik_compute##own(pass, held);

IK_FN void ik_rounds(ik_pass pass, ik_tile tile, ik_complex* held, bool is_way_back) {
  ik_compute_r0(pass, held);
  IK_LATER_ROUNDS(IK_ROUND)
}

IK_BUSY_KERNEL(IK_THREADS, IK_RESIDENT) ik_fft(IK_PARAMETERS) {
#if IK_ASKS_FOR_SHARED
  extern IK_SHARED ik_cell tile[];
#else
  IK_SHARED ik_cell tile[IK_SHARED_BYTES / sizeof(ik_cell)];
#endif
  IK_BIND(a);
  const ik_pass pass = {a, IK_EXTRA(ik_complex, table), IK_EXTRA(ik_real, result)};
  ik_complex held[IK_HELD];
#if IK_STAGES_INPUT
  ik_fill_tile(pass, tile);
  IK_BARRIER();
  ik_take_r0(pass, tile, held, 0);
#else
  ik_read_r0(pass, held);
#endif
  ik_rounds(pass, tile, held, false);
#if IK_CONVOLVES
  ik_filter(pass, held);
  IK_TRADE(IK_LAST(ik_put), ik_take_r0, true)
  ik_rounds(pass, tile, held, true);
#endif
#if IK_STAGES_OUTPUT
  IK_BARRIER();
  IK_LAST(ik_put)(tile, held, 0);
  IK_BARRIER();
  ik_empty_tile(pass, tile);
#else
  ik_write_points(pass, held);
#endif
}
