// Threefry4x32-20, from the same paper as Philox. The key is the seed's two words, then two zeros.
// provides: ik_threefry_words

IK_FN uint ik_threefry_key(ulong seed, int k) {
  const uint low = (uint)seed, high = (uint)(seed >> 32);
  return k % 5 == 0 ? low : k % 5 == 1 ? high : k % 5 == 4 ? 0x1BD11BDAU ^ low ^ high : 0;
}

IK_FN void ik_threefry_mix(uint* x, int to, int from, int bits) {
  x[to] += x[from];
  x[from] = (x[from] << bits | x[from] >> (32 - bits)) ^ x[to];
}

IK_FN void ik_threefry_words(ulong seed, uint* x) {
  IK_UNROLL for (int k = 0; k < 4; ++k) x[k] += ik_threefry_key(seed, k);
  IK_UNROLL for (int step = 1; step <= 5; ++step) {
    const bool odd = step & 1;
    ik_threefry_mix(x, 0, 1, odd ? 10 : 6), ik_threefry_mix(x, 2, 3, odd ? 26 : 20);
    ik_threefry_mix(x, 0, 3, odd ? 11 : 17), ik_threefry_mix(x, 2, 1, odd ? 21 : 11);
    ik_threefry_mix(x, 0, 1, odd ? 13 : 25), ik_threefry_mix(x, 2, 3, odd ? 27 : 10);
    ik_threefry_mix(x, 0, 3, odd ? 23 : 18), ik_threefry_mix(x, 2, 1, odd ? 5 : 20);
    IK_UNROLL for (int k = 0; k < 4; ++k) x[k] += ik_threefry_key(seed, step + k);
    x[3] += step;
  }
}
