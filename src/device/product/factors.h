// The two factors of a matrix product. The last three dimensions are its rows, columns and inner axis.
//
// Past the inner axis's end the factors are -0 and 0. Adding their product changes nothing, not even a zero's
// sign, so a ragged tree equals the full one over those.

#define IK_DOWN (IK_RANK - 3)
#define IK_ACROSS (IK_RANK - 2)
#define IK_INNER (IK_RANK - 1)
#define IK_ROWS a->v.extent[IK_DOWN]
#define IK_COLUMNS a->v.extent[IK_ACROSS]
#define IK_LENGTH a->v.extent[IK_INNER]
#define IK_LEFT_PADDING ((ik_value)(-0.0f))

IK_FN ik_value ik_left(const ik_args* a, ik_place corner, long row, long k) {
  ik_items items = ik_load(a, ik_step(a, ik_step(a, corner, IK_DOWN, row), IK_INNER, k));
  return IK_SWAPPED ? ik_second(a, &items) : ik_first(a, &items);
}

IK_FN ik_value ik_right(const ik_args* a, ik_place corner, long k, long column) {
  ik_items items = ik_load(a, ik_step(a, ik_step(a, corner, IK_ACROSS, column), IK_INNER, k));
  return IK_SWAPPED ? ik_first(a, &items) : ik_second(a, &items);
}

typedef struct {
  ik_place corner;
  long result;  // the corner's
  int rows, columns;
} ik_tile;

IK_FN ik_tile ik_tile_of(const ik_args* a, long number) {
  const long band = number / a->v.tiles_across, matrix = band / a->v.tiles_down;
  const long row = (band - matrix * a->v.tiles_down) * a->v.tile_rows,
             column = (number - band * a->v.tiles_across) * IK_TILE;
  ik_tile tile;
  tile.corner =
      ik_step(a, ik_step(a, ik_locate(a, ik_origin(), 0, IK_DOWN, matrix), IK_DOWN, row), IK_ACROSS, column);
  tile.result = (matrix * IK_ROWS + row) * IK_COLUMNS + column;
  tile.rows = (int)ik_fewer(a->v.tile_rows, IK_ROWS - row);
  tile.columns = (int)ik_fewer(IK_TILE, IK_COLUMNS - column);
  return tile;
}
