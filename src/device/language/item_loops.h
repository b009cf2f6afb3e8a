// What a function needs that runs for a whole group on the CPU: see language/loop_writer.hpp.
// provides: IK_BEGIN_LOOPS ik_run_loops
#pragma once

#include "cpu_groups.h"

#define IK_INLINED __attribute__((always_inline))
#define IK_MOST_ITEMS 1024
// Copies of a region only slow the compiler.
#ifdef __clang__
#define IK_ONCE
#else
#define IK_ONCE _Pragma("GCC unroll 1")
#endif

template <class T> struct ik_mutable { typedef ik_plain_t<T> type; };
template <class T, ulong N> struct ik_mutable<T[N]> { typedef typename ik_mutable<T>::type type[N]; };

// A value for each item, which starts as nothing. The spare ones keep such arrays apart in the cache.
template <class Given> struct ik_each {
  typedef typename ik_mutable<Given>::type T;
  static_assert(__is_trivially_copyable(T), "an item's variable is moved by its bytes");
  union { alignas(64) alignas(T) T items[IK_MOST_ITEMS + 16]; };
  IK_INLINED ik_each() {}
  IK_INLINED T& operator[](int k) { return items[k]; }
};

template <class T, class From> IK_FN void ik_copy_item(T& to, const From& from) {
  if constexpr (__is_assignable(T&, const From&)) to = from;
  else __builtin_memcpy((void*)&to, (const void*)&from, sizeof to);
}

// What a lane gives its warp. Small integers are promoted, as a call would.
template <class T> IK_FN auto ik_lane_value(T x) {
  if constexpr (ik_is_class<T>) return x;
  else return +x;
}

// Local memory is the thread's own, and compilers would ask for its address again in each region.
template <class T> IK_FN T& ik_found_once(T& variable) {
  T* address = &variable;
  asm("" : "+r"(address));
  return *address;
}

// The items x of a row for which `x + added < bound`, or `== bound`, may hold.
struct ik_part_of_row { int from, until; };
IK_FN ik_part_of_row ik_items_below(ulong bound, int added) { return {0, bound < 2 * IK_MOST_ITEMS ? int(bound) - added : IK_MOST_ITEMS}; }
IK_FN ik_part_of_row ik_item_at(ulong bound, int added) {
  const int x = bound - added < IK_MOST_ITEMS ? int(bound - added) : IK_MOST_ITEMS;
  return {x, x + 1};
}

IK_CALLED int ik_past_last_at_work(const int* idle, int count) {
  int past = 0;
  for (int k = 0; k < count; ++k) past = (k + 1 & -!idle[k]) > past ? k + 1 & -!idle[k] : past;
  return past;
}

IK_CALLED void ik_change_idle(int* idle, int count, int woken, int for_others) {
  for (int k = 0; k < count; ++k) idle[k] = idle[k] == woken ? 0 : idle[k] ? idle[k] : for_others;
}

struct ik_group {
  ik_work_item first;
  int width, height, count;
  int* idle;  // 0, or the code of the place where the item goes on
  int end;    // all from here on are idle

  // Runs the items that are not idle.
  template <bool is_masked, class Body> IK_INLINED void each(const Body& body, ik_part_of_row part = {0, IK_MOST_ITEMS}) const {
    const int* const idle = this->idle;
    IK_ONCE for (int start = 0, y = 0, z = 0; start < (is_masked ? end : count); start += width, ++y) {
      if (y == height) y = 0, ++z;
      int items = width < part.until ? width : part.until;
      if (is_masked && end - start < items) items = end - start;
      IK_ONCE IK_SIMD_LOOP for (int x = part.from; x < items; ++x) {
        ik_work_item it = first;
        it.x += x, it.y += y, it.z += z;
        it.local[0] = x, it.local[1] = y, it.local[2] = z;
        if (!is_masked || !idle[start + x]) body(it, start + x);
      }
    }
  }

  IK_INLINED bool any() { return (end = ik_past_last_at_work(idle, end)) > 0; }
  IK_INLINED void wake(int code) { ik_change_idle(idle, end = count, code, 0); }
  // From `if` to `else`.
  IK_INLINED void swap(int code) { ik_change_idle(idle, end = count, code, code); }
  // Lanes that take no part give 0.
  template <bool is_masked, class T> IK_INLINED void clear(ik_each<T>& values) const {
    const int from = is_masked ? 0 : count, until = (count + 31) & -32;
    if (from < until) __builtin_memset(values.items + from, 0, (until - from) * sizeof(T));
  }
};

template <int k> struct ik_number { static constexpr int value = k; };
struct ik_absent {};
template <bool is_masked, class Getter> struct ik_frame { ik_group& items; Getter get; };
template <bool is_masked, class Getter> IK_FN ik_frame<is_masked, Getter> ik_frame_of(ik_group& items, Getter get) { return {items, get}; }
template <class T, class Uniform> IK_FN T&& ik_given(T&& own, Uniform&) { return (T&&)own; }
template <class Uniform> IK_FN Uniform& ik_given(ik_absent, Uniform& uniform) { return uniform; }

// A reference to an argument of another type is one to a converted copy, which must outlast the barriers.
template <class Reference, class Given> IK_FN auto ik_temporary(Given&& given) {
  typedef ik_plain_t<Reference> T;
  if constexpr (__is_same(T, ik_plain_t<Given>) || __is_base_of(T, ik_plain_t<Given>)) return ik_absent();
  else return T(given);
}
template <class T, class Given> IK_FN auto& ik_referred(T& temporary, Given&& given) {
  if constexpr (__is_same(T, ik_absent)) return given;
  else return temporary;
}

template <class T> IK_FN ik_plain_t<T>& ik_stand_in() {
  alignas(ik_plain_t<T>) static char zeros[sizeof(T)];
  return *(ik_plain_t<T>*)zeros;
}

#define IK_FOR_ITEM(...) [& __VA_ARGS__](const ik_work_item ik_item_state, const int ik_k) IK_INLINED
#define IK_FOR_ARGUMENT [&](auto ik_which, const ik_work_item ik_item_state, const int ik_k) IK_INLINED -> decltype(auto)
#define IK_GET(getter) getter(ik_item_state, ik_k)
#define IK_BEGIN_LOOPS \
  ik_group& ik_items = ik_caller.items; \
  const ik_work_item ik_item_state = ik_items.first; \
  constexpr int ik_k = 0;

template <class Kernel> IK_FN void ik_run_loops(void* const* arguments, long begin, long end, const Kernel kernel) {
  const ik_launch launch = ik_launch_of(arguments);
  char* const shared = IK_SHARED_OF(launch);
  // The masks change nothing, but they show the compiler that no index wraps.
  const int width = launch.tile[0] & 2047, height = launch.tile[1] & 2047, depth = launch.tile[2] & 2047;
  alignas(64) int idle[IK_MOST_ITEMS];
  __builtin_memset(idle, 0, width * height * depth * sizeof *idle);
  for (long tile = begin; tile < end; ++tile) {
    const long row = tile / launch.tiles[0];
    const long group[3] = {tile % launch.tiles[0], row % launch.tiles[1], row / launch.tiles[1]};
    const auto low = [&](int d) IK_INLINED {
      return ik_work_id(launch.offset[d] + group[d] * launch.tile[d] & (IK_WIDE_LAUNCH ? ik_no_limit : 0x3fffffff));
    };
    ik_group items = {{&launch, low(0), low(1), low(2), {}, {group[0], group[1], group[2]}, shared, IK_GLOBALS_OF(arguments)},
                      width, height, width * height * depth, idle, width * height * depth};
    kernel(ik_frame_of<false>(items, [](auto, ik_work_item, int) IK_INLINED { return ik_absent(); }), items.first);
  }
}
