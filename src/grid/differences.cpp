// Centred finite differences, as expressions over shifted fields.
#include <cmath>

#include "core/text.hpp"
#include "grid/extension.hpp"
#include "grid/site.hpp"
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

void add_to(std::optional<Array>& total, const Array& term) { total = total ? *total + term : term; }

class Differences {
 public:
  // Along one axis, or by default all.
  Differences(const Field& given, int order, std::optional<int> only = {})
      : grid_(given.grid()), weights_(first_weights(order)) {
    for (int axis = 0; axis < grid_.ndim(); ++axis) {
      if (only && axis != grid_axis(grid_, *only)) continue;
      axes.push_back(axis);
      halo_[axis] = grid_.shape()[axis] > 1 ? order / 2 : 0;
    }
    if (Site::of(*detail::handle_of(given).storage) != &Site::of(given)) {
      padded = extended(grid_, given, halo_);
      return;
    }
    for (int axis = 0; axis < grid_.ndim(); ++axis) {
      if (given.halo()[axis] >= halo_[axis]) continue;
      throw ValueError(cat("a difference of order ", order, " along ", "xyz"[axis],
                           " reaches past the field's halo of ", text_of(grid_, given.halo()), ": it needs ",
                           order / 2));
    }
    padded = given.with_halos();
    halo_ = given.halo();
  }

  Array first(int axis) const {
    std::optional<Array> total;
    for_each_weight(axis, [&](double weight, int distance) {
      add_to(total, weight / grid_.spacing(axis) * (neighbour(axis, distance) - neighbour(axis, -distance)));
    });
    return total ? *total : zeros_like(neighbour(0, 0));
  }

  Array sum_of_seconds() const {
    std::optional<Array> total;
    double centre = 0;
    for (const int axis : axes) {
      const double spacing = grid_.spacing(axis);
      for_each_weight(axis, [&](double first, int distance) {
        const double weight = 2 * first / distance / (spacing * spacing);
        add_to(total, weight * (neighbour(axis, distance) + neighbour(axis, -distance)));
        centre -= 2 * weight;
      });
    }
    return total ? *total + centre * neighbour(0, 0) : zeros_like(neighbour(0, 0));
  }

  detail::SmallVector<int, 3> axes;
  Array padded;

 private:
  // Integers become reals first, since their sums and differences would wrap.
  Array neighbour(int axis, std::int64_t distance) const {
    Box window{on_axes(grid_, halo_), local_points(grid_)};
    window.low[axis] += distance;
    for (int k = 0; k < grid_.ndim(); ++k) window.high[k] += window.low[k];
    const Array items = part_of(padded, window);
    return items.dtype().element().is_real() ? items : items.astype(result_type({items, 1.0}));
  }

  // Calls `add(weight, distance)` unless the axis has a single point.
  template <class Add>
  void for_each_weight(int axis, const Add& add) const {
    for (int distance = 1; grid_.shape()[axis] > 1 && distance <= std::ssize(weights_); ++distance)
      add(weights_[distance - 1], distance);
  }

  Grid grid_;
  std::span<const double> weights_;
  Triple halo_{};
};

}  // namespace

Array derivative(const Field& field, int axis, int order) {
  const Differences differences(field, order, axis);
  return differences.first(differences.axes[0]);
}

Array second_derivative(const Field& field, int axis, int order) {
  return Differences(field, order, axis).sum_of_seconds();
}

std::array<Array, 3> gradient(const Field& field, int order) {
  const Differences differences(field, order);
  std::array<Array, 3> slopes;
  for (const int axis : differences.axes) slopes[axis] = differences.first(axis);
  return slopes;
}

Array divergence(const Field& field, int order) {
  const int ndim = field.grid().ndim();
  const Shape components = components_of(field.shape(), ndim);
  if (components.empty() || components[0] != ndim)
    throw ValueError(cat("divergence: the field needs ", ndim, " components, not ", to_string(components)));
  Differences differences(field, order);
  const Array all = differences.padded;
  std::optional<Array> total;
  for (const int axis : differences.axes) {
    differences.padded = all[axis];
    add_to(total, differences.first(axis));
  }
  return total.value_or(Array());
}

Array laplacian(const Field& field, int order) { return Differences(field, order).sum_of_seconds(); }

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

isokern::Array isokern::operator*(const Argument& factor, const std::array<Array, 3>& gradient) {
  return factor * grid::stacked(gradient);
}
