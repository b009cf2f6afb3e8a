// argmin and argmax, in the kernel language. BEFORE(x, y) says that x beats y; a NaN beats every number.
// The CPU combines in any order, so there a tie goes to the lower index whichever side it is on.

Accumulator NAMED(start)(Item value, long index) {
  Accumulator a;
  a.value = value;
  a.index = index;
  return a;
}

Accumulator NAMED(combine)(Accumulator a, Accumulator b, bool is_reordered) {
  const bool right =
      BEFORE(b.value, a.value) | (is_reordered & !BEFORE(a.value, b.value) & (b.index < a.index));
  a.value = right ? b.value : a.value;
  a.index = right ? b.index : a.index;
  return a;
}
