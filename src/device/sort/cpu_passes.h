// How a CPU moves items by one digit of their keys.

#define IK_CACHED_ITEMS (1 << 16)  // Up to here, items are written straight to their places.
#define IK_LINE 32                 // Beyond, each digit collects this many and writes them together.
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

IK_FN ik_order ik_varying_bits(const ik_key* keys, long length, ik_key model, ik_order flip) {
  ik_order bits = 0;
  for (long k = 0; k < length; ++k) bits |= ik_order_of(keys[k], flip) ^ ik_order_of(model, flip);
  return bits;
}

// A key's digit is eight of its bits, or if there are splitters, the number of the last that it reaches.
struct ik_digits {
  ik_order flip;
  uint shift;
  const ik_order* splitters = nullptr;
  uint count = IK_RADIX;  // a power of two
};

// The searches go side by side, since each step waits for a load.
IK_CALLED void ik_search_splitters(const ik_key* keys, long count, const ik_digits& rule, uint* digits) {
  ik_order orders[128 + 8];
  for (long j = 0; j < count; ++j) orders[j] = ik_order_of(keys[j], rule.flip);
  for (long j = 0; j < 8; ++j) orders[count + j] = 0;
  for (long first = 0; first < count; first += 8) {
    const ik_order* found[8];
    IK_UNROLL for (int j = 0; j < 8; ++j) found[j] = rule.splitters;
    for (ulong step = rule.count / 2; step > 0; step /= 2) {
      IK_UNROLL for (int j = 0; j < 8; ++j) {
        const ik_order* next = found[j] + step;
        asm("" : "+r"(next));  // This keeps the choice from becoming a branch.
        found[j] = *next <= orders[first + j] ? next : found[j];
      }
    }
    IK_UNROLL for (int j = 0; j < 8; ++j) digits[first + j] = (uint)(found[j] - rule.splitters);
  }
}

// Calls `visit(k, digit)` for each key in order. The digits are worked out in bulk beforehand.
template <class Visit>
IK_FN void ik_each_digit(const ik_key* keys, long first, long end, const ik_digits rule, const Visit& visit) {
  uint digits[128];
  for (; first < end; first += 128) {
    const long count = ik_fewer(128, end - first);
    if (rule.splitters) {
      ik_search_splitters(keys + first, count, ik_digits(rule), digits);
    } else {
      IK_SIMD_LOOP for (long j = 0; j < count; ++j) digits[j] =
          ik_digit_of(keys[first + j], rule.flip, rule.shift);
    }
    _Pragma("GCC unroll 4") for (long j = 0; j < count; ++j) visit(first + j, digits[j]);
  }
}

// Moves the items [first, end) to the places that begin at `starts`. Writing to 256 places at once would
// thrash the cache, so items wait until they fill a line.
IK_CALLED void ik_move_by_lines(ik_items_at from, long first, long end, ik_items_at to, const long* starts,
                                ik_digits rule) {
  alignas(64) ik_key keys[IK_RADIX * IK_LINE];
  alignas(64) ik_value values[IK_CARRIES ? IK_RADIX * IK_LINE : 1];
  const ik_items_at lines{keys, values};
  ulong next[IK_RADIX];
  __builtin_memcpy(next, starts, sizeof next);
  ik_each_digit(from.keys, first, end, rule, [&](long k, ulong digit) IK_INLINE {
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
