// Functions of warps, sub-groups and groups, in the kernel language: see language/supplied.hpp. Sums and scans
// follow the tree.
#pragma once

const int warpSize = 32;

uint ik_place() { return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0); }
uint ik_places() { return get_local_size(0) * get_local_size(1) * get_local_size(2); }
uint get_local_linear_id() { return ik_place(); }
uint get_sub_group_local_id() { return ik_place() & 31; }
uint get_sub_group_id() { return ik_place() >> 5; }
uint get_num_sub_groups() { return (ik_places() + 31) >> 5; }
uint get_enqueued_num_sub_groups() { return (ik_places() + 31) >> 5; }
uint get_max_sub_group_size() { return 32; }
uint ik_lanes_in_warp() { return min(32u, ik_places() - (ik_place() & ~31u)); }
uint get_sub_group_size() { return ik_lanes_in_warp(); }
// The lanes of the caller's aligned part of a warp.
uint ik_tile_mask(int width) { return (~0u >> (32 - width)) << (ik_place() & 31 & -width); }

void sub_group_barrier(uint flags) { ik_warp_sync(~0u); }
int sub_group_any(int holds) { return ik_ballot((int)(holds != 0), ~0u) != 0; }
int sub_group_all(int holds) { return ik_ballot((int)(holds == 0), ~0u) == 0; }
int __uni_sync(uint mask, int holds) {
  const uint yes = ik_ballot((int)(holds != 0), mask);
  const uint no = ik_ballot((int)(holds == 0), mask);
  return !yes || !no;
}

#if IK_IS_CUDA
int ik_count(int holds) { return ik_count_group(holds); }
#else
int ik_count(int holds) {
  __local int* const count = (__local int*)ik_exchange();
  barrier(3);
  *count = 0;
  barrier(3);
  if (holds) atomic_inc(count);
  barrier(3);
  const int total = *count;
  barrier(3);
  return total;
}
#endif
int __syncthreads_count(int holds) { return ik_count(holds); }
int __syncthreads_or(int holds) { return ik_count(holds) != 0; }
int __syncthreads_and(int holds) { return ik_count(!holds) == 0; }
int work_group_any(int holds) { return ik_count(holds) != 0; }
int work_group_all(int holds) { return ik_count(!holds) == 0; }

// A mask may name lanes that are not there.
#if IK_IS_CUDA
#define PRESENT(mask) mask
#else
#define PRESENT(mask) ik_ballot(1, mask)
#endif
#define FOLD(T, name, how) \
  T __reduce_##name##_sync(uint mask, T x) { const uint lanes = PRESENT(mask); return ik_fold_lanes(x, lanes, how); }
#define FOLDS(T) FOLD(T, add, '+') FOLD(T, min, '<') FOLD(T, max, '>') FOLD(T, and, '&') FOLD(T, or, '|') FOLD(T, xor, '^')
FOLDS(int)
FOLDS(uint)

#define MATCH(T, Bits) \
  uint __match_any_sync(uint mask, T x) { const uint lanes = PRESENT(mask); return ik_fold_lanes(as_##Bits(x), lanes, '='); } \
  uint __match_all_sync(uint mask, T x, int* all) { \
    const uint lanes = ik_ballot(1, mask); \
    const uint same = ik_fold_lanes(as_##Bits(x), lanes, '='); \
    *all = same == lanes; \
    return same == lanes ? mask : 0; \
  }

// Over the first `count` lanes of each `width`.
#define TILE_FUNCTIONS(T, name, neutral) \
  T ik_reduce_##name(int width, T x, int count) { \
    const uint mask = ik_tile_mask(width), lane = ik_place() & (width - 1); \
    for (int d = 1; d < width; d *= 2) { \
      const T right = ik_shuffle(x, mask, 'd', d, width); \
      x = lane + d < count ? name(x, right) : x; \
    } \
    return ik_shuffle(x, mask, 'i', 0, width); \
  } \
  T ik_inclusive_scan_##name(int width, T x) { \
    const uint mask = ik_tile_mask(width), items = (ik_place() & (width - 1)) + 1; \
    for (int d = 1; d < width; d *= 2) { \
      const T left = ik_shuffle(x, mask, 'u', d, width); \
      x = (items & (2 * d - 1)) == 0 ? name(left, x) : x; \
    } \
    for (int d = width / 4; d > 0; d /= 2) { \
      const T left = ik_shuffle(x, mask, 'u', d, width); \
      x = (items & (2 * d - 1)) == d && items > d ? name(left, x) : x; \
    } \
    return x; \
  } \
  T ik_exclusive_scan_##name(int width, T x) { \
    const T prefix = ik_inclusive_scan_##name(width, x); \
    const T before = ik_shuffle(prefix, ik_tile_mask(width), 'u', 1, width); \
    return ik_place() & (width - 1) ? before : neutral; \
  }

#define GROUP_FUNCTIONS(T, name, spelled, neutral) \
  TILE_FUNCTIONS(T, name, neutral) \
  T sub_group_reduce_##spelled(T x) { return ik_reduce_##name(32, x, ik_lanes_in_warp()); } \
  T sub_group_scan_inclusive_##spelled(T x) { return ik_inclusive_scan_##name(32, x); } \
  T sub_group_scan_exclusive_##spelled(T x) { return ik_exclusive_scan_##name(32, x); } \
  T work_group_reduce_##spelled(T x) { \
    __local T* const parts = (__local T*)ik_exchange(); \
    const int place = ik_place(), count = ik_places(); \
    parts[place] = x; \
    barrier(1); \
    for (int d = 1; d < count; d *= 2) { \
      const int at = 2 * d * place; \
      if (at + d < count) parts[at] = name(parts[at], parts[at + d]); \
      barrier(1); \
    } \
    const T total = parts[0]; \
    barrier(1); \
    return total; \
  } \
  T ik_group_scan_##name(T x, int back) { \
    __local T* const parts = (__local T*)ik_exchange(); \
    const int place = ik_place(), count = ik_places(); \
    parts[place] = x; \
    barrier(1); \
    int d = 1; \
    for (; d < count; d *= 2) { \
      const int at = 2 * d * (place + 1) - 1; \
      if (at < count) parts[at] = name(parts[at - d], parts[at]); \
      barrier(1); \
    } \
    for (d /= 4; d > 0; d /= 2) { \
      const int at = 2 * d * (place + 1) + d - 1; \
      if (at < count) parts[at] = name(parts[at - d], parts[at]); \
      barrier(1); \
    } \
    const T prefix = place < back ? neutral : parts[place - back]; \
    barrier(1); \
    return prefix; \
  } \
  T work_group_scan_inclusive_##spelled(T x) { return ik_group_scan_##name(x, 0); } \
  T work_group_scan_exclusive_##spelled(T x) { return ik_group_scan_##name(x, 1); }

#define plus(x, y) (x + y)
#define less(x, y) min(x, y)
#define greater(x, y) max(x, y)
#define bit_and(x, y) (x & y)
#define bit_or(x, y) (x | y)
#define bit_xor(x, y) (x ^ y)

#define COLLECTIVES(T, Bits, lowest, highest) \
  GROUP_FUNCTIONS(T, plus, add, 0) GROUP_FUNCTIONS(T, less, min, highest) GROUP_FUNCTIONS(T, greater, max, lowest) \
  MATCH(T, Bits) \
  T sub_group_broadcast(T x, uint lane) { return ik_shuffle(x, ~0u, 'i', lane, 32); } \
  T sub_group_shuffle(T x, uint lane) { return ik_shuffle(x, ~0u, 'i', lane, 32); } \
  T sub_group_shuffle_xor(T x, uint bits) { return ik_shuffle(x, ~0u, 'x', bits, 32); } \
  T sub_group_shuffle_up(T x, uint lanes) { return ik_shuffle(x, ~0u, 'u', lanes, 32); } \
  T sub_group_shuffle_down(T x, uint lanes) { return ik_shuffle(x, ~0u, 'd', lanes, 32); } \
  T ik_broadcast(T x, ulong from) { \
    __local T* const slot = (__local T*)ik_exchange(); \
    if (ik_place() == from) *slot = x; \
    barrier(1); \
    const T taken = *slot; \
    barrier(1); \
    return taken; \
  } \
  T work_group_broadcast(T x, ulong i) { return ik_broadcast(x, i); } \
  T work_group_broadcast(T x, ulong i, ulong j) { return ik_broadcast(x, j * get_local_size(0) + i); } \
  T work_group_broadcast(T x, ulong i, ulong j, ulong k) { return ik_broadcast(x, (k * get_local_size(1) + j) * get_local_size(0) + i); } \
  T ik_cg_shfl(int width, T x, int lane) { return ik_shuffle(x, ik_tile_mask(width), 'i', lane, width); } \
  T ik_cg_shfl_up(int width, T x, int lanes) { return ik_shuffle(x, ik_tile_mask(width), 'u', lanes, width); } \
  T ik_cg_shfl_down(int width, T x, int lanes) { return ik_shuffle(x, ik_tile_mask(width), 'd', lanes, width); } \
  T ik_cg_shfl_xor(int width, T x, int bits) { return ik_shuffle(x, ik_tile_mask(width), 'x', bits, width); } \
  TILE_REDUCE(T, plus) TILE_REDUCE(T, less) TILE_REDUCE(T, greater)
#define TILE_REDUCE(T, name) T ik_cg_reduce_##name(int width, T x) { return ik_reduce_##name(width, x, width); }
#define ON_BITS(T, name, neutral) TILE_FUNCTIONS(T, name, neutral) TILE_REDUCE(T, name)
#define INTEGERS(T, Bits, lowest, highest) \
  COLLECTIVES(T, Bits, lowest, highest) ON_BITS(T, bit_and, ~(T)0) ON_BITS(T, bit_or, 0) ON_BITS(T, bit_xor, 0)

INTEGERS(int, uint, INT_MIN, INT_MAX)
INTEGERS(uint, uint, 0, UINT_MAX)
INTEGERS(long, ulong, LONG_MIN, LONG_MAX)
INTEGERS(ulong, ulong, 0, ULONG_MAX)
COLLECTIVES(float, uint, -INFINITY, INFINITY)
#ifdef cl_khr_fp64
COLLECTIVES(double, ulong, -INFINITY, INFINITY)
#endif

// A cooperative group is the width of its tile, or 0 for the block: see language/cooperative_groups.cpp.
void ik_cg_sync(int width) {
  if (width) ik_warp_sync(ik_tile_mask(width));
  else barrier(3);
}
int ik_cg_tiled_partition(int parent, int width) { return width; }
uint ik_cg_thread_rank(int width) { return ik_place() & (width - 1); }
uint ik_cg_size(int width) { return width ? width : ik_places(); }
uint ik_cg_num_threads(int width) { return width ? width : ik_places(); }
uint ik_cg_meta_group_rank(int width) { return ik_place() / width; }
uint ik_cg_meta_group_size(int width) { return (ik_places() + width - 1) / width; }
uint ik_cg_ballot(int width, int holds) { return ik_ballot((int)(holds != 0), ik_tile_mask(width)) >> (ik_place() & 31 & -width); }
int ik_cg_any(int width, int holds) { return ik_ballot((int)(holds != 0), ik_tile_mask(width)) != 0; }
int ik_cg_all(int width, int holds) { return ik_ballot((int)(holds == 0), ik_tile_mask(width)) == 0; }
