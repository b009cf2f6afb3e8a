// The layout of a floating-point number, and small operations on it.
// provides: ik_fraction_bits_fN ik_bias_fN ik_sign_bit_fN ik_one_bits_fN ik_infinity_bits_fN ik_tiny_fN
// provides: ik_magic_fN ik_whole_fN ik_infinity_fN ik_nan_fN ik_sign_of_fN ik_flip_fN ik_copysign_fN
// provides: ik_power_of_two_fN ik_is_negative_fN ik_is_abnormal_fN

IK_CONSTANT int ik_fraction_bits_fN = IK_PICK_fN(23, 52);
IK_CONSTANT int ik_bias_fN = IK_PICK_fN(127, 1023);
IK_CONSTANT ik_word_fN ik_sign_bit_fN = IK_PICK_fN(0x80000000U, 0x8000000000000000UL);
IK_CONSTANT ik_word_fN ik_one_bits_fN = IK_PICK_fN(0x3f800000U, 0x3ff0000000000000UL);
IK_CONSTANT ik_word_fN ik_infinity_bits_fN = IK_PICK_fN(0x7f800000U, 0x7ff0000000000000UL);
// The smallest normal number.
IK_CONSTANT ik_scalar_fN ik_tiny_fN = IK_PICK_fN(0x1p-126f, 0x1p-1022);
// Numbers from here up are integers.
IK_CONSTANT ik_scalar_fN ik_whole_fN = IK_PICK_fN(0x1p23f, 0x1p52);
// Adding this rounds a smaller number to an integer, and leaves that integer in the sum's low bits.
IK_CONSTANT ik_scalar_fN ik_magic_fN = IK_PICK_fN(0x1.8p23f, 0x1.8p52);

IK_FN ik_real_fN ik_infinity_fN(void) {
  return ik_from_bits_fN(ik_to_bits_fN(ik_splat_fN(0)) | ik_infinity_bits_fN);
}
IK_FN ik_real_fN ik_nan_fN(void) { return ik_from_bits_fN(~ik_to_bits_fN(ik_splat_fN(0)) >> 1); }

IK_FN ik_bits_fN ik_sign_of_fN(ik_real_fN x) { return ik_to_bits_fN(x) & ik_sign_bit_fN; }
IK_FN ik_mask_fN ik_is_negative_fN(ik_real_fN x) { return (ik_signed_fN)ik_to_bits_fN(x) < 0; }
IK_FN ik_real_fN ik_flip_fN(ik_real_fN x, ik_bits_fN sign) {
  return ik_from_bits_fN(ik_to_bits_fN(x) ^ sign);
}
IK_FN ik_real_fN ik_copysign_fN(ik_real_fN x, ik_real_fN y) {
  return ik_from_bits_fN((ik_to_bits_fN(x) & ~ik_sign_bit_fN) | ik_sign_of_fN(y));
}

// Anything but a positive, normal, finite number.
IK_FN ik_mask_fN ik_is_abnormal_fN(ik_real_fN x) {
  const ik_bits_fN smallest = ik_to_bits_fN(ik_splat_fN(ik_tiny_fN));
  return (ik_signed_fN)(ik_to_bits_fN(x) + smallest) < (ik_signed_fN)(smallest + smallest);
}

// 2^k, given k + magic.
IK_FN ik_real_fN ik_power_of_two_fN(ik_real_fN shifted) {
  return ik_from_bits_fN((ik_to_bits_fN(shifted) << ik_fraction_bits_fN) + ik_one_bits_fN);
}
