// A vector of chosen lanes of two others. Those of `y` count on from those of `x`.
// provides: IK_SHUFFLED
#pragma once

#ifdef __clang__
#define IK_SHUFFLED(x, y, ...) __builtin_shufflevector(x, y, __VA_ARGS__)
#else
#define IK_SHUFFLED(x, y, ...) __builtin_shuffle(x, y, decltype(x < y){__VA_ARGS__})
#endif
