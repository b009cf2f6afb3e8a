// What the host and a skeleton share, by name. Each primitive lists its names once, in one struct:
//
//   struct Skeleton {
//     ISOKERN_CONSTANTS(threads, depth);  // IK_THREADS and IK_DEPTH, and part of the cache key
//     ISOKERN_NUMBERS(rows, length);      // a->v.rows and a->v.length, given at each launch
//     ISOKERN_BUFFERS(totals);            // IK_EXTRA(type, totals), given at each launch; may be left out
//     static constexpr bool allows_int_sizes = true;  // A GPU's `ik_size` may be an int; may be left out
//   };
#pragma once

#include <cstdint>
#include <string_view>

#define ISOKERN_NAMED(Struct, Type, ...)                    \
  struct Struct {                                           \
    using Item = Type;                                      \
    static constexpr std::string_view names = #__VA_ARGS__; \
    Item __VA_ARGS__;                                       \
  }
#define ISOKERN_CONSTANTS(...) ISOKERN_NAMED(Constants, int, __VA_ARGS__)
#define ISOKERN_NUMBERS(...) ISOKERN_NAMED(Numbers, std::int64_t, __VA_ARGS__)
#define ISOKERN_BUFFERS(...) ISOKERN_NAMED(Buffers, const runtime::Buffer*, __VA_ARGS__)

namespace isokern::codegen {

/// Each is a list with ", " between the names.
struct Names {
  std::string_view constants, numbers, buffers;
  /// After the named buffers come `result0`, `mirror0`, `result1` and so on.
  int results = 0;
};

}  // namespace isokern::codegen
