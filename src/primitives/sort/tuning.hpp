// The numbers that decide a sort's speed. None of them changes a result.
#pragma once

#include "primitives/tuning.hpp"

namespace isokern::primitives::tuning {

inline constexpr std::size_t gpu_sort_tile_bytes = 32 << 10;
inline constexpr int gpu_sort_depth = 32;
inline constexpr int gpu_sort_resident = 4;
inline constexpr int gpu_sort_look = 4;           ///< Earlier tiles that a group reads at a time.
inline constexpr int gpu_sort_lone_threads = 32;  ///< In a group, where each thread needs its own counters.
inline constexpr int gpu_sort_lone_depth = 128;
inline constexpr int gpu_sort_span_tiles = 8;
inline constexpr int gpu_sort_row_slots = 4096;  ///< The longest row that is sorted on chip.
inline constexpr int gpu_sort_merged_items =
    1 << 16;                                        ///< The longest lone row that is merged from such pieces.
inline constexpr int cpu_sort_row_items = 1 << 16;  ///< The longest row that one thread sorts alone.
inline constexpr int cpu_sort_lone_row_items = 1 << 14;  ///< The same, where most threads would be idle.
inline constexpr std::int64_t cpu_sort_shortest_span = 1 << 12;
inline constexpr std::int64_t cpu_sort_longest_span = 1 << 22;
inline constexpr std::int64_t cpu_sort_bucketed_row = 1 << 17;  ///< From here, the highest digit goes first.
inline constexpr int cpu_sort_spans_per_thread = 4;

}  // namespace isokern::primitives::tuning
