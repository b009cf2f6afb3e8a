// The numbers that decide speed for each algorithm. None of them changes a result.
#pragma once

#include <cstddef>
#include <cstdint>

namespace isokern::primitives::tuning {

/// Past this cost, a kernel is bound by arithmetic: further copies of its body only slow the compiler.
inline constexpr std::size_t heavy_cost = 400;

inline constexpr int gpu_threads = 256;
inline constexpr std::size_t gpu_map_run_bytes = 16;
inline constexpr int gpu_map_depth_one_input = 2;  ///< One load a thread does not fill the memory's queue.
inline constexpr int gpu_map_depth_draws = 8;  ///< Spreads the cost of the round keys, for cheap draws alone.
inline constexpr int gpu_map_depth_narrow = 4;           ///< At most, where runs are single items.
inline constexpr std::size_t gpu_map_narrow_bytes = 64;  ///< For each thread, over all its streams.

inline constexpr int gpu_tile_width = 64;  ///< Threads, where a map has three dimensions or more.
inline constexpr std::size_t gpu_transposed_tile_bytes = 128;

inline constexpr std::size_t gpu_reduce_run_bytes = 64;
inline constexpr int gpu_reduce_longest_run = 16;    ///< The skeleton takes no more.
inline constexpr int gpu_reduce_wide_threads = 128;  ///< For accumulators of more than 8 bytes.
inline constexpr int gpu_reduce_depth = 8;
inline constexpr std::size_t gpu_reduce_shared_bytes = 32 << 10;
inline constexpr int gpu_reduce_band = 32;  ///< Rows that a group takes when threads run across them.

/// Simple operations in one piece of work for a CPU thread.
inline constexpr std::int64_t cpu_piece_cost = 1 << 15;
inline constexpr std::int64_t cpu_transposed_tile_bytes = 512;
inline constexpr std::size_t cpu_leaf_bytes = 2048;
inline constexpr std::size_t cpu_band_bytes = 4096;
inline constexpr std::int64_t cpu_longest_band_span = 1 << 16;
inline constexpr int cpu_pieces_per_thread = 16;
/// Rows shorter than this are reduced across rows, however they lie.
inline constexpr std::int64_t cpu_short_row = 32;

inline constexpr std::size_t gpu_scan_run_bytes = 16;
inline constexpr std::size_t gpu_scan_tile_bytes = 32 << 10;
inline constexpr int gpu_scan_slots = 2048;  ///< Runs in a tile.
inline constexpr int gpu_scan_resident = 5;  ///< Groups on a compute unit, where few registers are needed.
inline constexpr int gpu_scan_one_pass_resident = 6;
inline constexpr int gpu_scan_one_pass_threads = 128;
inline constexpr int gpu_scan_prefetch_groups = 2;  ///< How far ahead, for each compute unit.
inline constexpr std::size_t gpu_scan_one_pass_value_bytes = 32;
inline constexpr std::size_t cpu_scan_leaf_bytes = 1024;
inline constexpr std::size_t cpu_scan_band_bytes = 2048;

inline constexpr std::size_t gpu_sort_tile_bytes = 32 << 10;
inline constexpr int gpu_sort_depth = 32;
inline constexpr int gpu_sort_resident = 4;
inline constexpr int gpu_sort_look = 4;           ///< Earlier tiles that a group reads at a time.
inline constexpr int gpu_sort_lone_threads = 32;  ///< In a group, where each thread needs its own counters.
inline constexpr int gpu_sort_lone_depth = 128;
inline constexpr int gpu_sort_span_tiles = 8;
inline constexpr int gpu_sort_row_slots = 4096;  ///< The longest row that is sorted on chip.
inline constexpr int cpu_sort_row_items = 4096;  ///< The longest row that one thread sorts on its stack.
inline constexpr std::int64_t cpu_sort_shortest_span = 1 << 15;
inline constexpr std::int64_t cpu_sort_longest_span = 1 << 22;
inline constexpr std::int64_t cpu_sort_bucketed_row = 1 << 17;  ///< From here, the highest digit goes first.
inline constexpr int cpu_sort_spans_per_thread = 4;

}  // namespace isokern::primitives::tuning
