#pragma once

#include <concepts>
#include <functional>

#include "isokern/grid/grid.hpp"

ISOKERN_API_BEGIN
namespace isokern::detail {
class FieldSite;
/// By default, a stale halo is reported on stderr. `locate` names the user's line.
void set_stale_halo_reporter(std::string (*locate)(), void (*warn)(const std::string& message));
}  // namespace isokern::detail

namespace isokern::grid {

/// What lies past one face of the box. The face is half a spacing beyond the outermost points.
struct Edge {
  enum class Kind { periodic, dirichlet, neumann, robin };
  /// An array over the face, or a function of the time that gives one or a number. Its axes are the grid's,
  /// with an extent of 1 across the face, or only the others. It covers this rank's points or all, or
  /// broadcasts. Each exchange reads it anew.
  using Varying = std::variant<Array, std::function<Argument(double time)>>;

  Kind kind = Kind::periodic;
  double value = 0;
  std::optional<Varying> varying{};  ///< In place of `value`.
  double a = 0, b = 0;               ///< Robin's.

  static Edge periodic() { return {}; }
  /// The field has this value on the face.
  static Edge dirichlet(double value = 0) { return {Kind::dirichlet, value}; }
  static Edge dirichlet(Varying value) { return {Kind::dirichlet, 0, std::move(value)}; }
  /// The field has this derivative along the axis on the face.
  static Edge neumann(double slope = 0) { return {Kind::neumann, slope}; }
  static Edge neumann(Varying slope) { return {Kind::neumann, 0, std::move(slope)}; }
  /// On the face, `a` times the field and `b` times its derivative along the axis add up to `value`.
  static Edge robin(double a, double b, double value = 0) { return {Kind::robin, value, {}, a, b}; }
  static Edge robin(double a, double b, Varying value) { return {Kind::robin, 0, std::move(value), a, b}; }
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
  /// An expression over fields, or a gradient, stands for a field that has its items and no halo.
  template <std::same_as<Array> Values>
  Field(const Values& values) : Field(over(values)) {}
  template <std::same_as<std::array<Array, 3>> Gradient>
  Field(const Gradient& gradient) : Field(over(gradient)) {}
  /// This would drop the halo. `assign` writes the items.
  template <std::same_as<Array> Values>
  Field& operator=(Values values) = delete;

  const Grid& grid() const;
  const Options& options() const;
  const Triple& halo() const { return options().halo; }

  /// Views.
  const Array& with_halos() const { return with_halos_; }
  /// At each point, the value `dx`, `dy` and `dz` points further on. It must lie within the halo.
  Array shifted(std::int64_t dx, std::int64_t dy = 0, std::int64_t dz = 0) const;
  /// Along the first axis.
  Field component(std::int64_t index) const;

  /// Fills the halo, corners included, from the neighbours and the edges. It returns while the data is on
  /// its way: the next expression over the field does its middle first, and anything else waits. Collective.
  void exchange_halos() const;
  /// For edges that vary in time. The field keeps it for later exchanges, and a step sets it too.
  void exchange_halos_at(double time) const;

 private:
  friend class detail::FieldSite;
  Field(Array with_halos, std::shared_ptr<detail::FieldSite> site);
  static Field over(const Array& values);
  static Field over(const std::array<Array, 3>& gradient);

  Array with_halos_;
  std::shared_ptr<detail::FieldSite> site_;
  std::shared_ptr<const Options> options_;
};

/// A new field of these values, with its halo filled. Collective.
Field add_halos(const Grid& grid, const Array& values, const Triple& halo,
                const std::array<Edges, 3>& edges = {});
/// A contiguous copy of the interior.
inline Array strip_halos(const Field& field) { return field.copy(); }

}  // namespace isokern::grid
ISOKERN_API_END
