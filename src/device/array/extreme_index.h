// argmin and argmax, in the kernel language. BEFORE(x, y) says that x beats y; a NaN beats every number.
// Ties go to the lower index whichever side it is on, so the order of combining does not matter.

Accumulator NAMED(start)(Item value, long index) {
  Accumulator a;
  a.value = value;
  a.index = index;
  return a;
}

Accumulator NAMED(combine)(Accumulator a, Accumulator b) {
  const bool right = BEFORE(b.value, a.value) | (!BEFORE(a.value, b.value) & (b.index < a.index));
  a.value = right ? b.value : a.value;
  a.index = right ? b.index : a.index;
  return a;
}
