#pragma once

#include <array>
#include <map>
#include <string>

#include "isokern/grid/communicator.hpp"
#include "isokern/io.hpp"
#include "isokern/reductions.hpp"

ISOKERN_API_BEGIN
namespace isokern::grid {

/// For x, y and z.
using Triple = std::array<std::int64_t, 3>;

enum class Reduce { sum, mean, prod, min, max };

struct Reduction {
  std::string name;
  Reduce kind;
  Array values;
};

/// Which points each rank holds. A rank's values are an array whose last three axes are `local_shape()`,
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
  };

  /// Collective.
  Grid(const Triple& shape, const Options& options);
  explicit Grid(const Triple& shape) : Grid(shape, Options{}) {}

  const Triple& shape() const { return shape_; }
  const Triple& ranks() const { return ranks_; }
  const std::array<double, 3>& box() const { return box_; }
  double spacing(int axis) const;
  /// The number of points on all ranks together.
  std::int64_t size() const { return shape_[0] * shape_[1] * shape_[2]; }
  const Communicator& communicator() const { return communicator_; }
  int rank() const { return communicator_.rank(); }
  Device device() const { return device_; }

  const Triple& local_shape() const { return local_shape_; }
  /// The global index of this rank's first point.
  const Triple& local_start() const { return local_start_; }

  /// `(index + offset) * spacing` for this rank's points, in a shape that broadcasts. Lazy.
  Array coordinates(int axis, DType dtype = float64, double offset = 0) const;
  /// This rank's part of an array over the whole grid. Of a random draw, only that part is ever made.
  Array local_part(const Array& whole) const;

  /// Reduces over every rank's points, in one pass, to one item for each component. It follows the tree
  /// along z, then y, then x, so the bits do not depend on the ranks. Every rank gets the results.
  /// Collective.
  std::map<std::string, Array> reduce(ListOf<Reduction> reductions) const;
  Array reduce(Reduce kind, const Array& values) const { return reduce({{"", kind, values}}).at(""); }
  /// For each component. The variance takes a second pass, and so suffers no cancellation. Collective.
  Statistics statistics(const Array& values) const;

  /// The whole array on the rank `root`, and nothing on the others. Collective.
  std::optional<HostArray> gather(const Array& values, int root = 0) const;
  /// Each rank's part of the array that `root` gives. The others may give null. Collective.
  Array scatter(const HostArray* whole, int root = 0) const;

 private:
  Communicator communicator_;
  Device device_;
  Triple shape_, ranks_{}, local_shape_{}, local_start_{};
  std::array<double, 3> box_{};
};

}  // namespace isokern::grid
ISOKERN_API_END
