// Warps of 32 lanes: NVIDIA's own, and elsewhere an exchange through memory. Kernel text reaches these through
// cuda_functions.h and supplied/collectives.h. A mask of 0 stands for whichever lanes come along.
// provides: ikf_ik_shuffle ikf_ik_ballot ikf_ik_fold_lanes ikf_ik_warp_sync ikf_ik_exchange ikf_ik_count_group
// provides: IK_GIVE_EXCHANGE
#pragma once

#include "work_item.h"

// A word of local memory for each item of the group.
#if IK_OPENCL
#define IK_GIVE_EXCHANGE(items) \
  __local ulong ik_exchanged[items]; \
  ik_item_state.exchange = ik_exchanged;
IK_FN __local ulong* ikf_ik_exchange(ik_work_item it) { return it.exchange; }
#elif IK_CUDA
IK_FN ulong* ikf_ik_exchange(ik_work_item) {
  __shared__ ulong words[1024];
  return words;
}
IK_FN int ikf_ik_count_group(ik_work_item, int holds) { return __syncthreads_count(holds); }
#else
static thread_local ulong ik_exchanged[1024];
IK_FN ulong* ikf_ik_exchange(ik_work_item) { return ik_exchanged; }
#endif

#define IK_EACH_WORD(X) X(int) X(uint) X(long) X(ulong)
#define IK_EACH_NUMBER(X) IK_EACH_WORD(X) X(float) IK_IF_DOUBLE(X(double))

// `how` is '+', '<', '>', '&', '|' or '^'; or '=', for the mask of the lanes that have the same value.
#define IK_FOLD_LANES(T, own, other_of_lane) \
  T total = how == '+' || how == '^' || how == '=' ? 0 : own; \
  for (uint from = 0; from < 32; ++from) { \
    if (!(mask >> from & 1)) continue; \
    const T other = other_of_lane; \
    total = how == '+' ? (T)((ulong)total + other) : how == '<' ? (other < total ? other : total) \
          : how == '>' ? (other > total ? other : total) : how == '&' ? total & other : how == '|' ? total | other \
          : how == '^' ? total ^ other : total | (T)((uint)(other == own) << from); \
  } \
  return total;

#if IK_NVIDIA
IK_FN uint ik_named_lanes(uint mask) {
  if (!mask) asm volatile("activemask.b32 %0;" : "=r"(mask));
  return mask;
}

// `how` is 'i' for a lane's index, 'u' for up, 'd' for down and 'x' for exclusive or.
IK_FN uint ik_shuffle_word(uint word, uint mask, int how, uint lane, uint width) {
  const uint bounds = (32 - width) << 8 | (how == 'u' ? 0 : 31);
#define IK_SHUFFLE(mode) asm volatile("shfl.sync." mode ".b32 %0, %0, %1, %2, %3;" : "+r"(word) : "r"(lane), "r"(bounds), "r"(mask))
  if (how == 'i') IK_SHUFFLE("idx");
  if (how == 'u') IK_SHUFFLE("up");
  if (how == 'd') IK_SHUFFLE("down");
  if (how == 'x') IK_SHUFFLE("bfly");
  return word;
}
#define IK_DEFINE_SHUFFLE(T) \
  IK_OVERLOAD T ikf_ik_shuffle(ik_work_item it, T value, uint mask, int how, uint lane, uint width) { \
    union { T value; uint words[2]; } both = {value}; \
    mask = ik_named_lanes(mask); \
    IK_UNROLL for (int k = 0; k < sizeof(T) / 4; ++k) both.words[k] = ik_shuffle_word(both.words[k], mask, how, lane, width); \
    return both.value; \
  }
IK_EACH_NUMBER(IK_DEFINE_SHUFFLE)

IK_FN uint ikf_ik_ballot(ik_work_item it, int holds, uint mask) {
  uint votes;
  asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }" : "=r"(votes) : "r"(holds), "r"(ik_named_lanes(mask)));
  return votes;
}
IK_FN void ikf_ik_warp_sync(ik_work_item it, uint mask) { asm volatile("bar.warp.sync %0;" : : "r"(ik_named_lanes(mask)) : "memory"); }

#if IK_CUDA && __CUDA_ARCH__ >= 800
// Wide values are only ever matched.
#define IK_DEFINE_FOLD(T, Word) \
  IK_FN T ikf_ik_fold_lanes(ik_work_item, T value, uint mask, int how) { \
    return how == '=' ? __match_any_sync(mask, value) : how == '+' ? __reduce_add_sync(mask, (Word)value) \
         : how == '<' ? __reduce_min_sync(mask, (Word)value) : how == '>' ? __reduce_max_sync(mask, (Word)value) \
         : how == '&' ? __reduce_and_sync(mask, (uint)value) : how == '|' ? __reduce_or_sync(mask, (uint)value) \
         : __reduce_xor_sync(mask, (uint)value); \
  }
IK_DEFINE_FOLD(int, int) IK_DEFINE_FOLD(uint, uint) IK_DEFINE_FOLD(ulong, uint)
#else
#define IK_DEFINE_FOLD(T) \
  IK_OVERLOAD T ikf_ik_fold_lanes(ik_work_item it, T value, uint mask, int how) { \
    mask = ikf_ik_ballot(it, 1, mask); \
    IK_FOLD_LANES(T, value, ikf_ik_shuffle(it, value, mask, 'i', from, 32)) \
  }
IK_EACH_WORD(IK_DEFINE_FOLD)
#endif

#else

// These take what the warp's lanes gave, with 0 for a lane that took no part.
#define IK_DEFINE_SHUFFLE_OF(T) \
  IK_OVERLOAD T ik_shuffle_of(IK_LOCAL const T* lanes, int own, uint mask, int how, int lane, int width) { \
    const int first = own & -width, last = first + width - 1; \
    const int from = how == 'i' ? first + (lane & (width - 1)) : how == 'u' ? own - (lane & 31) : how == 'd' ? own + (lane & 31) : own ^ (lane & 31); \
    return lanes[(how == 'u' ? from < first : from > last) ? own : from & 31]; \
  }
IK_EACH_NUMBER(IK_DEFINE_SHUFFLE_OF)
#if !IK_OPENCL
template <class T, class = ik_if_t<ik_is_class<T>, T>> IK_DEFINE_SHUFFLE_OF(T)
#endif
#define IK_DEFINE_FOLD_OF(T) \
  IK_OVERLOAD T ik_fold_lanes_of(IK_LOCAL const T* lanes, int own, uint mask, int how) { IK_FOLD_LANES(T, lanes[own], lanes[from]) }
IK_EACH_WORD(IK_DEFINE_FOLD_OF)
IK_FN uint ik_ballot_of(IK_LOCAL const int* lanes, int own, uint mask) {
  uint votes = 0;
  for (uint from = 0; from < 32; ++from) votes |= (uint)lanes[from] << from;
  return mask ? votes & mask : votes;
}

#if IK_OPENCL
// The whole group comes here together, the idle too.
#define IK_EXCHANGE(T, R, result) \
  const int place = ik_place_in_group(it), own = place & 31; \
  __local T* const lanes = (__local T*)it.exchange + (place - own); \
  lanes[own] = it.idle ? 0 : value; \
  if (place + 1 == ik_items_in_group(it)) \
    for (int absent = own + 1; absent < 32; ++absent) lanes[absent] = 0; \
  barrier(CLK_LOCAL_MEM_FENCE); \
  const R taken = result; \
  barrier(CLK_LOCAL_MEM_FENCE); \
  return taken;
#define ikf_ik_warp_sync(it, mask) barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
IK_FN uint ik_meet(ik_work_item it, uint mask) {
#if IK_CHECKED
  int& clock = ik_running.warp_clocks[ik_running.place / 32];
  const int before = clock;
#endif
  const uint here = it.fibers->meet(mask);
  ik_note_item(it);
#if IK_CHECKED
  ik_running.met_at[ik_running.place] = clock += clock == before;
#endif
  return here;
}
#define IK_EXCHANGE(T, R, result) \
  static thread_local T given[1024]; \
  const int place = ik_place_in_group(it), own = place & 31; \
  given[place] = it.idle ? 0 : value; \
  const uint here = ik_meet(it, mask); \
  T lanes[32]; \
  for (int from = 0; from < 32; ++from) lanes[from] = here >> from & 1 ? given[place - own + from] : 0; \
  const R taken = result; \
  ik_meet(it, here); \
  return taken;
IK_FN void ikf_ik_warp_sync(ik_work_item it, uint mask) { ik_meet(it, mask); }
#endif

#define IK_DEFINE_SHUFFLE(T) \
  IK_OVERLOAD T ikf_ik_shuffle(ik_work_item it, T value, uint mask, int how, int lane, int width) { \
    IK_EXCHANGE(T, T, ik_shuffle_of(lanes, own, mask, how, lane, width)) \
  }
IK_EACH_NUMBER(IK_DEFINE_SHUFFLE)
#define IK_DEFINE_FOLD(T) \
  IK_OVERLOAD T ikf_ik_fold_lanes(ik_work_item it, T value, uint mask, int how) { IK_EXCHANGE(T, T, ik_fold_lanes_of(lanes, own, mask, how)) }
IK_EACH_WORD(IK_DEFINE_FOLD)
IK_FN uint ikf_ik_ballot(ik_work_item it, int value, uint mask) { IK_EXCHANGE(int, uint, ik_ballot_of(lanes, own, mask)) }
#endif

// Halves and other structs go a word at a time.
#if !IK_OPENCL
template <class T> IK_FN ik_if_t<ik_is_class<T>, T> ikf_ik_shuffle(ik_work_item it, T value, uint mask, int how, int lane, int width) {
  union Both { T value; uint words[(sizeof(T) + 3) / 4]; } both = {value};
  for (uint& word : both.words) word = ikf_ik_shuffle(it, word, mask, how, lane, width);
  return both.value;
}
#endif
