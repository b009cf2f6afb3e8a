#include "grid/halo_plan.hpp"

#include "core/text.hpp"
#include "grid/site.hpp"
#include "grid/walls.hpp"
#include "isokern/creation.hpp"

namespace isokern::grid {
namespace {

constexpr int directions = 27;

class Planner {
 public:
  explicit Planner(const Field& field) : field_(field), grid_(field.grid()), ndim_(grid_.ndim()) {
    for (int axis = 0; axis < ndim_; ++axis) {
      const std::int64_t width = field.halo()[axis];
      const bool is_periodic = Site::of(field).is_periodic(axis);
      const bool is_sent = grid_.ranks()[axis] > 1 || (is_periodic && grid_.has_loopback());
      plan_.margin[axis] = is_sent ? width : 0;
      wraps_[axis] = width > 0 && is_periodic && !is_sent;
      filled_.low.push_back(is_at_wall(field, axis, -1) ? 0 : width);
      filled_.high.push_back(grid_.local_shape()[axis] + width * (is_at_wall(field, axis, 1) ? 2 : 1));
    }
  }

  HaloPlan plan() {
    std::vector<std::int64_t> to, from;
    for_each_direction([&](int axis, int) { return wraps_[axis]; },
                       [&](int, const Triple& sides) {
                         const auto& [halo, rim] = plan_.wraps.emplace_back(
                             HaloPlan::Wrap{halo_at(sides), rim_at({-sides[0], -sides[1], -sides[2]})});
                         add_positions(halo, to), add_positions(rim, from);
                       });
    plan_.wrap_to = uploaded(to), plan_.wrap_from = uploaded(from);

    for (int axis = 0; axis < ndim_; ++axis) {
      if (wraps_[axis]) filled_.low[axis] = 0, filled_.high[axis] += field_.halo()[axis];
    }
    const auto has_neighbour = [&](int axis, int side) {
      return plan_.margin[axis] > 0 && !is_at_wall(field_, axis, side);
    };
    for_each_direction(has_neighbour, [&](int tag, const Triple& sides) {
      plan_.sends.push_back({neighbour(sides), tag, add_positions(rim_at(sides), from)});
    });
    // In the order in which the neighbours send.
    for_each_direction([&](int axis, int side) { return has_neighbour(axis, -side); },
                       [&](int tag, const Triple& sides) {
                         const Triple back = {-sides[0], -sides[1], -sides[2]};
                         plan_.receives.push_back({neighbour(back), tag, add_positions(halo_at(back), to)});
                         if (is_early(sides)) ++plan_.early_receives, plan_.early_points = to.size();
                       });
    plan_.halos = uploaded(to), plan_.rims = uploaded(from);
    return plan_;
  }

 private:
  // Those in which each axis is either kept or `allowed(axis, side)`.
  template <class Allowed, class Visit>
  void for_each_direction(const Allowed& allowed, const Visit& visit) const {
    for (int turn = 0; turn < 2 * directions; ++turn) {
      const int tag = turn % directions;
      const Triple sides = {tag / 9 - 1, tag / 3 % 3 - 1, tag % 3 - 1};
      bool exists = sides != Triple{} && is_early(sides) == (turn < directions);
      for (int axis = 0; axis < 3; ++axis)
        exists = exists && (sides[axis] == 0 || allowed(axis, int(sides[axis])));
      if (exists) visit(tag, sides);
    }
  }

  bool is_early(const Triple& sides) const {
    return std::count(sides.begin(), sides.begin() + ndim_ - 1, 0) == ndim_ - 1;
  }

  int neighbour(const Triple& sides) const {
    Triple place = grid_.partition().place_of(grid_.rank());
    for (int axis = 0; axis < 3; ++axis)
      place[axis] = (place[axis] + sides[axis] + grid_.ranks()[axis]) % grid_.ranks()[axis];
    return grid_.partition().rank_at(place);
  }

  Box slab_at(const Triple& sides, std::int64_t inwards) const {
    Box box = filled_;
    for (int axis = 0; axis < ndim_; ++axis) {
      if (sides[axis] == 0) continue;
      const std::int64_t width = field_.halo()[axis];
      box.low[axis] =
          (sides[axis] < 0 ? 0 : width + grid_.local_shape()[axis]) - sides[axis] * inwards * width;
      box.high[axis] = box.low[axis] + width;
    }
    return box;
  }
  Box halo_at(const Triple& sides) const { return slab_at(sides, 0); }
  // The interior points that the neighbour there needs.
  Box rim_at(const Triple& sides) const { return slab_at(sides, 1); }

  std::size_t add_positions(const Box& box, std::vector<std::int64_t>& list) const {
    const Shape& padded = Site::of(field_).padded.strides;
    const Triple strides = as_triple({padded.end() - ndim_, padded.end()}, 0), low = as_triple(box.low, 0),
                 high = as_triple(box.high, 1);
    for (std::int64_t x = low[0]; x < high[0]; ++x) {
      for (std::int64_t y = low[1]; y < high[1]; ++y) {
        for (std::int64_t z = low[2]; z < high[2]; ++z)
          list.push_back(x * strides[0] + y * strides[1] + z * strides[2]);
      }
    }
    return checked_size(box.extents(), 1);
  }

  Array uploaded(std::vector<std::int64_t>& list) const {
    return asarray(std::exchange(list, {}), grid_.device());
  }

  const Field& field_;
  const Grid& grid_;
  int ndim_;
  std::array<bool, 3> wraps_{};
  Box filled_;
  HaloPlan plan_;
};

}  // namespace

const std::shared_ptr<const HaloPlan>& HaloPlan::of(const Field& field) {
  Site& site = Site::of(field);
  if (site.plan) return site.plan;
  std::string key;
  for (int axis = 0, ndim = site.grid.ndim(); axis < ndim; ++axis)
    key += cat(field.halo()[axis], site.is_periodic(axis) ? 'p' : 'w', site.padded.strides.end()[axis - ndim],
               ' ');
  Partition::Plans& plans = *site.grid.partition().plans;
  const std::lock_guard lock(plans.mutex);
  std::shared_ptr<const HaloPlan>& plan = plans.known[key];
  const auto make = [&] { plan = std::make_shared<HaloPlan>(Planner(field).plan()); };
  if (!plan) runtime::current_tape() ? runtime::current_tape()->aside(make) : make();
  return site.plan = plan;
}

}  // namespace isokern::grid
