// Reduction of angles too large for a few parts of pi/2 (Payne and Hanek), in integers.
// provides: ik_huge_angle_fN

#if !IK_MATH_LINKED
IK_FN unsigned long ik_high_product_fN(unsigned long a, unsigned long b) {
  const unsigned long a0 = a & 0xffffffffU, a1 = a >> 32, b0 = b & 0xffffffffU, b1 = b >> 32;
  const unsigned long middle = a1 * b0 + (a0 * b0 >> 32);
  return a1 * b1 + (middle >> 32) + ((a0 * b1 + (middle & 0xffffffffU)) >> 32);
}

// 64 bits of the table of 2/pi, starting `at` bits into it.
IK_FN unsigned long ik_two_over_pi_window_fN(int at) {
  return ik_two_over_pi_words_fN[at >> 6] << (at & 63) |
         ik_two_over_pi_words_fN[(at >> 6) + 1] >> 1 >> (63 - (at & 63));
}

// For a >= 2^17.
IK_CALLED ik_angle_fN ik_huge_angle_fN(ik_real_fN a) {
  ik_angle_fN angle = {a - a, a - a, a - a, 0};
  if (!(a < ik_infinity_fN())) return angle;
  // a = m 2^e. Bits of 2/pi above the window only add whole turns; those below it are too small to matter.
  const unsigned long unit = 1UL << ik_fraction_bits_fN, m = (ik_to_bits_fN(a) & (unit - 1)) | unit;
  const int at = (int)(ik_to_bits_fN(a) >> ik_fraction_bits_fN) - ik_bias_fN - ik_fraction_bits_fN + 62;
  const unsigned long middle = ik_two_over_pi_window_fN(at + 64);
  const unsigned long carried = ik_high_product_fN(m, ik_two_over_pi_window_fN(at + 128));
  unsigned long low = m * middle + carried;
  unsigned long high = m * ik_two_over_pi_window_fN(at) + ik_high_product_fN(m, middle) + (low < carried);
  angle.quadrant = (ik_bits_fN)((high + (1UL << 61)) >> 62);
  high = high << 2 | low >> 62;
  low <<= 2;
  ik_real_fN scale = 1.0f;
  if (high >> 63) {
    high = ~high;
    low = ~low;
    scale = -1.0f;
  }
  for (int k = 0; k < 64 && !(high >> 63); ++k) {
    high = high << 1 | low >> 63;
    low <<= 1;
    scale *= 0.5f;
  }
  // Pieces short enough to convert exactly, so that no device's way of rounding them matters.
  const unsigned long r = ik_high_product_fN(high, ik_quarter_pi_word_fN);
  const ik_pair_fN sum = ik_ordered_sum_fN(
      (ik_real_fN)(ik_word_fN)(r >> IK_PICK_fN(40, 11)) * (scale * IK_PICK_fN(0x1p-23f, 0x1p-52)),
      (ik_real_fN)(ik_word_fN)(IK_PICK_fN(r >> 16 & 0xffffff, r & 0x7ff)) *
          (scale * IK_PICK_fN(0x1p-47f, 0x1p-63)));
  angle.r = angle.head = sum.head;
  angle.tail = sum.tail;
  return angle;
}
#endif
