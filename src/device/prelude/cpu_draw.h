// provides: ik_draw_blocks
#pragma once

// Fills `out` from `count` consecutive blocks of a random stream, one block to a vector lane.
template <class T, int group, void (*draw)(const ulong*, ulong, T*)>
IK_FN void ik_draw_blocks(const ulong* key, ulong first, long count, T* __restrict out) {
  IK_SIMD_LOOP for (long k = 0; k < count; ++k) draw(key, first + k, out + k * group);
}
