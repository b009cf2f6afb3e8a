// Which work item of a Program's launch is running. Functions that ask get this as a hidden first argument.
// provides: ik_launch ik_work_item
#pragma once

#include "base.h"

// primitives/program/program.cpp fills this in. The device runs `tiles` of `tile` items. They are the user's
// groups if the kernel can tell, and otherwise whatever suits the device. CUDA runs a range that is past its
// limits in parts, and there `tiles` holds those that come before this part.
typedef struct {
  long offset[3], global_size[3], group_size[3], groups[3], tile[3], tiles[3];
  long dimensions, shared_bytes;
} ik_launch;

#define IK_ALONG(d, x, y, z, beyond) (d == 0 ? (ulong)(x) : d == 1 ? (ulong)(y) : d == 2 ? (ulong)(z) : beyond)
#define IK_OF(values, d, beyond) IK_ALONG(d, values[0], values[1], values[2], beyond)

#if IK_CPU
// g++ only sees that `int i = get_global_id(0)` counts up if the loop's own counter is as narrow.
#if IK_WIDE_LAUNCH
typedef long ik_work_id;
#else
typedef int ik_work_id;
#endif

// primitives/program/fibers.hpp
struct ik_fibers {
  void (*run)(void (*item)(void* context, long k), void* context, long count);
  void (*wait)();
  uint (*meet)(uint lanes);
};

struct ik_work_item {
  const ik_launch* launch;
  ik_work_id x, y, z;
  long local[3], group[3];
  char *shared, *globals;
  const ik_fibers* fibers;
  int idle;
};

// Methods and operators find this one, since no parameter of that name hides it.
#if IK_AMBIENT_ITEM
static thread_local ik_work_item ik_item_state;
#endif

static thread_local char* ik_shared;
IK_FN char* ik_shared_for_methods() { return ik_shared; }

// For group_checks.h. A warp's clock counts its meetings.
#if IK_CHECKED
static thread_local struct {
  long group, shared_bytes;
  const char* shared;
  int place, count, warp_clocks[32], met_at[1024];
} ik_running;
#endif

IK_FN void ik_note_item(ik_work_item it) {
#if IK_AMBIENT_ITEM
  ik_item_state = it;
#endif
#if IK_CHECKED
  ik_running.place = ((it.local[2] * it.launch->tile[1] + it.local[1]) * it.launch->tile[0] + it.local[0]) % 1024;
#endif
}

IK_FN ulong ikf_get_global_id(ik_work_item it, uint d) { return IK_ALONG(d, it.x, it.y, it.z, 0); }
IK_FN ulong ikf_get_local_id(ik_work_item it, uint d) { return IK_OF(it.local, d, 0); }
IK_FN ulong ikf_get_group_id(ik_work_item it, uint d) { return IK_OF(it.group, d, 0); }
IK_FN void ikf_barrier(ik_work_item it, uint) { it.fibers->wait(); ik_note_item(it); }
#else
typedef struct {
  const ik_launch* launch;
  IK_LOCAL char* shared;
  IK_GLOBAL char* globals;
  IK_LOCAL int* ballot;
  IK_LOCAL ulong* exchange;
  IK_LOCAL char* moved;
  int idle;
} ik_work_item;

#if IK_OPENCL
// PoCL ends the process if it cannot tell the dimension when it compiles.
#define IK_ASK(f, d) IK_ALONG(d, f(0), f(1), f(2), 0)
IK_FN ulong ikf_get_local_id(ik_work_item it, uint d) { return IK_ASK(get_local_id, d); }
IK_FN ulong ikf_get_group_id(ik_work_item it, uint d) { return IK_ASK(get_group_id, d); }
IK_FN ulong ik_place_in_grid(ik_work_item it, uint d) { return IK_ASK(get_global_id, d); }
#define IK_NOTE_LAUNCH
#define ikf_barrier(it, flags) barrier(flags)
#define IK_GIVE_MOVED_MEMORY(bytes) \
  __local long16 ik_moved[bytes / 128]; \
  ik_item_state.moved = (__local char*)ik_moved;
IK_FN __local char* ik_moved_memory(ik_work_item it) { return it.moved; }
#else
IK_FN ulong ikf_get_local_id(ik_work_item it, uint d) { return IK_ALONG(d, threadIdx.x, threadIdx.y, threadIdx.z, 0); }
#define IK_BLOCK(axis, d) ((IK_WIDE_LAUNCH ? it.launch->tiles[d] : 0) + (ulong)blockIdx.axis)
IK_FN ulong ikf_get_group_id(ik_work_item it, uint d) { return IK_ALONG(d, IK_BLOCK(x, 0), IK_BLOCK(y, 1), IK_BLOCK(z, 2), 0); }
#define IK_IN_GRID(axis, d) IK_BLOCK(axis, d) * blockDim.axis + threadIdx.axis
IK_FN ulong ik_place_in_grid(ik_work_item it, uint d) { return IK_ALONG(d, IK_IN_GRID(x, 0), IK_IN_GRID(y, 1), IK_IN_GRID(z, 2), 0); }
IK_FN void ikf_barrier(ik_work_item it, uint flags) { __syncthreads(); }
extern __shared__ __align__(128) char ik_shared[];
IK_FN char* ik_shared_for_methods() { return ik_shared; }

// Methods and operators find this one, since no parameter of that name hides it.
#if IK_AMBIENT_ITEM
__shared__ ik_launch ik_noted_launch;
__shared__ char* ik_noted_globals;
struct ik_ambient_item {
  operator ik_work_item() const { return {&ik_noted_launch, ik_shared, ik_noted_globals}; }
};
static __device__ const ik_ambient_item ik_item_state = {};
#define IK_NOTE_LAUNCH \
  if ((threadIdx.x | threadIdx.y | threadIdx.z) == 0) ik_noted_launch = ik_given_launch, ik_noted_globals = ik_item_state.globals; \
  __syncthreads();
#else
#define IK_NOTE_LAUNCH
#endif
#endif

IK_FN ulong ikf_get_global_id(ik_work_item it, uint d) { return IK_OF(it.launch->offset, d, 0) + ik_place_in_grid(it, d); }

#define IK_BEGIN_ITEM(shared, globals) \
  const ik_launch ik_own_launch = ik_given_launch; \
  ik_work_item ik_item_state = {&ik_own_launch, (IK_LOCAL char*)shared, globals}; \
  IK_NOTE_LAUNCH
// The last tiles may reach past the range.
#define IK_IS_PAST(d) (ik_place_in_grid(ik_item_state, d) >= ik_own_launch.global_size[d])
#define IK_SKIP_PADDING if (IK_IS_PAST(0) | IK_IS_PAST(1) | IK_IS_PAST(2)) return;
#endif

IK_FN uint ikf_get_work_dim(ik_work_item it) { return it.launch->dimensions; }
IK_FN ulong ikf_get_global_size(ik_work_item it, uint d) { return IK_OF(it.launch->global_size, d, 1); }
IK_FN ulong ikf_get_global_offset(ik_work_item it, uint d) { return IK_OF(it.launch->offset, d, 0); }
IK_FN ulong ikf_get_local_size(ik_work_item it, uint d) { return IK_OF(it.launch->group_size, d, 1); }
IK_FN ulong ikf_get_num_groups(ik_work_item it, uint d) { return IK_OF(it.launch->groups, d, 1); }
#define ikf_work_group_barrier ikf_barrier
#define ik_shared_memory(it) it.shared
IK_FN IK_GLOBAL char* ik_globals(ik_work_item it) { return it.globals; }

// Each item of the group copies its share at once, and waiting for the copy is a barrier.
IK_FN ulong ik_items_in_group(ik_work_item it) {
  return it.launch->group_size[0] * it.launch->group_size[1] * it.launch->group_size[2];
}
IK_FN ulong ik_place_in_group(ik_work_item it) {
  const ulong row = ikf_get_local_id(it, 2) * it.launch->group_size[1] + ikf_get_local_id(it, 1);
  return row * it.launch->group_size[0] + ikf_get_local_id(it, 0);
}
#define IK_COPY_SHARE(it, to, from, count) \
  for (ulong ik_k = ik_place_in_group(it); ik_k < (count); ik_k += ik_items_in_group(it)) (to)[ik_k] = (from)[ik_k]
#if IK_OPENCL
#define ikf_async_work_group_copy(it, to, from, count, event) ({ IK_COPY_SHARE(it, to, from, count); 0; })
#else
template <class To, class From>
IK_FN int ikf_async_work_group_copy(ik_work_item it, To* to, From* from, ulong count, int) {
  IK_COPY_SHARE(it, to, from, count);
  return 0;
}
#endif
#define ikf_wait_group_events(it, count, events) ikf_barrier(it, 3)

#if !IK_OPENCL
// An array's address, on its way to a parameter of whatever pointer type.
struct ik_address {
  char* address;
  template <class T> inline __attribute__((always_inline)) operator T*() const { return (T*)address; }
};
#endif
