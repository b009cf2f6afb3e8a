// What a pass on a GPU does to points as it reads and writes them. The last dimension is the axis.

// As in primitives/fft/pass.hpp.
enum {
  ik_reads_complex,
  ik_reads_pairs,
  ik_reads_reals,
  ik_reads_mirrored,
  ik_reads_tangled,
  ik_reads_untangled
};
enum { ik_no_factor, ik_by_chirp, ik_by_spectrum };
enum { ik_writes_complex, ik_writes_pairs, ik_writes_reals, ik_writes_half };

#define IK_COLUMNS (IK_PART_LENGTH / IK_RADIX)
// To untangle, the second half of a tile has the columns opposite those of the first.
#define IK_PAIRS_COLUMNS (IK_UNTANGLES && IK_SPAN > 1)
#define IK_OWN_WIDTH (IK_PAIRS_COLUMNS ? IK_WIDTH / 2 : IK_WIDTH)
#define IK_OWN_COLUMNS (IK_PAIRS_COLUMNS ? IK_SPAN / 2 + 1 : IK_COLUMNS)
#define IK_INNER (IK_HAS_INNER ? a->v.inner : 1)

typedef struct {
  const ik_args* a;
  ik_table table;
  IK_GLOBAL ik_real* result;
} ik_pass;

typedef struct {
  ik_place row;
  long result;                      // the row's first item
  ik_index input, output, twiddle;  // the first of each
  bool exists;
} ik_column;

// Past the last column, the tile repeats it.
IK_FN ik_column ik_column_at(const ik_args* a, int in_tile) {
  const ik_count wanted = (ik_count)IK_GROUP * IK_OWN_WIDTH +
                          (IK_PAIRS_COLUMNS ? (uint)in_tile % IK_OWN_WIDTH : in_tile),
                 count = (ik_count)a->v.columns;
  const ik_count number = wanted < count ? wanted : count - 1, rest = number / (ik_count)IK_INNER;
  const ik_count inner = number - rest * (ik_count)IK_INNER, outer = rest / (IK_OWN_COLUMNS * IK_PARTS);
  const ik_count own = rest % IK_OWN_COLUMNS, start = rest / IK_OWN_COLUMNS % IK_PARTS * IK_PART_LENGTH;
  const ik_count j = IK_PAIRS_COLUMNS && in_tile >= IK_OWN_WIDTH && own > 0 ? IK_SPAN - own : own;
  ik_column column;
  column.row = ik_locate(a, ik_origin(), 0, IK_RANK - 1, outer * (ik_count)IK_INNER + inner);
  column.result = (long)outer * IK_WRITTEN * IK_INNER + inner;
  column.input = start + j;
  column.twiddle = j % IK_SPAN;
  column.output = start + j / IK_SPAN * IK_SPAN * IK_RADIX + j % IK_SPAN;
  column.exists = wanted < count;
  return column;
}

IK_FN ik_item ik_item_at(const ik_args* a, ik_place row, ik_index point) {
  ik_items x = ik_load(a, ik_step(a, row, IK_RANK - 1, point));
  return ik_body(a, &x);
}

#if IK_READS_REALS
IK_FN ik_complex ik_point_at(ik_pass pass, ik_place row, ik_index point) {
  if (IK_READING == ik_reads_reals) return ik_make(ik_item_at(pass.a, row, point), 0);
  ik_items x[2];
  ik_load_run(pass.a, ik_step(pass.a, row, IK_RANK - 1, 2 * point), x);
  return ik_make(ik_body(pass.a, x), ik_body(pass.a, x + IK_RUN - 1));
}
#else
IK_FN ik_complex ik_complex_at(ik_pass pass, ik_place row, ik_index point) {
  const ik_item z = ik_item_at(pass.a, row, point);
  return ik_make(z.real, z.imag);
}

// No real row has an imaginary part at either end of its spectrum.
IK_FN ik_complex ik_point_at(ik_pass pass, ik_place row, ik_index point) {
  if (IK_READING == ik_reads_complex) return ik_complex_at(pass, row, point);
  if (IK_READING == ik_reads_mirrored) {
    const bool is_mirrored = point > IK_LENGTH / 2;
    const ik_complex z = ik_complex_at(pass, row, is_mirrored ? IK_LENGTH - point : point);
    return ik_make(z.x, point == 0 ? 0 : is_mirrored ? -z.y : z.y);
  }
  const bool tangles = IK_READING == ik_reads_tangled;
  ik_complex own = ik_complex_at(pass, row, !tangles && point == IK_LENGTH ? 0 : point);
  ik_complex opposite = ik_complex_at(pass, row, !tangles && point == 0 ? 0 : IK_LENGTH - point);
  if (tangles && point == 0) own.y = opposite.y = 0;
  return ik_mixed(own, opposite, ik_twiddle(pass.table, IK_MIXING, IK_LENGTH + 1, point), tangles);
}
#endif

IK_FN ik_complex ik_filtered(ik_pass pass, ik_complex z, ik_index point) {
  return ik_swapped(ik_times(z, ik_entry(pass.table, IK_SPECTRUM + point)));
}

IK_FN ik_complex ik_read(ik_pass pass, ik_column column, int r) {
  const ik_index point = column.input + (ik_index)r * IK_COLUMNS;
  const bool is_padding = IK_FACTOR == ik_by_chirp && point >= IK_LENGTH;
  if (is_padding) return ik_zero();
  ik_complex z = ik_point_at(pass, column.row, point);
  if (IK_IS_FIRST && (IK_READING == ik_reads_complex ? pass.a->v.is_backward != 0 : !IK_READS_REALS))
    z = ik_swapped(z);
  if (IK_FACTOR == ik_by_chirp)
    return ik_times(z, ik_entry(pass.table, IK_CHIRP + (ik_count)point / (IK_LENGTH / IK_ROUGH)));
  return IK_FACTOR == ik_by_spectrum ? ik_filtered(pass, z, (ik_count)point % IK_PART_LENGTH) : z;
}

IK_FN void ik_write_point(ik_pass pass, ik_column column, ik_index point, ik_complex z) {
  const ik_args* const a = pass.a;
  if (!column.exists || (IK_WRITING == ik_writes_half && point >= IK_WRITTEN)) return;
  if (IK_IS_LAST) {
    const ik_real scale = ik_real_from_bits(a->v.scale);
    if (IK_WRITING == ik_writes_complex ? !IK_UNTANGLES && a->v.is_backward != 0
                                        : IK_WRITING != ik_writes_half)
      z = ik_swapped(z);
    z = ik_make(z.x * scale, IK_WRITING == ik_writes_half && point == 0 ? 0 : z.y * scale);
  }
  if (IK_WRITING == ik_writes_reals) {
    pass.result[column.result + point * IK_INNER] = z.x;
  } else if (IK_WRITING != ik_writes_pairs) {
    ((IK_GLOBAL ik_complex*)pass.result + column.result)[point * IK_INNER] = z;
  } else if (IK_HAS_INNER) {
    pass.result[column.result + 2 * point * IK_INNER] = z.x;
    pass.result[column.result + (2 * point + 1) * IK_INNER] = z.y;
  } else {
    ((IK_GLOBAL ik_complex*)(pass.result + column.result))[point] = z;
  }
}

IK_FN void ik_write(ik_pass pass, ik_column column, int r, ik_complex z) {
#if IK_DECHIRPS
  const ik_index k = column.twiddle + (ik_index)r * IK_SPAN;
  if (k >= IK_ROUGH) return;
  ik_write_point(pass, column, (ik_count)column.output / IK_PADDED * IK_ROUGH + k,
                 ik_times(ik_swapped(z), ik_entry(pass.table, IK_CHIRP + k)));
#else
  ik_write_point(pass, column, column.output + (ik_index)r * IK_SPAN, z);
#endif
}

// Writes the points k and -k of a real row's spectrum, from those of its pairs' spectrum.
IK_FN void ik_write_untangled(ik_pass pass, ik_column column, ik_index k, ik_complex own,
                              ik_complex opposite) {
  ik_write_point(pass, column, k,
                 ik_mixed(own, opposite, ik_twiddle(pass.table, IK_MIXING, IK_LENGTH + 1, k), false));
  ik_write_point(
      pass, column, IK_LENGTH - k,
      ik_mixed(opposite, own, ik_twiddle(pass.table, IK_MIXING, IK_LENGTH + 1, IK_LENGTH - k), false));
}
