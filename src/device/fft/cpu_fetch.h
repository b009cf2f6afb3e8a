// Gives an expression's items to the CPU's FFT, which is built into the library. The last dimension is the
// axis.

extern "C" void isokern_kernel_fault(const char* message);

IK_FN void ik_compute_items(const ik_args* a, ik_place start, int d, long count, ik_item* __restrict items) {
  if (d != IK_FAST) {
    for (long j = 0; j < count; ++j) {
      ik_items x = ik_load(a, ik_step(a, start, d, j));
      items[j] = ik_body(a, &x);
    }
    return;
  }
  ik_stage stage;
  ik_fill_stage(a, start, count, &stage);
  IK_SIMD_LOOP for (long j = 0; j < count; ++j) {
    ik_items x = ik_load_staged(a, ik_step(a, start, IK_FAST, j), &stage, j);
    items[j] = ik_body(a, &x);
  }
}

static void ik_fetch(const ik_args* given, long row, long point, long row_step, long count, ik_item* items) {
  const ik_args copy = *given, *const a = &copy;
  for (long done = 0, taken; done < count; done += taken, row += taken * row_step) {
    const ik_place start = ik_step(a, ik_locate(a, ik_origin(), 0, IK_RANK - 1, row), IK_RANK - 1, point);
    if (row_step == 0) return ik_compute_items(a, start, IK_RANK - 1, count, items);
    const long extent = a->v.extent[IK_RANK - 2];
    taken = row_step == 1 ? ik_fewer(count - done, extent - (IK_RANK > 2 ? row % extent : row)) : 1;
    ik_compute_items(a, start, IK_RANK - 2, taken, items + done);
  }
}

IK_ENTRY(ik_fft) {
  IK_BIND(a);
  typedef bool (*ik_run)(const void*, void*, void*, void*, decltype(&ik_fetch), const ik_args*, long, long);
  if (!((ik_run)a->v.run)(&a->v, ik_extra_plan, ik_extra_table, ik_extra_result, ik_fetch, a, begin, end))
    isokern_kernel_fault("fft: there is no memory left for a tile");
}
