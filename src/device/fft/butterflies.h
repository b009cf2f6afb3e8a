// The arithmetic of the FFT, for a GPU's numbers and for the CPU's vectors. tests/python/fourier.py defines
// it. Needs ik_real, ik_complex, ik_fma, ik_fnma (c - a * b), ik_table, ik_entry and IK_PRIME_BLOCK.

IK_FN ik_complex ik_make(ik_real x, ik_real y) {
  const ik_complex z = {x, y};
  return z;
}

IK_FN ik_complex ik_zero(void) {
  const ik_real zero = {0};
  return ik_make(zero, zero);
}

IK_FN ik_complex ik_add(ik_complex a, ik_complex b) { return ik_make(a.x + b.x, a.y + b.y); }
IK_FN ik_complex ik_subtract(ik_complex a, ik_complex b) { return ik_make(a.x - b.x, a.y - b.y); }
IK_FN ik_complex ik_minus_i(ik_complex a, ik_complex b) { return ik_make(a.x + b.y, a.y - b.x); }
IK_FN ik_complex ik_plus_i(ik_complex a, ik_complex b) { return ik_make(a.x - b.y, a.y + b.x); }

// A backward transform is a forward one between two swaps.
IK_FN ik_complex ik_swapped(ik_complex z) { return ik_make(z.y, z.x); }

IK_FN ik_complex ik_times(ik_complex z, ik_complex w) {
  return ik_make(ik_fnma(z.y, w.y, z.x * w.x), ik_fma(z.x, w.y, z.y * w.x));
}

IK_FN ik_complex ik_refined(ik_complex coarse, ik_complex fine) {
  return ik_make(ik_fma(coarse.x, fine.x, ik_fnma(coarse.y, fine.y, coarse.x)),
                 ik_fma(coarse.y, fine.x, ik_fma(coarse.x, fine.y, coarse.y)));
}

// Twiddle k of the `count` that start at `at`.
IK_FN ik_complex ik_twiddle(ik_table table, ik_index at, ik_index count, ik_index k) {
  if (count <= IK_MOST_DIRECT) return ik_entry(table, at + k);
  return ik_refined(ik_entry(table, at + IK_FINE + IK_SLACK + (ik_count)k / IK_FINE),
                    ik_entry(table, at + (k & (IK_FINE - 1))));
}

// From the points at k and -k of a real row's spectrum to point k of its pairs' spectrum, or back.
IK_FN ik_complex ik_mixed(ik_complex a, ik_complex b, ik_complex w, bool tangles) {
  const ik_complex even = ik_make(a.x + b.x, a.y - b.y), odd = ik_make(a.x - b.x, a.y + b.y);
  return ik_make(ik_fma(odd.x, w.y, tangles ? ik_fnma(odd.y, w.x, even.x) : ik_fma(odd.y, w.x, even.x)),
                 ik_fma(odd.y, w.y, tangles ? ik_fma(odd.x, w.x, even.y) : ik_fnma(odd.x, w.x, even.y)));
}

IK_FN ik_complex ik_add_multiple(ik_complex sum, ik_real factor, ik_complex z) {
  return ik_make(ik_fma(factor, z.x, sum.x), ik_fma(factor, z.y, sum.y));
}

// The loops' bounds are fixed, so that any compiler unrolls them before it knows the radix.
IK_FN void ik_odd_butterfly(ik_complex* z, int radix, ik_table table, ik_index roots) {
  ik_complex sums[IK_MOST_SMALL_RADIX / 2], differences[IK_MOST_SMALL_RADIX / 2];
  const ik_complex first = z[0];
  IK_UNROLL for (int q = 1; q <= IK_MOST_SMALL_RADIX / 2; ++q) {
    if (2 * q > radix) continue;
    sums[q - 1] = ik_add(z[q], z[radix - q]), differences[q - 1] = ik_subtract(z[q], z[radix - q]);
    z[0] = ik_add(z[0], sums[q - 1]);
  }
  IK_UNROLL for (int k = 1; k <= IK_MOST_SMALL_RADIX / 2; ++k) {
    if (2 * k > radix) continue;
    ik_complex even = first, odd = ik_zero();
    IK_UNROLL for (int q = 1; q <= IK_MOST_SMALL_RADIX / 2; ++q) {
      if (2 * q > radix) continue;
      const int turn = q * k % radix;
      const ik_complex w = ik_entry(table, roots + (2 * turn < radix ? turn : radix - turn)),
                       d = differences[q - 1];
      even = ik_add_multiple(even, w.x, sums[q - 1]);
      odd = 2 * turn < radix ? ik_add_multiple(odd, w.y, d)
                             : ik_make(ik_fnma(w.y, d.x, odd.x), ik_fnma(w.y, d.y, odd.y));
    }
    z[k] = ik_minus_i(even, odd), z[radix - k] = ik_plus_i(even, odd);
  }
}

IK_FN void ik_butterfly(ik_complex* z, int radix, ik_table table, ik_index roots) {
  if (radix == 2) {
    const ik_complex first = z[0];
    z[0] = ik_add(first, z[1]), z[1] = ik_subtract(first, z[1]);
  } else if (radix == 4) {
    const ik_complex p = ik_add(z[0], z[2]), q = ik_subtract(z[0], z[2]);
    const ik_complex u = ik_add(z[1], z[3]), v = ik_subtract(z[1], z[3]);
    z[0] = ik_add(p, u), z[1] = ik_minus_i(q, v), z[2] = ik_subtract(p, u), z[3] = ik_plus_i(q, v);
  } else {
    ik_odd_butterfly(z, radix, table, roots);
  }
}

// A large prime's outputs k and radix - k, for IK_PRIME_BLOCK values of k from `first_k` on. They alternate
// in `out`. The inputs lie `stride` apart.
IK_FN void ik_prime_outputs(IK_LOCAL const ik_complex* z, int stride, int radix, int first_k, ik_table table,
                            ik_index roots, ik_complex* out) {
  IK_NO_UNROLL for (int first = 1; 2 * first < radix; first += IK_PRIME_CHUNK) {
    ik_complex part[2 * IK_PRIME_BLOCK];
    IK_UNROLL for (int k = 0; k < 2 * IK_PRIME_BLOCK; ++k) part[k] =
        first == 1 && k % 2 == 0 ? z[0] : ik_zero();
    const int end = first + IK_PRIME_CHUNK <= radix / 2 ? first + IK_PRIME_CHUNK : radix / 2 + 1;
    IK_NO_UNROLL for (int q = first; q < end; ++q) {
      const ik_complex a = z[q * stride], b = z[(radix - q) * stride];
      const ik_complex sum = ik_add(a, b), difference = ik_subtract(a, b);
      IK_UNROLL for (int k = 0; k < IK_PRIME_BLOCK; ++k) {
        const ik_complex w = ik_entry(table, roots + (q - 1) * IK_ROOT_PITCH(radix) + first_k + k);
        part[2 * k] = ik_add_multiple(part[2 * k], w.x, sum);
        part[2 * k + 1] = ik_add_multiple(part[2 * k + 1], w.y, difference);
      }
    }
    IK_UNROLL for (int k = 0; k < 2 * IK_PRIME_BLOCK; ++k) out[k] =
        first == 1 ? part[k] : ik_add(out[k], part[k]);
  }
  IK_UNROLL for (int k = 0; k < IK_PRIME_BLOCK; ++k) {
    const ik_complex even = out[2 * k], odd = out[2 * k + 1];
    out[2 * k] = first_k + k == 0 ? even : ik_minus_i(even, odd), out[2 * k + 1] = ik_plus_i(even, odd);
  }
}
