// The two factors of a matrix product, and its results. The iteration's first IK_KEPT dimensions count the
// matrices, and the others make up the inner axis. A factor's "outer" index is the left one's row, or the
// right one's column.
//
// Skeletons see only reals. A complex product is the real one of twice the length and twice the columns, in
// which a left item is (re, im) and a right one ((re, im), (-im, re)). Its tree is the complex tree.
//
// Past the inner axis's end the factors are -0 and 0. Adding their product changes nothing, not even a zero's
// sign, so a ragged tree or chain equals the full one over those.

#define IK_LEFT 0
#define IK_RIGHT 1
#define IK_PADDING(side) ((ik_value)((side) ? 0.0f : -0.0f))
#define IK_RUNS_INWARD(side) ((side) ? IK_RIGHT_RUNS_INWARD : IK_LEFT_RUNS_INWARD)
#define IK_IS_DENSE(side) ((side) ? IK_RIGHT_IS_DENSE : IK_LEFT_IS_DENSE)
#define IK_RAW_RUN(side) ((side) ? IK_RIGHT_RAW_RUN : IK_LEFT_RAW_RUN)
#define IK_MIN(x, y) ((x) < (y) ? (x) : (y))
#define IK_CELLS (IK_OWN_ROWS * IK_OWN_COLUMNS)
#define IK_EACH_CELL(c) IK_UNROLL for (int c = 0; c < IK_CELLS; ++c)

// One group's share: some rows and columns of one matrix, over the span [first, end) of the inner axis.
typedef struct {
  IK_GLOBAL const ik_left_item* left;
  IK_GLOBAL const ik_right_item* right;
  IK_GLOBAL ik_result* results;
  long first, end, rows, columns;
} ik_tile;

IK_FN long ik_outer_step(const ik_args* a, int side) {
  return IK_IS_DENSE(side) && !IK_RUNS_INWARD(side) ? 1 : side ? a->v.right_step : a->v.left_step;
}

IK_FN long ik_position(const ik_args* a, int side, long outer, long k) {
  const ik_place p = ik_locate(a, ik_origin(), IK_KEPT, IK_RANK, k >> IK_IS_COMPLEX);
  return (outer >> (side && IK_IS_COMPLEX)) * ik_outer_step(a, side) +
         (side ? IK_RIGHT_AT(p) : IK_LEFT_AT(p));
}

// For a factor whose items are values as they lie.
IK_FN IK_GLOBAL const ik_value* ik_address(const ik_args* a, const ik_tile* tile, int side, long outer,
                                           long k) {
  return (side ? (IK_GLOBAL const ik_value*)tile->right : (IK_GLOBAL const ik_value*)tile->left) +
         ik_position(a, side, outer, k);
}

IK_FN ik_value ik_factor(const ik_args* a, const ik_tile* tile, int side, long outer, long k) {
  const long at = ik_position(a, side, outer, k);
#if IK_IS_COMPLEX
  const ik_number z = side ? ik_from_right(a, tile->right[at]) : ik_from_left(a, tile->left[at]);
  if (side == IK_LEFT) return k & 1 ? z.imag : z.real;
  return (k ^ outer) & 1 ? (k & 1 ? -z.imag : z.imag) : z.real;
#else
  return side ? ik_from_right(a, tile->right[at]) : ik_from_left(a, tile->left[at]);
#endif
}

IK_FN ik_value ik_padded_factor(const ik_args* a, const ik_tile* tile, int side, long outer, long k) {
  return k < tile->end ? ik_factor(a, tile, side, outer, k) : IK_PADDING(side);
}

IK_FN IK_GLOBAL ik_result* ik_result_at(const ik_args* a, const ik_tile* tile, long row, long column) {
  return tile->results + row * a->v.result_down +
         (IK_RESULT_IS_DENSE ? column
                             : (column >> IK_IS_COMPLEX) * a->v.result_across + (column & IK_IS_COMPLEX));
}

IK_FN ik_tile ik_whole_matrix(const ik_args* a, IK_GLOBAL ik_result* results, long matrix) {
  const ik_place p = ik_locate(a, ik_origin(), 0, IK_KEPT, matrix);
  ik_tile tile = {IK_LEFT_ITEMS + IK_LEFT_AT(p),
                  IK_RIGHT_ITEMS + IK_RIGHT_AT(p),
                  results + IK_RESULT_AT(p),
                  0,
                  a->v.length,
                  a->v.rows,
                  a->v.columns};
  return tile;
}

// The last tile along each side takes what is left. Eight bands of tiles are walked column by column, so
// that those which run at one time share both factors.
IK_FN ik_tile ik_tile_of(const ik_args* a, IK_GLOBAL ik_result* results, long number) {
  const long area = a->v.tiles_down * a->v.tiles_across;
  if (area * a->v.spans == 1) return ik_whole_matrix(a, results, number);
  const long sheet = number / area, matrix = sheet / a->v.spans, span = sheet - matrix * a->v.spans;
  const int place = (int)(number - sheet * area), across = (int)a->v.tiles_across;
  const int top = place / across / 8 * 8, bands = (int)ik_fewer(8, a->v.tiles_down - top);
  const int strip = (place - top * across) / bands, band = place - top * across - strip * bands + top;
  const long row = band * a->v.tile_rows, column = strip * a->v.tile_columns;

  ik_tile tile = ik_whole_matrix(a, results + span * a->v.cells, matrix);
  tile.left += ik_position(a, IK_LEFT, row, 0);
  tile.right += ik_position(a, IK_RIGHT, column, 0);
  tile.results = ik_result_at(a, &tile, row, column);
  tile.first = span * a->v.span;
  tile.end = ik_fewer(tile.first + a->v.span, a->v.length);
  tile.rows = band + 1 < a->v.tiles_down ? a->v.tile_rows : a->v.rows - row;
  tile.columns = strip + 1 < across ? a->v.tile_columns : a->v.columns - column;
  return tile;
}
