// Segments on a GPU. A group computes a window's items into shared memory. One thread then reduces each
// piece of up to IK_SHORT items. A longer one is listed, and shared among IK_TEAM threads.

#define IK_SHORT 64
#define IK_TEAM (IK_WINDOW / IK_SHORT)

// The tree over `count` values, from 1 to 8, that lie `stride` apart.
IK_FN ik_value ik_tree_of_8(const ik_args* a, IK_LOCAL const ik_value* slots, int first, int count,
                            int stride) {
  ik_value values[8];
  IK_UNROLL for (int k = 0; k < 8; ++k) {
    if (k == 0 || k < count) values[k] = slots[IK_PADDED(first + k * stride)];
    ik_join_after(a, values, k, count);
  }
  return values[0];
}

// The same for any count. It uses up the values.
IK_FN ik_value ik_tree_of(const ik_args* a, IK_LOCAL ik_value* slots, int first, int count, int stride) {
  for (; count > 8; count = (count + 7) / 8, stride *= 8) {
    int k = 0;
    for (; k + 8 <= count; k += 8)
      slots[IK_PADDED(first + k * stride)] = ik_tree_of_8(a, slots, first + k * stride, 8, stride);
    if (k < count)
      slots[IK_PADDED(first + k * stride)] = ik_tree_of_8(a, slots, first + k * stride, count - k, stride);
  }
  return ik_tree_of_8(a, slots, first, count, stride);
}

IK_KERNEL(IK_THREADS) ik_segments(IK_PARAMETERS) {
  IK_SHARED ik_value slots[IK_PADDED(2 * IK_WINDOW)];
  IK_SHARED uint listed, list[2 * IK_TEAM];
  IK_BIND(a);
  IK_GLOBAL const ik_offset* const offsets = IK_EXTRA(ik_offset, offsets) + a->v.first_offset;
  IK_GLOBAL ik_value *const results = IK_EXTRA(ik_value, results), *const partials =
                                                                       IK_EXTRA(ik_value, partials);
  IK_GLOBAL const long* const firsts = IK_EXTRA(long, firsts);
  const long window = IK_GROUP / (uint)a->v.columns, column = IK_GROUP - window * a->v.columns;
  const ik_share share = ik_share_of(offsets, firsts[window], firsts[window + 1], window);
  const ik_place line =
      ik_step(a, ik_locate(a, ik_origin(), 0, IK_RANK - 1, column), IK_RANK - 1, share.begin);
  if (IK_THREAD == 0) listed = 0;
  for (int first = IK_THREAD; first < share.count; first += IK_THREADS * IK_DEPTH) {
    ik_value values[IK_DEPTH];
    IK_UNROLL for (int d = 0; d < IK_DEPTH; ++d) {
      const int j = first + d * IK_THREADS;
      ik_items items = ik_load(a, ik_step(a, line, IK_RANK - 1, j < share.count ? j : first));
      values[d] = ik_body(a, &items);
    }
    IK_UNROLL for (int d = 0; d < IK_DEPTH; ++d) {
      if (first + d * IK_THREADS < share.count) slots[IK_PADDED(first + d * IK_THREADS)] = values[d];
    }
  }
  IK_BARRIER();

  for (long k = share.first + IK_THREAD; k < share.end; k += IK_THREADS) {
    const ik_piece piece = ik_piece_of(offsets, k, window);
    if (piece.count > IK_SHORT) {
      list[ik_count_one(&listed)] = (uint)(k - share.first);
    } else {
      ik_deliver(a, results, partials, k, column, window, piece,
                 piece.count ? ik_tree_of(a, slots, (int)(piece.begin - share.begin), (int)piece.count, 1)
                             : ik_neutral(a));
    }
  }
  IK_BARRIER();
  for (uint t = IK_THREAD; t < listed * IK_TEAM; t += IK_THREADS) {
    const ik_piece piece = ik_piece_of(offsets, share.first + list[t / IK_TEAM], window);
    const int skipped = t % IK_TEAM * IK_SHORT, at = (int)(piece.begin - share.begin) + skipped;
    if (skipped < piece.count)
      slots[IK_PADDED(at)] = ik_tree_of(a, slots, at, (int)ik_fewer(IK_SHORT, piece.count - skipped), 1);
  }
  IK_BARRIER();
  for (uint t = IK_THREAD; t < listed; t += IK_THREADS) {
    const ik_piece piece = ik_piece_of(offsets, share.first + list[t], window);
    ik_deliver(a, results, partials, share.first + list[t], column, window, piece,
               ik_tree_of(a, slots, (int)(piece.begin - share.begin),
                          (int)(piece.count + IK_SHORT - 1) / IK_SHORT, IK_SHORT));
  }
}

// Finds each window's first segment beforehand, since a search would keep a whole group waiting.
IK_KERNEL(IK_THREADS) ik_find_segments(IK_PARAMETERS) {
  IK_BIND(a);
  const long window = (long)IK_GROUP * IK_THREADS + IK_THREAD;
  if (window <= a->v.windows) IK_EXTRA(long, firsts)
  [window] = ik_first_segment(a, IK_EXTRA(ik_offset, offsets) + a->v.first_offset, window);
}

// A group of IK_TEAM threads joins a window of partials at a time.
IK_KERNEL(IK_TEAM) ik_join_segments(IK_PARAMETERS) {
  IK_SHARED ik_value slots[IK_PADDED(IK_WINDOW)];
  IK_BIND(a);
  IK_GLOBAL const long* const firsts = IK_EXTRA(long, firsts);
  const long window = IK_GROUP / (uint)a->v.columns, column = IK_GROUP - window * a->v.columns;
  const long total =
      ik_partials_of(IK_EXTRA(ik_offset, offsets) + a->v.first_offset, firsts[window], firsts[window + 1]);
  ik_value nodes[40];
  int top = 0;
  for (long done = 0; done < total; done += IK_WINDOW) {
    const int count = (int)ik_fewer(IK_WINDOW, total - done), at = IK_THREAD * IK_SHORT;
    for (int j = IK_THREAD; j < count; j += IK_TEAM)
      slots[IK_PADDED(j)] = IK_EXTRA(ik_value, partials)[IK_PARTIAL(window + done + j, done + j == 0)];
    IK_BARRIER();
    if (at < count) slots[IK_PADDED(at)] = ik_tree_of(a, slots, at, (int)ik_fewer(IK_SHORT, count - at), 1);
    IK_BARRIER();
    if (IK_THREAD == 0) {
      const ik_value value = ik_tree_of(a, slots, 0, (count + IK_SHORT - 1) / IK_SHORT, IK_SHORT);
      ik_push(a, nodes, &top, done / IK_WINDOW, value, done + count == total);
    }
    IK_BARRIER();
  }
  if (IK_THREAD == 0 && total)
    IK_EXTRA(ik_value, results)[(firsts[window + 1] - 1) * a->v.columns + column] = nodes[0];
}
