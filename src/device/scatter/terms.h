// What one item of a scatter adds, and where. Each bin has a->v.words words. The items are numbered by the
// dimensions from 1 on, as one row.

#define IK_IS_EXACT (IK_OPERATION == IK_EXACT_FLOAT32 || IK_OPERATION == IK_EXACT_FLOAT64)
#define IK_PIECES (IK_OPERATION == IK_EXACT_FLOAT64 ? 3 : IK_OPERATION == IK_EXACT_FLOAT32 ? 2 : 1)

// A bin outside the launch's own gives pieces of 0, which change no word.
typedef struct {
  uint bin, notes, address[IK_PIECES];
  ulong piece[IK_PIECES];
} ik_term;

IK_FN ik_term ik_term_of(const ik_args* a, ik_items* items) {
  long number;
  const ulong bits = ik_body(a, items, &number);
  const bool is_inside = (ulong)(number - a->v.first_bin) < (ulong)a->v.bins;
  ik_term term;
  term.bin = is_inside ? (uint)(number - a->v.first_bin) : 0;
#if IK_IS_EXACT
  const ik_parts x = ik_parts_of(bits, IK_OPERATION == IK_EXACT_FLOAT64);
  const ulong mantissa = is_inside ? x.mantissa : 0, mask = (1UL << a->v.width) - 1;
  const uint width = (uint)a->v.width, position = x.mantissa ? x.position - (int)a->v.origin : 0;
  const uint word = position * (uint)a->v.reciprocal >> 20, shift = position - word * width;
  ulong rest = mantissa >> (width - shift);
  IK_UNROLL for (int k = 0; k < IK_PIECES; ++k) {
    const ulong digit = (k ? rest : mantissa << shift) & mask;
    if (k) rest >>= width;
    term.piece[k] = x.sign < 0 ? 0 - digit : digit;
    term.address[k] = term.bin * (uint)a->v.bin_stride +
                      (word + k < (uint)a->v.words ? word + k : 0) * (uint)a->v.word_stride;
  }
  term.notes = is_inside ? x.notes & (uint)a->v.noted : 0;
#else
  term.piece[0] = is_inside ? bits : 0;
  term.address[0] = term.bin;
  term.notes = is_inside;
#endif
  return term;
}

IK_FN ulong ik_word_with(ulong word, ulong piece) {
  return IK_OPERATION != IK_MAX ? word + piece : piece > word ? piece : word;
}

// For words that other threads change too.
IK_FN void ik_send(IK_GLOBAL ulong* word, ulong piece) {
  if (IK_OPERATION != IK_MAX) {
    ikf_atomic_add(word, piece);
    return;
  }
#if IK_CUDA
  atomicMax((unsigned long long*)word, piece);
#else
  for (ulong old = *(volatile IK_GLOBAL ulong*)word, found; old < piece; old = found) {
    if ((found = ikf_atomic_cmpxchg(word, old, piece)) == old) return;
  }
#endif
}

IK_FN void ik_note(IK_GLOBAL uint* notes, uint more) {
  if (more && (*(volatile IK_GLOBAL uint*)notes & more) != more) ikf_atomic_or(notes, more);
}
