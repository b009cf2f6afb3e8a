// A particle is sent to each rank whose points it may touch, and that rank sums the terms for them exactly.
#include <cmath>

#include "core/text.hpp"
#include "grid/collective.hpp"
#include "grid/site.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/scatter.hpp"
#include "isokern/views.hpp"

namespace isokern::grid {
namespace {

struct Particles {
  Array places;  // In spacings from the first point, within the box.
  Array weights;
};

Particles checked_particles(const Grid& grid, Array positions, const Argument& weights, double offset) {
  const int ndim = grid.ndim();
  if (ndim == 1 && positions.ndim() == 1) positions = expand_dims(positions, 1);
  if (positions.ndim() != 2 || positions.shape()[1] != ndim) {
    throw ValueError(cat("deposit: the positions need a row of ", ndim, " for each particle, but have shape ",
                         to_string(positions.shape())));
  }
  if (!positions.dtype().is_number() || positions.dtype().is_complex() || !weights.dtype().is_number())
    throw TypeError("deposit: the positions must be reals, and the weights numbers");
  const std::int64_t count = positions.shape()[0];
  const Array given = weights.array() ? weights.array()->to_device(grid.device())
                                      : full({}, *weights.scalar(), weights.dtype(), grid.device());
  if (given.ndim() > 1 || (given.size() != 1 && given.size() != count))
    throw ValueError(
        cat("deposit: there are ", count, " particles, but weights of shape ", to_string(given.shape())));
  std::vector<double> spacings, extents;
  for (int axis = 0; axis < ndim; ++axis)
    spacings.push_back(grid.spacing(axis)), extents.push_back(double(grid.shape()[axis]));
  const Array places = eval(remainder(
      positions.to_device(grid.device()).astype(float64) / asarray(spacings, grid.device()) - offset,
      asarray(extents, grid.device())));
  if (!all(isfinite(places)).item<bool>()) throw ValueError("deposit: a position is not finite");
  return {places, broadcast_to(given.astype(given.dtype().is_complex() ? complex128 : float64), {count})};
}

// The places along an axis that hold the points within reach of a particle.
Shape places_near(const Partition& partition, int axis, double place) {
  const std::int64_t count = partition.shape[axis];
  const auto& cuts = partition.cuts[axis];
  Shape found;
  for (std::int64_t step = -1; step <= 2 && (found.empty() || partition.ranks[axis] > 1); ++step) {
    const std::int64_t index = (std::int64_t(place) + step + count) % count;
    const std::int64_t owner = std::ranges::upper_bound(cuts, index) - cuts.begin() - 1;
    if (!std::ranges::count(found, owner)) found.push_back(owner);
  }
  return found;
}

Particles routed(const Grid& grid, const Particles& own) {
  const Communicator& communicator = grid.communicator();
  const int size = communicator.size(), ndim = grid.ndim(), width = ndim + own.weights.dtype().lanes();
  const Array weights = expand_dims(own.weights.copy(), 1).view(float64);
  const std::vector<double> rows = concatenate({own.places, weights}, 1).to_vector<double>();
  std::vector<std::vector<double>> outgoing(size);
  for (const double* row = rows.data(); row != rows.data() + rows.size(); row += width) {
    std::array<Shape, 3> near;
    for (int axis = 0; axis < 3; ++axis)
      near[axis] = places_near(grid.partition(), axis, axis < ndim ? row[axis] : 0);
    for (const std::int64_t x : near[0]) {
      for (const std::int64_t y : near[1]) {
        for (const std::int64_t z : near[2]) {
          std::vector<double>& list = outgoing[grid.partition().rank_at({x, y, z})];
          list.insert(list.end(), row, row + width);
        }
      }
    }
  }
  std::vector<std::size_t> sent(size), received(size);
  std::vector<detail::Message> sends, receives;
  for (int peer = 0; peer < size; ++peer) {
    sent[peer] = outgoing[peer].size() * sizeof(double);
    sends.push_back({peer, 0, &sent[peer], sizeof(std::size_t)});
    receives.push_back({peer, 0, &received[peer], sizeof(std::size_t)});
  }
  communicator.transport().start(detail::Purpose::depositing, sends, receives);
  std::size_t bytes = 0;
  for (const std::size_t each : received) bytes += each;
  HostArray incoming{
      float64, {std::int64_t(bytes / sizeof(double)) / width, width}, std::vector<char>(bytes)};
  for (std::size_t peer = 0, at = 0; peer < sent.size(); at += received[peer++]) {
    sends[peer].data = outgoing[peer].data(), sends[peer].bytes = sent[peer];
    receives[peer].data = incoming.bytes.data() + at, receives[peer].bytes = received[peer];
  }
  communicator.transport().start(detail::Purpose::depositing, sends, receives);
  const Array all = asarray(incoming, grid.device());
  return {slice_axis(all, 1, {0, ndim}), slice_axis(all, 1, {ndim}).copy().view(own.weights.dtype()).ravel()};
}

}  // namespace

Array Grid::deposit(const Array& positions, const Argument& weights, Cloud cloud, double offset) const {
  Particles particles;
  together(communicator_, [&] { particles = checked_particles(*this, positions, weights, offset); });
  // A rank with no particles may have given weights of another kind.
  if (std::ranges::count(from_all(communicator_, char(particles.weights.dtype().is_complex())), 1))
    particles.weights = particles.weights.astype(complex128);
  if (communicator_.size() > 1) particles = routed(*this, particles);

  // The terms have an axis for each of the grid's, and last one for the particles.
  const int reach = int(cloud) + 1;
  Array terms = particles.weights, bins = arange(1, int64, device_), is_here = bins == 0;
  for (int axis = 0; axis < ndim_; ++axis) {
    Shape shape(ndim_ + 1, 1);
    shape[axis] = reach;
    const Array place = particles.places(Slice{}, axis), steps = arange(reach, int64, device_).reshape(shape);
    const Array base = floor(cloud == Cloud::linear ? place : place + 0.5), past = place - base;
    if (cloud == Cloud::linear) terms = terms * where(steps == 0, 1 - past, past);
    if (cloud == Cloud::quadratic)
      terms =
          terms * where(steps == 1, 0.75 - square(past), square(0.5 + where(steps == 0, -past, past)) / 2);
    const Array index =
        (base.astype(int64) + steps - int(cloud == Cloud::quadratic)) % shape_[axis] - local_start_[axis];
    is_here = is_here & (index >= 0) & (index < local_shape_[axis]);
    bins = bins * local_shape_[axis] + index;
  }
  const std::int64_t count = checked_size(local_points(*this), 1);
  const Array sums = zeros({count + 1}, terms.dtype(), device_);
  scatter_add(sums, {where(is_here, bins, count)}, terms);
  return placed_on(*this, sums)[Slice{0, count}].reshape(local_points(*this));
}

}  // namespace isokern::grid
