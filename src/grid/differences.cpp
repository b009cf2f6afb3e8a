// Centred finite differences, as expressions over shifted fields.
#include <cmath>

#include "core/text.hpp"
#include "grid/partition.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/grid/stencil.hpp"

namespace isokern::grid {
namespace {

// The weights of the points 1, 2, ... places away. The second derivative's are twice these over the distance.
std::span<const double> first_weights(int order) {
  static constexpr double weights[4][4] = {
      {1. / 2}, {2. / 3, -1. / 12}, {3. / 4, -3. / 20, 1. / 60}, {4. / 5, -1. / 5, 4. / 105, -1. / 280}};
  if (order < 2 || order > 8 || order % 2 != 0)
    throw ValueError(cat("the order of a difference must be 2, 4, 6 or 8, not ", order));
  return {weights[order / 2 - 1], std::size_t(order / 2)};
}

// Integers become reals first, since their sums and differences would wrap.
Array neighbour(const Field& field, int axis, std::int64_t distance) {
  const Array items =
      field.shifted(axis == 0 ? distance : 0, axis == 1 ? distance : 0, axis == 2 ? distance : 0);
  const DType dtype = result_type({items, 1.0});
  return dtype == items.dtype() ? items : items.astype(dtype);
}

// Calls `add(weight, distance)` unless the axis has a single point.
template <class Add>
void for_each_weight(const Field& field, int axis, int order, const Add& add) {
  const std::span<const double> weights = first_weights(order);
  if (field.grid().shape()[axis] == 1) return;
  if (field.halo()[axis] < order / 2) {
    throw ValueError(cat("a difference of order ", order, " along ", "xyz"[axis],
                         " reaches past the field's halo of ", text_of(field.halo()), ": it needs ",
                         order / 2));
  }
  for (int distance = 1; distance <= order / 2; ++distance) add(weights[distance - 1], distance);
}

void add_to(std::optional<Array>& total, const Array& term) { total = total ? *total + term : term; }

Array second_derivatives(const Field& field, std::initializer_list<int> axes, int order) {
  std::optional<Array> total;
  double centre = 0;
  for (const int axis : axes) {
    const double spacing = field.grid().spacing(axis);
    for_each_weight(field, axis, order, [&](double first, int distance) {
      const double weight = 2 * first / distance / (spacing * spacing);
      add_to(total, weight * (neighbour(field, axis, distance) + neighbour(field, axis, -distance)));
      centre -= 2 * weight;
    });
  }
  return total ? *total + centre * field : zeros_like(neighbour(field, 0, 0));
}

}  // namespace

Array derivative(const Field& field, int axis, int order) {
  axis = grid_axis(axis);
  std::optional<Array> total;
  for_each_weight(field, axis, order, [&](double weight, int distance) {
    add_to(total, weight / field.grid().spacing(axis) *
                      (neighbour(field, axis, distance) - neighbour(field, axis, -distance)));
  });
  return total ? *total : zeros_like(neighbour(field, 0, 0));
}

Array second_derivative(const Field& field, int axis, int order) {
  return second_derivatives(field, {grid_axis(axis)}, order);
}

std::array<Array, 3> gradient(const Field& field, int order) {
  return {derivative(field, 0, order), derivative(field, 1, order), derivative(field, 2, order)};
}

Array divergence(const Field& field, int order) {
  if (field.ndim() < 4 || field.shape()[0] != 3)
    throw ValueError(
        cat("divergence: the field needs 3 components, not ", to_string(field.options().components)));
  const auto term = [&](int axis) { return derivative(field.component(axis), axis, order); };
  return term(0) + term(1) + term(2);
}

Array laplacian(const Field& field, int order) { return second_derivatives(field, {0, 1, 2}, order); }

double derivative_eigenvalue(double k, double spacing, int order) {
  double total = 0, distance = 0;
  for (const double weight : first_weights(order)) total += 2 * weight * std::sin(++distance * k * spacing);
  return total / spacing;
}

double second_derivative_eigenvalue(double k, double spacing, int order) {
  double total = 0, distance = 0;
  for (const double weight : first_weights(order)) {
    const double sine = std::sin(++distance * k * spacing / 2);
    total -= 8 * weight / distance * sine * sine;
  }
  return total / (spacing * spacing);
}

}  // namespace isokern::grid
