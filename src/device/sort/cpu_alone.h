// How one thread sorts by itself: by a network, by a pass for each digit from the lowest, or by first
// splitting the items into buckets. Costs are in sixteenths of a cycle for each item.

#define IK_FEW_ITEMS (IK_PLACES * 16)  // Up to here, comparing every pair is faster than the passes.
#define IK_PACKED_ITEMS 2048
#define IK_SAMPLES 4  // for each bucket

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

// Sorts words that hold an item's index under as many of its key's leading bits as fit. The items that those
// bits do not part are then inserted. False if they are too many.
IK_CALLED bool ik_sort_packed(ik_items_at from, ik_items_at to, long length, ik_order flip,
                              uint* __restrict words) {
  ik_order least = ~(ik_order)0, greatest = 0;
  for (long k = 0; k < length; ++k) {
    const ik_order order = ik_order_of(from.keys[k], flip);
    least = order < least ? order : least, greatest = order > greatest ? order : greatest;
  }
  const int index_bits = 64 - __builtin_clzl(length - 1);
  const int excess = 32 - __builtin_clzl((ulong)(greatest - least) | 1) + index_bits,
            shift = excess > 0 ? excess : 0;
  for (long k = 0; k < length; ++k)
    words[k] = (uint)((ik_order_of(from.keys[k], flip) - least) >> shift) << index_bits | k;
  ik_network<uint>::sort(words, length);
  const uint mask = (1u << index_bits) - 1;
  const auto order_at = [&](uint word) IK_INLINE { return ik_order_of(from.keys[word & mask], flip); };
  uint has_ties = 0;
  for (long k = 1; k < length && shift; ++k) has_ties |= (words[k] ^ words[k - 1]) <= mask;
  for (long k = 1, moves = 0; k < length && has_ties; ++k) {
    const uint word = words[k];
    if ((word ^ words[k - 1]) > mask) continue;
    long at = k;
    for (; at > 0 && order_at(words[at - 1]) > order_at(word); --at) words[at] = words[at - 1];
    words[at] = word;
    if ((moves += k - at) > 4 * length) return false;
  }
  for (long k = 0; k < length; ++k) to.put(k, from, words[k] & mask);
  return true;
}

// They part the keys into `count` buckets of about one size. A key that fills several gets one to itself.
IK_CALLED void ik_choose_splitters(const ik_key* keys, long length, ik_order flip, ik_order* splitters,
                                   uint count) {
  ik_key sample[IK_SAMPLES * IK_RADIX], sorted[IK_SAMPLES * IK_RADIX];
  ik_value unused[IK_CARRIES ? IK_SAMPLES * IK_RADIX : 1];
  alignas(64) ik_order words[IK_SAMPLES * IK_RADIX + 32];
  const long size = IK_SAMPLES * count, stretch = length / size;
  for (long k = 0; k < size; ++k)  // Even steps could fall in with a pattern.
    sample[k] = keys[k * stretch + ((uint)k * 0x9e3779b1u >> 16) * stretch / 65536];
  if (ik_sort_packed({sample, nullptr}, {sorted, unused}, size, flip, (uint*)words)) {
    for (long k = 0; k < size; ++k) words[k] = ik_order_of(sorted[k], flip);
  } else {
    for (long k = 0; k < size; ++k) words[k] = ik_order_of(sample[k], flip);
    ik_network<ik_order>::sort(words, size);
  }
  splitters[0] = 0;
  for (uint k = 1; k < count; ++k) {
    const ik_order order = words[IK_SAMPLES * k];
    splitters[k] = order + (order == words[IK_SAMPLES * (k - 1)] && order + 1 != 0);
  }
}

// Leaves where each digit's items end in `ends`.
IK_CALLED void ik_move_by_digit(ik_items_at from, ik_items_at to, long length, ik_digits rule, long* ends,
                                ik_room room) {
  uchar* const known = rule.splitters && room.holds(length, 1) ? (uchar*)room.words : nullptr;
  long next[IK_RADIX] = {};
  if (known) {
    ik_each_digit(from.keys, 0, length, rule,
                  [&](long k, uint digit) IK_INLINE { ++next[known[k] = digit]; });
  } else {
    ik_each_digit(from.keys, 0, length, rule, [&](long, uint digit) IK_INLINE { ++next[digit]; });
  }
  for (long digit = 0, place = 0; digit < IK_RADIX; ++digit) {
    const long count = next[digit];
    next[digit] = place;
    ends[digit] = place += count;
  }
  if (known) {
    for (long k = 0; k < length; ++k) to.put(next[known[k]]++, from, k);
  } else if (IK_ROWS_ONLY || length <= IK_CACHED_ITEMS) {
    ik_each_digit(from.keys, 0, length, rule,
                  [&](long k, uint digit) IK_INLINE { to.put(next[digit]++, from, k); });
  } else {
    ik_move_by_lines(from, 0, length, to, next, rule);
  }
}

// `spare` may be `from`. It may split the items `splits` times over.
static void ik_sort_alone(ik_items_at from, ik_items_at to, ik_items_at spare, long length, ik_order flip,
                          ik_room room, int splits = 3) {
  if (length <= 8) return ik_sort_few(from, to, (int)length, flip);
  ulong bits = ik_varying_bits(from.keys, length, from.keys[0], flip);
  if (length <= IK_CACHED_ITEMS) to.prefetch(0, length);
  long passes = 0;
  for (ulong left = bits; left; ++passes) left &= ~((IK_RADIX - 1UL) << __builtin_ctzl(left));
  const long by_digits = passes * 16 * (7 + 2 * IK_CARRIES + 2 * IK_RADIX / length);
  const long by_splitting = 16 * 38,
             best = length > IK_PACKED_ITEMS ? ik_fewer(by_digits, by_splitting) : by_digits;
  const long by_packing = length <= IK_PACKED_ITEMS ? ik_network<uint>::cost(length) + 16 * 6 : best;
  if (!IK_CARRIES && ik_network<ik_order>::cost(length) < ik_fewer(best, by_packing) &&
      room.holds(length, sizeof(ik_order)) &&
      ik_sort_keys_by_network(from.keys, to.keys, length, flip, (ik_order*)room.words))
    return;
  if (by_packing < best && ik_sort_packed(from, to, length, flip, (uint*)room.words)) return;
  if (length <= IK_FEW_ITEMS) return ik_sort_few(from, to, (int)length, flip);

  long ends[IK_RADIX];
  if (by_splitting < by_digits && splits > 0) {
    ik_order splitters[IK_RADIX];
    const uint count = (uint)ik_fewer(IK_RADIX, 1L << (63 - __builtin_clzl(length / 128 | 2)));
    ik_choose_splitters(from.keys, length, flip, splitters, count);
    ik_move_by_digit(from, to, length, {flip, 0, splitters, count}, ends, room);
    for (long digit = 0, first = 0; digit < count; first = ends[digit++]) {
      const ik_items_at bucket = to.after(first);
      ik_sort_alone(bucket, spare, bucket, ends[digit] - first, flip, room, splits - 1);
      bucket.put_many(0, spare, 0, ends[digit] - first);
    }
    return;
  }
  do {
    const uint shift = bits ? __builtin_ctzl(bits) : 0;
    bits &= ~((IK_RADIX - 1UL) << shift);
    const ik_items_at sink = from.keys == to.keys ? spare : to;
    ik_move_by_digit(from, sink, length, {flip, shift}, ends, room);
    from = sink;
  } while (bits);
  if (from.keys != to.keys) to.put_many(0, from, 0, length);
}
