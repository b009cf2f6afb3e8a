// C++ cannot copy a volatile struct or vector. This names it without the qualifier, behind a fence that makes
// the compiler go to memory all the same.
// provides: ik_unqualified
#pragma once

#include "base.h"

template <class T> IK_FN T& ik_unqualified(volatile T& place) {
  asm volatile("" ::: "memory");
  return const_cast<T&>(place);
}
