// The numbers that decide a scan's speed. None of them changes a result.
#pragma once

#include "primitives/tuning.hpp"

namespace isokern::primitives::tuning {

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

}  // namespace isokern::primitives::tuning
