// A map on a GPU. Each thread takes IK_DEPTH runs of IK_RUN items, and loads them all before it stores any.
//
// If IK_FLAT, a group takes consecutive items in C order. Otherwise it covers a tile of the last two
// dimensions. With three or more, a thread's runs then lie in consecutive planes, so that a stencil finds its
// neighbours in the cache.

#define IK_WIDTH_SHIFT ((uint)a->v.width_shift)  // a tile is 2^this threads wide
#define IK_EXTENT(d) ((ik_size)a->v.extent[d])
#define IK_X (IK_RANK - 1)
#define IK_DEEP (IK_RANK < 3 ? 0 : IK_RANK - 3)  // the dimension along which a thread's runs lie

// Takes the last digit off the number of a tile.
#define IK_TILE_ALONG(axis, number) ik_split_off(number, (int)a->v.tiles_##axis, a->v.inverse_##axis)
IK_FN int ik_split_off(int* number, int tiles, long inverse) {
  const int whole = *number;
  *number = IK_TIMES_INVERSE(whole, inverse);
  return whole - *number * tiles;
}

#if IK_COLUMNS

// The results are the columns of one array. They meet in shared memory, since stores that skip items are
// slow.
IK_KERNEL(IK_THREADS) ik_map(IK_PARAMETERS) {
  IK_SHARED IK_COLUMN_TYPE rows[IK_THREADS * IK_DEPTH * (IK_COLUMNS | 1)];
  IK_BIND(a);
  const ik_size first = (ik_size)IK_GROUP * IK_THREADS * IK_DEPTH;
  const int count = (int)ik_least(IK_THREADS * IK_DEPTH, (ik_size)a->v.n - first);
  ik_items items[IK_DEPTH];
  IK_UNROLL for (int r = 0; r < IK_DEPTH; ++r) {
    const int row = r * IK_THREADS + (int)IK_THREAD;
    if (row < count) items[r] = ik_load(a, ik_locate(a, ik_origin(), 0, IK_RANK, first + row));
  }
  IK_UNROLL for (int r = 0; r < IK_DEPTH; ++r) {
    const int row = r * IK_THREADS + (int)IK_THREAD;
    if (row >= count) continue;
    ik_body(a, &items[r]);
#define IK_PUT_COLUMN(column, name) rows[row * (IK_COLUMNS | 1) + column] = items[r].name;
    IK_EACH_COLUMN(IK_PUT_COLUMN)
  }
  IK_BARRIER();
  IK_UNROLL for (int k = 0; k < IK_DEPTH * IK_COLUMNS; ++k) {
    const int at = k * IK_THREADS + (int)IK_THREAD;
    if (at < count * IK_COLUMNS)
      IK_FIRST_COLUMN[first * IK_COLUMNS + at] = rows[IK_COLUMNS & 1 ? at : at + (uint)at / IK_COLUMNS];
  }
}

#else

IK_KERNEL(IK_THREADS) ik_map(IK_PARAMETERS) {
  IK_BIND(a);
#if IK_FLAT
  const ik_size jump = IK_THREADS * IK_RUN,
                first = (ik_size)IK_GROUP * IK_DEPTH * jump + (int)IK_THREAD * IK_RUN;
#define IK_PLACE_OF(r) ik_locate(a, ik_origin(), 0, IK_RANK, first + (r)*jump)
#define IK_ITEMS_LEFT(r) ((ik_size)a->v.n - first - (r)*jump)
#else
  const int rows = IK_THREADS >> IK_WIDTH_SHIFT, row = IK_THREAD >> IK_WIDTH_SHIFT;
  int tile = IK_GROUP;
  const ik_size x =
      (((ik_size)IK_TILE_ALONG(x, &tile) << IK_WIDTH_SHIFT) + ((int)IK_THREAD - (row << IK_WIDTH_SHIFT))) *
      IK_RUN;
  ik_place p = ik_step(a, ik_origin(), IK_X, x);
#if IK_RANK == 2
  const ik_size jump = rows, deep = (ik_size)tile * IK_DEPTH * rows + row;
#else
  const ik_size y = (ik_size)IK_TILE_ALONG(y, &tile) * rows + row;
  const ik_size jump = 1, deep = (ik_size)(IK_RANK > 3 ? IK_TILE_ALONG(z, &tile) : tile) * IK_DEPTH;
  if (y >= IK_EXTENT(IK_X - 1)) return;
  p = ik_step(a, ik_locate(a, p, 0, IK_DEEP, tile), IK_X - 1, y);
#endif
  p = ik_step(a, p, IK_DEEP, deep);
#define IK_PLACE_OF(r) ik_step(a, p, IK_DEEP, (r)*jump)
#define IK_ITEMS_LEFT(r) (deep + (r)*jump < IK_EXTENT(IK_DEEP) ? IK_EXTENT(IK_X) - x : 0)
#endif

  if (IK_ITEMS_LEFT(IK_DEPTH - 1) >= IK_RUN) {
    ik_items items[IK_DEPTH][IK_RUN];
    IK_UNROLL for (int r = 0; r < IK_DEPTH; ++r) ik_load_run(a, IK_PLACE_OF(r), items[r]);
    IK_UNROLL for (int r = 0; r < IK_DEPTH; ++r) {
      IK_UNROLL for (int k = 0; k < IK_RUN; ++k) ik_body(a, &items[r][k]);
      ik_store_run(a, IK_PLACE_OF(r), items[r]);
    }
    return;
  }
#if IK_DEPTH * IK_RUN > 1
  IK_NO_UNROLL for (int r = 0; r < IK_DEPTH; ++r) {
    const ik_size count = ik_least(IK_RUN, IK_ITEMS_LEFT(r));
    IK_NO_UNROLL for (int k = 0; k < count; ++k) {
      const ik_place at = ik_step(a, IK_PLACE_OF(r), IK_X, k);
      ik_items item = ik_load(a, at);
      ik_body(a, &item);
      ik_store(a, at, &item);
    }
  }
#endif
}

#endif
