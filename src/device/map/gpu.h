// A map on a GPU. Each thread takes IK_DEPTH runs of IK_RUN items, and loads them all before it stores any.
//
// A group covers a tile of the last two dimensions. With three or more, a thread's runs lie in
// consecutive planes, so that a stencil finds its neighbours in the cache.

#define IK_WIDTH_SHIFT ((uint)a->v.width_shift)  // a tile is 2^this threads wide
#define IK_TILES_X ((uint)a->v.tiles_x)
#define IK_TILES_Y ((uint)a->v.tiles_y)
#define IK_TILES_Z ((uint)a->v.tiles_z)
#define IK_X (IK_RANK - 1)
#define IK_DEEP (IK_RANK < 3 ? 0 : IK_RANK - 3)  // the dimension along which a thread's runs lie

IK_KERNEL(IK_THREADS) ik_map(IK_PARAMETERS) {
  IK_BIND(a);
  ik_place p = ik_origin();
#if IK_RANK == 1
  const long jump = IK_THREADS * IK_RUN;
  const long x = (long)IK_GROUP * IK_DEPTH * jump + IK_THREAD * IK_RUN, deep = x;
#else
  const uint rows = IK_THREADS >> IK_WIDTH_SHIFT, row = IK_THREAD >> IK_WIDTH_SHIFT;
  const uint above_x = IK_GROUP / IK_TILES_X, tile_x = IK_GROUP - above_x * IK_TILES_X;
  const long x = (((long)tile_x << IK_WIDTH_SHIFT) + (IK_THREAD - (row << IK_WIDTH_SHIFT))) * IK_RUN;
#if IK_RANK == 2
  const long jump = rows, deep = (long)above_x * IK_DEPTH * rows + row;
#else
  const uint above_y = above_x / IK_TILES_Y, above_z = IK_RANK > 3 ? above_y / IK_TILES_Z : 0;
  const long y = (long)(above_x - above_y * IK_TILES_Y) * rows + row;
  const long jump = 1, deep = (long)(above_y - above_z * IK_TILES_Z) * IK_DEPTH;
  if (y >= a->v.extent[IK_X - 1]) return;
  p = ik_step(a, ik_locate(a, p, 0, IK_DEEP, above_z), IK_X - 1, y);
#endif
  p = ik_step(a, p, IK_DEEP, deep);
#endif
  p = ik_step(a, p, IK_X, x);

  const long last_jump = (IK_DEPTH - 1) * jump;
  if (x + (IK_RANK == 1 ? last_jump : 0) + IK_RUN <= a->v.extent[IK_X] &&
      deep + last_jump < a->v.extent[IK_DEEP]) {
    ik_items items[IK_DEPTH][IK_RUN];
    IK_UNROLL for (int r = 0; r < IK_DEPTH; ++r) ik_load_run(a, ik_step(a, p, IK_DEEP, r * jump), items[r]);
    IK_UNROLL for (int r = 0; r < IK_DEPTH; ++r) {
      IK_UNROLL for (int k = 0; k < IK_RUN; ++k) ik_body(a, &items[r][k]);
      ik_store_run(a, ik_step(a, p, IK_DEEP, r * jump), items[r]);
    }
    return;
  }
#if IK_DEPTH * IK_RUN > 1
  IK_NO_UNROLL for (int r = 0; r < IK_DEPTH && deep + r * jump < a->v.extent[IK_DEEP]; ++r) {
    const long count = ik_fewer(IK_RUN, a->v.extent[IK_X] - x - (IK_RANK == 1 ? r * jump : 0));
    IK_NO_UNROLL for (int k = 0; k < count; ++k) {
      const ik_place at = ik_step(a, ik_step(a, p, IK_DEEP, r * jump), IK_X, k);
      ik_items item = ik_load(a, at);
      ik_body(a, &item);
      ik_store(a, at, &item);
    }
  }
#endif
}
