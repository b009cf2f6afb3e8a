#include "grid/hierarchy.hpp"

#include <cmath>
#include <numbers>

#include "graph/expression.hpp"
#include "grid/halo.hpp"
#include "grid/reduce.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"

namespace isokern::grid {
namespace {

constexpr std::int64_t most_points_held_whole = 1024;
// Axes much wider than the narrowest wait for it, or the smoother would fail.
constexpr double widest_halved = 1.42;

Array next_to(const Field& field, int axis, int side) {
  return field.shifted(axis == 0 ? side : 0, axis == 1 ? side : 0, axis == 2 ? side : 0);
}

template <class T>
Array line_along(const Grid& grid, int axis, const std::vector<T>& items) {
  return along_axis(grid, axis, asarray(items, grid.device()));
}

// The sum over a level's links of `term(weight, axis, side)`.
template <class Level, class Term>
Array over_links(const Level& level, const Term& term) {
  std::optional<Array> total;
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = -1; side <= 1 && level.x.halo()[axis] > 0; side += 2) {
      const Array& link = level.links[axis][side > 0];
      const Array part = term(level.k ? link * (*level.k + next_to(*level.k, axis, side)) : link, axis, side);
      total = total ? *total + part : part;
    }
  }
  return total ? *total : zeros_like(level.x);
}

// The halo stays 0 beyond walls.
template <class Level>
Array residual_at(const Level& level, const Field& x) {
  fill_halos({&x, 1}, {.fills_walls = false, .is_used_at_once = true});
  return level.rho - over_links(level, [&](const Array& weight, int axis, int side) {
           return weight * (x - next_to(x, axis, side));
         });
}

template <class Taps>
Array resampled(const Field& field, std::span<const Taps> taps, const Argument& position) {
  if (taps.empty()) return detail::lazy_gather(field, *position.array());
  const auto tap = [&](int k) { return resampled(field, taps.subspan(1), position + taps[0].positions[k]); };
  return taps[0].weights.empty() ? tap(0) : taps[0].weights[0] * tap(0) + taps[0].weights[1] * tap(1);
}

template <class Taps>
Array resampled(const Field& field, const std::vector<Taps>& taps) {
  return resampled<Taps>(field, taps, detail::handle_of(field).layout.offset);
}

}  // namespace

Hierarchy::Hierarchy(const Grid& grid, const std::array<Edges, 3>& edges, const std::optional<Field>& k,
                     const Array& rho)
    : finest_(grid) {
  std::array<std::vector<double>, 3> widths;
  for (int axis = 0; axis < grid.ndim(); ++axis) {
    widths[axis].assign(grid.shape()[axis], 1);
    spacings_[axis] = grid.spacing(axis);
    options_.halo[axis] = grid.shape()[axis] > 1;
    is_periodic_[axis] = edges[axis].low.kind == Edge::Kind::periodic;
    if (!is_periodic_[axis]) options_.edges[axis] = Edge::neumann();
    for (const int side : {0, 1}) {
      const Edge& edge = side ? edges[axis].high : edges[axis].low;
      beyond_[axis][side] = edge.kind == Edge::Kind::dirichlet ? 0
                            : edge.kind == Edge::Kind::robin && edge.a != 0
                                ? std::abs(edge.b / edge.a) / spacings_[axis]
                                : HUGE_VAL;
    }
  }
  levels_.push_back({Field(grid, options_), Field(grid, options_), rho, {}, k, widths});
  for (add_links(); levels_.back().x.grid().size() > 1; add_links()) coarsen();
}

void Hierarchy::add_links() {
  Level& level = levels_.back();
  const Grid& grid = level.x.grid();
  for (int axis = 0; axis < grid.ndim(); ++axis) {
    const std::vector<double>& widths = level.widths[axis];
    const std::int64_t count = grid.shape()[axis], first = grid.local_start()[axis];
    const double spacing = finest_.spacing(axis), share = level.k ? 0.5 : 1;
    for (const int side : {-1, 1}) {
      std::vector<double> links;
      for (std::int64_t at = first; at < first + grid.local_shape()[axis]; ++at) {
        const std::int64_t other = (at + side + count) % count;
        const bool is_wall = !is_periodic_[axis] && other != at + side;
        const double distance = widths[at] / 2 + (is_wall ? beyond_[axis][side > 0] : widths[other] / 2);
        links.push_back(!is_wall && other == at ? 0 : share / (distance * widths[at] * spacing * spacing));
      }
      level.links[axis][side > 0] = line_along(grid, axis, links);
    }
  }
  const Array diagonal = over_links(level, [](const Array& weight, int, int) { return weight; });
  level.inverse_diagonal = empty_like(level.x);
  level.inverse_diagonal.assign(where(diagonal > 0, 1 / diagonal, 0));
}

void Hierarchy::coarsen() {
  Level& fine = levels_.back();
  const Grid& grid = fine.x.grid();
  double narrowest = HUGE_VAL, weakest = HUGE_VAL, all = 0;
  for (int axis = 0; axis < grid.ndim(); ++axis) {
    if (grid.shape()[axis] > 1) narrowest = std::min(narrowest, spacings_[axis]);
  }
  Partition coarse = grid.partition();
  auto widths = fine.widths;
  std::array<bool, 3> halves{};
  bool is_held_whole = false;
  for (int axis = 0; axis < grid.ndim(); ++axis) {
    if (grid.shape()[axis] == 1) continue;
    const double strength = 1 / (spacings_[axis] * spacings_[axis]);
    all += strength;
    if (!(halves[axis] = spacings_[axis] <= widest_halved * narrowest)) continue;
    weakest = std::min(weakest, strength);
    spacings_[axis] *= 2;
    for (std::int64_t& cut : coarse.cuts[axis]) cut = (cut + 1) / 2;
    widths[axis].assign(coarse.shape[axis] = coarse.cuts[axis].back(), 0);
    for (std::size_t at = 0; at < fine.widths[axis].size(); ++at)
      widths[axis][at / 2] += fine.widths[axis][at];
    is_held_whole |= coarse.least_share(axis) == 0;
  }
  // Chebyshev's roots, for the eigenvalues of the waves that the next level cannot hold.
  const double lowest = weakest / all, middle = 1 + lowest / 2,
               reach = (1 - lowest / 2) * std::numbers::sqrt3 / 2;
  fine.relaxations = {1 / (middle + reach), 1 / middle, 1 / (middle - reach)};
  fine.coarse = std::make_shared<Partition>(coarse);

  is_held_whole |= checked_size(coarse.points(), 1) <= most_points_held_whole;
  const Grid next =
      is_held_whole ? Partition(grid.ndim(), coarse.shape, {1, 1, 1}).grid_like(grid, Communicator::self())
                    : coarse.grid_like(grid, grid.communicator());
  Level& level = levels_.emplace_back(Level{Field(next, options_), Field(next, options_)});
  level.rho = empty_like(level.x);
  level.widths = widths;
  for (int axis = 0; axis < grid.ndim(); ++axis) {
    fine.down.push_back(averaging(axis, halves[axis]));
    fine.up.push_back(interpolating(axis, halves[axis]));
  }
  if (fine.k)
    level.k = add_halos(next, restricted(levels_.size() - 2, *fine.k), options_.halo, options_.edges);
}

Hierarchy::Taps Hierarchy::averaging(int axis, bool halves) const {
  const Level &fine = levels_[levels_.size() - 2], &coarse = levels_.back();
  const Grid& grid = fine.x.grid();
  const Box own = fine.coarse->box_of(grid.rank());
  Taps taps;
  for (int second = 0; second <= int(halves); ++second) {
    std::vector<std::int64_t> positions;
    std::vector<double> weights;
    for (std::int64_t at = own.low[axis]; at < own.high[axis]; ++at) {
      const std::int64_t wanted = halves ? 2 * at + second : at,
                         from = std::min(wanted, grid.shape()[axis] - 1);
      positions.push_back((from - grid.local_start()[axis]) * fine.x.strides()[axis]);
      weights.push_back(from == wanted ? fine.widths[axis][from] / coarse.widths[axis][at] : 0);
    }
    taps.positions.push_back(line_along(grid, axis, positions));
    if (halves) taps.weights.push_back(line_along(grid, axis, weights));
  }
  return taps;
}

// Linear between the centres of the cells, or towards the 0 beyond a wall.
Hierarchy::Taps Hierarchy::interpolating(int axis, bool halves) const {
  const Level &fine = levels_[levels_.size() - 2], &coarse = levels_.back();
  const Grid &grid = fine.x.grid(), &next = coarse.x.grid();
  const std::vector<double>& widths = coarse.widths[axis];
  const std::int64_t count = next.shape()[axis], first = grid.local_start()[axis];
  std::vector<std::int64_t> positions[2];
  std::vector<double> weights[2];
  for (std::int64_t at = first; at < first + grid.local_shape()[axis]; ++at) {
    const std::int64_t own = halves ? at / 2 : at, side = at % 2 ? 1 : -1,
                       other = (own + side + count) % count;
    const bool is_wall = !is_periodic_[axis] && other != own + side;
    const double far = (widths[own] - fine.widths[axis][at]) / 2 /
                       (widths[own] / 2 + (is_wall ? beyond_[axis][side > 0] : widths[other] / 2));
    for (const int second : {0, 1}) {
      positions[second].push_back((own + second * side - next.local_start()[axis]) *
                                  coarse.x.strides()[axis]);
      weights[second].push_back(second ? far : 1 - far);
    }
  }
  Taps taps;
  for (int second = 0; second <= int(halves); ++second) {
    taps.positions.push_back(line_along(grid, axis, positions[second]));
    if (halves) taps.weights.push_back(line_along(grid, axis, weights[second]));
  }
  return taps;
}

Array Hierarchy::restricted(std::size_t level, const Field& values) const {
  const Level& fine = levels_[level];
  const Communicator& communicator = fine.x.grid().communicator();
  Array coarse = resampled(values, fine.down);
  for (int axis = 0; axis < finest_.ndim() && levels_[level + 1].x.grid().communicator().size() == 1; ++axis)
    coarse = joined_along(communicator, *fine.coarse, axis, coarse);
  return coarse;
}

void Hierarchy::cycle(std::size_t number) const {
  const Level& level = levels_[number];
  if (number + 1 == levels_.size()) return level.x.assign(level.inverse_diagonal * level.rho);
  const Field &x = level.x, &spare = level.spare, &correction = levels_[number + 1].x;
  const auto relax = [&](int sweep, const Field& from, const Field& to) {
    const Array residual = residual_at(level, from);
    return Assignment{to, from + level.relaxations[sweep] * (level.inverse_diagonal * residual)};
  };
  x.assign(level.relaxations[0] * (level.inverse_diagonal * level.rho));
  assign({relax(1, x, spare)});
  assign({relax(2, spare, x)});
  spare.assign(residual_at(level, x));
  if (x.grid().communicator().size() > 1)
    fill_halos({&spare, 1}, {.fills_walls = false, .is_used_at_once = true});
  levels_[number + 1].rho.assign(restricted(number, spare));
  cycle(number + 1);
  fill_halos({&correction, 1}, {.fills_walls = false, .is_used_at_once = true});
  spare.assign(x + resampled(correction, level.up));
  assign({relax(2, spare, x)});
  assign({relax(1, x, spare)});
  assign({relax(0, spare, x)});
}

}  // namespace isokern::grid
