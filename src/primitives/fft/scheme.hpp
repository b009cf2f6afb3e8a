// The operations of a transform, which follow from its length alone; and their grouping into passes, which is
// free.
#pragma once

#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "primitives/fft/kind.hpp"
#include "primitives/fft/pass.hpp"

namespace isokern::primitives::fft {

struct Scheme : Outline {
  /// For rows of `points`, counted on the real side if there is one.
  Scheme(std::int64_t points, Kind kind);
  Scheme(const Scheme&) = delete;  // Passes point into it.

  std::int64_t points;
  Kind kind;
  bool is_packed;
  std::vector<Stage> padded_stages, stages;
};

inline constexpr double impossible = std::numeric_limits<double>::infinity();

/// The runs into which to cut the stages, at the least total cost.
std::vector<std::span<const Stage>> cheapest_runs(std::span<const Stage> stages,
                                                  const std::function<double(std::span<const Stage>)>& cost);
std::int64_t radix_of(std::span<const Stage> stages);

using PassCost = std::function<double(const Pass&)>;
double total_cost(std::span<const Pass> passes, const PassCost& cost);
std::vector<Pass> cheapest_passes(const Scheme& scheme, const PassCost& cost);

inline std::span<const Stage> stages_of(const Pass& pass) {
  return {pass.stages, std::size_t(pass.stage_count)};
}

}  // namespace isokern::primitives::fft
