// Follows the glue in every skeleton's source.

// GPUs have no instruction that divides. `inverse` is from primitives/arithmetic.hpp.
#define IK_TIMES_INVERSE(n, inverse) ((int)((ulong)(uint)(n) * (uint)(inverse) >> (uint)((inverse) >> 32)))
#if IK_HAS_INT_SIZES
#define IK_DIVIDE(n, divisor, inverse) IK_TIMES_INVERSE(n, inverse)
#else
#define IK_DIVIDE(n, divisor, inverse) ((long)((ulong)(n) / (ulong)(divisor)))
#endif

// Moves `p` to the item with C-order number `index` among the dimensions [first, last).
IK_FN ik_place ik_locate(const ik_args* a, ik_place p, int first, int last, ik_size index) {
  IK_UNROLL for (int d = IK_RANK - 1; d >= 0; --d) {
    if (d > first && d < last) {
      const ik_size outer = IK_DIVIDE(index, a->v.extent[d], a->v.inverse[d]);
      p = ik_step(a, p, d, index - outer * (ik_size)a->v.extent[d]);
      index = outer;
    } else if (d == first && d < last) {
      p = ik_step(a, p, d, index);
    }
  }
  return p;
}

IK_FN ik_size ik_least(ik_size a, ik_size b) { return a < b ? a : b; }
IK_FN long ik_fewer(long a, long b) { return a < b ? a : b; }

#if IK_CPU && defined(IK_KEPT)
// Calls `visit(place, count, done)` for each straight piece of `count` items of a row.
template <class Visit>
IK_FN void ik_each_line(const ik_args* a, ik_place row, long first, long count, const Visit& visit) {
  for (long done = 0; done < count;) {
    const long line = a->v.extent[IK_FAST];
    const long piece = IK_RANK == IK_KEPT + 1 ? count : ik_fewer(count - done, line - (first + done) % line);
    visit(ik_locate(a, row, IK_KEPT, IK_RANK, first + done), piece, done);
    done += piece;
  }
}
#endif

#define IK_NO_UNROLL _Pragma("unroll 1")
