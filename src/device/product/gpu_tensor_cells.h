// As gpu_cells.h, for chains of doubles on the tensor cores. A warp is 8 threads high and 4 wide.

#define IK_ADJACENT(side) 2

IK_FN int ik_warp_corner(int side) {
  const int warp = IK_THREAD / 32, warps_across = IK_TILE_COLUMNS / IK_OWN_COLUMNS / 4;
  return side ? warp % warps_across * 4 * IK_OWN_COLUMNS : warp / warps_across * 8 * IK_OWN_ROWS;
}

IK_FN int ik_own(int side, int j) {
  const int lane = IK_THREAD % 32;
  return ik_warp_corner(side) + (side ? j / 2 * 8 + lane % 4 * 2 + j % 2 : j * 8 + lane / 4);
}

IK_FN void ik_extend_chains(const double* left, const double* right, double* sums) {
  const int g = IK_THREAD % 32 / 4, q = IK_THREAD % 4;
  left += IK_SLOT(IK_LEFT, ik_warp_corner(IK_LEFT) + g, q);
  right += IK_SLOT(IK_RIGHT, ik_warp_corner(IK_RIGHT) + g, q);
  IK_UNROLL for (int k = 0; k < IK_CHUNK; k += 8) {
    double y[IK_OWN_COLUMNS];
    IK_UNROLL for (int n = 0; n < IK_OWN_COLUMNS; ++n) y[n] =
        right[IK_SLOT(IK_RIGHT, n / 2 * 8, k + n % 2 * 4)];
    IK_UNROLL for (int i = 0; i < IK_OWN_ROWS; i += 2) {
      double x[4];
      IK_UNROLL for (int n = 0; n < 4; ++n) x[n] = left[IK_SLOT(IK_LEFT, (i + n % 2) * 8, k + n / 2 * 4)];
      IK_UNROLL for (int j = 0; j < IK_OWN_COLUMNS; j += 2)
          ik_mma(x, y + j, sums + i * IK_OWN_COLUMNS + j, sums + (i + 1) * IK_OWN_COLUMNS + j);
    }
  }
}
