// Expressions that hold statements, by which operands are evaluated in a fixed order.
// provides: ik_auto ik_in_order ik_call_in_order
#pragma once

#include "base.h"

#if IK_OPENCL
#define ik_auto __auto_type
#else
#if IK_CPU
#define IK_LAMBDA [&]() __attribute__((always_inline))
#else
#define IK_LAMBDA [&]()
#endif
#define ik_auto auto
#define ik_in_order(...) (IK_LAMBDA __VA_ARGS__())
#define ik_call_in_order(...) (IK_LAMBDA -> decltype(auto) __VA_ARGS__())
#endif
