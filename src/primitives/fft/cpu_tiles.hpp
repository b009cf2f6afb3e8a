// The CPU's skeleton, which is built into the library once for each instruction set. A tile is some columns
// of a pass, one in each lane of a few vectors.
#pragma once

#include "primitives/fft/pass.hpp"

namespace isokern::primitives::fft {

/// Computes `count` items from a point of a row on: along the row, or else across rows `row_step` apart.
using Fetch = void (*)(const void* arguments, long row, long point, long row_step, long count, void* items);

/// Some rows. They are in memory, or else `fetch` gives them.
struct Rows {
  char* first;
  long row_bytes, point_bytes;
  long ahead;  ///< Unless 0, the items this many bytes after those in use are prefetched.
  Fetch fetch;
  const void* arguments;
  long first_row, row_step;
};

inline constexpr int widest_tile = 16;

struct Job {
  const Pass* pass;
  const Outline* outline;
  const std::uint16_t* order;  ///< Where in a tile each of a column's points starts out.
  bool lanes_take_rows;        ///< Otherwise they take neighbouring columns of one row.
  int width;                   ///< A tile's vectors.
  bool is_backward;
  const void* table;
  double scale;
};

/// Tiles [first, last) of `count` rows. `scratch` has two tiles, with one more point for each column.
using RunTiles = void (*)(const Job& job, const Rows& from, const Rows& to, long count, long first, long last,
                          void* scratch);

struct Engine {
  int vector_bytes;
  RunTiles for_floats, for_doubles;
};

extern const Engine plain_engine, avx2_engine, avx512_engine;

}  // namespace isokern::primitives::fft
