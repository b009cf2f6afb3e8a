// The numbers that decide speed for several algorithms. None of them changes a result.
#pragma once

#include <cstddef>
#include <cstdint>

namespace isokern::primitives::tuning {

/// Past this cost, a kernel is bound by arithmetic: further copies of its body only slow the compiler.
inline constexpr std::size_t heavy_cost = 400;

inline constexpr int gpu_threads = 256;
inline constexpr int gpu_reduce_band = 32;  ///< Rows that a group takes when threads run across them.

/// Simple operations in one piece of work for a CPU thread.
inline constexpr std::int64_t cpu_piece_cost = 1 << 15;
inline constexpr std::int64_t cpu_longest_band_span = 1 << 16;
inline constexpr int cpu_pieces_per_thread = 16;
/// Rows shorter than this are reduced across rows, however they lie.
inline constexpr std::int64_t cpu_short_row = 32;

}  // namespace isokern::primitives::tuning
