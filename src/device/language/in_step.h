// What a group needs whose items go through the code together: see language/keep_in_step.cpp.
// provides: ik_idle ik_anyone ik_unless_idle IK_GIVE_BALLOT
#pragma once

#include "work_item.h"

#define ik_idle ik_item_state.idle
#define ik_anyone(holds) ik_vote(ik_item_state, holds)

#if IK_CPU
static thread_local int ik_votes;
#define IK_BALLOT(it) ik_votes
#define ik_unless_idle(value) ik_in_order({ return ik_idle ? IK_TYPEOF(value)() : IK_TYPEOF(value)(value); })
#else
#define IK_BALLOT(it) (*it.ballot)
#define ik_unless_idle(value) \
  ({ \
    struct { int none; __typeof__(((void)0, value)) it; } ik_own = {0}; \
    if (!ik_idle) ik_own.it = value; \
    ik_own.it; \
  })
#define IK_GIVE_BALLOT \
  __local int ik_votes; \
  ik_item_state.ballot = &ik_votes;
#endif

// Whether it holds for any item of the group. All must ask.
IK_FN int ik_vote(ik_work_item it, int holds) {
  ikf_barrier(it, 3);
  if (IK_CPU || ik_place_in_group(it) == 0) IK_BALLOT(it) = 0;
  ikf_barrier(it, 3);
#if IK_OPENCL
  if (holds) atomic_or(it.ballot, 1);
#else
  if (holds) IK_BALLOT(it) = 1;
#endif
  ikf_barrier(it, 3);
  return IK_BALLOT(it);
}
