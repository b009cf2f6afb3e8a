// Small or thin matrix products on the CPU, straight from memory: IK_OWN_ROWS rows by one vector of columns
// at a time. The last such part of a tile overlaps the one before, so none is ragged. If IK_IS_SHORT,
// IK_CHUNK is the whole inner axis. Otherwise each chunk passes the whole tile, whose sums wait on a stack.

struct ik_cells {
  ik_vector v[IK_OWN_ROWS];
};
#define IK_EACH_ROW(i) IK_UNROLL for (int i = 0; i < IK_OWN_ROWS; ++i)

IK_FN ik_cells operator+(const ik_cells& x, ik_cells y) {
  IK_EACH_ROW(i) y.v[i] = x.v[i] + y.v[i];
  return y;
}

template <int first, int count, class Left>
IK_FN ik_vector ik_subtree(const Left& left, int i, const ik_vector* y) {
  if constexpr (count == 1) {
    return left(i, first) * y[first];
  } else {
    constexpr int half = 1 << (31 - __builtin_clz(count - 1));
    const ik_vector earlier = ik_subtree<first, half>(left, i, y);
    return earlier + ik_subtree<first + half, count - half>(left, i, y);
  }
}

// The chunk's tree, or the chains in `sums` continued through it.
template <class Left>
IK_FN ik_cells ik_chunk(const Left& left, const ik_vector* y, ik_cells sums) {
  if (!IK_IS_CHAIN) {
    IK_EACH_ROW(i) sums.v[i] = ik_subtree<0, IK_CHUNK>(left, i, y);
    return sums;
  }
  IK_UNROLL for (int k = 0; k < IK_CHUNK; ++k) {
    IK_EACH_ROW(i) sums.v[i] = ik_multiply_add(ik_splat(left(i, k)), y[k], sums.v[i]);
  }
  return sums;
}

template <class Visit>
IK_FN void ik_each_part(long extent, long own, const Visit& visit) {
  IK_NO_UNROLL for (long next = 0; next < extent; next += own) visit(ik_fewer(next, extent - own));
}

#if IK_IS_SHORT

// Meanwhile it asks for the next matrices of the batch, if they are large enough to keep the processor
// waiting.
IK_FN void ik_multiply_tile(const ik_args* a, const ik_tile* tile, ik_cells*) {
  constexpr bool prefetches = IK_CHUNK * IK_VALUE_BYTES >= 48 && IK_LANES * IK_VALUE_BYTES >= 32;
  const ik_place next = ik_step(a, ik_origin(), IK_KEPT - 1, 1);
  ik_each_part(tile->columns, IK_LANES, [&](long column) IK_INLINED {
    ik_vector y[IK_CHUNK];
    IK_UNROLL for (int k = 0; k < IK_CHUNK; ++k) y[k] = ik_load_lanes(a, tile, IK_RIGHT, false, column, k);
    ik_each_part(tile->rows, IK_OWN_ROWS, [&](long row) IK_INLINED {
      ik_tile lines[IK_OWN_ROWS];
      IK_EACH_ROW(i) {
        lines[i].left = tile->left + ik_position(a, IK_LEFT, row + i, 0);
        asm("" : "+r"(lines[i].left));  // An address with an index would cost an operation for each product.
      }
      const auto left = [&](int i, int k) IK_INLINED { return ik_factor(a, lines + i, IK_LEFT, 0, k); };
      IK_EACH_ROW(i) {
        if (!prefetches) break;
        __builtin_prefetch(tile->left + IK_LEFT_AT(next) + ik_position(a, IK_LEFT, row + i, column));
        __builtin_prefetch(tile->right + IK_RIGHT_AT(next) + ik_position(a, IK_RIGHT, column, row + i));
        __builtin_prefetch(ik_result_at(a, tile, row + i, column) + IK_RESULT_AT(next), 1);
      }
      const ik_cells sums = ik_chunk(left, y, {});
      IK_EACH_ROW(i) ik_store_lanes(a, tile, row + i, column, sums.v[i]);
    });
  });
}

#else

IK_FN void ik_multiply_tile(const ik_args* a, const ik_tile* tile, ik_cells* stack) {
  const long parts = ((tile->rows - 1) / IK_OWN_ROWS + 1) * ((tile->columns - 1) / IK_LANES + 1);
  const long whole = (tile->end - tile->first) / IK_CHUNK;
  for (long count = 0; count < whole; ++count) {
    const long first = (tile->first / IK_CHUNK + count) * IK_CHUNK,
               merges = IK_IS_CHAIN ? 0 : __builtin_ctzl(~count);
    ik_cells* waiting = stack;
    ik_each_part(tile->rows, IK_OWN_ROWS, [&](long row) IK_INLINED {
      const auto left = [&](int i, int k)
                            IK_INLINED { return ik_factor(a, tile, IK_LEFT, row + i, first + k); };
      ik_each_part(tile->columns, IK_LANES, [&](long column) IK_INLINED {
        ik_vector y[IK_CHUNK];
        IK_UNROLL for (int k = 0; k < IK_CHUNK; ++k) y[k] =
            ik_load_lanes(a, tile, IK_RIGHT, false, column, first + k);
        ik_cells sums = ik_chunk(left, y, IK_IS_CHAIN && count ? *waiting : ik_cells{});
        IK_NO_UNROLL for (long level = 0; level < merges; ++level) sums = waiting[level * parts] + sums;
        waiting++ [merges * parts] = sums;
      });
    });
  }
  const long first = tile->first + whole * IK_CHUNK;
  ik_each_part(tile->rows, IK_OWN_ROWS, [&](long row) IK_INLINED {
    ik_value x[IK_OWN_ROWS][IK_CHUNK];
    IK_NO_UNROLL for (int k = 0; k < IK_CHUNK; ++k) {
      IK_EACH_ROW(i) x[i][k] = ik_padded_factor(a, tile, IK_LEFT, row + i, first + k);
    }
    ik_each_part(tile->columns, IK_LANES, [&](long column) IK_INLINED {
      ik_vector y[IK_CHUNK];
      IK_NO_UNROLL for (int k = 0; k < IK_CHUNK; ++k) {
        y[k] =
            first + k < tile->end ? ik_load_lanes(a, tile, IK_RIGHT, false, column, first + k) : ik_vector{};
      }
      ik_cells sums = ik_chunk([&](int i, int k) IK_INLINED { return x[i][k]; }, y,
                               IK_IS_CHAIN && whole ? *stack : ik_cells{});
      for (long bits = IK_IS_CHAIN ? 0 : whole; bits; bits &= bits - 1)
        sums = stack[__builtin_ctzl(bits) * parts] + sums;
      ++stack;
      IK_EACH_ROW(i) ik_store_lanes(a, tile, row + i, column, sums.v[i]);
    });
  });
}

#endif

IK_ENTRY(ik_product) {
  IK_BIND(a);
  ik_cells* const stack =
      IK_IS_SHORT ? nullptr : (ik_cells*)__builtin_alloca_with_align(a->v.scratch_bytes, 512);
  for (long group = begin; group < end; ++group) {
    const ik_tile tile = ik_tile_of(a, IK_EXTRA(ik_result, results), group);
    ik_multiply_tile(a, &tile, stack);
  }
}
