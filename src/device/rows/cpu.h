// Folds and a map over rows, on the CPU. A thread does all the passes over one row while that is in its
// cache. Short rows are taken in bands, with vectors across them.

IK_FN void ik_write_line(const ik_args* a, ik_band_state& state, ik_place line, long count, long held_at) {
  ik_pass_line(
      a, state, line, count, held_at,
      [&](ik_place p, ik_items* items, ik_kept_values* kept, const ik_common_values* common) IK_INLINED {
        ik_output(a, items, kept, common);
        ik_store(a, p, items);
        return 0;
      },
      [&](const auto& item) IK_INLINED { IK_SIMD_LOOP for (long j = 0; j < count; ++j) item(j); });
}

IK_ENTRY(ik_rows) {
  IK_BIND(a);
  const long width = IK_ACROSS ? a->v.extent[IK_FAST] : 1, bands = (width + IK_BAND - 1) / IK_BAND;
  const long last = ik_fewer(end * a->v.group_rows, a->v.rows / width * bands);
  ik_band_state state;
  for (long part = begin * a->v.group_rows; part < last; ++part) {
    const long column = part % bands * IK_BAND;
    state.start = ik_locate(a, ik_origin(), 0, IK_KEPT, part / bands * width + column);
    state.rows = ik_fewer(IK_BAND, width - column);
#define IK_FOLD(name) ik_##name::ik_fold(a, ik_arg, state);
    IK_FOLDS(IK_FOLD)
#if IK_REDUCES
    ik_write_line(a, state, state.start, state.rows, 0);
#elif IK_ACROSS
    for (long k = 0; k < a->v.length; ++k)
      ik_write_line(a, state, ik_locate(a, state.start, IK_KEPT, IK_RANK, k), state.rows, k * IK_BAND);
#else
    for (long first = 0; first < a->v.length; first += IK_STAGE) {
      ik_each_line(a, state.start, first, ik_fewer(IK_STAGE, a->v.length - first),
                   [&](ik_place p, long count, long done)
                       IK_INLINED { ik_write_line(a, state, p, count, first + done); });
    }
#endif
  }
}
