#include "isokern/grid/grid.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "grid/collective.hpp"
#include "grid/partition.hpp"
#include "grid/site.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"

namespace isokern::grid {
namespace {

// A face across the last axis is scattered through memory, and so costs several times as much.
constexpr double face_costs[] = {1, 1.01, 4};

struct Request {
  int ndim;
  Triple shape, ranks;

  std::string text_of(const Triple& triple) const {
    return to_string(Shape(triple.data(), triple.data() + ndim));
  }
  bool operator==(const Request&) const = default;
};

Triple choose_ranks(const Request& request, std::int64_t count) {
  const auto& [ndim, shape, given] = request;
  Triple best{};
  double least = INFINITY;
  bool multiplies = false;
  for (std::int64_t x = 1; x <= count; ++x) {
    for (std::int64_t y = 1; count % x == 0 && x * y <= count; ++y) {
      const Triple ranks = {x, y, count / (x * y)};
      bool allowed = count % (x * y) == 0, fits = true;
      double cost = 0;
      for (int axis = 0; axis < 3; ++axis) {
        allowed =
            allowed && (axis >= ndim ? ranks[axis] == 1 : given[axis] == 0 || given[axis] == ranks[axis]);
        fits = fits && ranks[axis] <= shape[axis];
        if (allowed && ranks[axis] > 1)
          cost += face_costs[axis + 3 - ndim] * double(ranks[axis]) / double(shape[axis]);
      }
      multiplies = multiplies || allowed;
      if (allowed && fits && cost < least) best = ranks, least = cost;
    }
  }
  if (!multiplies)
    throw ValueError(
        cat("Grid: ranks ", request.text_of(given), " do not multiply to the ", count, " that the job has"));
  if (best[0] == 0) {
    throw ValueError(cat("Grid: shape ", request.text_of(shape), " is too small for ", count, " ranks",
                         given == Triple{} ? "" : " laid out as " + request.text_of(given),
                         ": each needs a point"));
  }
  return best;
}

}  // namespace

Grid::Grid(const Options& options, const Shape& shape)
    : communicator_(options.communicator ? *options.communicator
                    : options.loopback   ? Communicator::mpi_world()
                                         : Communicator::world()),
      device_(communicator_.pick_device(options.device)),
      ndim_(int(shape.size())),
      loopback_(options.loopback) {
  if (shape.empty() || shape.size() > 3)
    throw ValueError(cat("Grid: the shape needs one, two or three entries, not ", to_string(shape)));
  if (loopback_ && &communicator_.transport() == &Communicator::self().transport())
    throw ValueError("Grid: a loopback needs one of MPI's communicators");
  const Request own{ndim_, as_triple(shape, 1), as_triple(on_axes(*this, options.ranks), 0)};
  const std::vector<Request> asked = from_all(communicator_, own);
  for (std::size_t rank = 1; rank < asked.size(); ++rank) {
    const Request &first = asked[0], &other = asked[rank];
    if (other == first) continue;
    throw ValueError(cat("Grid: rank 0 asks for shape ", first.text_of(first.shape), " on ranks ",
                         first.text_of(first.ranks), ", but rank ", rank, " for ", other.text_of(other.shape),
                         " on ", other.text_of(other.ranks)));
  }
  if (checked_size(shape, 1) == 0) throw ValueError(cat("Grid: shape ", to_string(shape), " has no points"));
  together(communicator_, [&] {
    for (int axis = 0; axis < 3; ++axis) {
      box_[axis] = options.box && axis < ndim_ ? (*options.box)[axis] : double(own.shape[axis]);
      if (!(box_[axis] > 0) || std::isinf(box_[axis]))
        throw ValueError(cat("Grid: the box's lengths must be positive, not ", box_[axis]));
    }
  });
  const auto boxes = from_all(communicator_, box_);
  if (std::count(boxes.begin(), boxes.end(), box_) != communicator_.size())
    throw ValueError("Grid: the ranks ask for boxes of different lengths");
  share_out({ndim_, own.shape, choose_ranks(own, communicator_.size())});
}

void Grid::share_out(Partition partition) {
  const Box mine = partition.box_of(rank());
  shape_ = partition.shape;
  ranks_ = partition.ranks;
  local_start_ = as_triple(mine.low, 0);
  local_shape_ = as_triple(mine.extents(), 1);
  partition.plans = std::make_shared<Partition::Plans>();
  partition_ = std::make_shared<Partition>(std::move(partition));
}

double Grid::spacing(int axis) const {
  axis = grid_axis(*this, axis);
  return box_[axis] / double(shape_[axis]);
}

Array Grid::coordinates(int axis, DType dtype, double offset) const {
  axis = grid_axis(*this, axis);
  if (!dtype.is_real() && !dtype.is_complex())
    throw TypeError(cat("coordinates: the dtype must be real, not ", dtype.name()));
  const Array index =
      along_axis(*this, axis, arange(local_shape_[axis], int64, device_)) + local_start_[axis];
  return placed_on(*this, (index.astype(dtype) + offset) * spacing(axis));
}

Array Grid::local_part(const Array& whole) const {
  if (int(whole.ndim()) < ndim_ || !broadcasts_to(whole.shape(), partition_->points()))
    throw ValueError(cat("local_part: ", last_axes(ndim_), " must be ", text_of(*this, shape_),
                         ", but the array has shape ", to_string(whole.shape())));
  Box mine = partition_->box_of(rank());
  for (int axis = 0; axis < ndim_; ++axis) {
    if (whole.shape()[whole.ndim() - ndim_ + axis] == 1) mine.low[axis] = 0, mine.high[axis] = 1;
  }
  return part_of(whole, mine).to_device(device_);
}

}  // namespace isokern::grid
