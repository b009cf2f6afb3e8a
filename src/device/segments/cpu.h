// Segments on the CPU. A vector loop computes a window's items, and each piece is then reduced by itself.

template <int size>
IK_FN ik_value ik_full_tree(const ik_args* a, const ik_value* values) {
  if constexpr (size == 1) {
    return *values;
  } else {
    return ik_combine(a, ik_full_tree<size / 2>(a, values), ik_full_tree<size / 2>(a, values + size / 2));
  }
}

// Each set bit of the count is a full subtree, and the smallest lies last.
template <int size = 1>
IK_FN ik_value ik_tree_of(const ik_args* a, const ik_value* values, long count, ik_value rest = {},
                          bool has_rest = false) {
  if (count & size) {
    const ik_value subtree = ik_full_tree<size>(a, values + (count -= size));
    rest = has_rest ? ik_combine(a, subtree, rest) : subtree, has_rest = true;
  }
  if (count == 0) return rest;
  if constexpr (size < 16) {
    return ik_tree_of<2 * size>(a, values, count, rest, has_rest);
  } else {
    ik_value nodes[12];
    int top = 0;
    for (long k = 0; k < count / 16; ++k)
      ik_push(a, nodes, &top, k, ik_full_tree<16>(a, values + 16 * k), !has_rest && k + 1 == count / 16);
    if (has_rest) ik_push(a, nodes, &top, 0, rest, true);
    return nodes[0];
  }
}

IK_ENTRY(ik_segments) {
  IK_BIND(a);
  const ik_offset* const offsets = IK_EXTRA(ik_offset, offsets) + a->v.first_offset;
  ik_value *const results = IK_EXTRA(ik_value, results), *const partials = IK_EXTRA(ik_value, partials);
  alignas(64) ik_value slots[2 * IK_WINDOW];
  ik_stage stage;
  long known = -2, first = 0, last = 0;
  for (long group = begin; group < end; ++group) {
    const long window = group / a->v.columns, column = group % a->v.columns;
    if (window != known) {
      first = window == known + 1 ? last : ik_first_segment(a, offsets, window);
      last = ik_first_segment(a, offsets, window + 1), known = window;
    }
    if (a->v.phase == IK_JOINING) {
      ik_value nodes[64];
      int top = 0;
      const long count = ik_partials_of(offsets, first, last);
      for (long j = 0; j < count; ++j)
        ik_push(a, nodes, &top, j, partials[IK_PARTIAL(window + j, j == 0)], j + 1 == count);
      if (count) results[(last - 1) * a->v.columns + column] = nodes[0];
      continue;
    }
    const ik_share share = ik_share_of(offsets, first, last, window);
    const ik_place row = ik_locate(a, ik_origin(), 0, IK_RANK - 1, column);
    for (long done = 0; done < share.count; done += IK_STAGE) {
      const long count = ik_fewer(IK_STAGE, share.count - done);
      const ik_place line = ik_step(a, row, IK_RANK - 1, share.begin + done);
      ik_fill_stage(a, line, count, &stage);
      IK_SIMD_LOOP for (long j = 0; j < count; ++j) {
        ik_items items = ik_load_staged(a, ik_step(a, line, IK_RANK - 1, j), &stage, j);
        slots[done + j] = ik_body(a, &items);
      }
    }
    for (long k = share.first; k < share.end; ++k) {
      const ik_piece piece = ik_piece_of(offsets, k, window);
      ik_deliver(
          a, results, partials, k, column, window, piece,
          piece.count ? ik_tree_of(a, slots + (piece.begin - share.begin), piece.count) : ik_neutral(a));
    }
  }
}
