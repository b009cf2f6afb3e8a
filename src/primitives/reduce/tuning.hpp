// The numbers that decide a reduction's speed. None of them changes a result.
#pragma once

#include "primitives/tuning.hpp"

namespace isokern::primitives::tuning {

inline constexpr std::size_t gpu_reduce_run_bytes = 64;
inline constexpr int gpu_reduce_longest_run = 16;    ///< The skeleton takes no more.
inline constexpr int gpu_reduce_wide_threads = 128;  ///< For accumulators of more than 8 bytes.
inline constexpr int gpu_reduce_depth = 8;
inline constexpr std::size_t gpu_reduce_shared_bytes = 32 << 10;

inline constexpr std::size_t cpu_leaf_bytes = 2048;
inline constexpr std::size_t cpu_band_bytes = 4096;

}  // namespace isokern::primitives::tuning
