// Checked mode, on the CPU: what C leaves undefined is reported, and replaced by something harmless.
// provides: ik_check_* ik_report ik_known_arrays
#pragma once

#include "vector_type.h"

extern "C" void isokern_kernel_fault(const char* message);
extern "C" int snprintf(char* to, ulong room, const char* format, ...);

// "operation:1:5", and the user's line with its caret.
struct ik_check_site { const char *place, *line; };
#define ik_check_site_of(place, line) (ik_check_site{place, line})

template <class... Values> IK_CALLED void ik_report(ik_check_site site, const char* format, Values... values) {
  char what[200], message[800];
  snprintf(what, sizeof what, format, values...);
  snprintf(message, sizeof message, "%s: %s%s", site.place, what, site.line);
  isokern_kernel_fault(message);
}

template <class T> IK_FN T& ik_within(T* items, long index, long length, const char* name, ik_check_site site) {
  if (index >= 0 && index < length) return items[index];
  ik_report(site, "index %ld is outside %s, which has %ld items", index, name, length);
  alignas(T) static thread_local char spare[sizeof(T)];
  return *(T*)spare;
}

// The arrays that pointers may have come from, by argument. Local memory follows those.
struct ik_known_array { const char *begin, *end, *name; };
static thread_local ik_known_array ik_known_arrays[96];

template <class T> IK_FN T* ik_check_note(T* items, long length, int k, const char* name) {
  if (k < 64) ik_known_arrays[k] = {(const char*)items, (const char*)(items + length), name};
  return items;
}

template <class T> IK_FN T& ik_through_pointer(T* items, long index, ik_check_site site) {
  const char *const from = (const char*)items, *const to = from + index * sizeof(T);
  const ik_known_array* source = 0;
  for (const ik_known_array& array : ik_known_arrays) {
    if (!array.name || from < array.begin || from > array.end) continue;
    if (to >= array.begin && to + sizeof(T) <= array.end) return items[index];
    if (!source || from < array.end) source = &array;
  }
  if (!source) return items[index];
  const long size = sizeof(T);
  return ik_within((T*)source->begin, (to - source->begin) / size, (source->end - source->begin) / size, source->name, site);
}

template <class T, class I, class = ik_integer<I>>
IK_FN T& ik_check_argument(T* items, long length, I index, const char* name, ik_check_site site) {
  return ik_within(items, index, length, name, site);
}

template <class T> constexpr long ik_length_of = -1;
template <class T> constexpr long ik_length_of<T*> = 0;
template <class T, ulong N> constexpr long ik_length_of<T[N]> = N;

// `count` items at `items`, which came from the array or pointer `origin`.
template <class T, class Origin> IK_FN T* ik_check_at(T* items, long count, Origin&& origin, const char* name, ik_check_site site) {
  const char* const from = (const char*)items;
  ik_known_array source = {};
  if constexpr (ik_length_of<ik_plain_t<Origin>> > 0) {
    source = {(const char*)&origin, (const char*)&origin + sizeof origin, name};
  } else {
    const char* const near = origin ? (const char*)(ulong)origin : from;
    for (const ik_known_array& array : ik_known_arrays) {
      if (!array.name || near < array.begin || near > array.end) continue;
      if (from >= array.begin && from + count * sizeof(T) <= array.end) return items;
      if (!source.name || near < array.end) source = array;
    }
  }
  if (!source.name || (from >= source.begin && from + count * sizeof(T) <= source.end)) return items;
  const long size = sizeof(T), first = (from - source.begin) / size;
  ik_report(site, "index %ld is outside %s, which has %ld items", first < 0 ? first : first + count - 1, source.name, (source.end - source.begin) / size);
  alignas(128) static thread_local char spare[16 * sizeof(T)];
  return (T*)spare;
}

template <class A, class I> IK_FN auto ik_check_index(A& items, I index, const char* name, ik_check_site site) -> decltype(items[index]) {
  constexpr long length = ik_length_of<ik_plain_t<A>>;
  if constexpr (length > 0) return ik_within(&items[0], index, length, name, site);
  else if constexpr (length == 0) return ik_through_pointer(items, index, site);
  else return items[index];
}

template <class To, class From> IK_FN constexpr From ik_check_fits(From x, ik_check_site site) {
  if constexpr (ik_is_real<From>) {
    constexpr double past = 2.0 * double(1UL << (8 * sizeof(To) - 1 - ik_is_signed<To>)), lowest = ik_is_signed<To> ? -past : 0;
    if (x < past && (x >= lowest || x > lowest - 1)) return x;
    ik_report(site, "%g does not fit %s integer of %d bits", double(x), ik_is_signed<To> ? "a signed" : "an unsigned", int(8 * sizeof(To)));
    return 0;
  }
  return x;
}

// The right operand of / % << or >>. Only the operator knows the type that the operation has.
template <class B> struct ik_right { B value; ik_check_site site; };
template <class B> IK_FN constexpr ik_right<B> ik_check_right(B value, ik_check_site site) { return {value, site}; }

template <class T, class B> IK_FN constexpr B ik_divisor(T a, ik_right<B> b) {
  if constexpr (ik_is_vector<T> || ik_is_vector<B>) {
    typedef ik_operands_t<T, B> V;
    IK_EACH_LANE(k, ik_width<V>) {
      if (ik_divisor(V(a).v[k], ik_right<ik_element<V>>{V(b.value).v[k], b.site}) != V(b.value).v[k] && !ik_is_real<ik_element<V>>) return B(1);
    }
  } else if constexpr (!ik_is_class<T> && !ik_is_class<B>) {
    typedef decltype(a / b.value) R;
    if constexpr (!ik_is_real<R>) {
      const bool overflows = ik_is_signed<R> && R(b.value) == R(-1) && R(a) == R(1UL << (8 * sizeof(R) - 1));
      if (b.value != 0 && !overflows) return b.value;
      ik_report(b.site, "%s", overflows ? "this integer division overflows" : "integer division by zero");
      return B(1);
    }
  }
  return b.value;
}

template <class T, class B> IK_FN constexpr B ik_shift_count(T a, ik_right<B> b) {
  if constexpr (!ik_is_class<T> && !ik_is_class<B>) {
    if (ulong(b.value) < 8 * sizeof(+a)) return b.value;
    ik_report(b.site, "a shift by %ld does not fit %d bits", long(b.value), int(8 * sizeof(+a)));
    return B(0);
  }
  return b.value;
}

#define IK_CHECKED_OPERATOR(op, check) \
  template <class A, class B> IK_FN constexpr auto operator op(A a, ik_right<B> b) -> decltype(a op b.value) { \
    return a op check(a, b); \
  } \
  template <class A, class B> IK_FN auto operator op##=(A& a, ik_right<B> b) -> ik_plain_t<decltype(a op##= b.value)> { \
    return a op##= check(a, b); \
  }
IK_CHECKED_OPERATOR(/, ik_divisor)
IK_CHECKED_OPERATOR(%, ik_divisor)
IK_CHECKED_OPERATOR(<<, ik_shift_count)
IK_CHECKED_OPERATOR(>>, ik_shift_count)
