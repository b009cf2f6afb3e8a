// Conjugate gradients, in the form that allows any preconditioner, with one V-cycle in each round. That also
// copes with coefficients that jump.
#include "isokern/grid/multigrid.hpp"

#include <cmath>

#include "core/text.hpp"
#include "grid/collective.hpp"
#include "grid/hierarchy.hpp"
#include "grid/partition.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/jit.hpp"

namespace isokern::grid {
namespace {

constexpr std::size_t most_cycles_without_gain = 25;
constexpr double least_scale = 1e-140;  // Below it, the squares of residuals underflow.

Array as_reals(const char* what, const Grid& grid, const Array& values) {
  together(grid.communicator(), [&] {
    if (!values.dtype().is_number() || values.dtype().is_complex())
      throw TypeError(cat("Multigrid: ", what, " must be real, not ", values.dtype().name()));
    if (checked_shape("Multigrid", values, local_points(grid)) != local_points(grid))
      throw ValueError(cat("Multigrid: ", what, " may have no components"));
  });
  const Array here = values.to_device(grid.device());
  return here.dtype() == float64 ? here : here.astype(float64);
}

Field::Options solution_options(const Grid& grid, const std::array<Edges, 3>& edges) {
  Field::Options options{.edges = edges};
  for (int axis = 0; axis < grid.ndim(); ++axis) options.halo[axis] = grid.shape()[axis] > 1;
  return options;
}

// For a difference of two solutions.
Field::Options without_values(Field::Options options) {
  for (Edges& both : options.edges) {
    for (Edge* edge : {&both.low, &both.high}) edge->value = 0, edge->varying.reset();
  }
  return options;
}

std::optional<Field> coefficient_field(const Grid& grid, Field::Options options,
                                       const std::optional<Array>& given) {
  if (!given) return {};
  for (Edges& both : options.edges) {
    if (both.low.kind != Edge::Kind::periodic) both = Edge::neumann();
  }
  Field k = add_halos(grid, as_reals("the coefficient", grid, *given), options.halo, options.edges);
  if (!grid.reduce(Reduce::min, (k > 0) & isfinite(k)).item<bool>())
    throw ValueError("Multigrid: the coefficient must be positive and finite at every point");
  return k;
}

}  // namespace

struct Multigrid::State {
  State(const Grid& grid, const std::array<Edges, 3>& edges, const std::optional<Array>& coefficient)
      : grid(grid),
        options(solution_options(grid, edges)),
        direction(grid, without_values(Field(grid, options).options())),
        k(coefficient_field(grid, options, coefficient)),
        residual(empty_like(direction)),
        hierarchy(grid, edges, k, residual),
        cycle([this] { hierarchy.cycle(); }) {
    for (int axis = 0; axis < grid.ndim(); ++axis) {
      for (const Edge& edge : {edges[axis].low, edges[axis].high})
        is_pinned |= options.halo[axis] && (edge.kind == Edge::Kind::dirichlet || edge.a != 0);
    }
    if (grid.device().info().is_gpu && grid.communicator().size() == 1 && !grid.has_loopback())
      cycle = jit(cycle);
  }

  Array apply(const Field& f) const {
    std::optional<Array> total;
    for (int axis = 0; axis < grid.ndim(); ++axis) {
      if (options.halo[axis] == 0) continue;
      const auto flux = [&](int side) {
        Triple shift{};
        shift[axis] = side;
        const Array slope = f.shifted(shift[0], shift[1], shift[2]) - f;
        return k ? (*k + k->shifted(shift[0], shift[1], shift[2])) * slope : slope;
      };
      const Array term = (flux(1) + flux(-1)) * ((k ? 0.5 : 1) / (grid.spacing(axis) * grid.spacing(axis)));
      total = total ? *total + term : term;
    }
    return total ? *total : zeros_like(f);
  }

  // In one pass.
  std::pair<double, double> means(const Array& first, const Array& second) const {
    auto found = grid.reduce({{"first", Reduce::mean, first}, {"second", Reduce::mean, second}});
    eval({found["first"], found["second"]});
    return {found["first"].item<double>(), found["second"].item<double>()};
  }

  // Gives its root mean square.
  double find_residual(const Array& rho, const Field& f) const {
    f.exchange_halos();
    residual.assign(rho - apply(f));
    if (!is_pinned) residual.assign(residual - grid.reduce(Reduce::mean, residual).item<double>());
    return std::sqrt(grid.reduce(Reduce::mean, square(residual)).item<double>());
  }

  Grid grid;
  Field::Options options;
  Field direction;
  std::optional<Field> k;
  Array residual;
  Hierarchy hierarchy;
  std::function<void()> cycle;
  bool is_pinned = false;
  std::vector<double> residuals;
};

Multigrid::Multigrid(const Grid& grid, const std::array<Edges, 3>& edges,
                     const std::optional<Array>& coefficient)
    : state_(std::make_shared<State>(grid, edges, coefficient)) {}

const Grid& Multigrid::grid() const { return state_->grid; }
const std::vector<double>& Multigrid::residuals() const { return state_->residuals; }

Array Multigrid::apply(const Array& f, double time) const {
  const Field own(grid(), state_->options);
  own.assign(as_reals("f", grid(), f));
  own.exchange_halos_at(time);
  return state_->apply(own);
}

Field Multigrid::solve(const Array& given, const Options& options) {
  State& state = *state_;
  if (!(options.tolerance >= 0) || options.max_cycles < 0)
    throw ValueError(
        cat("Multigrid: cannot solve to ", options.tolerance, " in ", options.max_cycles, " cycles"));
  const Array rho = eval(as_reals("rho", grid(), given));
  const Field &p = state.direction, &z = state.hierarchy.result();
  Field f(grid(), state.options);
  f.exchange_halos_at(options.time);
  const double scale = state.find_residual(rho, f);
  if (!std::isfinite(scale))
    throw ValueError("Multigrid: rho or an edge's value is not finite, or is too large");
  if (scale < least_scale && grid().reduce(Reduce::max, state.residual != 0).item<bool>())
    throw ValueError("Multigrid: rho and the edges' values are too small: choose other units");
  std::vector<double>& residuals = state.residuals = {scale > 0 ? 1.0 : 0.0};
  if (options.guess && scale > 0) {
    f.assign(as_reals("the guess", grid(), *options.guess));
    if (!state.is_pinned) f -= grid().reduce(Reduce::mean, f).item<double>();
    residuals = {state.find_residual(rho, f) / scale};
  }
  p.with_halos().assign(0);
  for (double curvature = 1; !(residuals.back() <= options.tolerance);) {
    const auto best = std::ranges::min_element(residuals);
    const bool has_stalled = std::size_t(residuals.end() - best) > most_cycles_without_gain;
    if (has_stalled || !std::isfinite(residuals.back()) || std::ssize(residuals) > options.max_cycles) {
      throw ConvergenceError(cat("Multigrid: it did not converge to ", options.tolerance, ": after ",
                                 residuals.size() - 1, " cycles the least residual is ", *best,
                                 has_stalled ? ", and no longer falls. Rounding may allow no less" : ""));
    }
    state.cycle();
    const auto [overlap, mean] = state.means(z * state.apply(p), z);
    p.assign((z - (state.is_pinned ? 0 : mean)) - (curvature == 0 ? 0 : overlap / curvature) * p);
    p.exchange_halos();
    double gain = 0;
    std::tie(gain, curvature) = state.means(p * state.residual, p * state.apply(p));
    if (curvature != 0) f.assign(f + gain / curvature * p);
    residuals.push_back(state.find_residual(rho, f) / scale);
  }
  return f;
}

}  // namespace isokern::grid
