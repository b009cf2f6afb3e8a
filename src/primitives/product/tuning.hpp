// The numbers that decide a matrix product's speed. None of them changes a result.
#pragma once

#include "primitives/tuning.hpp"

namespace isokern::primitives::tuning {

inline constexpr int gpu_product_tile = 64;  ///< The skeleton takes no other.
inline constexpr int gpu_product_threads = 128;
/// Groups on one unit at a time. With one more, the subtrees no longer fit the registers.
constexpr int gpu_product_resident(std::size_t value_bytes) { return value_bytes > 4 ? 2 : 3; }
/// A plain reduction takes about this many times as long as full tiles on a busy device.
inline constexpr double gpu_product_gain = 6;

inline constexpr int cpu_product_tile = 128;
inline constexpr std::int64_t cpu_product_least_side = 16;

}  // namespace isokern::primitives::tuning
