// A radix sort on the CPU. Rows of up to IK_DEPTH items are each sorted by one thread. In a longer one, a
// pass moves items by one digit: threads count spans, the host scans the counts, and threads move their
// spans. The host makes such a pass for each digit from the lowest, or one for the highest. That one leaves
// buckets which fit the cache, and `ik_finish` sorts each of those on one thread, by a network if that is
// faster.

#define IK_FEW_ITEMS (IK_PLACES * 16)  // Up to here, comparing every pair is faster than the passes.
#define IK_CACHED_ITEMS (1 << 16)      // Up to here, items are written straight to their places.
#define IK_LINE 32                     // Beyond, each digit collects this many and writes them together.
#define IK_INLINE __attribute__((always_inline))

struct ik_items_at {
  ik_key* keys;
  ik_value* values;  // As a source, null stands for the items' indices.
  IK_INLINE ik_items_at after(long count) const { return {keys + count, values ? values + count : nullptr}; }
  IK_INLINE void put(long at, ik_items_at from, long k) const {
    keys[at] = from.keys[k];
    if (IK_CARRIES) values[at] = from.values ? from.values[k] : (ik_value)k;
  }
  IK_INLINE void put_many(long at, ik_items_at from, long k, long count) const {
    if (keys) __builtin_memcpy(keys + at, from.keys + k, count * sizeof(ik_key));
    if (IK_CARRIES) __builtin_memcpy(values + at, from.values + k, count * sizeof(ik_value));
  }
  IK_INLINE void prefetch(long at, long count) const {
    for (long k = 0; k < count && keys; k += 64 / sizeof(ik_key)) IK_PREFETCH(keys + at + k);
    for (long k = 0; k < count && IK_CARRIES; k += 64 / sizeof(ik_value)) IK_PREFETCH(values + at + k);
  }
};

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

IK_FN ik_order ik_varying_bits(const ik_key* keys, long length, ik_key model, ik_order flip) {
  ik_order bits = 0;
  for (long k = 0; k < length; ++k) bits |= ik_order_of(keys[k], flip) ^ ik_order_of(model, flip);
  return bits;
}

// Calls `visit(k, digit)` for each key in order. The digits are worked out in vectors beforehand.
template <class Visit>
IK_FN void ik_each_digit(const ik_key* keys, long first, long end, ik_order flip, uint shift,
                         const Visit& visit) {
  uint digits[128];
  for (; first < end; first += 128) {
    const long count = ik_fewer(128, end - first);
    IK_SIMD_LOOP for (long j = 0; j < count; ++j) digits[j] = ik_digit_of(keys[first + j], flip, shift);
    _Pragma("GCC unroll 4") for (long j = 0; j < count; ++j) visit(first + j, digits[j]);
  }
}

// Moves the items [first, end) to the places that begin at `starts`. Writing to 256 places at once would
// thrash the cache, so items wait until they fill a line.
IK_CALLED void ik_move_by_lines(ik_items_at from, long first, long end, ik_items_at to, const long* starts,
                                ik_order flip, uint shift) {
  alignas(64) ik_key keys[IK_RADIX * IK_LINE];
  alignas(64) ik_value values[IK_CARRIES ? IK_RADIX * IK_LINE : 1];
  const ik_items_at lines{keys, values};
  ulong next[IK_RADIX];
  __builtin_memcpy(next, starts, sizeof next);
  ik_each_digit(from.keys, first, end, flip, shift, [&](long k, ulong digit) IK_INLINE {
    const ulong at = next[digit]++;
    lines.put(digit * IK_LINE + at % IK_LINE, from, k);
    if (__builtin_expect((at + 1) % IK_LINE != 0, 1)) return;
    const long line = at + 1 - IK_LINE, start = starts[digit];
    if (line >= start) {
      to.put_many(line, lines, digit * IK_LINE, IK_LINE);
    } else {
      to.put_many(start, lines, digit * IK_LINE + start - line, at + 1 - start);
    }
    to.prefetch(at + 1, IK_LINE);
  });
  for (uint digit = 0; digit < IK_RADIX; ++digit) {
    const long left = ik_fewer(next[digit] % IK_LINE, next[digit] - starts[digit]), at = next[digit] - left;
    to.put_many(at, lines, digit * IK_LINE + at % IK_LINE, left);
  }
}

IK_FN void ik_sort_few(ik_items_at from, ik_items_at to, int length, ik_order flip) {
  ik_order orders[IK_FEW_ITEMS], places[IK_FEW_ITEMS];
  for (int k = 0; k < length; ++k) orders[k] = ik_order_of(from.keys[k], flip);
  for (int first = 0; first < length; first += 8) {
    typedef ik_order lanes __attribute__((vector_size(8 * sizeof(ik_order)), aligned(1)));
    const lanes own = *(const lanes*)(orders + first),
                index = lanes{0, 1, 2, 3, 4, 5, 6, 7} + (ik_order)first;
    lanes place = {};
    for (int j = 0; j < length; ++j)
      place -= (lanes)((orders[j] < own) | ((orders[j] == own) & ((ik_order)j < index)));
    *(lanes*)(places + first) = place;
  }
  for (int k = 0; k < length; ++k) to.put(places[k], from, k);
}

// Where a network may work. Large ones are not on the stack, which may be small in a caller's thread.
struct ik_room {
  void* words;
  long bytes;
  IK_INLINE bool holds(long length, long word_bytes) const { return (length + 32) * word_bytes <= bytes; }
};

// Without values, equal keys cannot be told apart, so the network need not be stable. False if some can: the
// NaNs, and the two zeros.
IK_CALLED bool ik_sort_keys_by_network(const ik_key* from, ik_key* to, long length, ik_order flip,
                                       ik_order* __restrict words) {
  ik_order lost = 0;
  for (long k = 0; k < length; ++k) {
    words[k] = ik_order_of(from[k], flip);
    lost |= ik_key_of(words[k], flip) ^ from[k];
    if (IK_REAL_KEYS) lost |= words[k] == (ik_key)-1;
  }
  if (lost) return false;
  ik_network<ik_order>::sort(words, length);
  for (long k = 0; k < length; ++k) to[k] = ik_key_of(words[k], flip);
  return true;
}

// A narrow key's index fits in one word with it.
IK_CALLED void ik_sort_pairs_by_network(ik_items_at from, ik_items_at to, long length, ik_order flip,
                                        ulong* __restrict words) {
  for (long k = 0; k < length; ++k) words[k] = (ulong)ik_order_of(from.keys[k], flip) << 32 | k;
  ik_network<ulong>::sort(words, length);
  for (long k = 0; k < length; ++k) to.put(k, from, (uint)words[k]);
}

IK_FN bool ik_sort_by_network(ik_items_at from, ik_items_at to, long length, ik_order flip, ulong bits,
                              ik_room room) {
  long passes = 0;
  for (; bits; ++passes) bits &= ~((IK_RADIX - 1UL) << __builtin_ctzl(bits));
  const long by_digits = passes * 16 * (6 + 2 * IK_CARRIES + 2 * IK_RADIX / length);
  if (!IK_CARRIES && ik_network<ik_order>::cost(length) < by_digits && room.holds(length, sizeof(ik_order)) &&
      ik_sort_keys_by_network(from.keys, to.keys, length, flip, (ik_order*)room.words))
    return true;
  if (IK_PLACES == 8 || ik_network<ulong>::cost(length) + 32 > by_digits || !room.holds(length, 8))
    return false;
  ik_sort_pairs_by_network(from, to, length, flip, (ulong*)room.words);
  return true;
}

// Sorts on this thread alone. `spare` may be `from`.
IK_FN void ik_sort_alone(ik_items_at from, ik_items_at to, ik_items_at spare, long length, ik_order flip,
                         ik_room room) {
  if (length <= 8) return ik_sort_few(from, to, (int)length, flip);
  const bool cached = IK_ROWS_ONLY || length <= IK_CACHED_ITEMS;
  ulong bits = ik_varying_bits(from.keys, length, from.keys[0], flip);
  if (cached) to.prefetch(0, length);
  if (cached && ik_sort_by_network(from, to, length, flip, bits, room)) return;
  if (length <= IK_FEW_ITEMS) return ik_sort_few(from, to, (int)length, flip);
  do {
    const uint shift = bits ? __builtin_ctzl(bits) : 0;
    bits &= ~((IK_RADIX - 1UL) << shift);
    long next[IK_RADIX] = {};
    ik_each_digit(from.keys, 0, length, flip, shift, [&](long, uint digit) IK_INLINE { ++next[digit]; });
    for (long digit = 0, place = 0; digit < IK_RADIX; ++digit) {
      const long count = next[digit];
      next[digit] = place;
      place += count;
    }
    const ik_items_at sink = from.keys == to.keys ? spare : to;
    if (cached) {
      ik_each_digit(from.keys, 0, length, flip, shift,
                    [&](long k, uint digit) IK_INLINE { sink.put(next[digit]++, from, k); });
    } else {
      ik_move_by_lines(from, 0, length, sink, next, flip, shift);
    }
    from = sink;
  } while (bits);
  if (from.keys != to.keys) to.put_many(0, from, 0, length);
}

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

IK_ENTRY(ik_prepare) {
  IK_BIND(a);
  for (long group = begin; group < end; ++group) {
    const long row = group / IK_SPANS, span = group % IK_SPANS, first = span * IK_SPAN;
    uint counts[2][IK_RADIX] = {};  // Two sets, so that a run of one digit does not wait on one counter.
    ik_each_digit(IK_KEYS + row * IK_LENGTH + first, 0, ik_fewer(IK_SPAN, IK_LENGTH - first), IK_FLIP,
                  IK_SHIFT, [&](long k, uint digit) IK_INLINE { ++counts[k & 1][digit]; });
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
                     ik_fewer((span + 1) * IK_SPAN, IK_LENGTH), to, starts, IK_FLIP, IK_SHIFT);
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
