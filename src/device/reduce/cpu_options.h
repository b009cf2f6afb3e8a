// Starts the source of a CPU's reductions: g++ inlines nothing that was defined under other options.
#ifndef __clang__
#pragma GCC optimize("no-tree-loop-distribute-patterns")  // Loading a few items must not become a call.
#endif
