#pragma once

#include "isokern/grid/field.hpp"

ISOKERN_API_BEGIN
namespace isokern::grid {

/// Solves `div(k grad f) = rho` in float64, with differences of order 2. Between two points `k` is their
/// mean, and on a wall it is the outermost point's. The iterates have the same bits on any ranks. All is
/// collective.
class Multigrid {
 public:
  /// The coefficient `k` is copied. It must be positive, and is 1 by default.
  explicit Multigrid(const Grid& grid, const std::array<Edges, 3>& edges = {},
                     const std::optional<Array>& coefficient = {});

  struct Options {
    /// For the residual's root mean square, over that of `f = 0`.
    double tolerance = 1e-10;
    int max_cycles = 100;
    std::optional<Array> guess{};
    double time = 0;  ///< For edges that vary in time.
  };
  /// A new field, whose halo of 1 is filled. Where no edge pins `f`, the part of `rho` that has no solution,
  /// a constant, is dropped, and `f` has no mean. Throws ConvergenceError.
  Field solve(const Array& rho, const Options& options);
  Field solve(const Array& rho, double tolerance = 1e-10) { return solve(rho, {.tolerance = tolerance}); }
  /// Of the last solve, as the tolerance measures them: at the start, and after each cycle.
  const std::vector<double>& residuals() const;

  /// `div(k grad f)`, with the solver's edges.
  Array apply(const Array& f, double time = 0) const;
  const Grid& grid() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace isokern::grid
ISOKERN_API_END
