#pragma once

#include "isokern/grid/formula.hpp"
#include "isokern/grid/stepper.hpp"

ISOKERN_API_BEGIN
namespace isokern::grid {

/// The system `f'' = lap f - 2 H f' - a^2 dV/df` on a periodic grid, where `a` is the scale factor and
/// `H = a'/a`.
class ScalarFields {
 public:
  struct Options {
    DType dtype = float64;
    int order = 2;  ///< Of the Laplacian.
    Scheme scheme = Scheme::rk54;
  };
  struct Background {
    double scale_factor = 1, hubble = 0;
  };
  /// Means over the grid, summed over the fields.
  struct Energies {
    double kinetic = 0;   ///< `f'^2 / (2 a^2)`
    double gradient = 0;  ///< `-f lap f / (2 a^2)`
    double potential = 0;
    double total() const { return kinetic + gradient + potential; }
  };

  ScalarFields(const Grid& grid, std::size_t count, const Formula::Function& potential,
               const Options& options);
  ScalarFields(const Grid& grid, std::size_t count, const Formula::Function& potential)
      : ScalarFields(grid, count, potential, Options{}) {}

  /// `f` and `f'`, each with one component for each field. They start as zeros.
  const Field& values() const;
  const Field& velocities() const;

  /// `background` gives `a` and `H` at each stage's time; by default they are 1 and 0. Collective.
  void step(double time, double dt, const std::function<Background(double time)>& background = {});
  /// In one pass. Collective.
  Energies energies(double scale_factor = 1) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace isokern::grid
ISOKERN_API_END
