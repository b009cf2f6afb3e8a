#include "isokern/grid/grid.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "grid/collective.hpp"
#include "grid/partition.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"

namespace isokern::grid {
namespace {

// A face across z is scattered through memory, and so costs several times as much.
constexpr double face_costs[] = {1, 1.01, 4};

Triple choose_ranks(const Triple& shape, const Triple& given, std::int64_t count) {
  Triple best{};
  double least = INFINITY;
  bool multiplies = false;
  for (std::int64_t x = 1; x <= count; ++x) {
    for (std::int64_t y = 1; count % x == 0 && x * y <= count; ++y) {
      const Triple ranks = {x, y, count / (x * y)};
      bool allowed = count % (x * y) == 0, fits = true;
      double cost = 0;
      for (int axis = 0; axis < 3; ++axis) {
        allowed = allowed && (given[axis] == 0 || given[axis] == ranks[axis]);
        fits = fits && ranks[axis] <= shape[axis];
        if (ranks[axis] > 1) cost += face_costs[axis] * double(ranks[axis]) / double(shape[axis]);
      }
      multiplies = multiplies || allowed;
      if (allowed && fits && cost < least) best = ranks, least = cost;
    }
  }
  if (!multiplies)
    throw ValueError(
        cat("Grid: ranks ", text_of(given), " do not multiply to the ", count, " that the job has"));
  if (best[0] == 0) {
    throw ValueError(cat("Grid: shape ", text_of(shape), " is too small for ", count, " ranks",
                         given == Triple{} ? "" : " laid out as " + text_of(given), ": each needs a point"));
  }
  return best;
}

}  // namespace

Grid::Grid(const Triple& shape, const Options& options)
    : communicator_(options.communicator ? *options.communicator : Communicator::world()),
      device_(communicator_.pick_device(options.device)),
      shape_(shape) {
  const std::vector<Partition> asked = from_all(communicator_, Partition{shape, options.ranks});
  for (std::size_t rank = 1; rank < asked.size(); ++rank) {
    if (asked[rank] == asked[0]) continue;
    throw ValueError(cat("Grid: rank 0 asks for shape ", text_of(asked[0].shape), " on ranks ",
                         text_of(asked[0].ranks), ", but rank ", rank, " for ", text_of(asked[rank].shape),
                         " on ", text_of(asked[rank].ranks)));
  }
  if (checked_size(as_shape(shape), 1) == 0)
    throw ValueError(cat("Grid: shape ", text_of(shape), " has no points"));
  for (int axis = 0; axis < 3; ++axis) {
    box_[axis] = options.box ? (*options.box)[axis] : double(shape[axis]);
    if (!(box_[axis] > 0) || std::isinf(box_[axis]))
      throw ValueError(cat("Grid: the box's lengths must be positive, not ", box_[axis]));
  }
  const auto boxes = from_all(communicator_, box_);
  if (std::count(boxes.begin(), boxes.end(), box_) != communicator_.size())
    throw ValueError("Grid: the ranks ask for boxes of different lengths");
  ranks_ = choose_ranks(shape, options.ranks, communicator_.size());
  const Box mine = Partition::of(*this).box_of(rank());
  local_start_ = as_triple(mine.low);
  local_shape_ = as_triple(mine.extents());
}

double Grid::spacing(int axis) const { return box_[grid_axis(axis)] / double(shape_[grid_axis(axis)]); }

Array Grid::coordinates(int axis, DType dtype, double offset) const {
  axis = grid_axis(axis);
  if (!dtype.is_real() && !dtype.is_complex())
    throw TypeError(cat("coordinates: the dtype must be real, not ", dtype.name()));
  Shape shape(3, 1);
  shape[axis] = local_shape_[axis];
  const Array index = arange(shape[axis], int64, device_).reshape(shape) + local_start_[axis];
  return (index.astype(dtype) + offset) * spacing(axis);
}

Array Grid::local_part(const Array& whole) const {
  if (whole.shape() != joined(components_of(whole.shape()), as_shape(shape_)))
    throw ValueError(cat("local_part: the last three axes must be ", text_of(shape_),
                         ", but the array has shape ", to_string(whole.shape())));
  return part_of(whole, Partition::of(*this).box_of(rank())).to_device(device_);
}

}  // namespace isokern::grid
