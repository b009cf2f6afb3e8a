// A sort on the CPU. Short rows are each sorted by one thread. In a longer one, a pass moves items by one
// digit: threads count spans, the host scans the counts, and threads move their spans. The host makes such a
// pass for each digit from the lowest, or a single one that leaves buckets: by the highest digit, or where
// that is uneven, by splitters from a sample. `ik_finish` sorts each bucket on one thread.

#if IK_CARRIES
#define IK_SOURCE \
  ik_items_at { IK_KEYS, IK_NUMBERS ? nullptr : IK_VALUES }
#define IK_TARGET \
  ik_items_at { IK_SORTED_KEYS, IK_SORTED_VALUES }
#else
#define IK_SOURCE \
  ik_items_at { IK_KEYS, nullptr }
#define IK_TARGET \
  ik_items_at { IK_SORTED_KEYS, nullptr }
#endif

#if IK_ROWS_ONLY

// A group takes IK_SPAN rows. Its scratch has `slots` each of words, keys, unwanted keys and values.
IK_ENTRY(ik_sort_rows) {
  IK_BIND(a);
  const long slots = a->v.slots, slot_bytes = 8 + 2 * sizeof(ik_key) + IK_CARRIES * sizeof(ik_value);
  ulong* const words = (ulong*)(IK_EXTRA(char, scratch) + begin * slots * slot_bytes);
  ik_key *const keys = (ik_key*)(words + slots), *const unwanted = keys + slots;
  const ik_items_at spare = {keys, (ik_value*)(unwanted + slots)};
  for (long row = begin * IK_SPAN; row < ik_fewer(end * IK_SPAN, IK_ROWS); ++row) {
    ik_items_at to = IK_TARGET.after(row * IK_LENGTH);
    if (!IK_WRITES_KEYS) to.keys = unwanted;
    ik_sort_alone(IK_SOURCE.after(row * IK_LENGTH), to, spare, IK_LENGTH, IK_FLIP, {words, 8 * slots});
  }
}

#else

IK_ENTRY(ik_survey) {
  IK_BIND(a);
  for (long span = begin; span < end; ++span) {
    IK_EXTRA(ulong, survey)
    [span] = ik_varying_bits(IK_KEYS + span * IK_SPAN, ik_fewer(IK_SPAN, IK_LENGTH - span * IK_SPAN),
                             IK_KEYS[0], IK_FLIP);
  }
}

IK_ENTRY(ik_sample) {
  IK_BIND(a);
  for (long row = begin; row < end; ++row)
    ik_choose_splitters(IK_KEYS + row * IK_LENGTH, IK_LENGTH, IK_FLIP,
                        IK_EXTRA(ik_order, survey) + row * IK_RADIX, IK_RADIX);
}

#define IK_DIGITS_OF(row)                                                                                 \
  ik_digits {                                                                                             \
    IK_FLIP, IK_SHIFT, IK_EXTRA(ik_order, survey) ? IK_EXTRA(ik_order, survey) + (row)*IK_RADIX : nullptr \
  }

IK_ENTRY(ik_prepare) {
  IK_BIND(a);
  for (long group = begin; group < end; ++group) {
    const long row = group / IK_SPANS, span = group % IK_SPANS, first = span * IK_SPAN;
    uint counts[2][IK_RADIX] = {};  // Two sets, so that a run of one digit does not wait on one counter.
    ik_each_digit(IK_KEYS + row * IK_LENGTH + first, 0, ik_fewer(IK_SPAN, IK_LENGTH - first),
                  IK_DIGITS_OF(row), [&](long k, uint digit) IK_INLINE { ++counts[k & 1][digit]; });
    for (uint digit = 0; digit < IK_RADIX; ++digit)
      IK_EXTRA(long, shares)[ik_count_index(a, row, digit, span)] = counts[0][digit] + counts[1][digit];
  }
}

IK_ENTRY(ik_scatter) {
  IK_BIND(a);
  ik_items_at to = IK_TARGET;
  if (!IK_WRITES_KEYS) to.keys = nullptr;
  for (long group = begin; group < end; ++group) {
    const long row = group / IK_SPANS, span = group % IK_SPANS;
    long starts[IK_RADIX];
    for (uint digit = 0; digit < IK_RADIX; ++digit)
      starts[digit] = IK_EXTRA(long, shares)[ik_count_index(a, row, digit, span)];
    ik_move_by_lines(IK_SOURCE.after(row * IK_LENGTH), span * IK_SPAN,
                     ik_fewer((span + 1) * IK_SPAN, IK_LENGTH), to, starts, IK_DIGITS_OF(row));
  }
}

IK_ENTRY(ik_finish) {
  IK_BIND(a);
  alignas(64) char words[128 << 10];
  for (long bucket = begin; bucket < end; ++bucket) {
    const long* const starts = IK_EXTRA(long, shares) + bucket * IK_SPANS;
    const long length = (bucket + 1 < IK_ROWS * IK_RADIX ? starts[IK_SPANS] : IK_ROWS * IK_LENGTH) - *starts;
    const ik_items_at from = IK_SOURCE.after(*starts);
    ik_sort_alone(from, IK_TARGET.after(*starts), from, length, IK_FLIP, {words, sizeof words});
  }
}

#endif
