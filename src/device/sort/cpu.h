// A radix sort on the CPU, lowest digit first. Rows of up to IK_DEPTH items are each sorted whole by one
// thread. Longer ones take a pass for each digit: threads count spans, the host scans the counts, and
// threads move their spans.

#define IK_FEW_ITEMS (IK_PLACES * 16)  // Up to here, comparing every pair is faster than the passes.
#define IK_LINE 32                     // items that a digit collects before they are written together

// Where items come from, or go to. Null keys are not written, and null values are the items' indices.
struct ik_source {
  const ik_key* keys;
  const ik_value* values;
  __attribute__((always_inline)) ik_value value(long k) const { return values ? values[k] : (ik_value)k; }
};
struct ik_sink {
  ik_key* keys;
  ik_value* values;
  __attribute__((always_inline)) void put(long at, const ik_source& from, long k) const {
    if (!IK_CARRIES || keys) keys[at] = from.keys[k];
    if (IK_CARRIES) values[at] = from.value(k);
  }
};

IK_FN ik_source ik_source_at(const ik_args* a, long first) {
#if IK_CARRIES
  return {IK_KEYS + first, IK_NUMBERS ? nullptr : IK_VALUES + first};
#else
  return {IK_KEYS + first, nullptr};
#endif
}

IK_FN ik_sink ik_sink_at(const ik_args* a, long first) {
#if IK_CARRIES
  return {IK_WRITES_KEYS ? IK_SORTED_KEYS + first : nullptr, IK_SORTED_VALUES + first};
#else
  return {IK_SORTED_KEYS + first, nullptr};
#endif
}

IK_FN ik_order ik_varying_bits(const ik_key* keys, long length, ik_key model, ik_order flip) {
  ik_order bits = 0;
  for (long k = 0; k < length; ++k) bits |= ik_order_of(keys[k], flip) ^ ik_order_of(model, flip);
  return bits;
}

// Calls `visit(k, digit)` for each key in order. The digits are worked out in vectors beforehand.
template <class Visit>
IK_FN void ik_each_digit(const ik_key* keys, long length, ik_order flip, uint shift, const Visit& visit) {
  uint digits[256];
  for (long first = 0; first < length; first += 256) {
    const long count = ik_fewer(256, length - first);
    IK_SIMD_LOOP for (long j = 0; j < count; ++j) digits[j] = ik_digit_of(keys[first + j], flip, shift);
    _Pragma("GCC unroll 4") for (long j = 0; j < count; ++j) visit(first + j, digits[j]);
  }
}

#if IK_ROWS_ONLY

IK_FN void ik_sort_few(ik_source from, ik_sink to, int length, ik_order flip) {
  ik_order orders[IK_FEW_ITEMS];
  ik_order places[IK_FEW_ITEMS];
  const int padded = (length + 7) & -8;
  for (int k = 0; k < padded; ++k)
    orders[k] = k < length ? ik_order_of(from.keys[k], flip) : 0, places[k] = 0;
  for (int first = 0; first < length; first += 8) {
    for (int j = 0; j < length; ++j) {
      const ik_order other = orders[j];
      _Pragma("GCC unroll 1") for (int k = first; k < first + 8; ++k) places[k] +=
          (other < orders[k]) | ((other == orders[k]) & (j < k));
    }
  }
  for (int k = 0; k < length; ++k) to.put(places[k], from, k);
}

IK_FN void ik_sort_row(ik_source from, ik_sink to, long length, ik_order flip) {
  ik_key keys[2][IK_DEPTH];
  ik_value values[2][IK_CARRIES ? IK_DEPTH : 1];
  ulong bits = ik_varying_bits(from.keys, length, from.keys[0], flip);
  int side = 0;
  do {
    const uint shift = bits ? __builtin_ctzl(bits) : 0;
    bits &= ~((IK_RADIX - 1UL) << shift);
    uint next[IK_RADIX] = {};
    ik_each_digit(from.keys, length, flip, shift, [&](long, uint digit) { ++next[digit]; });
    for (uint digit = 0, place = 0; digit < IK_RADIX; ++digit) {
      const uint count = next[digit];
      next[digit] = place;
      place += count;
    }
    const ik_sink sink = bits ? ik_sink{keys[side], values[side]} : to;
    ik_each_digit(from.keys, length, flip, shift,
                  [&](long k, uint digit) { sink.put(next[digit]++, from, k); });
    from = {sink.keys, sink.values};
    side ^= 1;
  } while (bits);
}

IK_ENTRY(ik_sort_rows) {
  IK_BIND(a);
  for (long row = begin; row < end; ++row) {
    const ik_source from = ik_source_at(a, row * IK_LENGTH);
    const ik_sink to = ik_sink_at(a, row * IK_LENGTH);
    IK_LENGTH <= IK_FEW_ITEMS ? ik_sort_few(from, to, (int)IK_LENGTH, IK_FLIP)
                              : ik_sort_row(from, to, IK_LENGTH, IK_FLIP);
  }
}

#else

IK_ENTRY(ik_survey) {
  IK_BIND(a);
  for (long span = begin; span < end; ++span) {
    IK_EXTRA(ulong, 0)
    [span] = ik_varying_bits(IK_KEYS + span * IK_SPAN, ik_fewer(IK_SPAN, IK_LENGTH - span * IK_SPAN),
                             IK_KEYS[0], IK_FLIP);
  }
}

IK_ENTRY(ik_prepare) {
  IK_BIND(a);
  for (long group = begin; group < end; ++group) {
    const long row = group / IK_SPANS, span = group % IK_SPANS, first = span * IK_SPAN;
    uint counts[2][IK_RADIX] = {};  // Two sets, so that a run of one digit does not wait on one counter.
    ik_each_digit(IK_KEYS + row * IK_LENGTH + first, ik_fewer(IK_SPAN, IK_LENGTH - first), IK_FLIP, IK_SHIFT,
                  [&](long k, uint digit) { ++counts[k & 1][digit]; });
    for (uint digit = 0; digit < IK_RADIX; ++digit)
      IK_EXTRA(long, 1)[ik_count_index(a, row, digit, span)] = counts[0][digit] + counts[1][digit];
  }
}

// Writing to 256 places at once would thrash the cache, so items wait until they fill a line.
IK_ENTRY(ik_scatter) {
  IK_BIND(a);
  alignas(64) ik_key keys[IK_RADIX * IK_LINE];
  alignas(64) ik_value values[IK_CARRIES ? IK_RADIX * IK_LINE : 1];
  const ik_sink lines{keys, values}, to = ik_sink_at(a, 0);
  for (long group = begin; group < end; ++group) {
    const long row = group / IK_SPANS, span = group % IK_SPANS, first = span * IK_SPAN;
    const ik_source from = ik_source_at(a, row * IK_LENGTH);
    long starts[IK_RADIX], next[IK_RADIX];
    for (uint digit = 0; digit < IK_RADIX; ++digit)
      starts[digit] = next[digit] = IK_EXTRA(long, 1)[ik_count_index(a, row, digit, span)];
    const auto flush = [&](uint digit, long at, long count) __attribute__((always_inline)) {
      const long waiting = digit * IK_LINE + at % IK_LINE;
      if (to.keys) __builtin_memcpy(to.keys + at, keys + waiting, count * sizeof(ik_key));
      if (IK_CARRIES) __builtin_memcpy(to.values + at, values + waiting, count * sizeof(ik_value));
    };
    ik_each_digit(
        from.keys + first, ik_fewer(IK_SPAN, IK_LENGTH - first), IK_FLIP,
        IK_SHIFT, [&](long k, uint digit) __attribute__((always_inline)) {
          const ulong at = next[digit]++;
          lines.put(digit * IK_LINE + at % IK_LINE, from, first + k);
          if (__builtin_expect((at + 1) % IK_LINE != 0, 1)) return;
          const long line = at + 1 - IK_LINE;
          line >= starts[digit] ? flush(digit, line, IK_LINE)
                                : flush(digit, starts[digit], at + 1 - starts[digit]);
        });
    for (uint digit = 0; digit < IK_RADIX; ++digit) {
      const long left = ik_fewer(next[digit] % IK_LINE, next[digit] - starts[digit]);
      flush(digit, next[digit] - left, left);
    }
  }
}

#endif
