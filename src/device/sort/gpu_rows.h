// Sorts short rows on chip, with a bitonic network. A group's IK_SLOTS slots hold IK_SPAN rows, each padded
// to 2^IK_SHIFT items. A slot holds an item's order and its index, which breaks ties and so keeps the sort
// stable. Between two barriers a thread takes eight slots through up to three stages.

#define IK_ITEMS a->v.slots  // The last row may be cut short.
#define IK_SLOTS (IK_THREADS * IK_DEPTH)
#define IK_SWIZZLED(slot) ((slot) ^ ((slot) >> 3 & 15))  // no stride of the network meets in one bank

#if IK_WIDE_KEYS
typedef struct {
  ulong order;
  uint index;
} ik_entry;
typedef struct {
  ulong orders[IK_SLOTS];
  ushort indices[IK_SLOTS];
} ik_slots;
IK_FN ik_entry ik_entry_of(ulong order, uint index) {
  const ik_entry entry = {order, index};
  return entry;
}
IK_FN uint ik_index_of(ik_entry entry) { return entry.index; }
IK_FN bool ik_is_after(ik_entry x, ik_entry y) {
  return (x.order > y.order) | ((x.order == y.order) & (x.index > y.index));
}
IK_FN ik_entry ik_get(IK_LOCAL const ik_slots* slots, uint at) {
  return ik_entry_of(slots->orders[at], slots->indices[at]);
}
IK_FN void ik_put(IK_LOCAL ik_slots* slots, uint at, ik_entry entry) {
  slots->orders[at] = entry.order;
  slots->indices[at] = (ushort)entry.index;
}
#else
typedef ulong ik_entry;
typedef struct {
  ulong entries[IK_SLOTS];
} ik_slots;
IK_FN ik_entry ik_entry_of(uint order, uint index) { return (ulong)order << 32 | index; }
IK_FN uint ik_index_of(ik_entry entry) { return (uint)entry; }
IK_FN bool ik_is_after(ik_entry x, ik_entry y) { return x > y; }
IK_FN ik_entry ik_get(IK_LOCAL const ik_slots* slots, uint at) { return slots->entries[at]; }
IK_FN void ik_put(IK_LOCAL ik_slots* slots, uint at, ik_entry entry) { slots->entries[at] = entry; }
#endif

// Orders the pairs that lie `distance` apart. Pairs whose position has the bit `turn` go the other way.
IK_FN void ik_exchange(ik_entry* entries, int distance, int turn, bool falls) {
  IK_UNROLL for (int k = 0; k < 8; ++k) {
    if (k & distance) continue;
    const ik_entry x = entries[k], y = entries[k + distance];
    const bool swaps = ik_is_after(x, y) != (falls != ((k & turn) != 0));
    entries[k] = swaps ? y : x;
    entries[k + distance] = swaps ? x : y;
  }
}

// While merging runs of 2^`level`: the stages for the slot bits [low, high).
IK_FN void ik_merge_round(const ik_args* a, IK_LOCAL ik_slots* slots, uint used, uint level, uint low,
                          uint high) {
  IK_NO_UNROLL for (uint t = IK_THREAD; t < used / 8; t += IK_THREADS) {
    const uint base = (t >> low << (low + 3)) | (t & ((1u << low) - 1)), at = IK_SWIZZLED(base);
    const bool falls = level < IK_SHIFT && (base >> level & 1);
    ik_entry entries[8];
    IK_UNROLL for (uint k = 0; k < 8; ++k) entries[k] = ik_get(slots, at ^ IK_SWIZZLED(k << low));
    if (level == 3) {
      ik_exchange(entries, 1, 2, false);
      ik_exchange(entries, 2, 4, false);
      ik_exchange(entries, 1, 4, false);
    }
    if (high > low + 2) ik_exchange(entries, 4, 0, falls);
    if (high > low + 1) ik_exchange(entries, 2, 0, falls);
    ik_exchange(entries, 1, 0, falls);
    IK_UNROLL for (uint k = 0; k < 8; ++k) ik_put(slots, at ^ IK_SWIZZLED(k << low), entries[k]);
  }
}

IK_KERNEL(IK_THREADS) ik_sort_rows(IK_PARAMETERS) {
  IK_SHARED ik_slots slots;
  IK_BIND(a);
  const long first_row = IK_GROUP * IK_SPAN, first = first_row * IK_LENGTH;
  const uint used = (uint)ik_fewer(IK_SPAN, IK_ROWS - first_row) << IK_SHIFT;
  const uint length = (uint)ik_fewer(IK_LENGTH, IK_ITEMS - first), mask = (1u << IK_SHIFT) - 1;
  IK_GLOBAL const ik_key* const keys = IK_KEYS + first;
  _Pragma("unroll 4") for (uint slot = IK_THREAD; slot < used; slot += IK_THREADS) {
    const uint index = slot & mask;
    const ik_order order =
        index < length ? ik_order_of(keys[(slot >> IK_SHIFT) * length + index], IK_FLIP) : ~(ik_order)0;
    ik_put(&slots, IK_SWIZZLED(slot), ik_entry_of(order, index));
  }
  IK_BARRIER();
  for (uint level = 3, high = 3; level <= IK_SHIFT;) {
    const uint low = high > 3 ? high - 3 : 0;
    ik_merge_round(a, &slots, used, level, low, high);
    IK_BARRIER();
    level += low == 0;
    high = low == 0 ? level : low;
  }
  _Pragma("unroll 4") for (uint slot = IK_THREAD; slot < used; slot += IK_THREADS) {
    if ((slot & mask) >= length) continue;
    const uint row = (slot >> IK_SHIFT) * length, index = ik_index_of(ik_get(&slots, IK_SWIZZLED(slot)));
    const long to = first + row + (slot & mask);
    if (IK_WRITES_KEYS) IK_SORTED_KEYS[to] = keys[row + index];
#if IK_CARRIES
    IK_SORTED_VALUES[to] = IK_NUMBERS ? (ik_value)index : IK_VALUES[first + row + index];
#endif
  }
}

// Makes one sorted row of the sorted rows, whose length is a power of two. An item's place is the count of
// those that come before it, and equal ones in earlier rows do.
IK_KERNEL(IK_THREADS) ik_merge(IK_PARAMETERS) {
  IK_BIND(a);
  const int items = (int)IK_ITEMS, length = (int)IK_LENGTH, at = IK_GROUP * IK_THREADS + IK_THREAD;
  if (at >= items) return;
  const int own = at & -length;
  const ik_key key = IK_KEYS[at];
  const ik_order order = ik_order_of(key, IK_FLIP);
  int place = at - own;
  for (int first = 0; first < items; first += 8 * length) {
    int counts[8] = {0};
    for (int step = length; step > 0; step /= 2) {
      IK_UNROLL for (int k = 0; k < 8; ++k) {
        const int row = first + k * length, last = row + counts[k] + step - 1;
        const ik_order other = ik_order_of(IK_KEYS[last < items ? last : at], IK_FLIP);
        const bool is_before = (other < order) | ((other == order) & (row < own));
        counts[k] += (last < items) & (last < row + length) & (row != own) & is_before ? step : 0;
      }
    }
    IK_UNROLL for (int k = 0; k < 8; ++k) place += counts[k];
  }
  if (IK_WRITES_KEYS) IK_SORTED_KEYS[place] = key;
#if IK_CARRIES
  IK_SORTED_VALUES[place] = IK_VALUES[at] + (ik_value)(IK_NUMBERS ? own : 0);
#endif
}
