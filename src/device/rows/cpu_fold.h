// One fold of a row or a band on the CPU. Each fold has its own copy of this.

template <class Use>
IK_FN void ik_read_line(const ik_args* a, ik_band_state& state, ik_place line, long count, long held_at,
                        const Use& use) {
  ik_pass_line(
      a, state, line, count, held_at,
      [&](ik_place, ik_items* items, ik_kept_values* kept, const ik_common_values* common)
          IK_INLINED { return ik_start(a, items, kept, common); },
      use);
}

IK_FN void ik_finish_row(const ik_args* a, ik_band_state& state, long row, ik_value total) {
  ik_common_values common = state.common.get(row);
  ik_finish(a, total, &common);
  state.common.set(row, common);
}

IK_FN void ik_fold(const ik_args* a, void* const* ik_arg, ik_band_state& state) {
#if IK_ACROSS
  ik_band nodes[7];  // These rows have fewer than 64 items.
  ik_reduce_across(a, a->v.length, state.rows, nodes, [&](long k, ik_band& out) IK_INLINED {
    ik_read_line(a, state, ik_locate(a, state.start, IK_KEPT, IK_RANK, k), state.rows, k * IK_BAND,
                 [&](const auto& item)
                     IK_INLINED { IK_SIMD_LOOP for (long j = 0; j < state.rows; ++j) out.set(j, item(j)); });
  });
  IK_SIMD_LOOP for (long j = 0; j < state.rows; ++j) ik_finish_row(a, state, j, nodes[0].get(j));
#else
  ik_tree tree;
  ik_reduce_along(a, ik_arg, 0, a->v.length, tree, [&](long first, long count, const auto& take) IK_INLINED {
    ik_each_line(a, state.start, first, count, [&](ik_place p, long piece, long done) IK_INLINED {
      ik_read_line(a, state, p, piece, first + done, [&](const auto& item) IK_INLINED {
        take(done, piece, item, [&](long j) IK_INLINED {
          if (!ik_is_later_pass || !IK_HELD) ik_prefetch(a, ik_step(a, p, IK_FAST, j));
        });
      });
    });
  });
  ik_finish_row(a, state, 0, tree.total(a));
#endif
}
