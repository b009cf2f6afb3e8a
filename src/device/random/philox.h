// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).
// provides: ik_philox_words

IK_FN void ik_philox_words(ulong seed, uint* x) {
  IK_UNROLL for (uint turn = 0; turn < 10; ++turn) {
    const ulong first = 0xD2511F53UL * x[0], second = 0xCD9E8D57UL * x[2];
    x[0] = (uint)(second >> 32) ^ x[1] ^ ((uint)seed + turn * 0x9E3779B9U);
    x[2] = (uint)(first >> 32) ^ x[3] ^ ((uint)(seed >> 32) + turn * 0xBB67AE85U);
    x[1] = (uint)second;
    x[3] = (uint)first;
  }
}
