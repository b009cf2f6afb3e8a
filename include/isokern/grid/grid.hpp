#pragma once

#include <array>
#include <concepts>
#include <map>
#include <string>

#include "isokern/grid/communicator.hpp"
#include "isokern/histogram.hpp"
#include "isokern/io.hpp"
#include "isokern/reductions.hpp"

ISOKERN_API_BEGIN
namespace isokern::detail {
struct GridPartition;
}

namespace isokern::grid {

/// For x, y and z. Entries for axes that a grid lacks are ignored; it has one point and one rank along them.
using Triple = std::array<std::int64_t, 3>;

enum class Reduce { sum, mean, prod, min, max };

struct Reduction {
  std::string name;
  Reduce kind;
  Array values;
};

/// How a particle is shared among the points around it: one, two or three along each axis.
enum class Cloud { nearest, linear, quadratic };

/// A solver or a step-size control has given up.
struct ConvergenceError : Error {
  using Error::Error;
};

/// Which points each rank holds. A rank's values are an array whose last `ndim()` axes are `local_shape()`,
/// after any component axes.
class Grid {
 public:
  struct Options {
    /// Ranks along each axis. Where one is 0, it is chosen so that the least data is exchanged.
    Triple ranks{};
    /// The lengths of the box. By default the points lie 1 apart.
    std::optional<std::array<double, 3>> box{};
    /// As `Communicator::pick_device` takes it.
    std::string device{};
    /// By default the world.
    std::optional<Communicator> communicator{};
    /// Halos that wrap within a rank go through MPI too, which shows what an exchange costs.
    bool loopback = false;
  };

  /// Of one, two or three axes. Collective.
  Grid(std::initializer_list<std::int64_t> shape, const Options& options) : Grid(Shape(shape), options) {}
  Grid(const Triple& shape, const Options& options) : Grid({shape[0], shape[1], shape[2]}, options) {}
  Grid(const std::same_as<Shape> auto& shape, const Options& options) : Grid(options, shape) {}
  explicit Grid(std::initializer_list<std::int64_t> shape) : Grid(shape, Options{}) {}
  explicit Grid(const Triple& shape) : Grid(shape, Options{}) {}
  explicit Grid(const std::same_as<Shape> auto& shape) : Grid(shape, Options{}) {}

  int ndim() const { return ndim_; }
  const Triple& shape() const { return shape_; }
  const Triple& ranks() const { return ranks_; }
  const std::array<double, 3>& box() const { return box_; }
  double spacing(int axis) const;
  /// The number of points on all ranks together.
  std::int64_t size() const { return shape_[0] * shape_[1] * shape_[2]; }
  const Communicator& communicator() const { return communicator_; }
  int rank() const { return communicator_.rank(); }
  Device device() const { return device_; }
  bool has_loopback() const { return loopback_; }

  const Triple& local_shape() const { return local_shape_; }
  /// The global index of this rank's first point.
  const Triple& local_start() const { return local_start_; }

  /// `(index + offset) * spacing` for this rank's points, in a shape that broadcasts. Lazy.
  Array coordinates(int axis, DType dtype = float64, double offset = 0) const;
  /// This rank's part of an array over the whole grid. An extent of 1 stays. Of a random draw, only that part
  /// is ever made.
  Array local_part(const Array& whole) const;

  // Every rank gets the whole of these results, with bits that do not depend on the ranks. All are
  // collective.

  /// Reduces over every rank's points, in one pass, to one item for each component. It follows the tree
  /// along z, then y, then x. `axes` are the grid's.
  std::map<std::string, Array> reduce(ListOf<Reduction> reductions, const Axes& axes,
                                      bool keepdims = false) const;
  std::map<std::string, Array> reduce(ListOf<Reduction> reductions) const {
    return reduce(reductions, Axes{});
  }
  Array reduce(Reduce kind, const Array& values, const Axes& axes = {}, bool keepdims = false) const {
    return reduce({{"", kind, values}}, axes, keepdims).at("");
  }
  /// For each component. The variance takes a second pass, and so suffers no cancellation.
  Statistics statistics(const Array& values) const;
  /// For each component, the point's number in C order over the whole grid. NaN wins, and ties go to the
  /// first.
  Array argmin(const Array& values) const;
  Array argmax(const Array& values) const;
  /// Of values at the points, for each component; or of any other items that each rank has. Sums are exact.
  Array bincount(const Array& index, const std::optional<Array>& weights = {},
                 std::int64_t minlength = 0) const;
  Histogram histogram(const Array& values, const Binning& bins = {}, const std::optional<Array>& weights = {},
                      bool density = false) const;

  /// The exact sums, at this rank's points, of all ranks' particles. `positions` has a row for each of this
  /// rank's particles, which may lie anywhere: the box wraps. The points lie at `coordinates` with this
  /// `offset`. Collective.
  Array deposit(const Array& positions, const Argument& weights = 1.0, Cloud cloud = Cloud::linear,
                double offset = 0) const;

  /// The whole array on the rank `root`, and nothing on the others. Collective.
  std::optional<HostArray> gather(const Array& values, int root = 0) const;
  /// Each rank's part of the array that `root` gives. The others may give null. Collective.
  Array scatter(const HostArray* whole, int root = 0) const;

  const detail::GridPartition& partition() const { return *partition_; }

 private:
  friend struct detail::GridPartition;
  Grid(const Options& options, const Shape& shape);
  void share_out(detail::GridPartition partition);

  Communicator communicator_;
  Device device_;
  int ndim_;
  bool loopback_;
  Triple shape_{}, ranks_{}, local_shape_{}, local_start_{};
  std::array<double, 3> box_{};
  std::shared_ptr<const detail::GridPartition> partition_;
};

}  // namespace isokern::grid
ISOKERN_API_END
