// A map on the CPU. A group is a tile of the last two dimensions, and each of its rows is a vector loop.
// Where there are only IK_DEPTH rows, they share one.

#define IK_TILE_WIDTH a->v.tile_width
#define IK_TILE_HEIGHT a->v.tile_height
#define IK_TILES_X a->v.tiles_x
#define IK_TILES_Y a->v.tiles_y
#define IK_X (IK_RANK - 1)
#ifdef __AVX512BW__
#define IK_VECTOR_BYTES 64
#else
#define IK_VECTOR_BYTES 32
#endif

// g++ counts a math call as cheap, and so may find strided vectors not worth their moves. This loop's body
// has no variables of its own that `omp simd` would keep in memory.
#if IK_HAS_PRIVATE_ARRAYS
#define IK_FORCED_LOOP
#else
#define IK_FORCED_LOOP _Pragma("omp simd")
#endif

// With no store between them, the rows' loads of neighbouring items become whole vectors.
template <int y = 0>
IK_FN void ik_map_item(const ik_args* a, ik_place row, const ik_stage* stage, long j) {
  ik_place p = ik_step(a, row, IK_X, j);
#if IK_INNER_ROWS
  p = ik_step(a, ik_step(a, p, IK_X - 2, y / IK_INNER_ROWS), IK_X - 1, y % IK_INNER_ROWS);
#else
  if constexpr (y > 0) p = ik_step(a, p, IK_X - 1, y);
#endif
  ik_items items = IK_DEPTH == 1 ? ik_load_staged(a, p, stage, j) : ik_load(a, p);
  ik_body(a, &items);
  if constexpr (y + 1 < IK_DEPTH) ik_map_item<y + 1>(a, row, stage, j);
  ik_store(a, p, &items);
}

IK_FN void ik_map_row(const ik_args* a, ik_place row, long begin, long end, ik_stage& stage) {
  while (begin < end) {
    const long count = IK_STAGED ? ik_fewer(IK_STAGE, end - begin) : end - begin;
    const ik_place p = ik_step(a, row, IK_X, begin);
    if (IK_DEPTH == 1) ik_fill_stage(a, p, count, &stage);
    long done = 0;
#if IK_HAS_VECTOR_ROUTINES && IK_LONG_LATENCY
    // Each call waits for the one before it, so several vectors must be in flight. g++ takes as many items
    // at a time as a vector holds of the loop's narrowest type, which `narrow` makes a byte.
    for (char narrow[IK_VECTOR_BYTES]; done + IK_VECTOR_BYTES <= count; done += IK_VECTOR_BYTES) {
      IK_FORCED_LOOP for (long j = 0; j < IK_VECTOR_BYTES; ++j) {
        ik_map_item(a, p, &stage, done + j);
        narrow[j] = char(j);
      }
      asm volatile("" : : "m"(narrow));
    }
#endif
    IK_SIMD_LOOP for (long j = done; j < count; ++j) ik_map_item(a, p, &stage, j);
    begin += count;
  }
}

IK_ENTRY(ik_map) {
  IK_BIND(a);
  ik_stage stage;
#if IK_RANK == 1
  ik_map_row(a, ik_origin(), begin * IK_TILE_WIDTH, ik_fewer(end * IK_TILE_WIDTH, a->v.extent[0]), stage);
#else
  for (long group = begin; group < end; ++group) {
    const long above_x = group / IK_TILES_X, above_y = above_x / IK_TILES_Y;
    const long x = (group - above_x * IK_TILES_X) * IK_TILE_WIDTH,
               top = (above_x - above_y * IK_TILES_Y) * IK_TILE_HEIGHT;
    const ik_place plane = ik_locate(a, ik_origin(), 0, IK_X - 1 - (IK_INNER_ROWS > 0), above_y);
    const long bottom = ik_fewer(top + IK_TILE_HEIGHT, a->v.extent[IK_X - 1]);
    const long right = ik_fewer(x + IK_TILE_WIDTH, a->v.extent[IK_X]);
    ik_fill_tile(a, ik_step(a, ik_step(a, plane, IK_X - 1, top), IK_X, x), right - x, bottom - top, &stage);
    for (long y = top; y < bottom; y += IK_DEPTH) {
      stage.row = y - top;
      ik_map_row(a, ik_step(a, plane, IK_X - 1, y), x, right, stage);
    }
  }
#endif
}
