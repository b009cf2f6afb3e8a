// What both sort skeletons know about their arguments. Keys and values move as unsigned words.

#define IK_KEYS a->p0
#define IK_SORTED_KEYS a->p1
#define IK_VALUES a->p2
#define IK_SORTED_VALUES a->p3
#define IK_FLIP ((ik_order)a->v.s4)
#define IK_WRITES_KEYS a->v.s5
#define IK_NUMBERS a->v.s6  // the values are not read: each is its item's index in the row

#define IK_ROWS a->v.rows
#define IK_LENGTH a->v.length
#define IK_SPANS a->v.spans          // in each row
#define IK_SPAN a->v.span            // items
#define IK_SHIFT ((uint)a->v.shift)  // of this pass's digit

#define IK_RADIX 256
#define IK_PLACES ((int)sizeof(ik_key))

// An unsigned number that sorts as the key should. Both zeros give one number, and all NaNs the highest.
IK_FN ik_order ik_order_of(ik_key key, ik_order flip) {
#if IK_REAL_KEYS
  const ik_order sign = (ik_order)1 << (8 * IK_PLACES - 1), magnitude = key & ~sign;
  const ik_order infinity = (ik_order)(IK_PLACES == 2   ? 0x7c00UL
                                       : IK_PLACES == 4 ? 0x7f800000UL
                                                        : 0x7ff0000000000000UL);
  return magnitude > infinity ? sign + (sign - 1) : (key & sign ? sign - magnitude : sign + magnitude) ^ flip;
#else
  return key ^ flip;
#endif
}

// The reverse, but for NaNs and -0.
IK_FN ik_key ik_key_of(ik_order order, ik_order flip) {
  const ik_order sign = (ik_order)1 << (8 * IK_PLACES - 1), plain = order ^ flip;
  return (ik_key)(!IK_REAL_KEYS ? plain : plain >= sign ? plain - sign : (sign - plain) | sign);
}

IK_FN uint ik_digit_of(ik_key key, ik_order flip, uint shift) {
  return (uint)(ik_order_of(key, flip) >> shift) % IK_RADIX;
}

// The counts lie so that their running sum is where each span's share of each digit starts.
IK_FN long ik_count_index(const ik_args* a, long row, uint digit, long span) {
  return (row * IK_RADIX + digit) * IK_SPANS + span;
}
