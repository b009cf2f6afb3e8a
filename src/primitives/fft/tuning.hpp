// The numbers that decide an FFT's speed. None of them changes a result.
#pragma once

#include "primitives/tuning.hpp"

namespace isokern::primitives::tuning {

/// The newest table is kept whatever its size.
inline constexpr std::size_t fft_table_bytes = 256 << 20, fft_tables_kept = 256;

inline constexpr std::int64_t cpu_fft_near_tile = 32 << 10, cpu_fft_largest_tile = 512 << 10;
/// Rows up to this size go through all their passes while they are in a core's cache.
inline constexpr std::int64_t cpu_fft_cached_bytes = 520 << 10;
/// Where a tile's points lie far apart: the bytes that are read at each, and how many points on it
/// prefetches.
inline constexpr std::int64_t cpu_fft_run_bytes = 1024, cpu_fft_points_ahead = 4;
inline constexpr std::int64_t cpu_fft_prefetched_band = 128 << 10;
/// To start on a tile; and for a vector to go to memory and back.
inline constexpr double cpu_fft_tile_cycles = 300, cpu_fft_trip_cycles = 50;

inline constexpr int gpu_registers = 1 << 16;  ///< Of a compute unit.
inline constexpr int gpu_fft_points = 16;      ///< In a thread's registers, unless more save a round.
constexpr int gpu_fft_largest_round(int item_bytes) { return item_bytes > 8 ? 20 : 32; }
inline constexpr int gpu_fft_other_registers = 28;
inline constexpr int gpu_fft_threads = 128;  ///< Unless others leave fewer idle.
inline constexpr int gpu_fft_block_bytes =
    64;  ///< Of a large prime's outputs, in each of a thread's two sums.
inline constexpr std::int64_t gpu_fft_tile_bytes = 32 << 10;  ///< At most, where columns are short.
inline constexpr std::size_t gpu_fft_roomy_bytes = 70 << 10;  ///< Such tiles leave room for further groups.

}  // namespace isokern::primitives::tuning
