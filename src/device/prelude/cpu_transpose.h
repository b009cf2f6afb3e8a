// Turns a tile of a transposed operand, so that a CPU's loop finds its items side by side.
// provides: ik_transpose
#pragma once

template <class Vector, int high, int... lanes>
IK_FN Vector ik_interleaved(Vector x, Vector y) {
  constexpr int count = sizeof x / sizeof x[0], k = sizeof...(lanes);
  if constexpr (k < count) {
    return ik_interleaved<Vector, high, lanes..., k % 2 * count + high * count / 2 + k / 2>(x, y);
  } else {
    return IK_SHUFFLED(x, y, lanes...);
  }
}

// A square of 16-byte vectors. Each round interleaves its upper rows with its lower ones.
template <class Lane>
IK_FN void ik_transpose_square(void* to, long to_step, const void* from, long from_step) {
  typedef Lane Vector __attribute__((vector_size(16)));
  constexpr int count = 16 / sizeof(Lane);
  Vector rows[count], next[count];
  IK_UNROLL for (int k = 0; k < count; ++k) __builtin_memcpy(&rows[k], (const Lane*)from + k * from_step, 16);
  IK_UNROLL for (int round = 1; round < count; round *= 2) {
    IK_UNROLL for (int k = 0; k < count / 2; ++k) {
      next[2 * k] = ik_interleaved<Vector, 0>(rows[k], rows[k + count / 2]);
      next[2 * k + 1] = ik_interleaved<Vector, 1>(rows[k], rows[k + count / 2]);
    }
    IK_UNROLL for (int k = 0; k < count; ++k) rows[k] = next[k];
  }
  IK_UNROLL for (int k = 0; k < count; ++k) __builtin_memcpy((Lane*)to + k * to_step, &rows[k], 16);
}

// to[y][j] = from[j * step + y]
template <class T, long room>
IK_FN void ik_transpose(T (*to)[room], const T* from, long step, long width, long height) {
  constexpr long side = sizeof(T) <= 8 && 8 % sizeof(T) == 0 ? 16 / sizeof(T) : 1,
                 ahead = side < 8 ? 8 : side;
  for (long j = 0; j < width; j += side) {
    // Rows this short end before the processor starts to fetch ahead.
    for (long k = j + ahead; k < j + ahead + side; ++k) {
      for (ulong y = 0; y < height * sizeof(T); y += 64)
        __builtin_prefetch((const char*)(from + k * step) + y);
    }
    long y = 0;
    for (; side > 1 && j + side <= width && y + side <= height; y += side) {
      if constexpr (side == 16) ik_transpose_square<uchar>(&to[y][j], room, from + j * step + y, step);
      if constexpr (side == 8) ik_transpose_square<ushort>(&to[y][j], room, from + j * step + y, step);
      if constexpr (side == 4) ik_transpose_square<uint>(&to[y][j], room, from + j * step + y, step);
      if constexpr (side == 2) ik_transpose_square<ulong>(&to[y][j], room, from + j * step + y, step);
    }
    for (long k = j; k < j + side && k < width; ++k) {
      for (long rest = y; rest < height; ++rest) to[rest][k] = from[k * step + rest];
    }
  }
}
