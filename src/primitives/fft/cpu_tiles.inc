// Fills a tile, runs the stages on it, and empties it.

constexpr long transposed_points = 8 * lanes;  // of each row at a time

/// One point of each of a tile's columns, and how far on their next points lie.
struct Front {
  Run run;
  long step;
};

class Tile {
 public:
  Tile(const Job& job, void* scratch)
      : job_(job), pass_(*job.pass), pitch_(pass_.radix + 1), points_(static_cast<ik_complex*>(scratch)) {}

  template <class End>
  __attribute__((noinline)) void fill(End end, Front front) const {
    const Vectors to{points_, pitch_};
    for (const std::uint16_t *place = job_.order, *last = place + pass_.radix; place < last;
         ++place, front.run.point += front.step)
      end.read(front.run, {to.first + *place, to.step});
  }

  /// From whole rows, one for each lane.
  __attribute__((noinline)) void fill_transposed(PlainEnd end, long first_point, long rows) const {
    const bool tangles = pass_.reading == Reading::tangled;
    const long length = pass_.radix + tangles;
    const std::uint16_t* const order = job_.order;
    end.swaps = end.swaps && !tangles;
    for (long row = 0; row < rows; row += lanes) {
      ik_complex *const to = points_ + row / lanes * pitch_, *const spectrum = spare();
      for (long first = 0; first < length; first += lanes / 2) {
        end.read_square(
            end.at(row, first_point + first), rows - row, length - first,
            [&](int k) -> ik_complex& { return tangles ? spectrum[first + k] : to[order[first + k]]; });
      }
      if (tangles) tangle(to, spectrum);
    }
  }

  void fill_transposed(Reader& end, long first_point, long rows) const {
    const long length = pass_.factor == Factor::chirp ? job_.outline->length : pass_.radix;
    ik_complex squares[transposed_points];
    for (long row = 0; row < rows; row += lanes) {
      ik_complex* const to = points_ + row / lanes * pitch_;
      for (long first = 0; first < length; first += transposed_points) {
        const long count = fewer(transposed_points, length - first);
        for (long lane = 0; lane < lanes; ++lane) {
          if (row + lane < rows)
            end.read({row + lane, first_point + first, count, false}, {squares + lane, lanes});
          for (long k = 0; row + lane >= rows && k < count; k += lanes) squares[k + lane] = ik_zero();
        }
        for (long k = 0; k < count; k += lanes) transpose(squares + k, squares + k);
        for (long k = 0; k < count; ++k) to[job_.order[first + k]] = squares[k];
      }
      for (long r = length; r < pass_.radix; ++r) to[job_.order[r]] = ik_zero();
    }
  }

  void compute(long columns, long first_twiddle) const {
    const bool rises = !job_.lanes_take_rows && pass_.span > 1;
    const Stage* const end = pass_.stages + pass_.stage_count;
    for (long column = 0; column < columns; column += lanes) {
      ik_complex* const points = points_ + column / lanes * pitch_;
      const Phase phase{table_of(job_), first_twiddle + (rises ? column : 0), pass_.span, rises};
      run_stages(points, pass_.radix, pass_.stages, end, phase);
      if (pass_.untangles) untangle(points, phase.table);
      if (!pass_.convolves) continue;
      ik_complex* const filtered = results() + column / lanes * pitch_;
      for (long r = 0; r < pass_.radix; ++r)
        filtered[job_.order[r]] =
            ik_swapped(ik_times(points[r], ik_entry(phase.table, job_.outline->spectrum + r)));
      run_stages(filtered, pass_.radix, pass_.stages, end, phase);
    }
  }

  template <class End>
  __attribute__((noinline)) void empty(const End end, Front front) const {
    const long pitch = pitch_;
    for (ik_complex *point = results(), *last = point + result_points(); point < last;
         ++point, front.run.point += front.step)
      end.write(front.run, {point, pitch});
  }

  /// Each column's points are consecutive.
  __attribute__((noinline)) void empty_transposed(PlainEnd end, long first_point, long columns) const {
    const long length = result_points();
    if (!job_.lanes_take_rows) end.row_bytes = pass_.radix * complex_bytes;
    for (long column = 0; column < columns; column += lanes) {
      const ik_complex* const from = points_ + column / lanes * pitch_;
      for (long first = 0; first < length; first += lanes / 2)
        end.write_square(end.at(column, first_point + first), columns - column, length - first, from + first);
    }
  }

  void empty_transposed(const Writer& end, long first_point, long columns) const {
    ik_complex squares[transposed_points];
    for (long column = 0; column < columns; column += lanes) {
      for (long first = 0; first < result_points(); first += transposed_points) {
        const long count = fewer(transposed_points, result_points() - first);
        for (long k = 0; k < count; k += lanes)
          transpose(squares + k, results() + column / lanes * pitch_ + first + k);
        for (long lane = column; lane < fewer(columns, column + lanes); ++lane) {
          end.write(job_.lanes_take_rows ? Run{lane, first_point + first, count, false}
                                         : Run{0, first_point + lane * pass_.radix + first, count, false},
                    {squares + lane - column, lanes});
        }
      }
    }
  }

 private:
  ik_complex* spare() const { return points_ + job_.width * pitch_; }
  ik_complex* results() const { return pass_.convolves ? spare() : points_; }
  long result_points() const { return pass_.convolves ? job_.outline->rough : pass_.radix + pass_.untangles; }

  void tangle(ik_complex* points, ik_complex* spectrum) const {
    const long length = pass_.radix, mixing = job_.outline->mixing;
    const ik_table table = table_of(job_);
    spectrum[0].y = spectrum[length].y = ik_real{};
    for (long k = 0; k < length; ++k)
      points[job_.order[k]] = ik_swapped(
          ik_mixed(spectrum[k], spectrum[length - k], ik_twiddle(table, mixing, length + 1, k), true));
  }

  void untangle(ik_complex* points, ik_table table) const {
    const long length = pass_.radix, mixing = job_.outline->mixing;
    points[length] = points[0];
    for (long k = 0; 2 * k <= length; ++k) {
      const ik_complex a = points[k], b = points[length - k];
      points[k] = ik_mixed(a, b, ik_twiddle(table, mixing, length + 1, k), false);
      points[length - k] = ik_mixed(b, a, ik_twiddle(table, mixing, length + 1, length - k), false);
    }
  }

  const Job& job_;
  const Pass& pass_;
  const long pitch_;
  ik_complex* const points_;
};

// Rows whose points are consecutive are transposed, unless they are so short that most lanes would idle.
IK_FN bool is_transposed(const Rows& rows, long points, long step, long item_bytes) {
  return step == 1 && rows.row_bytes != item_bytes && rows.point_bytes == item_bytes && 8 * points > lanes;
}

void read_tile(const Tile& tile, const Job& job, const Rows& rows, Front front) {
  const Pass& pass = *job.pass;
  const bool is_real = pass.reading == Reading::pairs || pass.reading == Reading::reals;
  const bool transposes = job.lanes_take_rows &&
                          is_transposed(rows, pass.radix, front.step, is_real ? real_bytes : complex_bytes);
  const PlainEnd plain{rows.first,
                       rows.row_bytes,
                       rows.point_bytes * (is_real ? 2 : 1),
                       rows.ahead,
                       pass.is_first && job.is_backward,
                       {}};
  const bool is_across = job.lanes_take_rows && !transposes;
  const bool is_consecutive = !rows.fetch && (is_across ? !is_real && rows.row_bytes == complex_bytes
                                                        : plain.point_bytes == complex_bytes);
  const bool is_plain = is_consecutive && pass.factor == Factor::none &&
                        (pass.reading == Reading::complex || pass.reading == Reading::pairs ||
                         (pass.reading == Reading::tangled && transposes));
  if (is_plain)
    return transposes ? tile.fill_transposed(plain, front.run.point, front.run.count)
                      : tile.fill(plain, front);
  Reader reader(job, rows);
  transposes ? tile.fill_transposed(reader, front.run.point, front.run.count)
             : tile.fill<Reader&>(reader, front);
}

void write_tile(const Tile& tile, const Job& job, const Rows& rows, Front front) {
  const Pass& pass = *job.pass;
  const bool is_real = pass.writing == Writing::pairs || pass.writing == Writing::reals;
  const bool transposes =
      job.lanes_take_rows ? is_transposed(rows, pass.radix, front.step, is_real ? real_bytes : complex_bytes)
                          : pass.span == 1 && pass.radix + pass.untangles > 1;
  const PlainEnd plain{rows.first,
                       rows.row_bytes,
                       rows.point_bytes * (is_real ? 2 : 1),
                       rows.ahead,
                       pass.is_last && job.is_backward,
                       splat(pass.is_last ? Real(job.scale) : 1)};
  const bool is_across = job.lanes_take_rows && !transposes;
  const bool is_plain =
      !pass.dechirps && (pass.writing == Writing::complex || pass.writing == Writing::pairs) &&
      (is_across ? !is_real && rows.row_bytes == complex_bytes : plain.point_bytes == complex_bytes);
  const auto empty = [&](const auto& end) {
    transposes ? tile.empty_transposed(end, front.run.point, front.run.count) : tile.empty(end, front);
  };
  is_plain ? empty(plain) : empty(Writer{job, rows, plain});
}

void run_tiles(const Job& job, const Rows& from, const Rows& to, long count, long first, long last,
               void* scratch) {
  const Pass& pass = *job.pass;
  const Tile tile(job, scratch);
  const long columns = pass.columns(), most = job.lanes_take_rows ? 1 : job.width * lanes;
  // A tile's twiddles must be consecutive, so it stays within one stretch of columns.
  const long stretch = pass.span > 1 ? pass.span : columns;
  long within = 0, column = 0, start = 0;
  if (first > 0) {
    const long tiles = (stretch + most - 1) / most, before = first / tiles * stretch;
    within = first % tiles * most, column = before % columns + within, start = before / columns * pass.length;
  }
  for (long number = first; number < last; ++number) {
    const long twiddle = pass.span > 1 ? within : 0;
    const long taken = job.lanes_take_rows ? count : fewer(most, stretch - within);
    read_tile(tile, job, from, {{0, start + column, taken, job.lanes_take_rows}, columns});
    tile.compute(taken, twiddle);
    write_tile(
        tile, job, to,
        {{0, start + (column - twiddle) * pass.radix + twiddle, taken, job.lanes_take_rows}, pass.span});
    column += fewer(most, stretch - within);
    within = within + most < stretch ? within + most : 0;
    if (column == columns) column = 0, start += pass.length;
  }
}
