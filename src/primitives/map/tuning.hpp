// The numbers that decide a map's speed. None of them changes a result.
#pragma once

#include "primitives/tuning.hpp"

namespace isokern::primitives::tuning {

inline constexpr std::size_t gpu_map_run_bytes = 16;
inline constexpr int gpu_map_depth_one_input = 2;  ///< One load a thread does not fill the memory's queue.
inline constexpr int gpu_map_depth_draws = 8;  ///< Spreads the cost of the round keys, for cheap draws alone.
inline constexpr int gpu_map_depth_narrow = 4;           ///< At most, where runs are single items.
inline constexpr std::size_t gpu_map_narrow_bytes = 64;  ///< For each thread, over all its streams.
inline constexpr int gpu_map_many_inputs = 40;           ///< With more, deep threads run out of registers.

inline constexpr std::int64_t gpu_map_tiled_items = 1 << 12;  ///< Fewer are taken in C order.
inline constexpr std::int64_t gpu_map_channels = 8;
inline constexpr std::size_t gpu_map_column_bytes = 16 << 10;
/// Emptier tiles give way to C order. Transposes and draws need theirs more.
inline constexpr double gpu_tile_use = 0.85, gpu_needed_tile_use = 0.4;
inline constexpr int gpu_tile_width = 64;  ///< Threads, where a map has three dimensions or more.
inline constexpr std::size_t gpu_transposed_tile_bytes = 128;

inline constexpr std::int64_t cpu_transposed_tile_bytes = 512;
inline constexpr std::int64_t cpu_map_shaped_items = 1 << 17;
inline constexpr std::int64_t cpu_map_heavy_cost = 24;
/// Up to these lengths of the last dimension, the vectors run along the one before.
inline constexpr std::int64_t cpu_map_narrow = 8, cpu_map_heavy_narrow = 15;
/// Up to so many items in the last two dimensions, they run along the one before those.
inline constexpr std::int64_t cpu_map_block = 16, cpu_map_heavy_block = 9;

}  // namespace isokern::primitives::tuning
