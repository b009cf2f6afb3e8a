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

// A cooperative group is an int: see language/cooperative_groups.cpp. It holds the width of its tile and that of
// the tile's parent, with 0 for the block.
#define WIDTH (group & 63)
#define PARENT_WIDTH (group >> 6)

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
  uint ik_cg_match_any(int group, T x) { \
    const uint lanes = PRESENT(ik_tile_mask(WIDTH)); \
    return (uint)ik_fold_lanes(as_##Bits(x), lanes, '=') >> (ik_place() & 31 & -WIDTH); \
  } \
  T ik_cg_shfl(int group, T x, int lane) { return ik_shuffle(x, ik_tile_mask(WIDTH), 'i', lane, WIDTH); } \
  T ik_cg_shfl_up(int group, T x, int lanes) { return ik_shuffle(x, ik_tile_mask(WIDTH), 'u', lanes, WIDTH); } \
  T ik_cg_shfl_down(int group, T x, int lanes) { return ik_shuffle(x, ik_tile_mask(WIDTH), 'd', lanes, WIDTH); } \
  T ik_cg_shfl_xor(int group, T x, int bits) { return ik_shuffle(x, ik_tile_mask(WIDTH), 'x', bits, WIDTH); } \
  TILE_REDUCE(T, plus) TILE_REDUCE(T, less) TILE_REDUCE(T, greater)
#define TILE_REDUCE(T, name) \
  T ik_cg_reduce_##name(int group, T x) { return ik_reduce_##name(WIDTH, x, WIDTH); } \
  T ik_cg_inclusive_scan_##name(int group, T x) { return ik_inclusive_scan_##name(WIDTH, x); } \
  T ik_cg_exclusive_scan_##name(int group, T x) { return ik_exclusive_scan_##name(WIDTH, x); }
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

void ik_cg_sync(int group) {
  if (WIDTH) ik_warp_sync(ik_tile_mask(WIDTH));
  else barrier(3);
}
int ik_cg_tiled_partition(int group, int width) { return WIDTH << 6 | width; }
int ik_cg_tile(int width, int group) { return WIDTH << 6 | width; }
uint ik_cg_thread_rank(int group) { return ik_place() & (WIDTH - 1); }
uint ik_cg_size(int group) { return WIDTH ? WIDTH : ik_places(); }
uint ik_cg_num_threads(int group) { return WIDTH ? WIDTH : ik_places(); }
uint ik_cg_meta_group_rank(int group) { return (ik_place() & (PARENT_WIDTH - 1)) / WIDTH; }
uint ik_cg_meta_group_size(int group) { return ((PARENT_WIDTH ? PARENT_WIDTH : ik_places()) + WIDTH - 1) / WIDTH; }
uint ik_cg_ballot(int group, int holds) { return ik_ballot((int)(holds != 0), ik_tile_mask(WIDTH)) >> (ik_place() & 31 & -WIDTH); }
int ik_cg_any(int group, int holds) { return ik_ballot((int)(holds != 0), ik_tile_mask(WIDTH)) != 0; }
int ik_cg_all(int group, int holds) { return ik_ballot((int)(holds == 0), ik_tile_mask(WIDTH)) == 0; }
#ifdef __CUDACC__
template <class T, class Operator> T ik_cg_reduce_by(int group, T x, Operator combine) {
  for (int d = 1; d < WIDTH; d *= 2) {
    const T right = ik_shuffle(x, ik_tile_mask(WIDTH), 'd', d, WIDTH);
    if ((ik_place() & (2 * d - 1)) == 0) x = combine(x, right);
  }
  return ik_shuffle(x, ik_tile_mask(WIDTH), 'i', 0, WIDTH);
}
#endif

ulong ik_cg_grid_block_rank() { return (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0); }
ulong ik_cg_grid_num_blocks() { return get_num_groups(0) * get_num_groups(1) * get_num_groups(2); }
ulong ik_cg_grid_thread_rank() { return ik_cg_grid_block_rank() * ik_places() + ik_place(); }
ulong ik_cg_grid_size() { return ik_cg_grid_num_blocks() * ik_places(); }
ulong ik_cg_grid_num_threads() { return ik_cg_grid_size(); }
