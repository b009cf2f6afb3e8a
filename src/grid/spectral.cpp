#include "isokern/grid/spectral.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/dtype_traits.hpp"
#include "core/text.hpp"
#include "grid/collective.hpp"
#include "grid/pencils.hpp"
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
  const bool is_half = axis == 2 && dtype.is_real();
  std::vector<double> values;
  for (std::int64_t index = mine.low[axis]; index < mine.high[axis]; ++index) {
    const std::int64_t cycles = is_half || 2 * index < count ? index : index - count;
    values.push_back(value(2 * std::numbers::pi * double(cycles) / grid.box()[axis], 2 * index == count));
  }
  Shape shape(3, 1);
  shape[axis] = std::int64_t(values.size());
  const Array items = by_precision(dtype, false, true)
                          ? asarray(values, grid.device())
                          : asarray(std::vector<float>(values.begin(), values.end()), grid.device());
  return items.reshape(shape);
}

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
  return term(0) + term(1) + term(2);
}

Array fitted(std::string_view operation, const Array& given, const Triple& points, DType dtype) {
  if (given.dtype().is_complex() && !dtype.is_complex())
    throw TypeError(cat(operation, ": the values are ", given.dtype().name(),
                        ", but this Spectral was made for ", dtype.name()));
  const Shape shape = checked_shape(operation, given, as_shape(points));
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
  return as_triple(mode_partition(grid_, dtype_.is_real()).box_of(grid_.rank()).extents());
}
Triple Spectral::local_mode_start() const {
  return as_triple(mode_partition(grid_, dtype_.is_real()).box_of(grid_.rank()).low);
}

Array Spectral::wavenumbers(int axis) const {
  return along(grid_, dtype_, grid_axis(axis), [](double k, bool) { return k; });
}

Array Spectral::forward(const Array& values) const {
  return to_modes(grid_, fitted("forward", values, grid_.local_shape(), dtype_));
}

Array Spectral::inverse(const Array& modes) const {
  const Array scaled = fitted("inverse", modes, local_mode_shape(), promote_types(dtype_, complex64)) *
                       (1 / double(grid_.size()));
  return from_modes(grid_, scaled, dtype_.is_real());
}

Array Spectral::derivative(const Array& values, int axis) const {
  axis = grid_axis(axis);
  return inverse(differentiated(grid_, dtype_, forward(values), axis));
}

std::array<Array, 3> Spectral::gradient(const Array& values) const {
  const Array modes = forward(values);
  const auto part = [&](int axis) { return inverse(differentiated(grid_, dtype_, modes, axis)); };
  return {part(0), part(1), part(2)};
}

Array Spectral::divergence(const Array& values) const {
  if (values.ndim() < 4 || values.shape()[0] != 3)
    throw ValueError(
        cat("divergence: the values need 3 components, not ", to_string(components_of(values.shape()))));
  const Array modes = forward(values);
  const auto term = [&](int axis) { return differentiated(grid_, dtype_, modes[axis], axis); };
  return inverse(term(0) + term(1) + term(2));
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
