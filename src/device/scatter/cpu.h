// A scatter on the CPU. A vector loop works out a block of terms, and a plain one adds them.
//
// If IK_HAS_ALL, each group has all the words to itself, and sends them on at its end. Otherwise pieces wait
// in a small table until another word needs their slot. By then their cache line has arrived, and a word that
// many items hit is sent only now and then. For IK_STORE, each group takes some bins, and all items in order.

#define IK_TERMS 256
#define IK_X (IK_RANK - 1)

struct ik_block {
  uint bin[IK_TERMS], notes[IK_TERMS], address[IK_PIECES][IK_TERMS];
  ulong piece[IK_PIECES][IK_TERMS];
};

template <class Use>
IK_FN void ik_each_block(const ik_args* a, long first, long end, const Use& use) {
  ik_block block;
  ik_stage stage;
  for (long count; first < end; first += count) {
    const long line = a->v.extent[IK_X];
    count = ik_fewer(ik_fewer(IK_TERMS, end - first), IK_RANK == 2 ? IK_TERMS : line - first % line);
    const ik_place start = ik_locate(a, ik_origin(), 1, IK_RANK, first);
    ik_fill_stage(a, start, count, &stage);
    for (long j = 0; j < count; j += IK_FETCHED) ik_prefetch(a, ik_step(a, start, IK_X, j));
    IK_SIMD_LOOP for (long j = 0; j < count; ++j) {
      ik_items items = ik_load_staged(a, ik_step(a, start, IK_X, j), &stage, j);
      const ik_term term = ik_term_of(a, &items);
      block.bin[j] = term.bin, block.notes[j] = term.notes;
      IK_UNROLL for (int k = 0; k < IK_PIECES; ++k) block.address[k][j] = term.address[k],
                                                    block.piece[k][j] = term.piece[k];
    }
    use(block, count);
  }
}

#if IK_OPERATION == IK_STORE

IK_ENTRY(ik_scatter) {
  IK_BIND(a);
  typedef ik_integers<IK_ITEM_BYTES>::unsigned_type ik_item;
  ik_item *const items = IK_EXTRA(ik_item, words) + a->v.first_bin, spare;
  const ulong low = a->v.bins * begin / a->v.groups, own = a->v.bins * end / a->v.groups - low;
  ik_each_block(a, 0, a->v.n, [&](const ik_block& block, long count) {
    ik_item* to[IK_TERMS];
    for (long j = 0; j < count; ++j)
      to[j] = block.notes[j] & (block.bin[j] - low < own) ? items + block.bin[j] : &spare;
    for (long j = 0; j < count; ++j) __builtin_prefetch(to[j], 1);
    for (long j = 0; j < count; ++j) *to[j] = (ik_item)block.piece[0][j];
  });
}

#else

IK_ENTRY(ik_scatter) {
  IK_BIND(a);
  ulong* const words = IK_EXTRA(ulong, words);
  const long size = a->v.bins * a->v.words, share = (a->v.n + a->v.groups - 1) / a->v.groups;
  const bool is_alone = end - begin == a->v.groups;
#if IK_HAS_ALL
  ulong* const table = is_alone ? words : IK_EXTRA(ulong, copies) + begin * (size + 16);
  if (!is_alone) __builtin_memset(table, 0, size * sizeof(ulong));
#else
  uint owners[IK_SLOTS] = {};
  ulong table[IK_SLOTS] = {};
#endif
  ik_each_block(a, begin * share, ik_fewer(end * share, a->v.n), [&](const ik_block& block, long count) {
    for (long j = 0; IK_IS_EXACT && a->v.noted && j < count; ++j)
      ik_note(IK_EXTRA(uint, notes) + block.bin[j], block.notes[j]);
    IK_UNROLL for (int k = 0; k < IK_PIECES; ++k) {
      ulong any = 0;
      for (long j = 0; j < count; ++j) any |= block.piece[k][j];
      if (!any) continue;
      for (long j = 0; IK_HAS_ALL && size > 1 << 17 && j < count; ++j)
        __builtin_prefetch(table + block.address[k][j], 1);
      for (long j = 0; j < count; ++j) {
        const uint address = block.address[k][j];
#if IK_HAS_ALL
        table[address] = ik_word_with(table[address], block.piece[k][j]);
#else
        const uint slot = (address * 0x9e3779b1u >> 16) % IK_SLOTS;
        if (block.piece[k][j] == 0) continue;
        if (owners[slot] != address) {
          __builtin_prefetch(words + address, 1);
          if (table[slot]) ik_send(words + owners[slot], table[slot]);
          owners[slot] = address, table[slot] = 0;
        }
        table[slot] = ik_word_with(table[slot], block.piece[k][j]);
#endif
      }
    }
  });
#if IK_HAS_ALL
  for (long k = 0; k < size && !is_alone; ++k) {
    if (table[k]) ik_send(words + k, table[k]);
  }
#else
  for (long slot = 0; slot < IK_SLOTS; ++slot) {
    if (table[slot]) ik_send(words + owners[slot], table[slot]);
  }
#endif
}

#endif
