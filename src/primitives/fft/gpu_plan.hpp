// How a GPU's groups do one pass.
#pragma once

#include <optional>

#include "primitives/fft/plan.hpp"

namespace isokern::primitives::fft {

/// Stages that a thread does in its registers. Between rounds the points go through shared memory.
struct Round {
  std::span<const Stage> stages;
  int radix, span;  ///< Within a column.
  bool is_across;   ///< Neighbouring threads take neighbouring columns, and not neighbouring points.
  int block = 0;    ///< For a large prime, how many pairs of its outputs a thread works out.

  int blocks() const { return block ? (radix / 2 + block) / block : 1; }
  int outputs() const { return block ? 2 * block : radix; }
};

/// A group has a tile of `width` columns.
struct GpuTiling {
  std::vector<Round> rounds;
  int threads = 0, width = 0;
  int resident = 0;  ///< Groups for which the compiler leaves registers.
  int held = 0;      ///< Points in a thread's registers.
  /// The points are copied to shared memory before the first round, or from there after the last.
  bool stages_input = false, stages_output = false;
  bool splits = false;     ///< Real and imaginary parts take turns in shared memory, since both do not fit.
  int pitch = 0, gap = 0;  ///< A column's cells there; and the points after which one cell is left out.
  std::size_t shared_bytes = 0;
};

struct GpuProblem {
  runtime::Limits limits;
  int item_bytes;
  std::int64_t inner;
};

/// A pass that untangles takes its columns in pairs, one from either end, with half a tile for each.
inline bool pairs_columns(const Pass& pass) { return pass.untangles && pass.span > 1; }

double gpu_cost(const Pass& pass, const GpuProblem& problem);
GpuTiling tiling_for_gpu(const Pass& pass, const GpuProblem& problem);

}  // namespace isokern::primitives::fft
