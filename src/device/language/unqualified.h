// C++ cannot copy a volatile struct or vector. This names it without the qualifier, behind a fence that makes
// the compiler go to memory all the same.
// provides: ik_unqualified
#pragma once

#include "base.h"

template <class T> IK_FN T& ik_unqualified(volatile T& place) {
#if IK_CUDA
  // An empty fence leaves nothing in the PTX, so its assembler would still move the loads.
  if (__isShared((const void*)&place)) __threadfence_block();
  if (__isGlobal((const void*)&place)) __threadfence();
#else
  asm volatile("" ::: "memory");
#endif
  return const_cast<T&>(place);
}
