// The numbers that decide a scatter's speed. None of them changes a result.
#pragma once

#include "primitives/tuning.hpp"

namespace isokern::primitives::tuning {

inline constexpr int gpu_scatter_threads = 512, gpu_scatter_depth = 4;
inline constexpr int gpu_scatter_resident = 4;  ///< Groups on a compute unit.
inline constexpr int gpu_scatter_private_slots = 5120, gpu_scatter_cache_slots = 256;

inline constexpr std::int64_t cpu_scatter_private_words = 1 << 18;  ///< More only if the terms are many.
inline constexpr int cpu_scatter_cache_slots = 256;
inline constexpr std::int64_t cpu_store_bytes = 1 << 20;  ///< Of the target, for each thread.

}  // namespace isokern::primitives::tuning
