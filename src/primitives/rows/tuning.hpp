// The numbers that decide the speed of a kernel over rows. None of them changes a result.
#pragma once

#include "primitives/tuning.hpp"

namespace isokern::primitives::tuning {

inline constexpr std::size_t gpu_rows_thread_bytes =
    64;  ///< Of the largest operand, in a thread's registers.
inline constexpr std::size_t gpu_rows_shared_bytes = 40 << 10;
inline constexpr int gpu_rows_threads = 128;  ///< At least. A long row gets more.
/// One group takes a row, so longer rows must be many.
inline constexpr std::int64_t gpu_rows_short_row = 8192;

inline constexpr std::size_t cpu_rows_held_bytes = 128 << 10;  ///< On the stack.
inline constexpr int cpu_rows_leaf = 512, cpu_rows_band = 64;

inline constexpr std::int64_t rows_longest_row = 1 << 22;

}  // namespace isokern::primitives::tuning
