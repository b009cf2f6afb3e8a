// A warp's product of 16 x 8 and 8 x 8 doubles on the tensor cores. With g = lane / 4 and q = lane % 4:
//   x[h + 2 * n] is the left factor at (g + 8 * h, q + 4 * n),  y[n] the right one at (q + 4 * n, g),
//   and upper[j] and lower[j] are the sums at (g, 2 * q + j) and (g + 8, 2 * q + j).
// provides: ik_mma
#pragma once

IK_FN void ik_mma(const double* x, const double* y, double* upper, double* lower) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
      : "d"(x[0]), "d"(x[1]), "d"(x[2]), "d"(x[3]), "d"(y[0]), "d"(y[1]));
#elif __CUDA_ARCH__ >= 800
  IK_UNROLL for (int part = 0; part < 4; ++part) {
    double* const sums = part & 1 ? lower : upper;
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(sums[0]), "+d"(sums[1])
        : "d"(x[part]), "d"(y[part / 2]));
  }
#endif
}
