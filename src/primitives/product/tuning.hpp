// The numbers that decide a matrix product's speed. None of them changes a result.
#pragma once

#include "primitives/tuning.hpp"

namespace isokern::primitives::tuning {

struct GpuProductTile {
  int rows, columns;
  int own_rows, own_columns;  ///< A thread's.
  int chunk, stages;
  int near;      ///< Levels of waiting subtrees in registers.
  int resident;  ///< Groups on one unit at a time.
  double time;   ///< For one product, where a plain reduction of large matrices takes 1.
  bool turns = false;

  constexpr int threads() const { return rows * columns / own_rows / own_columns; }
};

// From the largest to the smallest, for values of 4 bytes and of 8. A side is at most the threads, and a
// whole number of warps. The smallest serve few results, so their chunks are long enough to hide the memory's
// delay.
// clang-format off
inline constexpr GpuProductTile narrow_tree_tiles[] = {
    {64, 64, 8, 4, 32, 3, 3, 2, 0.14}, {32, 32, 4, 4, 32, 3, 2, 8, 0.15}, {16, 16, 2, 2, 32, 3, 3, 12, 0.26}};
inline constexpr GpuProductTile wide_tree_tiles[] = {
    {32, 32, 4, 4, 16, 3, 2, 4, 0.15}, {16, 16, 2, 2, 16, 3, 3, 8, 0.19}};
inline constexpr GpuProductTile narrow_chain_tiles[] = {
    {128, 256, 8, 16, 16, 3, 0, 1, 0.072, true}, {64, 64, 8, 8, 16, 3, 0, 4, 0.077, true},
    {32, 32, 4, 4, 32, 3, 0, 8, 0.1}, {16, 16, 2, 2, 64, 5, 0, 4, 0.2}};
inline constexpr GpuProductTile wide_chain_tiles[] = {
    {64, 64, 8, 4, 16, 3, 0, 2, 0.08}, {32, 32, 4, 4, 16, 3, 0, 4, 0.09}, {16, 16, 2, 2, 32, 5, 0, 4, 0.17}};
inline constexpr GpuProductTile tensor_tiles[] = {
    {64, 64, 8, 8, 16, 3, 0, 3, 0.034}, {32, 32, 2, 4, 16, 3, 0, 4, 0.057}, {16, 16, 2, 2, 32, 5, 0, 4, 0.11}};
// clang-format on

inline constexpr int gpu_product_busy_threads = 256;  ///< With fewer, a unit waits for its own results.
inline constexpr double gpu_product_thin_time =
    4;  ///< Without tiles, for thin matrices, whose loads scatter.
inline constexpr std::int64_t gpu_product_shortest_span = 256;
inline constexpr std::int64_t gpu_product_small_side = 20;  ///< Up to this, short products need no tiles.
/// Trees up to this length would leave most of a tile's chunk empty.
inline constexpr std::int64_t gpu_product_shallow_length = 12;

inline constexpr std::int64_t product_short_length = 64;  ///< The skeletons unroll no longer tree.

inline constexpr int cpu_product_chunk = 256;
inline constexpr int cpu_product_packed_rows = 96;  ///< A multiple of every panel's rows.
inline constexpr std::int64_t cpu_product_tile_rows = 1024, cpu_product_tile_row_bytes = 2048;
inline constexpr std::int64_t cpu_product_least_side =
    12;  ///< With fewer rows or columns, packing does not pay.
inline constexpr std::int64_t cpu_product_direct_bytes = 8192;  ///< Of a tile that is not packed.

}  // namespace isokern::primitives::tuning
