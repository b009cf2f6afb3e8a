#pragma once

#include "isokern/grid/grid.hpp"

ISOKERN_API_BEGIN
namespace isokern::grid {

/// What lies past one face of the box. The face is half a spacing beyond the outermost points.
struct Edge {
  enum class Kind { periodic, dirichlet, neumann };
  Kind kind = Kind::periodic;
  double value = 0;

  static Edge periodic() { return {}; }
  /// The field has this value on the face.
  static Edge dirichlet(double value = 0) { return {Kind::dirichlet, value}; }
  /// The field has this derivative along the axis on the face.
  static Edge neumann(double slope = 0) { return {Kind::neumann, slope}; }
};

/// The two faces across one axis.
struct Edges {
  Edges(Edge both = {}) : low(both), high(both) {}
  Edges(Edge low, Edge high) : low(low), high(high) {}
  Edge low, high;
};

/// An array of this rank's points that has a halo of its neighbours' points around it. As an `Array` it is
/// the interior, so `sum(field)` is this rank's alone: see `Grid::reduce`.
class Field : public Array {
 public:
  struct Options {
    DType dtype = float64;
    Triple halo{};       ///< Points on each side, along each axis.
    Shape components{};  ///< The leading axes.
    std::array<Edges, 3> edges{};
  };

  /// All zeros.
  Field(const Grid& grid, const Options& options);
  explicit Field(const Grid& grid) : Field(grid, Options{}) {}

  const Grid& grid() const { return grid_; }
  const Options& options() const { return options_; }
  const Triple& halo() const { return options_.halo; }

  /// Views.
  const Array& with_halos() const { return with_halos_; }
  /// At each point, the value `dx`, `dy` and `dz` points further on. It must lie within the halo.
  Array shifted(std::int64_t dx, std::int64_t dy, std::int64_t dz) const;
  /// Along the first axis.
  Field component(std::int64_t index) const;

  /// Fills the halo, corners included, from the neighbours and the edges. It returns while the data is on
  /// its way: the next expression over the field does its middle first, and anything else waits. Collective.
  void exchange_halos() const;

 private:
  Grid grid_;
  Options options_;
  Array with_halos_;
};

/// A new field of these values, with its halo filled. Collective.
Field add_halos(const Grid& grid, const Array& values, const Triple& halo,
                const std::array<Edges, 3>& edges = {});
/// A contiguous copy of the interior.
inline Array strip_halos(const Field& field) { return field.copy(); }

}  // namespace isokern::grid
ISOKERN_API_END
