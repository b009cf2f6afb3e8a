// Python's // and % on reals: the remainder takes the divisor's sign.
// provides: ik_floor_divide_fN ik_floor_remainder_fN

IK_FN ik_real_fN ik_floor_remainder_fN(ik_real_fN x, ik_real_fN y) {
  const ik_real_fN rest = ik_fmod_fN(x, y);
  return rest == 0 ? ik_copysign_fN(0, y) : (rest < 0) != (y < 0) ? rest + y : rest;
}

// From the exact remainder, because floor(x / y) is one too high when the quotient rounds up to a whole
// number.
IK_FN ik_real_fN ik_floor_divide_fN(ik_real_fN x, ik_real_fN y) {
  const ik_real_fN rest = ik_fmod_fN(x, y);
  const ik_real_fN near = (x - rest) / y - (rest != 0 && (rest < 0) != (y < 0) ? 1 : 0),
                   whole = ik_floor_fN(near);
  return y == 0 ? x / y : near == 0 ? ik_copysign_fN(0, x / y) : near - whole > 0.5f ? whole + 1 : whole;
}
