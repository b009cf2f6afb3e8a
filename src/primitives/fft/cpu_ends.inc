// What a pass does to points as it reads and writes them.

/// `count` points from `point` of `row` on: along that row, or across the rows that follow.
struct Run {
  long row, point, count;
  bool is_across;
};

/// Where a run's vectors lie.
struct Vectors {
  ik_complex* first;
  long step;

  ik_complex& at(ik_count item) const { return first[long(item / lanes) * step]; }
};

IK_FN ik_table table_of(const Job& job) {
  const auto* const reals = static_cast<const Real*>(job.table);
  return {reals, reals + job.outline->entries};
}

IK_FN Line line_in_memory(const Rows& rows, Run run) {
  return {rows.first + run.row * rows.row_bytes + run.point * rows.point_bytes,
          run.is_across ? rows.row_bytes : rows.point_bytes};
}

IK_FN void prefetch(const char* items, long ahead, long count) {
  for (long at = 0; ahead != 0 && at < count * complex_bytes; at += 64)
    __builtin_prefetch(items + ahead + at, 0, 2);
}

// No real row has an imaginary part at either end of its spectrum.
IK_FN ik_complex made_real_at_zero(ik_complex z, Run run, long k) {
  if (run.point == 0 && run.is_across) z.y = ik_real{};
  if (run.point + k == 0) z.y[0] = 0;
  return z;
}

class Reader {
 public:
  Reader(const Job& job, const Rows& rows)
      : job_(job), outline_(*job.outline), rows_(rows), table_(table_of(job)) {}

  void read(Run run, Vectors to) {
    const Pass& pass = *job_.pass;
    const long wanted = run.count;
    if (pass.factor == Factor::chirp)
      run.count = run.point >= outline_.length ? 0
                  : run.is_across              ? wanted
                                               : fewer(wanted, outline_.length - run.point);
    if (run.count > 0) read_points(run, to);
    for (long k = 0; k < run.count && pass.is_first && job_.is_backward; k += lanes)
      to.at(k) = ik_swapped(to.at(k));
    if (pass.factor == Factor::chirp) apply_chirp(run, to, wanted);
    if (pass.factor != Factor::spectrum) return;
    const long at = outline_.spectrum + run.point % outline_.padded;
    for (long k = 0; k < wanted; k += lanes)
      to.at(k) =
          ik_swapped(ik_times(to.at(k), run.is_across ? ik_entry(table_, at) : entries(table_, at + k)));
  }

 private:
  Line line(Run run, long item_bytes, int buffer = 0) {
    if (!rows_.fetch) {
      const Line items = line_in_memory(rows_, run);
      if (items.step == item_bytes)
        prefetch(items.first, rows_.ahead, run.count * item_bytes / complex_bytes);
      return items;
    }
    rows_.fetch(rows_.arguments, rows_.first_row + run.row * rows_.row_step, run.point,
                run.is_across ? rows_.row_step : 0, run.count, buffers_[buffer]);
    return {buffers_[buffer], item_bytes};
  }

  // Item k is the one at `end` less the point of the run's item k.
  Line line_from(long end, Run run) {
    const long reach = run.is_across ? 0 : run.count - 1;
    const Line rising = line({run.row, end - run.point - reach, run.count, run.is_across}, complex_bytes, 1);
    return run.is_across ? rising : Line{rising.at(reach), -rising.step};
  }

  void read_points(Run run, Vectors to) {
    const Reading reading = job_.pass->reading;
    if (reading == Reading::pairs) return read_pairs(run, to);
    if (reading == Reading::mirrored) return read_mirrored(run, to);
    if (reading == Reading::tangled) return read_tangled(run, to);
    if (reading == Reading::untangled) return read_untangled(run, to);
    const Line items = line(run, reading == Reading::reals ? real_bytes : complex_bytes);
    for (long k = 0; k < run.count; k += lanes) {
      to.at(k) = reading == Reading::reals ? ik_make(load_reals(items, k, run.count - k), ik_real{})
                                           : load_items(items, k, run.count - k);
    }
  }

  void read_pairs(Run run, Vectors to) {
    Line even =
        line({run.row, 2 * run.point, run.is_across ? run.count : 2 * run.count, run.is_across}, real_bytes);
    const Line odd = run.is_across ? line({run.row, 2 * run.point + 1, run.count, true}, real_bytes, 1)
                                   : Line{even.at(1), 2 * even.step};
    even.step = odd.step;
    for (long k = 0; k < run.count; k += lanes) {
      to.at(k) = odd.first == even.first + real_bytes
                     ? load_items(even, k, run.count - k)
                     : ik_make(load_reals(even, k, run.count - k), load_reals(odd, k, run.count - k));
    }
  }

  void read_mirrored(Run run, Vectors to) {
    const long half = outline_.length / 2 + 1;
    const long own = run.point >= half ? 0 : run.is_across ? run.count : fewer(run.count, half - run.point);
    const Line low = own > 0 ? line({run.row, run.point, own, run.is_across}, complex_bytes) : Line{};
    const Line high = own < run.count ? line_from(outline_.length,
                                                  {run.row, run.point + own, run.count - own, run.is_across})
                                      : Line{};
    for (long k = 0; k < run.count; k += lanes) {
      const long count = fewer(lanes, run.count - k);
      ik_complex z;
      if (k >= own) {
        z = load_items(high, k - own, count), z.y = -z.y;
      } else if (k + count <= own) {
        z = load_items(low, k, count);
      } else {
        z = gathered(count,
                     [&](long lane) { return k + lane < own ? low.at(k + lane) : high.at(k + lane - own); });
        for (long lane = own - k; lane < count; ++lane) z.y[lane] = -z.y[lane];
      }
      to.at(k) = made_real_at_zero(z, run, k);
    }
  }

  ik_complex mixing(Run run, long k) const {
    return run.is_across ? ik_twiddle(table_, outline_.mixing, outline_.length + 1, run.point)
                         : twiddles(table_, outline_.mixing, outline_.length + 1, run.point + k);
  }

  void read_tangled(Run run, Vectors to) {
    const Line own = line(run, complex_bytes), opposite = line_from(outline_.length, run);
    for (long k = 0; k < run.count; k += lanes) {
      to.at(k) =
          ik_mixed(made_real_at_zero(load_items(own, k, run.count - k), run, k),
                   made_real_at_zero(load_items(opposite, k, run.count - k), run, k), mixing(run, k), true);
    }
  }

  // The rows are in memory, and their point `length` is their first.
  void read_untangled(Run run, Vectors to) {
    const long length = outline_.length;
    const auto from = [&](long point) {
      return line_in_memory(rows_, {run.row, point == length ? 0 : point, 0, run.is_across});
    };
    for (long k = 0; k < run.count; k += lanes) {
      const long count = fewer(lanes, run.count - k), point = run.point + k;
      ik_complex a, b;
      if (run.is_across) {
        a = load_items(from(run.point), k, count), b = load_items(from(length - run.point), k, count);
      } else if (point > 0 && point + count <= length) {
        a = load_items(from(point), 0, count),
        b = load_items({from(length - point).first, -rows_.point_bytes}, 0, count);
      } else {
        a = gathered(count, [&](long lane) { return from(point + lane).first; });
        b = gathered(count, [&](long lane) { return from(length - point - lane).first; });
      }
      to.at(k) = ik_mixed(a, b, mixing(run, k), false);
    }
  }

  // Past the row's end, all is zero.
  void apply_chirp(Run run, Vectors to, long wanted) const {
    const long share = outline_.length / outline_.rough;
    for (long k = 0; k < run.count; k += lanes) {
      const long point = run.is_across ? run.point : run.point + k;
      long at = outline_.chirp + (share == 1 ? point : point / share);
      ik_complex w = share == 1 && !run.is_across ? entries(table_, at) : ik_entry(table_, at);
      for (long lane = 0, left = share == 1 ? 0 : share - point % share;
           !run.is_across && share > 1 && lane < lanes; ++lane) {
        w.x[lane] = table_.x[at], w.y[lane] = table_.y[at];
        if (--left == 0) left = share, ++at;
      }
      to.at(k) = ik_times(to.at(k), w);
    }
    for (long k = run.count; k % lanes != 0; ++k) to.at(k).x[k % lanes] = to.at(k).y[k % lanes] = 0;
    for (long k = (run.count + lanes - 1) / lanes * lanes; k < wanted; k += lanes) to.at(k) = ik_zero();
  }

  const Job& job_;
  const Outline& outline_;
  const Rows& rows_;
  const ik_table table_;
  alignas(vector_bytes) char buffers_[2][widest_tile * sizeof(ik_complex)];
};

/// Either end's work, where that is only to move consecutive complex items.
struct PlainEnd {
  char* first;
  long row_bytes, point_bytes, ahead;
  bool swaps;
  ik_real scale;

  __attribute__((always_inline)) char* at(long row, long point) const {
    return first + row * row_bytes + point * point_bytes;
  }

  __attribute__((always_inline)) void read(Run run, Vectors to) const {
    const char* const items = at(run.row, run.point);
    prefetch(items, ahead, run.count);
    for (long k = 0; k < run.count; k += lanes, to.first += to.step) {
      const ik_complex z = load_consecutive(items + k * complex_bytes, run.count - k);
      (&to.first->x)[swaps] = z.x, (&to.first->x)[!swaps] = z.y;
    }
  }

  __attribute__((always_inline)) void write(Run run, Vectors from) const {
    char* const items = at(run.row, run.point);
    prefetch(items, ahead, run.count);
    for (long k = 0; k < run.count; k += lanes, from.first += from.step)
      store_consecutive(items + k * complex_bytes,
                        {(&from.first->x)[swaps] * scale, (&from.first->x)[!swaps] * scale}, run.count - k);
  }

  /// One register of each of some rows, transposed, is the parts of `count` points. `place(k)` is for point
  /// k.
  template <class Place>
  __attribute__((always_inline)) void read_square(const char* items, long rows, long count,
                                                  const Place& place) const {
    ik_real square[lanes];
    IK_UNROLL for (int k = 0; k < lanes; ++k) {
      load_some(square[k], reinterpret_cast<const Real*>(items), int(fewer(2 * count, lanes)));
      if (ahead != 0) __builtin_prefetch(items + ahead, 0, 2);
      items += k + 1 < rows ? row_bytes : 0;
    }
    transpose(square);
    IK_UNROLL for (int k = 0; k < lanes / 2; ++k) {
      if (k >= count) return;
      ik_real* const parts = &place(k).x;
      parts[swaps] = square[2 * k], parts[!swaps] = square[2 * k + 1];
    }
  }

  __attribute__((always_inline)) void write_square(char* items, long rows, long count,
                                                   const ik_complex* points) const {
    ik_real square[lanes];
    IK_UNROLL for (int k = 0; k < lanes; ++k) square[k] = (&points[k / 2].x)[k % 2 ? !swaps : swaps] * scale;
    transpose(square);
    IK_UNROLL for (int k = 0; k < lanes; ++k) {
      if (k >= rows) return;
      if (ahead != 0) __builtin_prefetch(items + ahead, 0, 2);
      store_some(reinterpret_cast<Real*>(items), square[k], int(fewer(2 * count, lanes)));
      items += row_bytes;
    }
  }
};

struct Writer {
  const Job& job;
  const Rows& rows;
  PlainEnd plain;

  void write(Run run, Vectors from) const {
    const Pass& pass = *job.pass;
    const Outline& outline = *job.outline;
    const auto crop = [&](long left) {
      run.count = left <= 0 ? 0 : run.is_across ? run.count : fewer(run.count, left);
    };
    long chirp = 0;
    if (pass.dechirps) {
      chirp = run.point % outline.padded;
      crop(outline.rough - chirp);
      run.point = run.point / outline.padded * outline.rough + chirp;
      chirp += outline.chirp;
    }
    if (pass.writing == Writing::half) crop(pass.written - run.point);
    if (run.count == 0) return;
    Line line = line_in_memory(
        rows, {run.row, pass.writing == Writing::pairs ? 2 * run.point : run.point, 0, run.is_across});
    if (line.step == complex_bytes) prefetch(line.first, rows.ahead, run.count);
    if (pass.writing == Writing::pairs && !run.is_across) line.step *= 2;
    for (long k = 0; k < run.count; k += lanes) {
      ik_complex z = from.at(k);
      if (pass.dechirps)
        z = ik_times(ik_swapped(z),
                     run.is_across ? ik_entry(table_of(job), chirp) : entries(table_of(job), chirp + k));
      z = plain.swaps ? ik_make(z.y * plain.scale, z.x * plain.scale)
                      : ik_make(z.x * plain.scale, z.y * plain.scale);
      if (pass.writing == Writing::half) z = made_real_at_zero(z, run, k);
      if (pass.writing == Writing::complex || pass.writing == Writing::half ||
          (pass.writing == Writing::pairs && rows.point_bytes == real_bytes)) {
        store_items(line, k, z, run.count - k);
        continue;
      }
      store_reals(line, k, z.x, run.count - k);
      if (pass.writing == Writing::pairs)
        store_reals({line.first + rows.point_bytes, line.step}, k, z.y, run.count - k);
    }
  }
};
