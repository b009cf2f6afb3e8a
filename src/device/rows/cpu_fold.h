// One fold of a row or a band on the CPU. Each fold has its own copy of this.

template <int bunch>
IK_FN void ik_fill(const ik_args* a, ik_band_state& state, ik_place line, long count, long held_at,
                   ik_band& out, long at) {
  ik_pass_line<bunch>(
      a, state, line, count, held_at,
      [&](ik_place, ik_items* items, ik_kept_values* kept, const ik_common_values* common)
          IK_INLINED { return ik_start(a, items, kept, common); },
      [&](long j, const auto& item)
          IK_INLINED { out.set(at / bunch + j, ik_bunch<bunch>(a, j * bunch, item)); });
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
    ik_fill<1>(a, state, ik_locate(a, state.start, IK_KEPT, IK_RANK, k), state.rows, k * IK_BAND, out, 0);
  });
  IK_SIMD_LOOP for (long j = 0; j < state.rows; ++j) ik_finish_row(a, state, j, nodes[0].get(j));
#else
  ik_tree tree;
  ik_reduce_along(
      a, ik_arg, 0, a->v.length, tree, [&](long first, long count, ik_band& out, auto bunch) IK_INLINED {
        ik_each_line(a, state.start, first, count, [&](ik_place p, long piece, long done) IK_INLINED {
          ik_fill<decltype(bunch)::items>(a, state, p, piece, first + done, out, done);
        });
      });
  ik_finish_row(a, state, 0, tree.total(a));
#endif
}
