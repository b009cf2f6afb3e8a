// A sum that also sums its own rounding errors, in the kernel language. Knuth's two-sum finds each exactly.

Accumulator NAMED(start)(Item x) {
  Accumulator a;
  a.sum = x;
  a.error = 0;
  return a;
}

Accumulator NAMED(combine)(Accumulator a, Accumulator b) {
  const Item sum = a.sum + b.sum, from_right = sum - a.sum;
  a.error = (a.error + b.error) + ((a.sum - (sum - from_right)) + (b.sum - from_right));
  a.sum = sum;
  return a;
}

Item NAMED(total)(Accumulator a) { return fabs(a.sum) < INFINITY && a.error != 0 ? a.sum + a.error : a.sum; }
