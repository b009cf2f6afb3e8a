// The numbers that decide a reduction's speed. None of them changes a result.
#pragma once

#include "primitives/tuning.hpp"

namespace isokern::primitives::tuning {

inline constexpr std::size_t gpu_reduce_run_bytes = 64;
inline constexpr int gpu_reduce_longest_run = 16;    ///< The skeleton takes no more.
inline constexpr int gpu_reduce_run_loads = 48;      ///< Each takes a register.
inline constexpr int gpu_reduce_wide_threads = 128;  ///< For accumulators of more than 8 bytes.
/// So many rows of so few runs earn a kernel whose runs fit them.
inline constexpr int gpu_reduce_many_rows = 256, gpu_reduce_few_runs = 16;
inline constexpr int gpu_reduce_ragged_run = 8, gpu_reduce_long_row = 128;
inline constexpr std::size_t gpu_reduce_unaligned_bytes = 32;  ///< In a run that cannot be loaded at once.
inline constexpr std::size_t gpu_reduce_skipping_bytes = 48;   ///< That a run passes over, if it skips items.
inline constexpr int gpu_reduce_depth = 8;
inline constexpr std::size_t gpu_reduce_shared_bytes = 32 << 10;

inline constexpr std::int64_t cpu_shortest_band_span = 128;
inline constexpr int cpu_bands_per_thread = 4;
inline constexpr std::int64_t cpu_shared_span = 4096;
inline constexpr int cpu_bunch = 8;
/// Across rows, a bunch is of lines. Only large and cheap reductions earn the longer compile.
inline constexpr std::int64_t cpu_bunched_items = 1 << 17, cpu_bunched_lines_cost = 100;
inline constexpr std::size_t cpu_leaf_bytes = 2048;
inline constexpr std::size_t cpu_band_bytes = 4096;

}  // namespace isokern::primitives::tuning
