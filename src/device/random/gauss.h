// Two random words to two normal values, by Box and Muller's transform. The streams are frozen, so this
// has its own series and does not follow the math library when that changes.
// provides: ik_gauss_pair_fN ik_unit_fN

// The top bits that the type can hold, as a fraction in [0, 1).
IK_FN ik_real_fN ik_unit_fN(ik_word_fN word) {
  return (ik_real_fN)(ik_signed_fN)(word >> IK_PICK_fN(8, 11)) * IK_PICK_fN(0x1p-24f, 0x1p-53f);
}

// -2 log(u) for a normal u in (0, 1], from the series of atanh.
IK_FN ik_real_fN ik_gauss_energy_fN(ik_real_fN u) {
  const int shift = IK_PICK_fN(23, 52);
  const ik_word_fN bits = ik_to_bits_fN(u), root_half = IK_PICK_fN(0x3F3504F3U, 0x3FE6A09E667F3BCDUL);
  const ik_word_fN halvings = (root_half - bits + (((ik_word_fN)1 << shift) - 1)) >> shift;
  const ik_real_fN m = ik_from_bits_fN(bits + (halvings << shift)), s = (1 - m) / (1 + m), z = s * s;
  ik_real_fN series = (ik_real_fN)4 / IK_PICK_fN(9, 21);
  IK_UNROLL for (int odd = IK_PICK_fN(7, 19); odd > 0; odd -= 2) series =
      ik_fma_fN(series, z, (ik_real_fN)4 / odd);
  return ik_fma_fN((ik_real_fN)(int)halvings, IK_PICK_fN(0x1.62e43p0f, 0x1.62e42fefa39efp0), s * series);
}

// 1/first! - z/(first + 2)! + z^2/(first + 4)! - ...
IK_FN ik_real_fN ik_gauss_taylor_fN(ik_real_fN z, int first) {
  const int last = first + IK_PICK_fN(8, 16);
  long factorial = 1;
  IK_UNROLL for (int k = 2; k <= 17; ++k) factorial *= k <= last ? k : 1;
  ik_real_fN series = 1 / (ik_real_fN)factorial;
  IK_UNROLL for (int k = 0; k < IK_PICK_fN(8, 16); k += 2) {
    factorial /= (last - k) * (last - k - 1);
    series = ik_fma_fN(series, -z, 1 / (ik_real_fN)factorial);
  }
  return series;
}

IK_FN void ik_gauss_pair_fN(ik_word_fN for_radius, ik_word_fN for_angle, ik_real_fN* out) {
  const ik_real_fN ulp = IK_PICK_fN(0x1p-32f, 0x1p-64f);
  const ik_real_fN u = ik_fma_fN((ik_real_fN)(ik_signed_fN)(for_radius >> 1), 2 * ulp, ulp);
  const ik_real_fN radius = ik_sqrt_fN(ik_gauss_energy_fN(u));
  // The top two bits count quarter turns; the rest, as a signed number, span an eighth either way.
  const ik_word_fN quarters = for_angle >> (IK_fN - 2);
  const ik_real_fN x =
      (ik_real_fN)(ik_signed_fN)(for_angle << 2) * (IK_PICK_fN(0x1.921fb6p0f, 0x1.921fb54442d18p0) * ulp);
  const ik_real_fN cosine = ik_gauss_taylor_fN(x * x, 0), sine = x * ik_gauss_taylor_fN(x * x, 1);
  const ik_real_fN signed_radius = ik_from_bits_fN(ik_to_bits_fN(radius) ^ quarters >> 1 << (IK_fN - 1));
  const bool turns = quarters & 1;
  const ik_real_fN first = turns ? -sine : cosine, second = turns ? cosine : sine;
  out[0] = signed_radius * first;
  out[1] = signed_radius * second;
}
