// How a CPU passes over the items of a row, or of a band of neighbouring short rows.

#define IK_ACROSS (IK_FAST < IK_KEPT)

struct ik_band_state {
  ik_place start;
  long rows;
  ik_keeping::ik_values_of<IK_HELD + 48> kept;  // The padding keeps the fields in different cache sets.
  ik_sharing::ik_values_of<IK_ACROSS ? IK_RUN : 1> common;
};

// Calls `work(j, place, items, kept, common)` along a line. Its items' values are held from `at` on.
template <class Work>
IK_FN void ik_pass_line(const ik_args* a, ik_band_state& state, ik_place line, long count, long at,
                        const Work& work) {
  ik_stage stage;
  ik_fill_stage(a, line, count, &stage);
  const ik_common_values of_row = state.common.get(0);
  IK_SIMD_LOOP for (long j = 0; j < count; ++j) {
    const ik_place p = ik_step(a, line, IK_FAST, j);
    ik_items items = ik_load_staged(a, p, &stage, j);
    ik_kept_values kept = state.kept.get(IK_HELD ? at + j : 0);
    const ik_common_values common = IK_ACROSS ? state.common.get(j) : of_row;
    work(j, p, &items, &kept, &common);
    if (IK_HELD) state.kept.set(at + j, kept);
  }
}
