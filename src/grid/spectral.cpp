#include "isokern/grid/spectral.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/dtype_traits.hpp"
#include "core/text.hpp"
#include "grid/bins.hpp"
#include "grid/collective.hpp"
#include "grid/pencils.hpp"
#include "grid/reduce.hpp"
#include "grid/site.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/grid/stencil.hpp"
#include "isokern/views.hpp"

namespace isokern::grid {
namespace {

constexpr std::complex<double> imaginary_unit(0, 1);

// `value(k, is_nyquist)` for this rank's modes along one axis.
template <class Value>
Array along(const Grid& grid, DType dtype, int axis, const Value& value) {
  const Box mine = mode_partition(grid, dtype.is_real()).box_of(grid.rank());
  const std::int64_t count = grid.shape()[axis];
  const bool is_half = axis == grid.ndim() - 1 && dtype.is_real();
  std::vector<double> values;
  for (std::int64_t index = mine.low[axis]; index < mine.high[axis]; ++index) {
    const std::int64_t cycles = is_half || 2 * index < count ? index : index - count;
    values.push_back(value(2 * std::numbers::pi * double(cycles) / grid.box()[axis], 2 * index == count));
  }
  const Array items = by_precision(dtype, false, true)
                          ? asarray(values, grid.device())
                          : asarray(std::vector<float>(values.begin(), values.end()), grid.device());
  return along_axis(grid, axis, items);
}

template <class Term>
Array sum_over_axes(const Grid& grid, const Term& term) {
  Array total = term(0);
  for (int axis = 1; axis < grid.ndim(); ++axis) total = total + term(axis);
  return total;
}

double volume_of(const Grid& grid) { return grid.box()[0] * grid.box()[1] * grid.box()[2]; }

Array differentiated(const Grid& grid, DType dtype, const Array& modes, int axis) {
  return modes * (imaginary_unit *
                  along(grid, dtype, axis, [](double k, bool is_nyquist) { return is_nyquist ? 0 : k; }));
}

Array laplacian_eigenvalues(const Grid& grid, DType dtype, std::optional<int> order) {
  const auto term = [&](int axis) {
    return along(grid, dtype, axis, [&](double k, bool) {
      return order ? second_derivative_eigenvalue(k, grid.spacing(axis), *order) : -k * k;
    });
  };
  if (order)
    second_derivative_eigenvalue(0, 1, *order);  // A rank with no modes must refuse a wrong order too.
  return sum_over_axes(grid, term);
}

Array fitted(std::string_view operation, const Array& given, const Shape& points, DType dtype) {
  if (given.dtype().is_complex() && !dtype.is_complex())
    throw TypeError(cat(operation, ": the values are ", given.dtype().name(),
                        ", but this Spectral was made for ", dtype.name()));
  const Shape shape = checked_shape(operation, given, points);
  const Array converted = given.dtype() == dtype ? given : given.astype(dtype);
  return shape == given.shape() ? converted : broadcast_to(converted, shape);
}

}  // namespace

Spectral::Spectral(const Grid& grid, DType dtype) : grid_(grid), dtype_(dtype) {
  if (dtype == float16) throw TypeError("Spectral: grids do not compute in float16: use float32");
  if (!dtype.is_real() && !dtype.is_complex())
    throw TypeError(cat("Spectral: the dtype must be real or complex, not ", dtype.name()));
}

Triple Spectral::mode_shape() const { return mode_partition(grid_, dtype_.is_real()).shape; }
Triple Spectral::local_mode_shape() const {
  return as_triple(mode_partition(grid_, dtype_.is_real()).box_of(grid_.rank()).extents(), 1);
}
Triple Spectral::local_mode_start() const {
  return as_triple(mode_partition(grid_, dtype_.is_real()).box_of(grid_.rank()).low, 0);
}

Array Spectral::wavenumbers(int axis) const {
  return along(grid_, dtype_, grid_axis(grid_, axis), [](double k, bool) { return k; });
}

Array Spectral::wavenumber_lengths() const {
  return sqrt(sum_over_axes(grid_, [&](int axis) { return square(wavenumbers(axis)); }));
}

Array Spectral::multiplicity() const {
  return along(grid_, dtype_, grid_.ndim() - 1,
               [&](double k, bool is_nyquist) { return dtype_.is_real() && k != 0 && !is_nyquist ? 2 : 1; });
}

Array Spectral::forward(const Array& values) const {
  return to_modes(grid_, fitted("forward", values, local_points(grid_), dtype_));
}

Array Spectral::inverse(const Array& modes) const {
  const Array own =
      fitted("inverse", modes, on_axes(grid_, local_mode_shape()), promote_types(dtype_, complex64));
  return placed_on(grid_, from_modes(grid_, own, dtype_.is_real()));
}

std::map<std::string, Array> Spectral::reduce(ListOf<Reduction> reductions, const Axes& axes,
                                              bool keepdims) const {
  return reduce_over(grid_.communicator(), mode_partition(grid_, dtype_.is_real()), reductions, axes,
                     keepdims);
}

PowerSpectrum Spectral::power_spectrum(const Array& values, std::optional<double> width) const {
  double least = HUGE_VAL, greatest = 0;
  for (int axis = 0; axis < grid_.ndim(); ++axis) {
    const double step = 2 * std::numbers::pi / grid_.box()[axis],
                 last = step * double(grid_.shape()[axis] >> 1);
    if (last > 0 || grid_.size() == 1) least = std::min(least, step);
    greatest += last * last;
  }
  const double step = width.value_or(least), shells = std::floor(std::sqrt(greatest) / step + 0.5) + 1;
  if (!(step > 0) || std::isinf(step) || shells > 1 << 24)
    throw ValueError(cat("power_spectrum: the shells cannot be ", step, " wide"));
  const auto count = std::int64_t(shells);
  const Array modes = forward(values).astype(complex128), each = multiplicity();
  const Array shell = minimum(floor(wavenumber_lengths() / step + 0.5).astype(int64), count - 1);
  const Communicator& communicator = grid_.communicator();
  const Array counts = bin_totals(communicator, shell, each.astype(int64), count, int64, 0);
  const Array sums = bin_totals(communicator, broadcast_to(shell, modes.shape()),
                                (square(modes.real()) + square(modes.imag())) * each, count, float64,
                                modes.ndim() - grid_.ndim());
  const double scale = volume_of(grid_) / double(grid_.size()) / double(grid_.size());
  return {arange(count, float64, grid_.device()) * step, sums * scale / maximum(counts, 1), counts};
}

// White noise has the same expected power in every mode, and the symmetry that real values need.
Array Spectral::random_field(random::Generator& generator, const std::function<Array(const Array&)>& power,
                             const Shape& components) const {
  const Array k = wavenumber_lengths(), wanted = power(k).to_device(grid_.device());
  const DType real = dtype_.element();
  if (wanted.dtype().is_complex()) throw TypeError("random_field: the power must be real");
  const Array kept = where(k == 0, 0, wanted.astype(real));
  if (!all(reduce(Reduce::min, (kept >= 0) & isfinite(kept))).item<bool>())
    throw ValueError("random_field: the power must be finite and not negative at every wavenumber but 0");
  const Shape shape = joined(broadcast_shapes(components, components_of(kept.shape(), grid_.ndim())),
                             grid_.partition().points());
  Array noise = grid_.local_part(generator.normal(joined({dtype_.lanes()}, shape), real));
  noise = dtype_.is_real() ? noise[0] : (noise[0] + imaginary_unit * noise[1]) * std::sqrt(0.5);
  return inverse(forward(noise.astype(dtype_)) * sqrt(kept * (double(grid_.size()) / volume_of(grid_))));
}

Array Spectral::derivative(const Array& values, int axis) const {
  axis = grid_axis(grid_, axis);
  return inverse(differentiated(grid_, dtype_, forward(values), axis));
}

std::array<Array, 3> Spectral::gradient(const Array& values) const {
  const Array modes = forward(values);
  std::array<Array, 3> slopes;
  for (int axis = 0; axis < grid_.ndim(); ++axis)
    slopes[axis] = inverse(differentiated(grid_, dtype_, modes, axis));
  return slopes;
}

Array Spectral::divergence(const Array& values) const {
  const Shape components = components_of(values.shape(), grid_.ndim());
  if (components.empty() || components[0] != grid_.ndim())
    throw ValueError(
        cat("divergence: the values need ", grid_.ndim(), " components, not ", to_string(components)));
  const Array modes = forward(values);
  const auto term = [&](int axis) { return differentiated(grid_, dtype_, modes[axis], axis); };
  return inverse(sum_over_axes(grid_, term));
}

Array Spectral::laplacian(const Array& values) const {
  return inverse(forward(values) * laplacian_eigenvalues(grid_, dtype_, {}));
}

Array Spectral::solve_poisson(const Array& source, double mass_squared, std::optional<int> order) const {
  if (!std::isfinite(mass_squared)) throw ValueError(cat("solve_poisson: mass_squared is ", mass_squared));
  const Array eigenvalues = laplacian_eigenvalues(grid_, dtype_, order) - mass_squared;
  if (mass_squared < 0 &&
      std::ranges::count(from_all(grid_.communicator(), char(any(eigenvalues == 0).item<bool>())), 1))
    throw ValueError(cat("solve_poisson: mass_squared is ", mass_squared,
                         ", an eigenvalue of the Laplacian, so there is no one solution"));
  return inverse(forward(source) *
                 (mass_squared == 0 ? where(eigenvalues == 0, 0, 1 / eigenvalues) : 1 / eigenvalues));
}

}  // namespace isokern::grid
