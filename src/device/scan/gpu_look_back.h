// How a tile learns the prefix before it within one launch. It waits for earlier groups, so the device
// must start groups in order and let each make progress.
//
// Tiles publish the tree's nodes at radix 32: their own total, and that of each block of 32^k tiles which
// they complete. A tile reads its left siblings at every level. No node depends on a prefix, so no chain
// of waiting is longer than the levels are many.

#define IK_NODE_LEVELS 6
#define IK_NODE_WORDS ((int)(sizeof(ik_value) + 3) / 4)

// Each 32 bits of a node travel in one store with their own "ready" bit, so no fence is needed.
typedef IK_GLOBAL volatile ulong* ik_nodes;
typedef union {
  ik_value value;
  uint words[IK_NODE_WORDS];
} ik_node;

typedef struct {
  ik_value siblings[32 * IK_NODE_LEVELS];
  ik_value subtrees[5 * IK_NODE_LEVELS];  // one for each set bit of the tile's number
  ik_value before;
} ik_look_back_room;

IK_FN ik_nodes ik_node_at(ik_nodes nodes, uint tiles, uint level, uint index) {
  for (uint below = 0; below < level; ++below) index += tiles >> 5 * below;
  return nodes + (ulong)index * IK_NODE_WORDS;
}

IK_FN void ik_publish(ik_nodes at, ik_value value) {
  ik_node node;
  node.value = value;
  IK_UNROLL for (int k = 0; k < IK_NODE_WORDS; ++k) at[k] = 1UL << 32 | node.words[k];
}

IK_FN ik_value ik_await(ik_nodes at) {
  ik_node node;
  for (bool ready = false; !ready;) {
    ready = true;
    IK_UNROLL for (int k = 0; k < IK_NODE_WORDS; ++k) {
      const ulong word = at[k];
      node.words[k] = (uint)word;
      ready &= word >> 32 != 0;
    }
  }
  return node.value;
}

IK_FN ik_value ik_subtree_of_bit(const ik_args* a, IK_LOCAL const ik_value* siblings, uint tile, uint bit) {
  const uint level = bit / 5;
  const int count = 1 << bit % 5;
  siblings += 32 * level + (tile >> 5 * level & 31 & -2 * count);
  ik_value values[16];
  IK_UNROLL for (int k = 0; k < 16; ++k) {
    if (k < count) values[k] = siblings[k];
  }
  ik_climb(a, values, 16, count);
  ik_value subtree = values[0];
  IK_UNROLL for (int width = 2; width <= 16; width *= 2) {
    if (width == count) subtree = values[width - 1];
  }
  return subtree;
}

// Sets room->before. If the tile is full, `*last` goes from its total to the prefix that ends with it.
IK_FN void ik_look_back(const ik_args* a, ik_nodes nodes, uint tiles, uint tile, bool full,
                        IK_LOCAL ik_value* last, IK_LOCAL ik_look_back_room* room) {
  if (IK_THREAD == 0 && full) ik_publish(ik_node_at(nodes, tiles, 0, tile), *last);
  uint level = 0;
  for (bool completes = true; completes; level += completes) {
    // A tile that completes a block publishes it before it waits for the levels above.
    completes = full && (tile >> 5 * level & 31) == 31;
    const uint end = completes ? level + 1 : IK_NODE_LEVELS;
    for (uint t = 32 * level + IK_THREAD; t < 32 * end; t += IK_THREADS) {
      const uint own = tile >> 5 * (t / 32);
      if (t % 32 < own % 32)
        room->siblings[t] = ik_await(ik_node_at(nodes, tiles, t / 32, own / 32 * 32 + t % 32));
    }
    IK_BARRIER();
    for (uint bit = 5 * level + IK_THREAD; bit < 5 * end; bit += IK_THREADS) {
      if (tile >> bit & 1) room->subtrees[bit] = ik_subtree_of_bit(a, room->siblings, tile, bit);
    }
    IK_BARRIER();
    if (IK_THREAD == 0 && full) {
      ik_value total = *last;
      for (uint bit = 5 * level; bit < 5 * end && (tile >> bit & 1); ++bit)
        total = ik_combine(a, room->subtrees[bit], total);
      *last = total;
      if (completes) ik_publish(ik_node_at(nodes, tiles, end, tile >> 5 * end), total);
    }
  }
  if (IK_THREAD == 0 && tile > 0) {
    const uint shared_bits = tile & (tile + 1);  // The next tile's prefix starts with these subtrees too.
    uint bit = 31 - ik_leading_zeros(tile), done = 1u << bit;
    ik_value before = room->subtrees[bit];
    for (;; done |= 1u << bit) {
      if (full && done == shared_bits) *last = ik_combine(a, before, *last);
      if (done == tile) break;
      bit = 31 - ik_leading_zeros(tile ^ done);
      before = ik_combine(a, before, room->subtrees[bit]);
    }
    room->before = before;
  }
}

IK_KERNEL(IK_THREADS) ik_clear(IK_PARAMETERS) {
  IK_BIND(a);
  const long at = (long)IK_GROUP * IK_THREADS + IK_THREAD;
  if (at < a->v.length) IK_EXTRA(ulong, above)[at] = 0;
}
