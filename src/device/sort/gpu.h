// One pass of a radix sort on a GPU, lowest digit first. A group sorts a tile by the digit in shared memory,
// so that it writes each digit's share in one piece.
//
// A "team" is the threads that rank keys together: a warp on NVIDIA, and elsewhere one thread. Each team
// takes a consecutive part of the tile and has its own counters.
//
// With IK_ONE_PASS there is one row. The survey counts every digit at once, and each tile learns where its
// shares start from the tiles before it, for which it waits. Otherwise each pass first counts spans of
// several tiles, and the host scans those counts.

#define IK_TILE (IK_THREADS * IK_DEPTH)
#define IK_TEAM (IK_NVIDIA ? 32 : 1)
#define IK_TEAMS (IK_THREADS / IK_TEAM)
#define IK_EACH_DIGIT(digit) for (uint digit = IK_THREAD; digit < IK_RADIX; digit += IK_THREADS)

#if IK_NVIDIA
typedef uint ik_counter;
#define IK_EACH_KEY(k) IK_UNROLL for (int k = 0; k < IK_DEPTH; ++k)
#define IK_TALLY(counter) ik_count_one(counter)

IK_FN uint ik_lanes_alike(uint bit) {
  uint lanes;
  asm volatile(
      "{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }"
      : "=r"(lanes)
      : "r"(bit));
  return lanes;
}

// Takes the next place for a digit. Lanes with equal digits take theirs in order.
IK_FN uint ik_take_place(IK_LOCAL ik_counter* next, uint digit) {
  uint peers = ~0u, place = 0;
  IK_UNROLL for (uint bit = 1; bit < IK_RADIX; bit *= 2) peers &= ik_lanes_alike(digit & bit);
  const uint lane = IK_THREAD % 32, leader = 31 - ik_leading_zeros(peers);
  const uint earlier = ik_count_bits(peers & ((1u << lane) - 1));
  if (lane == leader) place = ik_add_to(next + digit, earlier + 1);
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(place) : "r"(leader) : "memory");
  return place + earlier;
}
#else
typedef ushort ik_counter;
#define IK_EACH_KEY(k) IK_NO_UNROLL for (int k = 0; k < IK_DEPTH; ++k)
#define IK_TALLY(counter) ++*(counter)
IK_FN uint ik_take_place(IK_LOCAL ik_counter* next, uint digit) { return next[digit]++; }
#endif

#if IK_ONE_PASS

typedef uint ik_position;

IK_KERNEL(IK_THREADS) ik_survey(IK_PARAMETERS) {
  IK_SHARED uint counts[IK_PLACES * IK_RADIX];
  IK_BIND(a);
  for (uint t = IK_THREAD; t < IK_PLACES * IK_RADIX; t += IK_THREADS) counts[t] = 0;
  IK_BARRIER();
  IK_GLOBAL const ik_key* const keys = IK_KEYS + IK_GROUP * IK_SPAN;
  const uint length = (uint)ik_fewer(IK_SPAN, IK_LENGTH - IK_GROUP * IK_SPAN);
  for (uint first = IK_THREAD; first < length; first += 8 * IK_THREADS) {
    ik_key own[8];
    IK_UNROLL for (int k = 0; k < 8; ++k) own[k] =
        first + k * IK_THREADS < length ? keys[first + k * IK_THREADS] : 0;
    IK_UNROLL for (int k = 0; k < 8; ++k) {
      if (first + k * IK_THREADS >= length) continue;
      IK_UNROLL for (int place = 0; place < IK_PLACES; ++place)
          ik_count_one(counts + place * IK_RADIX + ik_digit_of(own[k], IK_FLIP, 8 * place));
    }
  }
  IK_BARRIER();
  for (uint t = IK_THREAD; t < IK_PLACES * IK_RADIX; t += IK_THREADS) {
    if (counts[t]) ik_add_to(IK_EXTRA(uint, survey) + t, counts[t]);
  }
}

// A tile has a word for each digit: 0, then its own count, then where its share ends.
#define IK_IS_COUNT (1u << 30)
#define IK_IS_END (1u << 31)

IK_KERNEL(IK_THREADS) ik_prepare(IK_PARAMETERS) {
  IK_BIND(a);
  const long first = IK_GROUP * IK_SPAN, end = ik_fewer(first + IK_SPAN, IK_SPANS * IK_RADIX);
  for (long t = first + IK_THREAD; t < end; t += IK_THREADS) IK_EXTRA(uint, shares)[t] = 0;
}

// Reads several tiles at a time, since each read takes a trip to the cache that all groups share.
IK_FN uint ik_look_back(IK_GLOBAL volatile const uint* words, int tile, uint row_start) {
  uint sum = 0;
  while (tile > 0) {
    uint seen[IK_LOOK];
    IK_UNROLL for (int k = 0; k < IK_LOOK; ++k) seen[k] = k < tile ? words[(tile - 1 - k) * IK_RADIX] : 0;
    IK_UNROLL for (int k = 0; k < IK_LOOK; ++k) {
      if (seen[k] == 0) break;
      sum += seen[k] % IK_IS_COUNT;
      if (seen[k] & IK_IS_END) return sum;
      --tile;
    }
  }
  return row_start + sum;
}

#else

typedef long ik_position;

// Finds the bits in which the keys of a span differ from the very first.
IK_KERNEL(IK_THREADS) ik_survey(IK_PARAMETERS) {
  IK_SHARED ik_order found[IK_THREADS];
  IK_BIND(a);
  const ik_order model = ik_order_of(IK_KEYS[0], IK_FLIP);
  IK_GLOBAL const ik_key* const keys = IK_KEYS + IK_GROUP * IK_SPAN;
  const long length = ik_fewer(IK_SPAN, IK_LENGTH - IK_GROUP * IK_SPAN);
  ik_order bits = 0;
  for (long first = IK_THREAD; first < length; first += 8 * IK_THREADS) {
    IK_UNROLL for (int k = 0; k < 8; ++k) bits |=
        ik_order_of(keys[ik_fewer(first + k * IK_THREADS, length - 1)], IK_FLIP) ^ model;
  }
  found[IK_THREAD] = bits;
  IK_BARRIER();
  if (IK_THREAD == 0) {
    for (uint t = 1; t < IK_THREADS; ++t) bits |= found[t];
    IK_EXTRA(ulong, survey)[IK_GROUP] = bits;
  }
}

IK_KERNEL(IK_THREADS) ik_prepare(IK_PARAMETERS) {
  IK_SHARED ik_counter counters[IK_TEAMS * IK_RADIX];
  IK_BIND(a);
  const uint row = IK_GROUP / (uint)IK_SPANS, span = IK_GROUP - row * (uint)IK_SPANS;
  IK_GLOBAL const ik_key* const keys = IK_KEYS + row * IK_LENGTH + span * IK_SPAN;
  const uint length = (uint)ik_fewer(IK_SPAN, IK_LENGTH - span * IK_SPAN);
  IK_LOCAL ik_counter* const own = counters + IK_THREAD / IK_TEAM * IK_RADIX;
  for (uint digit = IK_THREAD % IK_TEAM; digit < IK_RADIX; digit += IK_TEAM) own[digit] = 0;
  IK_BARRIER();
  for (uint first = IK_THREAD / IK_TEAM * IK_TEAM * 8 + IK_THREAD % IK_TEAM; first < length;
       first += 8 * IK_THREADS) {
    ik_key loaded[8];
    IK_UNROLL for (int k = 0; k < 8; ++k) loaded[k] =
        first + k * IK_TEAM < length ? keys[first + k * IK_TEAM] : 0;
    IK_UNROLL for (int k = 0; k < 8; ++k) {
      if (first + k * IK_TEAM < length) IK_TALLY(own + ik_digit_of(loaded[k], IK_FLIP, IK_SHIFT));
    }
  }
  IK_BARRIER();
  IK_EACH_DIGIT(digit) {
    uint count = 0;
    for (uint team = 0; team < IK_TEAMS; ++team) count += counters[team * IK_RADIX + digit];
    IK_EXTRA(long, shares)[ik_count_index(a, row, digit, span)] = count;
  }
}

#endif

typedef struct {
  ik_key keys[IK_TILE];
#if IK_CARRIES
  ik_value values[IK_TILE];
#endif
  ik_counter counters[IK_TEAMS * IK_RADIX];
  ik_position targets[IK_RADIX];  // an item goes to its digit's target plus its place in the tile
  ushort counts[IK_RADIX], starts[IK_RADIX];
  uint blocks[16];  // the counts of 16 digits each
  uint shift;  // Read back, so that the compiler works digits out again and does not keep them in registers.
} ik_room;

// Turns the teams' counts into their first places. The caller has set `counts`.
IK_FN void ik_assign_places(IK_LOCAL ik_room* room) {
  for (uint block = IK_THREAD; block < 16; block += IK_THREADS) {
    uint sum = 0;
    IK_UNROLL for (uint k = 0; k < 16; ++k) {
      room->starts[16 * block + k] = (ushort)sum;
      sum += room->counts[16 * block + k];
    }
    room->blocks[block] = sum;
  }
  IK_BARRIER();
  IK_EACH_DIGIT(digit) {
    uint place = room->starts[digit];
    IK_UNROLL for (uint block = 0; block < 15; ++block) place += block < digit / 16 ? room->blocks[block] : 0;
    room->starts[digit] = (ushort)place;
    for (uint team = 0; team < IK_TEAMS; ++team) {
      const uint count = room->counters[team * IK_RADIX + digit];
      room->counters[team * IK_RADIX + digit] = (ik_counter)place;
      place += count;
    }
  }
  IK_BARRIER();
}

// A tile that is cut short is padded with the highest key, which takes the places past its end.
IK_FN void ik_load_tile(const ik_args* a, long row_start, long first, uint length, ik_key* keys,
                        ik_value* values) {
  const uint mine = IK_THREAD / IK_TEAM * IK_TEAM * IK_DEPTH + IK_THREAD % IK_TEAM;
  const ik_key highest = (ik_key)(IK_REAL_KEYS ? ~(ik_order)0 : ~IK_FLIP);
  IK_GLOBAL const ik_key* const from = IK_KEYS + row_start + first + mine;
  IK_EACH_KEY(k) keys[k] = length == IK_TILE || mine + k * IK_TEAM < length ? from[k * IK_TEAM] : highest;
#if IK_CARRIES
  IK_GLOBAL const ik_value* const carried = IK_VALUES + row_start + first + mine;
  IK_EACH_KEY(k) {
    const bool is_read = !IK_NUMBERS && (length == IK_TILE || mine + k * IK_TEAM < length);
    values[k] = is_read ? carried[k * IK_TEAM] : (ik_value)(first + mine + k * IK_TEAM);
  }
#endif
}

IK_FN void ik_write_item(const ik_args* a, IK_LOCAL const ik_room* room, uint place) {
  const ik_key key = room->keys[place];
  const ik_position to = room->targets[ik_digit_of(key, IK_FLIP, IK_SHIFT)] + place;
  if (!IK_CARRIES || IK_WRITES_KEYS) IK_SORTED_KEYS[to] = key;
#if IK_CARRIES
  IK_SORTED_VALUES[to] = room->values[place];
#endif
}

IK_FN void ik_scatter_tile(const ik_args* a, IK_LOCAL ik_room* room, long row_start, long first,
                           IK_GLOBAL const uint* digit_starts, IK_GLOBAL volatile uint* words) {
  const uint length = (uint)ik_fewer(IK_TILE, IK_LENGTH - first);
  const bool full = IK_NVIDIA && length == IK_TILE;  // gets its own loads and stores, with no bounds to test
  IK_LOCAL ik_counter* const own = room->counters + IK_THREAD / IK_TEAM * IK_RADIX;
  ik_key keys[IK_DEPTH];
  ik_value values[IK_CARRIES ? IK_DEPTH : 1];
  if (full) {
    ik_load_tile(a, row_start, first, IK_TILE, keys, values);
  } else {
    ik_load_tile(a, row_start, first, length, keys, values);
  }
  for (uint digit = IK_THREAD % IK_TEAM; digit < IK_RADIX; digit += IK_TEAM) own[digit] = 0;
  if (IK_THREAD == 0) room->shift = IK_SHIFT;
  IK_BARRIER();
  IK_EACH_KEY(k) IK_TALLY(own + ik_digit_of(keys[k], IK_FLIP, IK_SHIFT));
  IK_BARRIER();
  IK_EACH_DIGIT(digit) {
    uint count = 0;
    for (uint team = 0; team < IK_TEAMS; ++team) count += room->counters[team * IK_RADIX + digit];
    room->counts[digit] = (ushort)count;
#if IK_ONE_PASS
    words[IK_GROUP * IK_RADIX + digit] = IK_IS_COUNT | count;
#endif
  }
  IK_BARRIER();
  ik_assign_places(room);
  const uint shift = room->shift;
  IK_EACH_KEY(k) {
    const uint place = ik_take_place(own, ik_digit_of(keys[k], IK_FLIP, shift));
    room->keys[place] = keys[k];
#if IK_CARRIES
    room->values[place] = values[k];
#endif
  }
  IK_EACH_DIGIT(digit) {
#if IK_ONE_PASS
    const uint start = ik_look_back(words + digit, IK_GROUP, digit_starts[shift / 8 * IK_RADIX + digit]);
    words[IK_GROUP * IK_RADIX + digit] = IK_IS_END | (start + room->counts[digit]);
    room->targets[digit] = start;
#endif
    room->targets[digit] -= room->starts[digit];
  }
  IK_BARRIER();
  if (full) {
    IK_EACH_KEY(k) ik_write_item(a, room, k * IK_THREADS + IK_THREAD);
  } else {
    IK_NO_UNROLL for (uint place = IK_THREAD; place < length; place += IK_THREADS)
        ik_write_item(a, room, place);
  }
}

IK_BUSY_KERNEL(IK_THREADS, IK_RESIDENT) ik_scatter(IK_PARAMETERS) {
  IK_SHARED ik_room room;
  IK_BIND(a);
#if IK_ONE_PASS
  ik_scatter_tile(a, &room, 0, (long)IK_GROUP * IK_TILE, IK_EXTRA(uint, survey), IK_EXTRA(uint, shares));
#else
  const uint row = IK_GROUP / (uint)IK_SPANS, span = IK_GROUP - row * (uint)IK_SPANS;
  IK_EACH_DIGIT(digit) room.targets[digit] = IK_EXTRA(long, shares)[ik_count_index(a, row, digit, span)];
  const long end = ik_fewer((span + 1) * IK_SPAN, IK_LENGTH);
  for (long first = span * IK_SPAN; first < end; first += IK_TILE) {
    ik_scatter_tile(a, &room, row * IK_LENGTH, first, 0, 0);
    IK_BARRIER();
    IK_EACH_DIGIT(digit) room.targets[digit] += room.starts[digit] + room.counts[digit];
  }
#endif
}
