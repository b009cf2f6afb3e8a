#pragma once

#include <functional>

#include "isokern/grid/grid.hpp"
#include "isokern/random.hpp"

ISOKERN_API_BEGIN
namespace isokern::grid {

/// Means over shells of modes. The variance of the values is the sum of `counts * power` past the mean's own
/// shell, over the box's volume.
struct PowerSpectrum {
  Array wavenumbers;  ///< The shells' middles.
  Array power;        ///< For each component, `|mode|^2 * volume / points^2`. It is 0 in an empty shell.
  Array counts;       ///< Modes, those that a real transform leaves out included.
};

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
  /// The length of each mode's wave vector.
  Array wavenumber_lengths() const;
  /// 2 where a mode also stands for its conjugate, which a real transform leaves out, and else 1.
  Array multiplicity() const;

  Array forward(const Array& values) const;
  Array inverse(const Array& modes) const;

  /// As `Grid::reduce`, over values at the modes.
  std::map<std::string, Array> reduce(ListOf<Reduction> reductions, const Axes& axes = {},
                                      bool keepdims = false) const;
  Array reduce(Reduce kind, const Array& values, const Axes& axes = {}, bool keepdims = false) const {
    return reduce({{"", kind, values}}, axes, keepdims).at("");
  }
  /// Shell `n` has the modes nearest to `n * width`, by default the least wavenumber. Its sum is exact.
  PowerSpectrum power_spectrum(const Array& values, std::optional<double> width = {}) const;
  /// Gaussian values with no mean, whose expected power spectrum is `power(wavenumber_lengths())`. It takes
  /// one draw.
  Array random_field(random::Generator& generator, const std::function<Array(const Array& k)>& power,
                     const Shape& components = {}) const;

  /// A first derivative drops the Nyquist mode, which only an even size has.
  Array derivative(const Array& values, int axis) const;
  /// Entries for axes that the grid lacks hold no array.
  std::array<Array, 3> gradient(const Array& values) const;
  /// Of values whose first axis has a component for each of the grid's.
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
