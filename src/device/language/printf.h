// printf, for the back ends that compile C++.
// provides: ikf_printf
#pragma once

#if IK_CPU
extern "C" int printf(const char* format, ...);
extern "C" int fflush(void* stream);

// Flushed, so that it comes out in order with what Python prints.
template <class... Values> IK_FN int ikf_printf(const char* format, Values... values) {
  const int count = printf(format, values...);
  fflush(0);
  return count < 0 ? -1 : 0;
}
#else
#define ikf_printf printf
#endif
