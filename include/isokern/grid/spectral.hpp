#pragma once

#include "isokern/grid/grid.hpp"

ISOKERN_API_BEGIN
namespace isokern::grid {

/// Fourier transforms over a periodic grid, and what is built on them. All that take values are collective.
///
/// The modes are NumPy's `rfftn` of real values, or `fftn` of complex ones. They are shared among the ranks
/// in pencils along x, so a rank holds other indices of them than it does of the points.
class Spectral {
 public:
  /// `dtype` is that of the values: a real or a complex one.
  explicit Spectral(const Grid& grid, DType dtype = float64);

  const Grid& grid() const { return grid_; }
  Triple mode_shape() const;
  Triple local_mode_shape() const;
  Triple local_mode_start() const;
  /// Radians for each unit of length of this rank's modes, in a shape that broadcasts.
  Array wavenumbers(int axis) const;

  Array forward(const Array& values) const;
  Array inverse(const Array& modes) const;

  /// A first derivative drops the Nyquist mode, which only an even size has.
  Array derivative(const Array& values, int axis) const;
  std::array<Array, 3> gradient(const Array& values) const;
  /// Of values whose first axis has three components.
  Array divergence(const Array& values) const;
  Array laplacian(const Array& values) const;

  /// The `f` with `lap f - mass_squared * f = source`. With an `order`, `lap` is the centred difference of
  /// that order. Only where `mass_squared` is 0 is the source's mean dropped, and `f` then has none.
  Array solve_poisson(const Array& source, double mass_squared = 0, std::optional<int> order = {}) const;

 private:
  Grid grid_;
  DType dtype_;
};

}  // namespace isokern::grid
ISOKERN_API_END
