// Each thread says whether the tensor cores gave it a chain's bits. The factors make sums that cancel, that
// are subnormal, that underflow to a signed zero and that overflow.

IK_FN double ik_trial_factor(uint round, uint place) {
  ulong bits = (round * 4096UL + place + 1) * 0x9e3779b97f4a7c15UL;
  bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9UL;
  bits ^= bits >> 32;
  const int centres[] = {1023, 1023, 1023 - 530, 1023 - 542, 1023 + 510, place < 2048 ? 1 : 1023};
  const ulong exponent = centres[round % 6] + (round % 6 == 1 ? (bits >> 52 & 63) : (bits >> 52 & 3)) - 1;
  return __longlong_as_double((bits & 0x800fffffffffffffUL) | exponent << 52);
}

IK_KERNEL(32) ik_try_mma(uchar* verdicts) {
  const uint g = IK_THREAD / 4, q = IK_THREAD % 4, round = IK_GROUP;
  const auto left = [&](uint row, uint k) { return ik_trial_factor(round, row * 32 + k); };
  const auto right = [&](uint k, uint column) { return ik_trial_factor(round, 2048 + column * 32 + k); };
  double sums[4] = {};
  _Pragma("unroll 1") for (uint k = q; k < 32; k += 8) {
    const double x[] = {left(g, k), left(g + 8, k), left(g, k + 4), left(g + 8, k + 4)};
    const double y[] = {right(k, g), right(k + 4, g)};
    ik_mma(x, y, sums, sums + 2);
  }
  bool agrees = true;
  _Pragma("unroll 1") for (uint c = 0; c < 4; ++c) {
    double chain = 0;
    _Pragma("unroll 1") for (uint k = 0; k < 32; ++k) chain =
        __fma_rn(left(g + c / 2 * 8, k), right(k, 2 * q + c % 2), chain);
    agrees &= __double_as_longlong(chain) == __double_as_longlong(sums[c]);
  }
  verdicts[round * 32 + IK_THREAD] = agrees;
}
