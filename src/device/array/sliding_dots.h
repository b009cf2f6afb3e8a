// Four neighbouring results of a convolution for a GPU's thread, in the kernel language. They share their
// loads. `Item` is a real type and `Quad` four of them, to which `signal` is aligned.

void sliding_dots(__global Item* out, __global const Item* signal, __global const Item* weights, long first,
                  long items, int taps) {
  Item nodes[28][4], sums[4];  // one subtree for each set bit of the count of blocks so far
  int top = 0;
  for (int done = 0; done < taps; done += 16) {
    const int count = taps - done;
    Item x[20], w[16];
    if (first + done + 20 <= items) {
#pragma unroll
      for (int j = 0; j < 20; j += 4) {
        const Quad quad = *(__global const Quad*)(signal + first + done + j);
        x[j] = quad.x, x[j + 1] = quad.y, x[j + 2] = quad.z, x[j + 3] = quad.w;
      }
    } else {
#pragma unroll
      for (int j = 0; j < 20; ++j) x[j] = first + done + j < items ? signal[first + done + j] : 0;
    }
#pragma unroll
    for (int k = 0; k < 16; ++k) w[k] = k < count ? weights[done + k] : 0;
#pragma unroll
    for (int r = 0; r < 4; ++r) {
      Item p[16];
#pragma unroll
      for (int k = 0; k < 16; ++k) p[k] = k < count ? x[r + k] * w[k] : -(Item)0;
      sums[r] = (((p[0] + p[1]) + (p[2] + p[3])) + ((p[4] + p[5]) + (p[6] + p[7]))) +
                (((p[8] + p[9]) + (p[10] + p[11])) + ((p[12] + p[13]) + (p[14] + p[15])));
    }
    for (int merged = count > 16 ? done / 16 + 1 : 0; top > 0 && !(merged & 1); merged >>= 1) {
      --top;
#pragma unroll
      for (int r = 0; r < 4; ++r) sums[r] = nodes[top][r] + sums[r];
    }
    if (count <= 16) break;
#pragma unroll
    for (int r = 0; r < 4; ++r) nodes[top][r] = sums[r];
    ++top;
  }
#pragma unroll
  for (int r = 0; r < 4; ++r) {
    if (first + r + taps <= items) out[first + r] = sums[r];
  }
}
