// A scatter on a GPU. A group gathers pieces in a table in shared memory, and sends that on at its end.
//
// If IK_HAS_ALL, the table has all the words, in several copies to part neighbouring threads. Otherwise a
// slot belongs to the first word that asks for it, and the other words go straight to memory. A word that
// many items hit most likely has a slot, so it is no bottleneck.

#define IK_FREE 0xffffffffu

// Shared memory adds only 32 bits at a time, so a slot's halves lie apart.
IK_FN void ik_gather(IK_LOCAL ulong* table, uint slot, ulong piece) {
#if IK_OPERATION == IK_MAX
  if (((volatile IK_LOCAL ulong*)table)[slot] < piece) ikf_atomic_max(table + slot, piece);
#else
  IK_LOCAL uint* const halves = (IK_LOCAL uint*)table;
  const uint low = (uint)piece, high = (uint)(piece >> 32) + (ikf_atomic_add(halves + slot, low) + low < low);
  if (high) ikf_atomic_add(halves + IK_SLOTS + slot, high);
#endif
}

IK_FN ulong ik_gathered(IK_LOCAL const ulong* table, uint slot) {
  IK_LOCAL const uint* const halves = (IK_LOCAL const uint*)table;
  return IK_OPERATION == IK_MAX ? table[slot] : (ulong)halves[IK_SLOTS + slot] << 32 | halves[slot];
}

IK_KERNEL(IK_THREADS) ik_scatter(IK_PARAMETERS) {
  IK_SHARED ulong table[IK_SLOTS];
  IK_SHARED uint owners[IK_HAS_ALL ? 1 : IK_SLOTS];
  IK_BIND(a);
  IK_GLOBAL ulong* const words = IK_EXTRA(ulong, words);
  const uint copy_shift = (uint)a->v.copy_shift;
  for (uint slot = IK_THREAD; slot < IK_SLOTS; slot += IK_THREADS) {
    if (IK_OPERATION == IK_MAX) {
      table[slot] = 0;
    } else {
      ((IK_LOCAL uint*)table)[slot] = ((IK_LOCAL uint*)table)[IK_SLOTS + slot] = 0;
    }
    if (!IK_HAS_ALL) owners[slot] = IK_FREE;
  }
  IK_BARRIER();

  const long tile = IK_THREADS * IK_DEPTH;
  for (long first = IK_GROUP * tile + IK_THREAD; first < a->v.n; first += a->v.groups * tile) {
    ik_term terms[IK_DEPTH];
    IK_UNROLL for (int d = 0; d < IK_DEPTH; ++d) {
      const long index = ik_fewer(first + d * IK_THREADS, a->v.n - 1);
      ik_items items = ik_load(a, ik_locate(a, ik_origin(), 1, IK_RANK, index));
      terms[d] = ik_term_of(a, &items);
    }
    IK_UNROLL for (int d = 0; d < IK_DEPTH; ++d) {
      if (first + d * IK_THREADS >= a->v.n) continue;
      if (IK_IS_EXACT) ik_note(IK_EXTRA(uint, notes) + terms[d].bin, terms[d].notes);
      IK_UNROLL for (int k = 0; k < IK_PIECES; ++k) {
        const uint address = terms[d].address[k];
        const ulong piece = terms[d].piece[k];
        if (piece == 0) continue;
#if IK_HAS_ALL
        ik_gather(table, address << copy_shift | (IK_THREAD & ((1u << copy_shift) - 1)), piece);
#else
        const uint slot = (address * 0x9e3779b1u >> 16) % IK_SLOTS;
        uint owner = ((volatile IK_LOCAL uint*)owners)[slot];
        if (owner == IK_FREE) owner = ikf_atomic_cmpxchg(owners + slot, IK_FREE, address);
        if (owner == address || owner == IK_FREE) {
          ik_gather(table, slot, piece);
        } else {
          ik_send(words + address, piece);
        }
#endif
      }
    }
  }
  IK_BARRIER();

  for (uint k = IK_THREAD; k < (IK_HAS_ALL ? (uint)(a->v.bins * a->v.words) : IK_SLOTS); k += IK_THREADS) {
    ulong total = 0;
    for (uint copy = 0; copy < 1u << copy_shift; ++copy)  // Each thread starts in another bank.
      total =
          ik_word_with(total, ik_gathered(table, k << copy_shift | ((copy + k) & ((1u << copy_shift) - 1))));
    if (total) ik_send(words + (IK_HAS_ALL ? k : owners[IK_HAS_ALL ? 0 : k]), total);
  }
}
