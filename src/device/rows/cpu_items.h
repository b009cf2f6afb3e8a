// How a CPU passes over the items of a row, or of a band of neighbouring short rows.

#define IK_ACROSS (IK_FAST < IK_KEPT)

struct ik_band_state {
  ik_place start;
  long rows;
  ik_keeping::ik_values_of<IK_HELD + 48> kept;  // The padding keeps the fields in different cache sets.
  ik_sharing::ik_values_of<IK_ACROSS ? IK_RUN : 1> common;
};

// Calls `work(place, items, kept, common)` for item j of a line. Its items' values are held from `at` on.
template <class Work>
IK_FN auto ik_pass_item(const ik_args* a, ik_band_state& state, ik_place line, const ik_stage& stage, long at,
                        long j, const ik_common_values& of_row, const Work& work) {
  const ik_place p = ik_step(a, line, IK_FAST, j);
  ik_items items = ik_load_staged(a, p, &stage, j);
  ik_kept_values kept = state.kept.get(IK_HELD ? at + j : 0);
  const ik_common_values common = IK_ACROSS ? state.common.get(j) : of_row;
  const auto result = work(p, &items, &kept, &common);
  if (IK_HELD) state.kept.set(at + j, kept);
  return result;
}

// Calls `use(item)`. `item(j)` does the work for one of the line's `count` items.
template <class Work, class Use>
IK_FN void ik_pass_line(const ik_args* a, ik_band_state& state, ik_place line, long count, long at,
                        const Work& work, const Use& use) {
  ik_stage stage;
  ik_fill_stage(a, line, count, &stage);
  const ik_common_values of_row = state.common.get(0);
  use([&](long j) __attribute__((always_inline)) {
    return ik_pass_item(a, state, line, stage, at, j, of_row, work);
  });
}
