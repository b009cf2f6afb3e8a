// Runs a Program's kernel over some tiles of a launch on the CPU.
// provides: ik_run_tiles ik_argument
#pragma once

#include "work_item.h"

template <class T> IK_FN ik_plain_t<T> ik_argument(void* const* arguments, int k) {
  ik_plain_t<T> value;
  __builtin_memcpy(&value, arguments[k], sizeof value);
  return value;
}

IK_FN ik_launch ik_launch_of(void* const* arguments) { return ik_argument<ik_launch>(arguments, 0); }
#define IK_GLOBALS_OF(arguments) ik_argument<char*>(arguments, 2)
#define IK_SHARED_OF(launch) ik_shared = (char*)(((ulong)__builtin_alloca(launch.shared_bytes + 128) + 127) & -128UL)

template <class Kernel> struct ik_fiber_group {
  const Kernel& kernel;
  ik_work_item first;

  static void run_item(void* self, long k) {
    const ik_fiber_group& group = *(const ik_fiber_group*)self;
    ik_work_item it = group.first;
    const uint width = it.launch->tile[0], height = it.launch->tile[1];
    it.x += it.local[0] = uint(k) % width;
    it.y += it.local[1] = uint(k) / width % height;
    it.z += it.local[2] = uint(k) / width / height;
    group.kernel(it);
  }
};

// Items from `limit` on are known to do nothing. Narrow indices could wrap in a wide launch, so it has none.
constexpr long ik_no_limit = ~0UL >> 1;
template <class T> IK_FN long ik_limit(T limit) { return IK_WIDE_LAUNCH || (limit > 0 && long(limit) < 0) ? ik_no_limit : long(limit); }

template <bool has_barrier, class Kernel>
IK_FN void ik_run_tiles(void* const* arguments, long begin, long end, long limit, const Kernel kernel) {
  const ik_launch launch = ik_launch_of(arguments);
  const ik_fibers fibers = ik_argument<ik_fibers>(arguments, 1);
  char* const shared = IK_SHARED_OF(launch);
  char* const globals = IK_GLOBALS_OF(arguments);
  for (long tile = begin; tile < end; ++tile) {
    const long row = tile / launch.tiles[0];
    const long group[3] = {tile % launch.tiles[0], row % launch.tiles[1], row / launch.tiles[1]};
    ik_work_id low[3], high[3];
    IK_UNROLL for (int d = 0; d < 3; ++d) {
      const long first = group[d] * launch.tile[d], left = launch.global_size[d] - first;
      low[d] = launch.offset[d] + first;
      high[d] = low[d] + (left < launch.tile[d] ? left : launch.tile[d]);
      }
    const auto item = [&](ik_work_id first, ik_work_id k, ik_work_id y, ik_work_id z) __attribute__((always_inline)) {
      return ik_work_item{&launch, first + k, y, z, {k, long(y) - low[1], long(z) - low[2]},
                          {group[0], group[1], group[2]}, shared, globals, &fibers};
    };
#if IK_CHECKED
    const long items = launch.tile[0] * launch.tile[1] * launch.tile[2];
    ++ik_running.group, ik_running.count = items < 1024 ? items : 1024;
    ik_running.shared = shared, ik_running.shared_bytes = launch.shared_bytes;
#endif
    if constexpr (has_barrier) {
      ik_fiber_group<Kernel> all = {kernel, item(low[0], 0, low[1], low[2])};
      fibers.run(all.run_item, &all, launch.tile[0] * launch.tile[1] * launch.tile[2]);
    } else {
      // The masks change nothing, but they show the compiler that no conversion of an index wraps.
      const ik_work_id first = low[0] & (IK_WIDE_LAUNCH ? ik_no_limit : 0x3fffffff);
      const ik_work_id count = (limit <= first ? 0 : (limit < high[0] ? limit : high[0]) - first) & 0xffff;
      for (ik_work_id z = low[2]; z < high[2]; ++z) {
        for (ik_work_id y = low[1]; y < high[1]; ++y) {
#if !IK_AMBIENT_ITEM && !IK_CHECKED
          IK_SIMD_LOOP
#endif
          for (ik_work_id k = 0; k < count; ++k) kernel(item(first, k, y, z));
        }
      }
    }
  }
}
