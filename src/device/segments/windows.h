// How a reduction of segments is shared out. Segment k starts at place offsets[k] + k, and a group takes a
// window of IK_WINDOW places, so it has no more items or segments than that to begin.
//
// A segment is cut into aligned pieces of IK_WINDOW items. Each belongs to the window in which it starts, and
// a segment of several leaves their results as partials: two for each window, since one such segment can go
// on there and another can begin. The window in which it begins joins them in the last phase.

#define IK_OFFSET(k) ((long)offsets[k])
#define IK_PARTIAL(window, is_first) ((column * a->v.windows + (window)) * 2 + (is_first))

typedef struct {
  long begin, count;  // -1 items for none
  bool is_whole, is_first;
} ik_piece;

// Of the segment that begins before the window, or of one that begins in it.
IK_FN ik_piece ik_piece_of(IK_GLOBAL const ik_offset* offsets, long k, long window) {
  const long start = IK_OFFSET(k), length = IK_OFFSET(k + 1) - start;
  const long skipped = (window - (long)((ulong)(start + k) / IK_WINDOW)) * IK_WINDOW;
  const ik_piece piece = {start + skipped,
                          skipped && skipped >= length ? -1 : ik_fewer(length - skipped, IK_WINDOW),
                          length <= IK_WINDOW, skipped == 0};
  return piece;
}

IK_FN long ik_first_segment(const ik_args* a, IK_GLOBAL const ik_offset* offsets, long window) {
  long low = 0;
  for (long count = a->v.segments; count > 0;) {
    const long step = count / 2;
    const bool is_before = IK_OFFSET(low + step) + low + step < window * IK_WINDOW;
    low += is_before ? step + 1 : 0;
    count = is_before ? count - step - 1 : step;
  }
  return low;
}

// The segments [first, end) have a piece in a window. Those cover `count` items from `begin` on.
typedef struct {
  long first, end, begin;
  int count;
} ik_share;

IK_FN ik_share ik_share_of(IK_GLOBAL const ik_offset* offsets, long first, long end, long window) {
  ik_share share = {first - (first > 0 && ik_piece_of(offsets, first - 1, window).count > 0), end, 0, 0};
  if (share.first == end) return share;
  const ik_piece last = ik_piece_of(offsets, end - 1, window);
  share.begin = ik_piece_of(offsets, share.first, window).begin;
  share.count = (int)(last.begin + last.count - share.begin);
  return share;
}

IK_FN void ik_deliver(const ik_args* a, IK_GLOBAL ik_value* results, IK_GLOBAL ik_value* partials, long k,
                      long column, long window, ik_piece piece, ik_value value) {
  if (piece.is_whole) {
    results[k * a->v.columns + column] = value;
  } else {
    partials[IK_PARTIAL(window, piece.is_first)] = value;
  }
}

// How many partials the last segment that begins in the window has.
IK_FN long ik_partials_of(IK_GLOBAL const ik_offset* offsets, long first, long end) {
  const long length = first < end ? IK_OFFSET(end) - IK_OFFSET(end - 1) : 0;
  return length > IK_WINDOW ? (length + IK_WINDOW - 1) / IK_WINDOW : 0;
}

// Takes equal subtrees from left to right, and a ragged last one. `done` came before this one.
IK_FN void ik_push(const ik_args* a, ik_value* nodes, int* top, long done, ik_value value, bool is_last) {
  for (long merged = is_last ? 0 : done + 1; !(merged & 1) && *top > 0; merged >>= 1)
    value = ik_combine(a, nodes[--*top], value);
  nodes[(*top)++] = value;
}
