// Variance in one pass, in the kernel language, by the pairwise update of Chan, Golub and LeVeque.
//
// A mean is kept as its distance from the subtree's first item. Rounded to the items' own size, it would
// lose the digits that the variance is made of. The squares are summed twice: the scaled sum takes over
// if the plain one overflows. FMA is the library's own, since no result here is negated.

#undef SCALE
#define SCALE ((Item)0x1p-40f)

Accumulator NAMED(start)(Item x) {
  Accumulator a;
  a.count = 1;
  a.origin = x;
  a.mean = a.squares = a.scaled_squares = -(Item)0;  // adding -0 costs nothing
  return a;
}

Accumulator NAMED(combine)(Accumulator a, Accumulator b) {
  const Item gap = (b.origin - a.origin) - (a.mean - b.mean);
  const Item share = b.count / (a.count + b.count), weight = a.count * share;
  const Item scaled_gap = FMA(fabs(gap), SCALE, SCALE);  // never subnormal, which is slow
  a.count += b.count;
  a.mean = FMA(gap, share, a.mean);
  a.squares = FMA(gap * weight, gap, a.squares + b.squares);
  a.scaled_squares = FMA(scaled_gap * weight, scaled_gap, a.scaled_squares + b.scaled_squares);
  return a;
}

Item NAMED(variance)(Accumulator a, Item divisor) {
  const Item variance =
      a.squares < INFINITY ? fabs(a.squares) / divisor : a.scaled_squares / divisor / SCALE / SCALE;
  return variance + (a.origin - a.origin) + (a.mean - a.mean);  // NaN if an item is infinite
}

Item NAMED(deviation)(Accumulator a, Item divisor) {
  const Item deviation =
      a.squares < INFINITY ? sqrt(fabs(a.squares) / divisor) : sqrt(a.scaled_squares / divisor) / SCALE;
  return deviation + (a.origin - a.origin) + (a.mean - a.mean);
}
